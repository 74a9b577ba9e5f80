// Package run executes jobs, each in a clean checkout and under the observer,
// and stores what they were seen to do as signed runs. It gives no verdict: it
// judges a run only to know whether to go on.
package run

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/meet"
	"claude-foundation/internal/work/plan"
)

// Config is what all the jobs of one proof share.
type Config struct {
	Repo   *git.Repo
	Trees  *tree.Loader
	Store  *store.Store
	Host   *environment.Host
	Signer *trust.Signer
	Memo   *trust.Memo
	Finder lookup.Finder

	Plan *plan.Plan
	// Purpose is set if the plan is for another tree than the subject. It says which, as in "on the base".
	Purpose string
	// Work is the work tree as it was planned, or nil if the subject is a commit.
	Work *tree.Snapshot
	// Head and Base are the commits to show as HEAD in the checkouts.
	Head, Base string
	// Branch is the checked-out one.
	Branch string
	// Excused names the flaky tests that waivers set aside.
	Excused []string

	Jobs     int
	FailFast bool
	// Force repeats setup, and what another process has just proven.
	Force bool
	// Report receives the events, one at a time.
	Report func(Event)
}

// Task is a job to run, or one that such a job depends on.
type Task struct {
	Job  *plan.Job
	Need Need
	// Known are the job's records when it was found due. Any other has been made since.
	Known []receipt.ID
	// Whole is true if no unit may be reused.
	Whole bool
}

// Need is why a job is among the tasks.
type Need int

// The needs.
const (
	// Unmet is a dependency that blocks and cannot be run here.
	Unmet Need = iota
	// Met is a dependency whose evidence has come from elsewhere.
	Met
	// Outputs is a dependency that runs only if what it creates is not there.
	Outputs
	Due
)

type runner struct {
	Config
	id     string
	pool   proc.Pool
	slots  *semaphore.Weighted
	runDir *store.RunDir
	// checkout and workTree are nil if no task runs there.
	checkout, workTree *workdir
	snapshots          sharedLook[*tree.Snapshot]
	homes              meet.Homes

	mu sync.Mutex
	// started has the run of each execution, for the providers that share it.
	started map[receipt.Key]func() (*result, error)
	ran     []*plan.Job
	// masked has the secrets of each set of variables.
	masked map[receipt.Digest]func() []string
}

func newRunner(config Config) *runner {
	return &runner{
		Config:  config,
		id:      rand.Text(),
		slots:   semaphore.NewWeighted(int64(config.Jobs)),
		started: map[receipt.Key]func() (*result, error){},
		masked:  map[receipt.Digest]func() []string{},
	}
}

var errFailedFast = errors.New("another provider did not pass")

// Run runs the tasks, which must come after those that they depend on, and
// lists the jobs that it has stored a run for. What is interrupted leaves none.
func Run(ctx context.Context, config Config, tasks []Task) ([]*plan.Job, error) {
	r := newRunner(config)
	var undo cleanups
	defer undo.run()
	if err := r.open(ctx, tasks, &undo); err != nil {
		return nil, err
	}
	err := r.schedule(ctx, tasks)
	if errors.Is(err, errFailedFast) {
		err = nil
	}
	return r.ran, err
}

type cleanups []func()

func (c *cleanups) add(cleanup func()) { *c = append(*c, cleanup) }

func (c *cleanups) run() {
	for _, cleanup := range slices.Backward(*c) {
		cleanup()
	}
}

// open takes what the whole proof holds. Every process does so in this order,
// before any lock of a single job, so that none can wait for another in a circle.
func (r *runner) open(ctx context.Context, tasks []Task, undo *cleanups) error {
	release, err := r.acquire(ctx, "proof", []store.Lock{store.Writing})
	if err != nil {
		return err
	}
	undo.add(release)
	if r.runDir, err = r.Store.OpenRunDir(); err != nil {
		return err
	}
	undo.add(r.runDir.Close)
	r.pool.Occupies = r.runDir.Occupied
	undo.add(r.pool.Close)
	r.pool.WarmUp(min(r.Jobs, max(startingAtOnce(tasks), 1)))
	go r.Signer.WarmUp()

	inCheckout, inWorkTree := jobsByPlace(tasks)
	if len(inCheckout) > 0 {
		if r.checkout, err = r.checkOut(ctx, r.slot(), r.Plan.Tree, r.Head); err != nil {
			return err
		}
		undo.add(r.checkout.release)
	}
	if len(inWorkTree) > 0 {
		r.workTree = r.newWorkdir(r.Repo.WorkTree, r.Plan.Tree, nil)
	}
	if release, err = r.acquire(ctx, "services", serviceLocks(tasks)); err != nil {
		return err
	}
	undo.add(release)
	for dir, jobs := range map[*workdir][]*plan.Job{r.checkout: inCheckout, r.workTree: inWorkTree} {
		if dir == nil {
			continue
		}
		undo.add(dir.services.Stop)
		if err := r.prepare(ctx, dir, jobs...); err != nil {
			return err
		}
	}
	return nil
}

// slot names the pool of checkouts to run in. Other trees have their own, so that the subject's stays warm.
func (r *runner) slot() string {
	if r.Purpose != "" {
		return "other"
	}
	return "subject"
}

// jobsByPlace sorts the jobs that may run a command on the subject by where they do so.
func jobsByPlace(tasks []Task) (inCheckout, inWorkTree []*plan.Job) {
	for _, task := range tasks {
		switch job := task.Job; {
		case task.Need == Unmet || task.Need == Met:
		case job.InWorkTree:
			inWorkTree = append(inWorkTree, job)
		default:
			inCheckout = append(inCheckout, job)
		}
	}
	return inCheckout, inWorkTree
}

func (r *runner) workdirOf(job *plan.Job) *workdir {
	if job.InWorkTree {
		return r.workTree
	}
	return r.checkout
}

func startingAtOnce(tasks []Task) (count int) {
	for _, task := range tasks {
		if task.Need == Due && len(task.Job.DependsOn) == 0 {
			count++
		}
	}
	return count
}

func (r *runner) report(e Event) {
	e.Purpose = r.Purpose
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Report(e)
}
