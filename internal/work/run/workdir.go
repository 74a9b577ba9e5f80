package run

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/repo/checkout"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

// workdir is a folder that holds a tree, for commands to run in.
type workdir struct {
	path string
	tree *tree.Tree
	// checkout is nil for the user's work tree.
	checkout *checkout.Checkout
	services *service.Set
	// userPaths rewrites this folder's paths to those of the work tree.
	userPaths *strings.Replacer

	// setups has the outcome of each setup command, by its text.
	setups map[string]prepared
	// localInputs are each job's, as they were copied into a checkout.
	localInputs map[*plan.Job]map[string]string
	// copiedFor has the providers that each of those files was copied for.
	copiedFor map[string][]*contracts.Provider
	// ready is when the folder was prepared. Any file that is newer was written by a run.
	ready time.Time
	// prepared are the paths that were written until then.
	prepared map[string]bool

	mu sync.Mutex
	// written are the paths that commands have written here, unless one went unobserved.
	written    []string
	unobserved bool
	// executions are those that have started a command here.
	executions map[receipt.Key]bool
	walks      sharedLook[checkout.Changes]
}

func (r *runner) newWorkdir(path string, t *tree.Tree, c *checkout.Checkout) *workdir {
	dir := &workdir{path: path, tree: t, checkout: c, userPaths: strings.NewReplacer(path, cmp.Or(r.Repo.WorkTree, "."))}
	root := func(repository string) string { return r.folderOf(dir, repository) }
	dir.services = service.NewSet(service.Options{
		Pool: &r.pool, LogDir: r.runDir.Drafts, RunID: r.id, Secrets: r.secrets, Root: root,
		Environ: func(s *contracts.Service, extra map[string]string) []string {
			extra = merged(r.runVariables(dir, s.Repository), extra)
			return r.Host.Environ(s.Variables, root(s.Repository), root(s.Repository), dir.isCheckout(), extra)
		},
	})
	return dir
}

func (r *runner) checkOut(ctx context.Context, slot string, t *tree.Tree, commit string) (*workdir, error) {
	c, err := checkout.Acquire(ctx, r.Repo, slot, t, commit, func() {
		r.report(Event{Kind: Waiting, Name: "checkout", Detail: "another proof"})
	})
	if err != nil {
		return nil, err
	}
	return r.newWorkdir(c.Dir, t, c), nil
}

func (d *workdir) isCheckout() bool { return d.checkout != nil }

func (d *workdir) location() receipt.Location {
	if d.isCheckout() {
		return receipt.Checkout
	}
	return receipt.Worktree
}

// noteWrites keeps what a command wrote. If that is not known, the whole folder has to be looked at.
func (d *workdir) noteWrites(written []string, known bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written = append(d.written, written...)
	d.unobserved = d.unobserved || !known
}

func (d *workdir) noteStart(job *plan.Job) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.executions == nil {
		d.executions = map[receipt.Key]bool{}
	}
	d.executions[job.Key] = true
}

// hadOthersThan reports whether anything has started here but a job and those that it depends on.
func (d *workdir) hadOthersThan(job *plan.Job) bool {
	d.mu.Lock()
	others := maps.Clone(d.executions)
	d.mu.Unlock()
	for _, own := range append(job.Ancestors(), job) {
		delete(others, own.Key)
	}
	return len(others) > 0
}

// walk looks at the whole checkout.
func (d *workdir) walk() (checkout.Changes, error) { return d.walks.take(d.checkout.Changes) }

func (d *workdir) release() {
	if !d.unobserved {
		d.checkout.ReportWrites(d.written)
	}
	_ = d.checkout.Release()
}

// folderOf finds a repository by its id: a submodule is in the workdir, and any
// other lies beside the user's work tree.
func (r *runner) folderOf(dir *workdir, repository string) string {
	path := r.repositoryPath(repository)
	if _, inside, _ := dir.tree.Lookup(filepath.ToSlash(path)); inside {
		return filepath.Join(dir.path, path)
	}
	return filepath.Join(r.Repo.WorkTree, path)
}
