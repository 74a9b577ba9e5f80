// Package run executes jobs and turns what they show into signed receipts. Every
// result that says "execution: harness" comes from a run made here.
package run

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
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

	Plan *plan.Plan
	// Work is the work tree as it was planned, or nil to run in the separate checkout.
	Work *tree.Snapshot
	// Head and Base are the commits to show as HEAD in the checkouts.
	Head, Base string
	// Excused names the flaky tests that waivers set aside.
	Excused []string

	Jobs     int
	FailFast bool
	// Force repeats setup, and what another process has just proven.
	Force bool

	// Past looks up a job's earlier results. It is asked when no other process can add one.
	Past func(context.Context, *plan.Job) (Past, error)
	// NotePassing is told how many tests a job has passed, for the floor of later runs.
	NotePassing func(*plan.Job, int) error
	// Report receives the events, one at a time.
	Report func(Event)
}

// Past is what earlier results mean for a new run.
type Past struct {
	Due bool
	// Clears are the records that the new receipt comes after.
	Clears []receipt.ID
	// FailedTests need two passes in a row.
	FailedTests []string
	// LastPassing is the count of tests that sets the default floor.
	LastPassing int
}

// Task is a job to run, or one that such a job depends on.
type Task struct {
	Job  *plan.Job
	Need Need
}

// Need is why a job is among the tasks.
type Need int

// The needs.
const (
	// Unmet is a dependency that blocks and cannot be run here.
	Unmet Need = iota
	// Met is a dependency whose evidence has come from elsewhere.
	Met
	// Outputs is a dependency that runs only if what it creates is not in the folder.
	Outputs
	Due
)

// Summary is what a proof did.
type Summary struct {
	Ran []*plan.Job
	// Moved is true if the work tree was last seen to differ from the one planned.
	Moved bool
}

type runner struct {
	Config
	id       string
	pool     proc.Pool
	slots    *semaphore.Weighted
	home     *ground
	watcher  *watcher
	services *service.Set
	runDir   *store.RunDir

	mu         sync.Mutex
	executions map[receipt.Digest]func() (*execution, error)
	ran        []*plan.Job
}

var errFailedFast = errors.New("another provider did not pass")

// Run runs the tasks, which must come after those that they depend on. What is
// interrupted leaves no receipt.
func Run(ctx context.Context, config Config, tasks []Task) (Summary, error) {
	r := &runner{
		Config: config, id: rand.Text(), slots: semaphore.NewWeighted(int64(config.Jobs)),
		executions: map[receipt.Digest]func() (*execution, error){},
	}
	var undo cleanups
	defer undo.run()
	if err := r.open(ctx, tasks, &undo); err != nil {
		return Summary{}, err
	}
	err := r.schedule(ctx, tasks)
	if errors.Is(err, errFailedFast) {
		err = nil
	}
	return Summary{Ran: r.ran, Moved: r.watcher.moved()}, err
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

	r.home = &ground{dir: r.Repo.WorkTree, repo: r.Repo, tree: r.Plan.Tree}
	if r.Work == nil {
		if r.home, err = r.checkOut(ctx, "subject", r.Plan.Tree, r.Head); err != nil {
			return err
		}
		undo.add(r.home.release)
	}
	if release, err = r.acquire(ctx, "services", serviceLocks(tasks)); err != nil {
		return err
	}
	undo.add(release)
	r.services = r.newServices()
	undo.add(r.services.Stop)

	var jobs []*plan.Job
	for _, task := range tasks {
		jobs = append(jobs, task.Job)
	}
	if r.watcher, err = r.newWatcher(); err != nil {
		return err
	}
	if err := r.prepare(ctx, r.home, jobs...); err != nil || !r.home.setupRan {
		return err
	}
	// Setup may rewrite a lockfile, as long as it comes out the same.
	return r.watcher.restart()
}

func startingAtOnce(tasks []Task) (count int) {
	for _, task := range tasks {
		if task.Need == Due && len(task.Job.DependsOn) == 0 {
			count++
		}
	}
	return count
}

func (r *runner) newServices() *service.Set {
	return service.NewSet(service.Options{
		Pool: &r.pool, LogDir: r.runDir.Drafts, RunID: r.id, Secrets: r.secrets,
		Root: func(repository string) string { return r.home.folderOf(r, r.repositoryPath(repository)) },
		Environ: func(s *contracts.Service, extra map[string]string) []string {
			root := r.home.folderOf(r, r.repositoryPath(s.Repository))
			return r.Host.Environ(s.Variables, root, root, r.home.clean(), merged(r.runVariables(r.home, s.Repository), extra))
		},
	})
}
