package providers

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"claude-foundation/providers/report"
)

// A waiver excuses one failing test, and nothing that the failure kept from running or
// hid behind its exit code. This file says whether there may be such a thing.

// testRunner says what a known runner does after a failing test.
type testRunner struct {
	// words are its name, and others that the call holds.
	words string
	// exits are the codes by which it says that tests failed; none means any.
	exits []int
	// stops are the options with which it stops at a failure; with goesOn, it does not.
	stops  []string
	goesOn string
	// stopsByDefault is true if it needs goesOn.
	stopsByDefault bool
	// inOrder is true if any file may make it stop, but it then ends with the failing test.
	inOrder bool
	// configs are the files that may set bail.
	configs []string
	// others are the words with which it does more after the tests, if they pass.
	others []string
}

var (
	goStops     = []string{"-failfast", "--failfast", "-test.failfast", "--max-fails"}
	mavenStops  = []string{"-Dsurefire.skipAfterFailureCount"}
	mavenOthers = []string{"package", "integration-test", "verify", "install", "deploy", "site", "-q", "--quiet"}
)

var testRunners = []testRunner{
	{words: "go test", exits: []int{1}, stops: goStops},
	{words: "gotestsum", exits: []int{1}, stops: goStops},
	{words: "node --test", exits: []int{1}},
	{words: "pytest", exits: []int{1}},
	{
		words: "jest", exits: []int{1}, stops: []string{"--bail", "-b"},
		configs: []string{"jest.config.*", "package.json"},
	},
	{words: "vitest", exits: []int{1}, stops: []string{"--bail"}, configs: []string{"vite*.config.*"}},
	{
		words: "mocha", stops: []string{"--bail", "-b"}, goesOn: "--no-bail", inOrder: true,
		configs: []string{".mocharc*"},
	},
	{words: "playwright test", exits: []int{1}, stops: []string{"-x", "--max-failures"}},
	{words: "cargo test", exits: []int{101}, goesOn: "--no-fail-fast", stopsByDefault: true},
	{words: "rspec", exits: []int{1}, goesOn: "--no-fail-fast", inOrder: true},
	{words: "phpunit", exits: []int{1, 2}, inOrder: true},
	{words: "bats", exits: []int{1}, stops: []string{"--abort"}},
	{words: "dotnet test", exits: []int{1, 2}},
	{words: "mvn", exits: []int{1}, stops: mavenStops, others: mavenOthers},
	{words: "mvnw", exits: []int{1}, stops: mavenStops, others: mavenOthers},
	{words: "gradle", exits: []int{1}, stops: []string{"--fail-fast"}},
	{words: "gradlew", exits: []int{1}, stops: []string{"--fail-fast"}},
}

var (
	// idlePrograms check nothing, so nothing is lost if they do not run.
	idlePrograms = strings.Fields(": cat cd cp echo exit mkdir mv printf rm set sleep tee touch trap true")
	// shellChecks are what a script that is its own runner tests with.
	shellChecks = strings.Fields("[ cmp diff false grep test")
	// testlessPrograms run no test, so when they come first, a report of tests shows that they passed.
	testlessPrograms = []string{
		"tsc", "eslint", "prettier", "biome", "standard", "xo", "rimraf",
		"esbuild", "rollup", "tsup", "vite", "webpack",
		"ruff", "mypy", "flake8", "go build", "go vet", "go generate", "cargo build", "cargo clippy", "cargo fmt",
	}
)

// is reports whether the call is of this program, with these further words.
func (c call) is(words string) bool {
	program, word, more := strings.Cut(words, " ")
	return c.words[0] == program && (!more || slices.Contains(c.words[1:], word))
}

func (c call) isAny(programs []string) bool { return slices.ContainsFunc(programs, c.is) }

func (c call) runner() (testRunner, bool) {
	i := slices.IndexFunc(testRunners, func(r testRunner) bool { return c.is(r.words) })
	if i < 0 {
		return testRunner{}, false
	}
	return testRunners[i], true
}

// readEnding looks, in a step with a failing test, for a reason to doubt that all the rest ran and passed.
func (o *Observation) readEnding(command *callReader, log File) {
	last := report.Passed
	failed := false
	for _, group := range o.Groups {
		for _, test := range group.Tests {
			// Go's -count=2 makes a flaky test of one that failed, and exits with 1.
			failed = failed || test.Outcome == report.Failed || test.Outcome == report.Flaky && o.Exit != 0
			if test.Outcome != report.Skipped {
				last = test.Outcome
			}
		}
	}
	if !failed {
		return
	}
	var ending report.Ending
	if log.Open != nil {
		var err error
		ending, err = report.ReadEnding(log.Open)
		o.noteLogError(err)
	}
	o.Unfinished = ending.Stopped
	for _, c := range command.calls {
		o.Unfinished = cmp.Or(o.Unfinished, command.toldToStop(c))
		if o.Source == "" { // A runner that was met says for itself whether it stopped.
			o.Unfinished = cmp.Or(o.Unfinished, mayHaveStopped(c, last, ending))
		}
	}
	if o.Exit != 0 {
		o.Unfinished = cmp.Or(o.Unfinished, ending.OtherFailure, unexplainedExit(command.calls, o.Exit))
	}
}

var bailSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[^#/\n]*\bbail["']?\s*:\s*(?:true|[1-9]|process\.)`)
})

// toldToStop finds an option or a setting with which a runner stops at a failure.
func (r *callReader) toldToStop(c call) report.Doubt {
	runner, known := c.runner()
	if !known || runner.goesOn != "" && slices.Contains(c.words, runner.goesOn) {
		return report.Doubt{}
	}
	if runner.stopsByDefault {
		return report.Doubt{
			Why:  runner.words + " stops at a failure",
			Next: "add " + runner.goesOn + " to " + runner.words,
		}
	}
	for _, word := range slices.Concat(c.words, r.variables) {
		option, value, _ := strings.Cut(word, "=")
		if slices.Contains(runner.stops, option) && value != "false" && value != "0" {
			return report.Doubt{Why: option + " stops the run at a failure", Next: "remove " + option}
		}
	}
	for _, pattern := range runner.configs {
		if r.root == nil {
			break
		}
		files, _ := fs.Glob(r.root, path.Join(c.dir, pattern)) // A folder that is no pattern has no match.
		for _, file := range files {
			if text, _ := r.read("", file); bailSetting().MatchString(text) {
				return report.Doubt{
					Why:  "bail in " + file + " stops the run at a failure",
					Next: "remove bail from " + file,
				}
			}
		}
	}
	return report.Doubt{}
}

// mayHaveStopped doubts a runner that shows no sign of having gone on.
func mayHaveStopped(c call, last report.Outcome, ending report.Ending) report.Doubt {
	runner, _ := c.runner()
	switch {
	case runner.words == "pytest" && !ending.PytestSummary:
		return report.Doubt{Why: "the log does not show how pytest ended", Next: "let pytest print its summary"}
	case !runner.inOrder || last != report.Failed || runner.goesOn != "" && slices.Contains(c.words, runner.goesOn):
		return report.Doubt{}
	case runner.goesOn == "":
		return report.Doubt{Why: "no test ran after it", Next: "skip that test until it is mended"}
	}
	return report.Doubt{Why: "no test ran after it", Next: "add " + runner.goesOn + " to " + runner.words}
}

// unexplainedExit doubts an exit code unless a known runner gave it for its tests, as the command's last check.
func unexplainedExit(calls []call, exit int) report.Doubt {
	const callDirectly = "call the test runner last and directly, " +
		"or make the command go on and exit with 0 when only tests fail"
	checks := slices.DeleteFunc(slices.Clone(calls), func(c call) bool { return c.isAny(idlePrograms) })
	if len(calls) > 0 && !slices.ContainsFunc(checks, func(c call) bool { return !c.isAny(shellChecks) }) {
		return report.Doubt{} // The script starts no program: it is its own runner.
	}
	first := slices.IndexFunc(checks, func(c call) bool { return !c.isAny(testlessPrograms) && !c.isAny(shellChecks) })
	if first < 0 {
		return report.Doubt{Why: "nothing shows that the command ran to its end", Next: callDirectly}
	}
	c := checks[first]
	runner, known := c.runner()
	switch {
	case !known || c.repeated || hasAny(c.words, runner.others...):
		return report.Doubt{Why: "nothing shows that `" + c.String() + "` ran to its end", Next: callDirectly}
	case first < len(checks)-1:
		later := "`" + checks[first+1].String() + "`"
		return report.Doubt{
			Why:  "nothing shows that " + later + " ran and passed",
			Next: "give " + later + " a provider of its own",
		}
	case len(runner.exits) > 0 && !slices.Contains(runner.exits, exit):
		return report.Doubt{
			Why:  fmt.Sprintf("a failing test does not explain the exit code %d", exit),
			Next: "mend what the log shows",
		}
	}
	return report.Doubt{}
}

// readDryRun knows the runners that write the tests of a dry run as passes.
func (o *Observation) readDryRun(calls []call) {
	for _, c := range calls {
		if o.Report.Incomplete == "" && c.isAny([]string{"rspec --dry-run", "mocha --dry-run"}) {
			o.Report.Incomplete, o.Report.Next = "with --dry-run the tests are listed, not run", "remove --dry-run"
		}
	}
}
