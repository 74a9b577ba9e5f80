package check

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/ratchet"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/sorted"
	"claude-foundation/internal/work/compare"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

func passes(v trust.Verified) bool { return v.Receipt().Verdict.Overall().Status == providers.Pass }

// hasOnlyUnlisted is true while the user's own runs await one that counts. They can show a block, and lift none.
func (f *Found) hasOnlyUnlisted() bool { return len(f.Verified) == 0 && len(f.Unlisted) > 0 }

// candidates are the runs that the gate may go by, likeliest first: those that
// pass and are most like this machine, and the latest among them.
func (f *Found) candidates(job *plan.Job, mode gate.Mode) []trust.Verified {
	runs := slices.Clone(f.Verified)
	if f.hasOnlyUnlisted() {
		runs = slices.Clone(f.Unlisted)
	}
	if slices.ContainsFunc(runs, passes) {
		runs = slices.DeleteFunc(runs, func(v trust.Verified) bool { return !passes(v) })
	}
	distance := func(v trust.Verified) int {
		if !gate.ComparesEnvironments(job.Provider, mode) {
			return 0
		}
		return len(environment.Diff(v.Run().Environment, f.Environment))
	}
	slices.SortStableFunc(runs, func(a, b trust.Verified) int {
		return cmp.Or(distance(a)-distance(b), len(b.Run().Clears)-len(a.Run().Clears))
	})
	// Here only the nearest environment counts. A server takes any.
	if len(runs) > 0 {
		least := distance(runs[0])
		runs = slices.DeleteFunc(runs, func(v trust.Verified) bool { return distance(v) > least })
	}
	return runs
}

// compareTests compares the first run that has all it needs with the base. If none has, it says what the first lacks.
func compareTests(
	comparer *compare.Comparer, job *plan.Job, runs []trust.Verified, need compare.Need,
) (compare.Result, error) {
	var first compare.Result
	for i, run := range runs {
		result, err := comparer.Compare(job, run, passes(run), need)
		if err != nil || result.Lacks == "" {
			return result, err
		}
		if i == 0 {
			first = result
		}
	}
	return first, nil
}

// testFindings is what the comparisons with the base's tests have found. Providers that run the same tests say it once.
func (c *Case) testFindings(evidence Evidence) (findings contracts.Findings) {
	said := map[[2]string]bool{}
	for _, job := range c.Plan.Jobs {
		if slices.Contains(c.firstMinimums, job.Provider) {
			findings = append(findings, ratchet.FirstMinimum(job.Provider, evidence.Of[job].passingCounts())...)
		}
		for _, f := range evidence.Of[job].Compared.Findings {
			if key := [2]string{f.Digest, f.Message}; !said[key] {
				said[key] = true
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// passingCounts are the tests of each run that passes.
func (f *Found) passingCounts() (all []providers.Counts) {
	for _, v := range f.Verified {
		if tests := v.Receipt().Verdict.Tests; tests != nil && passes(v) {
			all = append(all, *tests)
		}
	}
	return all
}

// testsAreCompared reports whether [Case.testFindings] is all that further runs could find.
func testsAreCompared(p *plan.Plan, evidence Evidence) bool {
	return !slices.ContainsFunc(p.Jobs, func(job *plan.Job) bool {
		found := evidence.Of[job]
		return !job.IsStated() && (found.Compared.Lacks != "" || !slices.ContainsFunc(found.Verified, passes))
	})
}

// passedOnce names the tests that some of these runs set aside as flaky, and that one of them passed.
func passedOnce(finder lookup.Finder, found trust.Evidence) (passed []string) {
	var excused []string
	for _, v := range found.Intact() {
		excused = append(excused, v.Receipt().Verdict.Excused...)
	}
	if len(excused) == 0 {
		return nil
	}
	excused = sorted.Set(excused)
	for _, v := range found.Verified {
		key := cachefile.KeyOf(append([]string{"passed/1", string(v.ID())}, excused...)...)
		names, known := finder.Memo.Get(key)
		if !known {
			seen, _ := finder.Seen(v.Run()) // It has just been judged.
			if len(seen.Steps) > 0 && len(seen.Edited) == 0 && seen.WorkTreeUse == "" {
				names = []byte(strings.Join(seen.Steps[0].PassedAmong(excused), "\n"))
			}
			finder.Memo.Put(key, names)
		}
		passed = append(passed, strings.Split(string(names), "\n")...)
	}
	return passed
}
