package compare

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/internal/decide/basetests"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/mutate"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
	"claude-foundation/providers/runner/golang"
)

// Purpose says which tests a run on another tree tries on which code.
type Purpose string

// The purposes, as they follow a provider's name.
const (
	OnBase   Purpose = "on the base"
	OldOnNew Purpose = "with the base's tests"
	NewOnOld Purpose = "on the base's code"
)

// Wanted is a run on another tree that a comparison takes.
type Wanted struct {
	Purpose Purpose
	Tree    *tree.Tree
	// Known are the records that count for that tree.
	Known []receipt.ID
	// Stored is false if the run has yet to be made.
	Stored bool
}

// summary is what has to be known of a run before its tests are compared.
type summary struct {
	// Named is true if it names any test, and Counted if it counts some that it does not name.
	Named   bool `json:"named,omitempty"`
	Counted bool `json:"counted,omitempty"`
	// Outcomes digests the names and outcomes of its tests, in any order.
	Outcomes string `json:"outcomes,omitempty"`
	// InOwnFiles is true if its runner keeps every test apart from the code.
	InOwnFiles bool `json:"inOwnFiles,omitempty"`
	// Unusable says why its tests show nothing.
	Unusable string `json:"unusable,omitempty"`
	// Rejections keep some Go tests from running.
	Rejections []golang.Rejection `json:"rejections,omitempty"`
	// Imports keep some files of JavaScript or Python tests from loading.
	Imports []missingImport `json:"imports,omitempty"`
	// Uncollected are the files for which pytest ran none of the others either.
	Uncollected []string `json:"uncollected,omitempty"`
}

func (c *comparison) summaryOf(v trust.Verified) (summary, error) {
	return remembered(c.Finder.Memo, []string{"summary", string(v.ID())}, func() (summary, error) {
		seen, err := c.Finder.Seen(v.Run())
		switch {
		case err != nil:
			return summary{}, err
		case len(seen.Steps) == 0:
			return summary{Unusable: cmp.Or(seen.NotStarted, "nothing ran")}, nil
		case len(seen.Edited) > 0 || seen.WorkTreeUse != "":
			return summary{Unusable: cmp.Or(seen.WorkTreeUse, "files changed during the run")}, nil
		}
		step := seen.Steps[0]
		about := summary{Named: len(step.Groups) > 0, Counted: step.Report.Unnamed.Passed > 0, Rejections: rejectionsIn(step)}
		about.Outcomes = outcomesOf(step)
		about.InOwnFiles = slices.ContainsFunc(step.Runners, func(r report.Runner) bool { return r.Name != "cargo" })
		for _, problem := range step.Report.Problems {
			about.Imports = append(about.Imports, missingImportsIn(problem.Message)...)
			if file := basetests.FileOf(problem); path.Ext(file) == ".py" {
				about.Uncollected = append(about.Uncollected, file, path.Join(c.job.Provider.Dir, file))
			}
		}
		return about, nil
	})
}

func outcomesOf(step providers.Observation) string {
	sum := uint64(step.Report.Unnamed.Passed)
	for test := range step.Tests() {
		digest := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%d", test.Scope, test.Name, test.Outcome))
		sum += binary.LittleEndian.Uint64(digest[:])
	}
	return strconv.FormatUint(sum, 16)
}

// rejectionsIn finds the Go test declarations that do not compile, and the tests that ended their package with a panic.
func rejectionsIn(step providers.Observation) (all []golang.Rejection) {
	for _, runner := range step.Runners {
		if runner.Name != "go" {
			continue
		}
		for _, problem := range step.Report.Problems {
			all = append(all, golang.Rejections(problem.Message, runner.Dir)...)
		}
	}
	for test := range step.Tests() {
		panicked := test.Outcome == report.Failed && strings.Contains(test.Message, "panic: ")
		if panicked && strings.HasSuffix(test.Place.Path, "_test.go") {
			all = append(all, golang.Rejection{File: test.Place.Path, Line: test.Place.Line})
		}
	}
	return all
}

// remembered works out a value once for its key, across commands.
func remembered[T any](memo *cachefile.Table, key []string, compute func() (T, error)) (value T, err error) {
	tableKey := cachefile.KeyOf(append(key, version)...)
	if encoded, known := memo.Get(tableKey); known && receipt.Decode(encoded, &value) == nil {
		return value, nil
	}
	if value, err = compute(); err == nil {
		memo.Put(tableKey, receipt.Encode(value))
	}
	return value, err
}

// side is the runs of one set of tests on one version of the code.
type side struct {
	runs []trust.Verified
	// lacking is true if a run has yet to be made. Unusable says why none will show anything.
	lacking  bool
	unusable string
	// hasTests is true if any of the runs names or counts one.
	hasTests bool
	// outcomes is as [summary.Outcomes] of the last run.
	outcomes string
}

