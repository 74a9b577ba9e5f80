package ecosystem

import (
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// runner says how to make one test runner report. In flags, REPORT stands for
// the report's path.
type runner struct {
	// programs are its names, each with any subcommand.
	programs []string
	// goals, if any, are patterns: the program runs tests only if an argument matches one.
	goals []string
	flags string
	// leading flags must come before the runner's other arguments.
	leading bool
	// extension is that of a report in the scratch folder; report is a pattern for
	// one that the runner places itself. With neither, stdout is the report.
	extension, report string
	format            contracts.ReportFormat
	// options and switches are dropped: they choose another report, or never end.
	options, switches []string
	writes            []string
	// moduleOutput is the folder that it writes in each module.
	moduleOutput string
	env          map[string]string
}

func runners(m manifest) []runner {
	watch := []string{"--watch", "--watchAll"}
	mocha := runner{
		programs: []string{"mocha", "_mocha", "ts-mocha"}, flags: "--reporter json --reporter-option output=REPORT", extension: "json",
		switches: watch, // of several reporters, it takes the last
	}
	if m.below("mocha", 10) { // its JSON reporter could not write a file until 9.1
		mocha.flags, mocha.extension = "--reporter xunit --reporter-options output=REPORT", "xml"
	}
	return []runner{
		{programs: []string{"go test"}, flags: "-json", leading: true, switches: []string{"-json"}},
		{
			programs: []string{"jest", "react-scripts test", "craco test"}, flags: "--json --outputFile=REPORT", extension: "json",
			options: []string{"--outputFile"}, switches: append(watch, "--json"),
		},
		{
			programs: []string{"vitest"}, flags: "--reporter=default --reporter=json --outputFile=REPORT", extension: "json",
			options: []string{"--reporter", "--outputFile"}, switches: watch,
		},
		mocha,
		{
			programs: []string{"--test"}, flags: "--test-reporter=tap --test-reporter-destination=REPORT", leading: true, extension: "tap",
			options: []string{"--test-reporter", "--test-reporter-destination"}, switches: watch,
		},
		{programs: []string{"tape"}, flags: "> REPORT", extension: "tap"},
		{programs: []string{"tap"}, flags: "--reporter=tap > REPORT", extension: "tap", options: []string{"--reporter", "-R"}, writes: []string{".tap", ".nyc_output"}},
		{programs: []string{"ava"}, flags: "--tap > REPORT", extension: "tap", switches: append(watch, "--tap", "--verbose")},
		{
			programs: []string{"pytest", "pytest-3", "py.test"}, flags: "--junitxml=REPORT", extension: "xml",
			options: []string{"--junitxml", "--junit-xml"}, env: map[string]string{"PYTHONDONTWRITEBYTECODE": "1"},
		},
		{programs: []string{"cargo test"}, flags: "2>&1", format: contracts.FormatCargo, writes: []string{"target"}},
		{
			programs: []string{"mvn", "mvnw"}, goals: []string{"test", "verify", "*:test"}, flags: "--fail-at-end", switches: []string{"--fail-at-end", "-fae"},
			report: providers.MavenReports, writes: []string{"target"}, moduleOutput: "target",
		},
		// Gradle passes over tests that it finds up to date or in its cache. Cleaning them spares a full rebuild.
		gradle("--no-build-cache", "cleanTest", "*:cleanTest"),
		gradle("--rerun-tasks", "test", "check", "*:test", "*:check", "*UnitTest"),
	}
}

func gradle(afresh string, goals ...string) runner {
	return runner{
		programs: []string{"gradle", "gradlew"}, goals: goals, flags: "--no-daemon --continue " + afresh, leading: true,
		switches: []string{"--daemon", "--no-daemon", "--continue", "--continuous", "--build-cache", afresh},
		report:   providers.GradleReports, writes: []string{"build", ".gradle"}, moduleOutput: "build",
	}
}

// runnerOf finds the runner that a step calls, and the position of its arguments.
func runnerOf(s step, m manifest) (runner, int) {
	for _, r := range runners(m) {
		for _, program := range r.programs {
			if at := s.calls(program); at > 0 && (r.goals == nil || slices.ContainsFunc(s.words[at:], r.isGoal)) {
				return r, at
			}
		}
	}
	return runner{}, 0
}

func (r runner) isGoal(word string) bool {
	return slices.ContainsFunc(r.goals, func(goal string) bool { return matches(goal, word) })
}
