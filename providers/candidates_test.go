package providers

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

func TestCandidatesLoseNoMatch(t *testing.T) {
	text := func(pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 3), func(s []string) string { return strings.Join(s, "") })
	}
	names, patterns := text("a", "b", "é", "_", "/", "[1]"), text("a", "b", "é", "_", ".", "*")
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		r := requirementsOf(Job{Provider: &contracts.Provider{
			Criteria: contracts.Criteria{Cases: map[contracts.ClaimID][]string{"a": rapid.SliceOfN(patterns, 1, 8).Draw(t, "cases")}, CriticalCases: rapid.SliceOfN(patterns, 0, 8).Draw(t, "critical")},
		}})
		want := map[*requirement]int{}
		for range 20 {
			c := report.Case{Scope: names.Draw(t, "scope"), Path: rapid.SliceOfN(names, 1, 2).Draw(t, "path"), Outcome: report.Passed}
			c.Name = strings.Join(c.Path, " > ")
			c.Tags = []report.Tag{{Type: report.CriticalCaseTag, Description: patterns.Draw(t, "tag")}}
			r.note(c)
			for _, q := range r.named {
				if q.covers(c, spell(c)) {
					want[q]++
				}
			}
		}
		for _, q := range r.named {
			require.Equal(t, want[q], q.matches(), q.pattern.text)
		}
	})
}

// With as many tests as claims, ten times the claims should take about ten times as long.
func BenchmarkRequiredTests(b *testing.B) {
	for _, pattern := range []string{"TestLend/book_%d", "TestLend*_%d", "*book_%d"} {
		for _, claims := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/claims=%d", strings.TrimSuffix(pattern, "_%d"), claims), func(b *testing.B) {
				p := &contracts.Provider{Criteria: contracts.Criteria{Cases: map[contracts.ClaimID][]string{}}}
				var tests []report.Case
				for i := range claims {
					book := fmt.Sprint("book_", i)
					p.Cases[contracts.ClaimID(book)] = []string{fmt.Sprintf(pattern, i)}
					tests = append(tests, report.Case{Name: "TestLend/" + book, Scope: "example.com/library", Path: []string{"TestLend", book}})
				}
				for b.Loop() {
					r := requirementsOf(Job{Provider: p})
					for _, c := range tests {
						require.True(b, r.note(c))
					}
				}
			})
		}
	}
}
