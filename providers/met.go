package providers

import (
	"cmp"
	"path/filepath"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// Source says where an observation's tests were read.
type Source string

// The sources. The zero value is the step's report, or its stdout.
const (
	// FromRunners is the runners that were met inside the command.
	FromRunners Source = "runners"
	// FromRunnersAndStdout is the same, where stdout was their report too.
	FromRunnersAndStdout Source = "runners and stdout"
	// FromTotals is the totals that a command printed, where there was nothing better.
	FromTotals Source = "totals"
)

// gap is a met runner's word that tests which were due did not run.
type gap struct {
	runner    report.Runner
	why, next string
}

// readMet records the runners that were met. Where the contract names no report, their tests replace those of stdout.
func (o *Observation) readMet(e contracts.Execution, outcome Outcome, calls []call, tests *grouper) {
	if len(outcome.Met) == 0 && outcome.Unmet == "" {
		return
	}
	var metTests grouper
	met := report.Report{OnCase: metTests.add}
	var damaged string
	var gaps []gap
	for _, file := range outcome.Met {
		ran, err := met.ReadMet(file.Open, spellingsOf(outcome.Root)...)
		if err != nil {
			damaged = cmp.Or(damaged, label("the result of "+ran.Name+" "+err.Error()))
		}
		o.addRunner(ran)
		if met.Incomplete != "" {
			gaps = append(gaps, gap{ran, met.Incomplete, met.Next})
			met.Incomplete, met.Next = "", ""
		}
	}
	if o.hasOwnReport(e, outcome.Stdout) {
		if o.ReportPath != "" || e.ReportFormat != "" {
			o.keepGapOfSuite(gaps, calls)
		}
		return
	}
	if len(gaps) > 0 {
		met.Incomplete, met.Next = gaps[0].why, gaps[0].next
	}
	if outcome.Unmet != "" {
		met.Incomplete = outcome.Unmet + " started by a path, or with variables, that kept its results from being read"
		met.Next = unmetHint(outcome.Unmet)
	}
	o.Source = FromRunners
	if o.Report.Holds(report.Tests) {
		o.Source = FromRunnersAndStdout
	}
	*tests = metTests
	o.Unrecognised = ""
	o.Damaged = damaged
	o.Report.Kinds |= report.Tests
	o.Report.Problems = met.Problems
	o.Report.Unnamed = met.Unnamed
	o.Report.NoTestsExit = met.NoTestsExit
	o.Report.Incomplete, o.Report.Next = met.Incomplete, met.Next
}

// keepGapOfSuite is for a report that the contract names. A runner's own report hides a file that exits
// early, so its gap counts if the command itself calls it. Any other runner may be the subject of a test.
func (o *Observation) keepGapOfSuite(gaps []gap, calls []call) {
	for _, g := range gaps {
		isCalled := slices.ContainsFunc(calls, func(c call) bool { return c.starts(g.runner.Name) })
		if isCalled && !g.runner.Unmet && o.Report.Incomplete == "" {
			o.Report.Incomplete, o.Report.Next = g.why, g.next
		}
	}
}

// starts reports whether the call is of the met runner of that name, or of a program that stands for it.
func (c call) starts(runner string) bool {
	switch runner {
	case "node":
		return slices.Contains(c.words, "--test")
	case "go":
		return c.isAny([]string{"go test", "gotestsum"})
	}
	return slices.Contains(c.words, runner)
}

// spellingsOf gives a folder's real path too, which is the one that most runners report.
func spellingsOf(root string) []string {
	if root == "" {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil || resolved == root {
		return []string{root}
	}
	return []string{resolved, root}
}

// addRunner merges the starts of one runner in one folder.
func (o *Observation) addRunner(ran report.Runner) {
	i := slices.IndexFunc(o.Runners, func(r report.Runner) bool { return r.Name == ran.Name && r.Dir == ran.Dir })
	if i < 0 {
		o.Runners = append(o.Runners, ran)
		return
	}
	o.Runners[i].Reached = sortedSet(slices.Concat(o.Runners[i].Reached, ran.Reached))
}

// hasOwnReport is true if the contract names a report, or if stdout is one that no
// met runner wrote. Then a script is the suite, and the runners are its subjects.
func (o *Observation) hasOwnReport(e contracts.Execution, stdout File) bool {
	switch {
	case o.ReportPath != "" || e.ReportFormat != "" || e.Adapter == contracts.PlaywrightAdapter:
		return true
	case o.Report.Holds(report.Mutants) || !o.Report.Declared.IsZero():
		return true
	case !o.Report.Holds(report.Tests):
		return false
	}
	format := report.FormatOf(stdout.Open)
	return !slices.ContainsFunc(o.Runners, func(r report.Runner) bool { return mayPrint(r.Name, format) })
}

func mayPrint(runner string, format contracts.ReportFormat) bool {
	switch runner {
	case "go":
		return format == contracts.FormatGoTest
	case "pytest", "cargo":
		return false
	}
	return format != contracts.FormatGoTest && format != contracts.FormatPlaywright
}

// withoutMetTests is the observation for a provider that judges no tests. What it
// runs on its way, as a mutation tool runs failing tests, is no result of its own.
func (o Observation) withoutMetTests() Observation {
	if o.Source != FromRunners && o.Source != FromTotals {
		return o
	}
	o.Groups = nil
	o.Damaged = ""
	o.Report.Kinds &^= report.Tests
	o.Report.Problems = nil
	o.Report.Unnamed = report.Totals{}
	o.Report.Incomplete = ""
	return o
}

// readReplay looks in the log for a task that a task runner did not run. Gradle's reports have a rule of their own.
func (o *Observation) readReplay(log File) {
	if log.Open == nil || o.Build != nil {
		return
	}
	replay, err := report.ReadReplay(log.Open)
	o.noteLogError(err)
	o.Replay = replay
}
