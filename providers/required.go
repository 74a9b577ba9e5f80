package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// requirement is some tests that must each run and pass, and how they did.
type requirement struct {
	pattern namePattern
	// key is where the provider lists the pattern; tests that name their own claim have none.
	key string
	// byID is true if the pattern may also be an id in a test's title or tags.
	byID    bool
	results [report.Passed + 1]int
	// first has the first test of each outcome.
	first [report.Passed + 1]string
}

// requirements are all that a job's claims ask for by name.
type requirements struct {
	critical []*requirement
	// killers are the cases that must kill the required mutants.
	killers map[string]*requirement
	cases   map[contracts.ClaimID][]*requirement
	// tagged has the claims that some test names. Only such a test calls for served, the set of the job's claims.
	tagged map[contracts.ClaimID]*requirement
	served func() map[contracts.ClaimID]bool
	// named are all that have a pattern.
	named      []*requirement
	candidates candidates
}

func requirementsOf(job Job) *requirements {
	p := job.Provider
	r := &requirements{
		killers: map[string]*requirement{},
		cases:   map[contracts.ClaimID][]*requirement{},
		tagged:  map[contracts.ClaimID]*requirement{},
	}
	// Claims that list the same pattern share its requirement.
	known := map[[2]string]*requirement{}
	require := func(key, text string) *requirement {
		q := known[[2]string{key, text}]
		if q == nil {
			q = &requirement{pattern: newNamePattern(text), key: key, byID: key != "cases"}
			known[[2]string{key, text}] = q
			r.named = append(r.named, q)
		}
		return q
	}
	for _, id := range p.CriticalCases {
		r.critical = append(r.critical, require("criticalCases", id))
	}
	for _, id := range p.MutantKillers {
		r.killers[id] = require("mutantKillers", id)
	}
	for claim, patterns := range p.Cases {
		for _, text := range patterns {
			r.cases[claim] = append(r.cases[claim], require("cases", text))
		}
	}
	r.candidates = candidatesAmong(r.named)
	r.served = sync.OnceValue(func() map[contracts.ClaimID]bool {
		served := map[contracts.ClaimID]bool{}
		for _, claim := range job.Claims {
			served[claim.ID] = true
		}
		return served
	})
	return r
}

// note records a test with every requirement that it falls under, and reports whether there is one.
func (r *requirements) note(c report.Case) (required bool) {
	record := func(q *requirement) {
		required = true
		q.results[c.Outcome]++
		q.first[c.Outcome] = cmp.Or(q.first[c.Outcome], c.Name)
	}
	for _, tag := range c.Tags {
		claim := contracts.ClaimID(tag.Description)
		if tag.Type != report.ClaimTag || !r.served()[claim] {
			continue
		}
		if r.tagged[claim] == nil {
			r.tagged[claim] = &requirement{}
		}
		record(r.tagged[claim])
	}
	if len(r.named) == 0 {
		return required
	}
	name := spell(c)
	texts := []string{name.text}
	if len(r.critical)+len(r.killers) > 0 {
		texts = append(texts, c.Name)
		for _, tag := range c.Tags {
			texts = append(texts, tag.Description)
		}
	}
	for q := range r.candidates.in(texts...) {
		if q.covers(c, name) {
			record(q)
		}
	}
	return required
}

func (q *requirement) covers(c report.Case, name spelling) bool {
	id := q.pattern.text
	return q.pattern.selects(name) ||
		q.byID && (holdsID(c.Name, id) || slices.Contains(c.Tags, report.Tag{Type: report.CriticalCaseTag, Description: id}))
}

// of lists what one claim requires.
func (r *requirements) of(claim contracts.ClaimID) []*requirement {
	all := slices.Concat(r.cases[claim], r.critical)
	if q := r.tagged[claim]; q != nil {
		all = append(all, q)
	}
	return all
}

func (q *requirement) matches() (n int) {
	for _, count := range q.results {
		n += count
	}
	return n
}

// unsatisfied is the worst result among requirements that did not hold.
func (r *run) unsatisfied(all []*requirement) (worst Result, found bool) {
	for _, q := range all {
		var result Result
		switch {
		case q.results[report.Failed] > 0:
			return Blocked(Fail, label(q.first[report.Failed])+" failed", ""), true
		case q.results[report.Flaky] > 0:
			return Blocked(Fail, label(q.first[report.Flaky])+" passed only on a retry", ""), true
		case q.results[report.Skipped] > 0:
			reason := "the required test " + label(q.first[report.Skipped]) + " was skipped"
			result = Blocked(Inconclusive, reason, "make that test run")
		case q.matches() > 0 && q.matches() <= r.Report.EmptySuites:
			reason := "the report does not tell " + label(q.first[report.Passed]) + " from a suite that has no test"
			result = Blocked(Inconclusive, reason, "remove the empty suite, or use --test-reporter=tap")
		case q.matches() > 0:
			continue
		case r.Report.Holds(report.Tests) || r.tests.declared > 0:
			reason := fmt.Sprintf("no test matches %q", q.pattern.text)
			result = Blocked(Inconclusive, reason, "add that test, or correct its name in "+q.key)
		default:
			result = Blocked(Inconclusive, fmt.Sprintf("no report shows that %q ran", q.pattern.text), reportHint(r.Provider))
		}
		if !found {
			worst, found = result, true
		}
	}
	return worst, found
}

// byRequiredTests is the result of a claim's own tests, if it has any.
func (r *run) byRequiredTests(claim contracts.ClaimID) (Result, bool) {
	all := r.tests.required.of(claim)
	if result, found := r.unsatisfied(all); found {
		return result, true
	}
	if len(all) == 1 && all[0].matches() == 1 {
		return measured(contracts.Strong, "%s passed", label(all[0].first[report.Passed])), true
	}
	return measured(contracts.Strong, "its required tests passed"), len(all) > 0
}

// withCriticalCases holds a pass to the tests that every claim requires.
func (r *run) withCriticalCases(capability contracts.Capability, result Result) Result {
	worst, found := r.unsatisfied(r.tests.required.critical)
	if found && result.Status == Pass && capability != contracts.Discovery {
		return worst
	}
	return result
}

// Requires reports whether a provider names this test as one that must pass, so that no waiver sets it aside.
func Requires(p *contracts.Provider, test string) bool {
	return requirementsOf(Job{Provider: p}).note(report.Case{Name: test, Path: strings.Fields(separators().Replace(test))})
}
