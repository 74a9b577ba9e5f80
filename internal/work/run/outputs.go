package run

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/work/plan"
)

// A dependency that has passed need not run again if what it made is still in
// place. A pass alone does not say so: it may be from another machine, or another
// branch may have been built since. So a stamp names the run that was made here last.

func (r *runner) stampPath(job *plan.Job) string {
	where := r.slot()
	if job.InWorkTree {
		where = r.Repo.WorkTree
	}
	return filepath.Join(r.Repo.Home(), "stamps", string(receipt.Sum("outputs", where, job.Label())))
}

func (r *runner) stampOf(job *plan.Job, id receipt.ID) string {
	folder, patterns := r.Repo.WorkTree, job.Provider.Writes
	if !job.InWorkTree {
		folder, patterns = r.stashPath(job), []string{"."}
	}
	written := map[string][2]int64{}
	for _, pattern := range patterns {
		visit(os.DirFS(folder), pattern, func(name string, info fs.FileInfo) {
			written[name] = [2]int64{info.Size(), info.ModTime().UnixNano()}
		})
	}
	return string(receipt.Sum("outputs", id, written))
}

// noteOutputs may fail unnoticed: the job then only runs again.
func (r *runner) noteOutputs(job *plan.Job, id receipt.ID) {
	cachefile.Write(r.stampPath(job), func(w cachefile.Writer) { w.Text(r.stampOf(job, id)) })
}

func (r *runner) forgetOutputs(job *plan.Job) { _ = os.Remove(r.stampPath(job)) }

// outputsInPlace reports whether the job's last run here counts for these files, and its outputs are as it left them.
func (r *runner) outputsInPlace(ctx context.Context, job *plan.Job) (made, bool) {
	if job.Provider.Command.IsZero() {
		return made{}, true
	}
	stamp := string(cachefile.Read(r.stampPath(job)))
	earlier, _ := r.earlierRuns(ctx, job) // The run that follows will report an error.
	for _, v := range earlier.alike {
		if r.stampOf(job, v.ID()) == stamp {
			paths, err := r.Finder.Footprint(v.Run())
			var written []string
			if err == nil && !job.InWorkTree {
				written, err = r.unstash(job)
			}
			return made{paths, written}, err == nil
		}
	}
	return made{}, false
}