// maxBuilds bounds how often the tests are tried again without what keeps them from building.
const maxBuilds = 6

// sideOn finds the runs on a tree, and on what is left of it once the tests that do not build are taken out.
func (c *comparison) sideOn(t *tree.Tree, purpose Purpose) (s side, err error) {
	for range maxBuilds {
		on, err := c.Plan.On(t, c.job)
		if err != nil {
			return s, err
		}
		job := on.Job(c.job.Provider)
		run, known, err := c.runOf(on, job)
		if err != nil {
			return s, err
		}
		if run == nil {
			s.unusable, err = c.failedDependency(on, job)
			s.lacking = s.unusable == ""
			c.result.Wanted = append(c.result.Wanted, Wanted{purpose, t, known, !s.lacking})
			return s, err
		}
		c.result.Wanted = append(c.result.Wanted, Wanted{purpose, t, known, true})
		about, err := c.summaryOf(*run)
		if s.unusable = about.Unusable; err != nil || s.unusable != "" {
			return s, err
		}
		s.runs = append(s.runs, *run)
		s.outcomes = about.Outcomes
		s.hasTests = s.hasTests || about.Named || about.Counted
		if purpose == OnBase {
			break
		}
		trimmed, err := c.trim(t, about)
		if err != nil || trimmed.ID() == t.ID() {
			return s, err
		}
		t = trimmed
	}
	return s, nil
}

// runOf chooses among the runs of this platform: the latest of those whose environment is most like the subject's.
func (c *comparison) runOf(on *plan.Plan, job *plan.Job) (best *trust.Verified, known []receipt.ID, err error) {
	found, err := c.Finder.Runs(on.Query(job))
	c.result.Keys = append(c.result.Keys, found.Keys...)
	like := c.now.Run().Environment
	distance := func(v trust.Verified) int { return len(environment.Diff(v.Run().Environment, like)) }
	runs := found.Verified
	if c.WithUnlisted {
		runs = found.Intact()
	}
	for _, v := range runs {
		if v.ID() == c.now.ID() {
			return &v, found.IDs(), err
		}
		if made := v.Run().Environment; made.OS != like.OS || made.Arch != like.Arch {
			continue
		}
		if _, damaged := c.summaryOf(v); damaged != nil {
			continue
		}
		if best == nil || cmp.Or(distance(v)-distance(*best), len(best.Run().Clears)-len(v.Run().Clears)) < 0 {
			best = &v
		}
	}
	return best, found.IDs(), err
}

// failedDependency says which dependency keeps a job from running on another tree, if one does.
func (c *comparison) failedDependency(on *plan.Plan, job *plan.Job) (string, error) {
	for _, dependency := range job.Ancestors() {
		if dependency.IsStated() {
			continue
		}
		run, _, err := c.runOf(on, dependency)
		if err != nil {
			return "", err
		}
		if run != nil && !run.Run().Passed {
			return dependency.Provider.Name + " does not pass there", nil
		}
	}
	return "", nil
}

// trim takes the rejected declarations out of a tree's Go tests, and the missing imports out of its others.
// If there are none, it empties the files that keep pytest from running any.
func (c *comparison) trim(t *tree.Tree, about summary) (*tree.Tree, error) {
	byFolder := map[string][]golang.Rejection{}
	for _, rejection := range about.Rejections {
		folder := path.Dir(rejection.File)
		byFolder[folder] = append(byFolder[folder], rejection)
	}
	trimmed := map[string][]byte{}
	for folder, rejected := range byFolder {
		entries, _ := fs.ReadDir(t, folder) // A file outside the tree cannot be trimmed.
		files := map[string][]byte{}
		for _, entry := range entries {
			if file := path.Join(folder, entry.Name()); strings.HasSuffix(file, "_test.go") && entry.Type().IsRegular() {
				text, err := t.ReadFile(file)
				if err != nil {
					return nil, err
				}
				files[file] = text
			}
		}
		maps.Copy(trimmed, golang.Trim(files, rejected))
	}
	for _, change := range c.changes.files {
		language := mutate.LanguageOf(change.Path)
		if len(about.Imports) == 0 || language == nil || path.Ext(change.Path) == ".go" {
			continue
		}
		before, _ := t.ReadFile(change.Path) // Only the other tree may have it.
		after := string(before)
		for _, missing := range about.Imports {
			after = missing.without(change.Path, after)
		}
		if after != string(before) {
			trimmed[change.Path] = []byte(after)
		}
	}
	if len(trimmed) == 0 {
		for _, file := range about.Uncollected {
			if _, exists, _ := t.Lookup(file); exists && providers.IsTestFile(c.job.Provider, file) {
				trimmed[file] = nil
			}
		}
	}
	return t.WithContent(trimmed)
}
