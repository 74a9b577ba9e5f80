package run

import (
	"context"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/work/plan"
)

// acquire takes locks that hold across processes, and says what it waits for.
func (r *runner) acquire(ctx context.Context, who string, locks []store.Lock) (release func(), err error) {
	release, err = r.Store.Acquire(ctx, func(busy store.Lock) {
		purpose, _, _ := strings.Cut(busy.Name, "\n")
		r.report(Event{Kind: Waiting, Name: who, Detail: purpose})
	}, locks...)
	if err != nil || len(locks) == 0 {
		return release, err
	}
	err = r.Store.ClearAbandoned(ctx, func() {
		r.report(Event{Kind: Waiting, Name: who, Detail: "the commands of a killed proof to end"})
	})
	if err != nil {
		release()
	}
	return release, err
}

// lock is named by what a person waits for, then by what tells it from its like.
func lock(purpose, which string) store.Lock { return store.Lock{Name: purpose + "\n" + which} }

func folderLock(dir *workdir, shared bool) store.Lock {
	l := lock("the folder", dir.path)
	l.Shared = shared
	return l
}

// jobLocks are in one fixed order, with the content's last: whoever holds that
// needs nothing more to finish.
func (r *runner) jobLocks(job *plan.Job) []store.Lock {
	p := job.Provider
	resources := slices.Clone(p.Resources)
	if len(resources) == 0 && p.Adapter == contracts.PlaywrightAdapter {
		resources = []string{"browser", "dev-server"}
	}
	// A mutation tool edits the files that others read, and a measurement needs a quiet machine.
	alone := len(resources) == 0 && p.Adapter != contracts.RevertAdapter &&
		(p.Capability == contracts.Mutation || p.Capability == contracts.Performance)

	slices.Sort(resources)
	var locks []store.Lock
	for _, name := range slices.Compact(resources) {
		if strings.HasPrefix(name, "workspace-write") {
			alone = true
		} else if !strings.HasPrefix(name, "workspace-read") {
			locks = append(locks, lock("resource "+name, ""))
		}
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values([]string{p.Report, p.Archive}))) {
		if file != "" && !inScratch(file) {
			locks = append(locks, lock("the file "+file, r.workdirOf(job).path))
		}
	}
	return append(locks, folderLock(r.workdirOf(job), !alone), lock("another run of the same content", string(job.Key)+r.Plan.Query(job).Workspace))
}

// serviceLocks are held for the whole proof, because a service is started once for all its providers.
func serviceLocks(tasks []Task) []store.Lock {
	var names []string
	for _, task := range tasks {
		names = append(names, service.Resources(task.Job.Provider)...)
	}
	slices.Sort(names)
	var locks []store.Lock
	for _, name := range slices.Compact(names) {
		locks = append(locks, lock("resource "+name, "service"))
	}
	return locks
}
