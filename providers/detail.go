package providers

import (
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// Receipts store verdicts, so every list and text in one is bounded.
const (
	maxFailures = 20
	maxNotes    = 20
	maxSkips    = 10
	maxLabel    = 300
)

// label makes a report's text fit on one line.
func label(text string) string {
	return report.Cut(strings.Join(strings.Fields(report.Printable(report.Cut(text, 4*maxLabel))), " "), maxLabel)
}

// sortedSet is a sorted copy of some names, without repeats.
func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Plural counts a noun, as in "1 test" and "2 tests".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (v *Verdict) addFailure(f Failure) {
	if len(v.Failures) >= maxFailures {
		return
	}
	f.Name = label(f.Name)
	f.Message = report.Trim(f.Message)
	if !slices.Contains(v.Failures, f) {
		v.Failures = append(v.Failures, f)
	}
}

func (v *Verdict) addNote(format string, args ...any) {
	if len(v.Notes) < maxNotes {
		v.Notes = append(v.Notes, label(fmt.Sprintf(format, args...)))
	}
}

func (v *Verdict) setClaim(id contracts.ClaimID, result Result) {
	if v.Claims == nil {
		v.Claims = map[contracts.ClaimID]Result{}
	}
	v.Claims[id] = result
}
