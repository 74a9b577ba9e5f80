package providers

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// What the step and its caller agree on.
const (
	// SelfVariable holds the path of this program, and MutateRole is its argument.
	SelfVariable = "FOUNDATION_SELF"
	MutateRole   = "--internal-mutate"
	// MutantsFile is the report, in the scratch folder.
	MutantsFile = "mutants.json"
	// MutantProgress starts each line of the log that goes on as in "3 of 20 mutants".
	MutantProgress = "progress: "
	// MutateNext starts the last line of the log, if the step failed and knows what to do. The line before says why.
	MutateNext = "next: "
)

// MutantPrefix and a digest name a mutant among the excused.
const MutantPrefix = "mutant:"

// MutantCounts tallies the mutants that compiled. One that hung was killed.
type MutantCounts struct {
	Killed    int `json:"killed"`
	Survived  int `json:"survived"`
	Uncovered int `json:"uncovered"`
}

// NothingToMutate is the result for a change whose lines have no mutant.
func NothingToMutate() Result { return measured(contracts.Partial, "the change has nothing to mutate") }

// MutantsSoFar is the last progress in some whole lines of a log, as in "3 of 20 mutants", or empty.
func MutantsSoFar(chunk []byte) (progress string) {
	for line := range bytes.Lines(chunk) {
		if rest, is := bytes.CutPrefix(line, []byte(MutantProgress)); is {
			progress = string(bytes.TrimSpace(rest))
		}
		// Stryker's is "Mutation testing 15% (elapsed: <1m, remaining: <1m) 3/20 tested (…)".
		if bytes.HasPrefix(line, []byte("Mutation testing ")) {
			_, rest, _ := bytes.Cut(line, []byte(") "))
			var done, all int
			if _, err := fmt.Sscanf(string(rest), "%d/%d tested", &done, &all); err == nil {
				progress = fmt.Sprintf("%d of %d mutants", done, all)
			}
		}
	}
	return progress
}

// mutateStep is this program. The provider's own command is that of the project's tests.
func mutateStep(*contracts.Provider) Step {
	return Step{
		Command: contracts.Command{Argv: []string{"$" + SelfVariable, MutateRole}},
		Report:  "$" + contracts.ScratchVariable + "/" + MutantsFile,
	}
}

// judgeMutated passes when every mutant of the changed lines is killed or waived.
func judgeMutated(job Job, seen []Observation) Verdict {
	o := seen[0]
	if o.Exit != 0 || o.Damaged != "" || o.Report.Incomplete != "" || !o.Report.Holds(report.Mutants) {
		lines := strings.Split(strings.TrimSpace(o.Tail), "\n")
		if next, knows := strings.CutPrefix(lines[len(lines)-1], MutateNext); knows && len(lines) > 1 {
			return Uniform(job.Provider, Blocked(Error, lines[len(lines)-2], next))
		}
		verdict := Uniform(job.Provider, Blocked(Error, "the mutants could not be tried", ""))
		verdict.failWithLog(o)
		return verdict
	}
	counts := &MutantCounts{}
	verdict := Verdict{Mutants: counts}
	var survivors, uncovered []Failure
	for _, m := range o.Report.Mutants {
		unnoticed := &survivors
		switch m.Fate {
		case report.Killed, report.TimedOut:
			counts.Killed++
			continue
		case report.Survived:
			counts.Survived++
		case report.NotCovered:
			counts.Uncovered++
			unnoticed = &uncovered
		}
		if slices.Contains(job.Excused, MutantPrefix+m.Digest) {
			verdict.Excused = append(verdict.Excused, MutantPrefix+m.Digest)
		} else {
			*unnoticed = append(*unnoticed, failureOf(m))
		}
	}
	// All are listed, since only one that is can be waived.
	verdict.Failures = slices.Concat(survivors, uncovered)
	total := Plural(len(o.Report.Mutants), "mutant")
	result := measured(contracts.Partial, "%d of %s killed", counts.Killed, total)
	switch {
	case len(verdict.Failures) > 0:
		reason := fmt.Sprintf("of %s in the changed lines, %d survived", total, len(survivors))
		if len(uncovered) > 0 {
			reason += fmt.Sprintf(" and no passing test reaches %d", len(uncovered))
		}
		result = Blocked(Fail, reason, "add tests that fail for them; if one changes no behaviour, run "+
			"claude-foundation change waive --finding "+shortDigest(verdict.Failures[0].Digest)+" --reason TEXT")
	case len(o.Report.Mutants) == 0:
		result = NothingToMutate()
	}
	verdict.Capabilities = Uniform(job.Provider, result).Capabilities
	return verdict
}

// failureOf shows a survivor as a diff, and a mutant that nothing reached by its line.
func failureOf(m report.Mutant) Failure {
	f := Failure{Place: m.Place, Digest: m.Digest}
	if m.Fate == report.NotCovered {
		f.Name = label(fmt.Sprintf("%s not reached (%s)", m.Place, shortDigest(m.Digest)))
		f.Message, _, _ = strings.Cut(m.Before, "\n")
		return f
	}
	f.Name = label(fmt.Sprintf("%s survived (%s)", m.Place, shortDigest(m.Digest)))
	f.Message = MutantDiff(m.Before, m.After, m.Doubt)
	return f
}

// MutantDiff shows the lines that a mutant edits, and then the doubt about it, if there is one.
func MutantDiff(before, after, doubt string) string {
	diff := "- " + strings.ReplaceAll(before, "\n", "\n- ")
	if after != "" {
		diff += "\n+ " + strings.ReplaceAll(after, "\n", "\n+ ")
	}
	return strings.TrimSuffix(diff+"\n"+doubt, "\n")
}

func shortDigest(digest string) string { return digest[:min(len(digest), 8)] }
