package check

import (
	"cmp"
	"slices"

	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// touchedKept bounds the files by which a count's work is known again.
const touchedKept = 100

// LastPassing is the number of tests that a provider passed on the way to the
// subject, or zero. Another branch may have a suite of quite another size.
func (c *Case) LastPassing(provider string) (passed int) {
	for _, count := range c.Store.Counts(provider) {
		if (count.Passed > passed || count.Lower) && c.buildsOn(count) {
			if passed = max(passed, count.Passed); count.Lower {
				break
			}
		}
	}
	return passed
}

// NotePassing remembers how many tests a job has passed, if that is news. A run
// that only a low minimum let pass leaves the count where it was, for the ratchet to see.
func (c *Case) NotePassing(job *plan.Job, passed int) error {
	before := c.LastPassing(job.Label())
	if passed == before || passed < providers.DefaultFloor(before) {
		return nil
	}
	count := store.Count{
		Passed: passed, Lower: passed < before,
		Branch: c.branch(), Base: cmp.Or(c.Subject.Base, c.Subject.Head), Touched: map[string]string{},
	}
	if count.Base != "" {
		base, err := c.treeOf(count.Base)
		if err != nil {
			return err
		}
		changes, err := tree.Diff(base, c.Plan.Tree)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if len(count.Touched) < touchedKept && job.Binds(change.Path) {
				count.Touched[change.Path] = change.Before.ID.String()
			}
		}
	}
	return c.Store.AddCount(job.Label(), count)
}

// buildsOn reports whether the subject has, or had, the work that came with a count.
// It goes by files and not by commits, so that an amend, a rebase or a squash changes nothing.
func (c *Case) buildsOn(count store.Count) bool {
	head, _ := c.treeOf(c.Subject.Head) // One that cannot be read adds nothing to the others.
	carried := 0
	for file, was := range count.Touched {
		if slices.ContainsFunc([]*tree.Tree{c.Subject.Tree, head, c.base}, func(t *tree.Tree) bool { return t != nil && idIn(t, file) != was }) {
			carried++
		}
	}
	all := carried == len(count.Touched)
	if count.Branch != "" && count.Branch == c.branch() {
		return all || carried > 0
	}
	return all && (count.Base == "" || count.Base == c.Subject.Base || target.Contains(c.Repo, c.Subject.Head, count.Base))
}

func idIn(t *tree.Tree, file string) string {
	entry, _, _ := t.Lookup(file)
	return entry.ID.String()
}

// branch is the checked-out one, unless the subject is some other commit.
func (c *Case) branch() string {
	if c.Subject.Work == nil {
		if head, _ := c.Repo.ResolveIfAny("HEAD"); head != c.Subject.Commit {
			return ""
		}
	}
	return target.CurrentBranch(c.Repo)
}
