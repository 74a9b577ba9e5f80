package providers

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// Observe reads a step's reports, stdout and log.
func Observe(e contracts.Execution, o Outcome) Observation {
	seen := Observation{
		Side: o.Step.On, Exit: o.Exit, Aborted: o.Aborted, DurationNs: int64(o.Duration), ReportPath: o.Step.Report,
	}
	if o.Exit != 0 || seen.aborted() {
		seen.Tail = tailOf(o.Log)
	}
	if seen.aborted() {
		return seen
	}
	seen.Unwritten = o.Step.Report != "" && len(o.Reports) == 0

	var tests grouper
	var root fs.FS
	if o.Root != "" {
		root = os.DirFS(o.Root)
	}
	expected := expectedFailures{root, e.Dir, map[string][]string{}}
	command := callsIn(e, root)
	seen.Report.OnCase = func(c report.Case) {
		if c.Rerun == "" {
			c.Rerun = rerunByPlace(c, e, command.calls)
		}
		tests.add(expected.mark(c))
	}
	seen.readFiles(o.Reports, e.ReportFormat)
	if o.Stdout.Open != nil && !seen.Unwritten {
		seen.readStdout(File{"stdout", o.Stdout.Open}, e)
	}
	seen.readMet(e, o, command.calls, &tests)
	seen.readBuildLog(o)
	seen.readTotals(e, o.Stdout)
	seen.readReplay(o.Log)

	seen.Groups = tests.groups
	seen.readDryRun(command.calls)
	seen.readEnding(command, o.Log)

	seen.Attachments = sortedSet(seen.Report.Attachments)
	seen.Report.OnCase, seen.Report.Attachments = nil, nil
	return seen
}

func (o *Observation) readStdout(stdout File, e contracts.Execution) {
	if o.ReportPath == "" || e.Adapter == contracts.PlaywrightAdapter && !o.Report.Holds(report.Tests) {
		o.readFile(stdout, e.ReportFormat)
	}
	if e.Adapter == contracts.RevertAdapter || !o.Report.Declared.IsZero() {
		return
	}
	var tests grouper
	printed := report.Report{OnCase: tests.add}
	if err := printed.ReadDeclared(stdout.Open); err != nil {
		o.Printed.Damaged = stdout.Name + " " + err.Error()
	}
	o.Printed.Declared, o.Printed.Groups = printed.Declared, tests.groups
}

// readTotals counts the tests of a runner that is not met, and that writes no report.
func (o *Observation) readTotals(e contracts.Execution, stdout File) {
	if o.Unrecognised == "" || o.ReportPath != "" || e.ReportFormat != "" || o.Build != nil || o.Report.Kinds != 0 {
		return
	}
	found, err := o.Report.ReadTotals(stdout.Open)
	if !found {
		return
	}
	o.Source = FromTotals
	o.Unrecognised = ""
	if err != nil {
		o.Damaged = label("stdout " + err.Error())
	}
}

// readFiles merges a run's reports. A folder of them may hold other files too,
// but one that is named like a report must be one.
func (o *Observation) readFiles(files []File, format contracts.ReportFormat) {
	files = slices.SortedFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	for _, file := range files {
		switch {
		case len(files) == 1:
			o.readFile(file, format)
		case isNamedLikeReport(file.Name) || format == contracts.FormatCargo:
			if !o.readFile(file, format) {
				o.Damaged = o.Unrecognised
			}
		default:
			o.readFile(file, "")
		}
	}
}

// noteLogError records that the log could not be read to its end, if err says so.
func (o *Observation) noteLogError(err error) {
	if err != nil && o.Damaged == "" {
		o.Damaged = "the log " + err.Error()
	}
}

func isNamedLikeReport(name string) bool {
	endsIn := func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) }
	besideMavenReports := []string{"failsafe-summary.xml", "testng-results.xml"}
	endings := []string{".xml", ".json", ".jsonl", ".tap", ".trx", ".sarif"}
	return slices.ContainsFunc(endings, endsIn) && !slices.ContainsFunc(besideMavenReports, endsIn)
}

func (o *Observation) readFile(file File, format contracts.ReportFormat) (recognised bool) {
	err := o.Report.Read(file.Open, format)
	if errors.Is(err, report.ErrUnrecognised) {
		o.Unrecognised = label(file.Name + " " + err.Error())
		return false
	}
	if err != nil && o.Damaged == "" {
		o.Damaged = label(file.Name + " " + err.Error())
	}
	return true
}
