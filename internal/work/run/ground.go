package run

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/checkout"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// ground is a folder that holds a tree, for commands to run in.
type ground struct {
	dir  string
	repo *git.Repo
	tree *tree.Tree
	// checkout and trees are nil for the user's work tree.
	checkout *checkout.Checkout
	trees    *tree.Loader

	// setupRan is true once a setup has run here, and setupFaults says which did not succeed.
	setupRan    bool
	setupFaults map[string]fault
	// localInputs are each job's as they were when they were copied into a checkout.
	localInputs map[*plan.Job]map[string]string
	// copied are those files, which no provider has left behind even if git does not ignore them.
	copied map[string]bool
}

func (g *ground) clean() bool { return g.checkout != nil }

func (g *ground) location() receipt.Location {
	if g.clean() {
		return receipt.Checkout
	}
	return receipt.Worktree
}

func (g *ground) release() { _ = errors.Join(g.trees.Close(), g.checkout.Release()) }

// folderOf finds a repository by its path: a submodule is in the ground, and
// any other lies beside the user's work tree.
func (g *ground) folderOf(r *runner, path string) string {
	if _, inside, _ := g.tree.Lookup(filepath.ToSlash(path)); inside || path == "." {
		return filepath.Join(g.dir, path)
	}
	return filepath.Join(r.Repo.WorkTree, path)
}

func (r *runner) checkOut(ctx context.Context, slot string, t *tree.Tree, commit string) (*ground, error) {
	c, err := checkout.Acquire(ctx, r.Repo, slot, t, commit, func() {
		r.report(Event{Kind: Waiting, Name: "checkout", Detail: "another proof"})
	})
	if err != nil {
		return nil, err
	}
	return &ground{dir: c.Dir, repo: c.Repo, tree: t, checkout: c, trees: tree.NewLoader(c.Repo)}, nil
}

// grounds are the folders that one job's steps have asked for.
type grounds map[providers.Side]*ground

func (r *runner) groundFor(ctx context.Context, job *plan.Job, on providers.Side, held grounds) (g *ground, err error) {
	if !providers.NeedsBase(job.Provider) {
		return r.home, nil
	}
	if g := held[on]; g != nil {
		return g, nil
	}
	switch on {
	case providers.OnBase:
		g, err = r.checkOut(ctx, "base", r.Plan.Base, r.Base)
	case providers.OnReverted:
		var reverted *tree.Tree
		if reverted, err = r.Plan.Reverted(job); err == nil {
			g, err = r.checkOut(ctx, "reverted", reverted, r.Head)
		}
	default:
		// Both sides of a comparison run in a checkout, or an ignored file could make the difference.
		g, err = r.checkOut(ctx, "head", r.Plan.Tree, r.Head)
	}
	if err != nil {
		return nil, err
	}
	held[on] = g
	return g, r.prepare(ctx, g, job)
}

// A stamp records that something was made in a ground. It lives in the
// ground's own git folder, so each work tree and checkout has its own.
func (g *ground) stampPath(name string) string {
	return filepath.Join(g.repo.GitDir, "claude-foundation", "stamps", string(receipt.Sum("stamp", name)))
}

func (g *ground) stamped(name string, value receipt.Digest) bool {
	stamp, _ := os.ReadFile(g.stampPath(name))
	return string(stamp) == string(value)
}

// stamp may fail unnoticed: the work is then only done again.
func (g *ground) stamp(name string, value receipt.Digest) {
	_ = os.MkdirAll(filepath.Dir(g.stampPath(name)), 0o700)
	_ = os.WriteFile(g.stampPath(name), []byte(value), 0o600)
}

func (g *ground) unstamp(name string) { _ = os.Remove(g.stampPath(name)) }

// hasOutputs reports whether what a job creates is here, as the job left it for
// this content and environment. A pass alone does not say so: it may be from
// another folder, or another branch may have been built since.
func (r *runner) hasOutputs(ctx context.Context, job *plan.Job) bool {
	if job.Provider.Command.IsZero() || r.home.clean() {
		return job.Provider.Command.IsZero()
	}
	now, err := r.describe(ctx, job)
	return err == nil && r.home.stamped("outputs "+job.Label(), r.home.outputs(job, now))
}

func (r *runner) describe(ctx context.Context, job *plan.Job) (environment.Environment, error) {
	return r.Host.Describe(ctx, r.Plan.Environment(job, r.home.location()))
}

func (g *ground) noteOutputs(job *plan.Job, in environment.Environment) {
	g.stamp("outputs "+job.Label(), g.outputs(job, in))
}

func (g *ground) forgetOutputs(job *plan.Job) { g.unstamp("outputs " + job.Label()) }

func (g *ground) outputs(job *plan.Job, in environment.Environment) receipt.Digest {
	written := map[string][2]int64{}
	for _, pattern := range job.Provider.Writes {
		visit(os.DirFS(g.dir), pattern, func(name string, info fs.FileInfo) {
			written[name] = [2]int64{info.Size(), info.ModTime().UnixNano()}
		})
	}
	return receipt.Sum("outputs", job.Key, in, written)
}
