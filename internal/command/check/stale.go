package check

import (
	"math"
	"path/filepath"
	"slices"

	"claude-foundation/internal/decide/judge"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// earlierRecord is a provider's record for other content, and how the content has changed since.
type earlierRecord struct {
	record    receipt.Record
	statement receipt.Statement
	changes   []receipt.Difference
	// vague is true if the files that changed cannot be named.
	vague bool
}

// distance is how much has changed. What cannot be named may be anything.
func (r earlierRecord) distance() int {
	if r.vague {
		return math.MaxInt
	}
	return len(r.changes)
}

func (r earlierRecord) tests() *providers.Counts {
	switch {
	case r.statement.Run != nil:
		return r.statement.Run.Tests
	case r.statement.Receipt != nil:
		return r.statement.Receipt.Verdict.Tests
	}
	return nil
}

// Explain works out why each job that has no record is stale. Without it, the gate calls such a job missing.
//
// Among the provider's last records on each branch, it takes the latest that differs
// least. That only improves a block's message, so a record that cannot be read is skipped.
func (c *Case) Explain(evidence Evidence) {
	_, _ = plan.Map(c.Plan.Jobs, func(job *plan.Job) (none struct{}, _ error) {
		found := evidence.Of[job]
		if len(found.Intact()) > 0 {
			return none, nil
		}
		for _, pointer := range c.Project.Store.History(historyName(job)).All() {
			earlier := c.compareWithRecord(evidence.Finder, job, pointer)
			known := len(found.nearest.changes) > 0
			if len(earlier.changes) > 0 && (!known || earlier.distance() < found.nearest.distance()) {
				found.nearest = earlier
			}
			if len(found.nearest.changes) > 0 && found.nearest.distance() == 1 {
				break
			}
		}
		return none, nil
	})
}

// historyName is the name under which a job's last records are remembered.
func historyName(job *plan.Job) string {
	if job.IsStated() {
		return job.Content.Label()
	}
	return job.Label()
}

func (c *Case) compareWithRecord(finder lookup.Finder, job *plan.Job, pointer store.Pointer) earlierRecord {
	p := c.Project
	finder.Records = p.Store.Records() // The history is this clone's.
	record := finder.Records.Get(pointer.Key, pointer.ID)
	sealed, err := trust.Unseal(record)
	earlier := earlierRecord{record: record, statement: sealed.Statement}
	var was *receipt.Receipt
	var files []tree.Change
	switch run := sealed.Run; {
	case err != nil || run != nil && job.IsStated():
		return earlierRecord{}
	case run != nil:
		was = judge.Receipt(job.Provider, run, judge.Answer{})
		files, err = noticedSince(finder, run, c.Plan.Tree, job)
	case !job.IsStated():
		earlier.changes = []receipt.Difference{receipt.OtherRelease}
		earlier.vague = true
		return earlier
	case (sealed.Receipt.Content.Base == "") != (job.Content.Base == ""):
		// One is bound to a patch and the other to a whole workspace, so their files cannot be compared.
		earlier.changes = []receipt.Difference{{What: "change", Text: "it was given for another change"}}
		earlier.vague = true
		return earlier
	default:
		was = sealed.Receipt
		files, err = changedSince(was.Tree, job.Inputs)
	}
	// A file that has left this work tree, or was another's, is not one that the user forgot to add.
	was.Untracked = slices.DeleteFunc(slices.Clone(was.Untracked), func(file string) bool {
		return !disk.Has(filepath.Join(p.Repo.WorkTree, file))
	})
	earlier.changes = receipt.Diff(was, job.Content, files)
	earlier.vague = err != nil
	if earlier.vague && len(earlier.changes) == 0 {
		earlier.changes = []receipt.Difference{receipt.OtherWorkspace}
	}
	return earlier
}

func changedSince(id string, now *tree.Tree) ([]tree.Change, error) {
	was, err := now.Loader().Recall(id)
	if err != nil {
		return nil, err
	}
	return tree.Diff(was, now)
}

// noticedSince lists the changes since a run that lie in its footprint.
func noticedSince(finder lookup.Finder, run *receipt.Run, now *tree.Tree, job *plan.Job) ([]tree.Change, error) {
	paths, err := finder.Footprint(run)
	if err != nil {
		return nil, err
	}
	changes, err := changedSince(run.Tree, now)
	return slices.DeleteFunc(changes, func(change tree.Change) bool { return !job.Notices(paths, change) }), err
}
