package check

import (
	"math"
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

// earlierRun is a provider's result for other content, and how the content has changed since.
type earlierRun struct {
	record  receipt.Record
	receipt *receipt.Receipt
	changes []receipt.Change
	// vague is true if the files that changed cannot be named.
	vague bool
}

// distance is how much has changed. What cannot be named may be anything.
func (r earlierRun) distance() int {
	if r.vague {
		return math.MaxInt
	}
	return len(r.changes)
}

// nearestRun finds, among the provider's last runs on each branch, the latest that
// differs least from a job. It only words a block, so what cannot be read is left unsaid.
func (c *Case) nearestRun(job *plan.Job) (nearest earlierRun) {
	for _, past := range c.Store.History(job.Content.Label()).Runs() {
		run := c.compare(job, past)
		if run.receipt != nil && (nearest.receipt == nil || run.distance() < nearest.distance()) {
			nearest = run
		}
		if nearest.receipt != nil && nearest.distance() <= 1 {
			break
		}
	}
	return nearest
}

func (c *Case) compare(job *plan.Job, past store.Run) earlierRun {
	record := c.Store.Records().Get(past.Key, past.ID)
	sealed, err := trust.Unseal(record)
	if err != nil {
		return earlierRun{}
	}
	r := sealed.Receipt
	var files []tree.Change
	was, err := c.Trees.Recall(r.Tree)
	if err == nil {
		files, err = tree.Diff(was, job.Inputs)
	}
	// A file that has left this work tree, or was another's, is not one that the user forgot to add.
	r.Untracked = slices.DeleteFunc(r.Untracked, func(file string) bool {
		_, err := os.Lstat(filepath.Join(c.Repo.WorkTree, file))
		return err != nil
	})
	return earlierRun{record, r, receipt.Diff(r, job.Content, files), err != nil}
}
