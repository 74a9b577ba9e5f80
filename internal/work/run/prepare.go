package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/work/plan"
	"claude-foundation/internal/work/setup"
	"claude-foundation/providers"
)

// prepared is how a setup command went.
type prepared struct {
	request   setup.Request
	footprint footprint.Footprint
	// touched are tracked files that it wrote and left the same, as an installer may a lockfile.
	touched []string
	// failure is empty if it succeeded. Its log is request.Log.
	failure string
}

// prepare makes a folder ready for some jobs: it runs each distinct setup that
// is due, and brings their local inputs into a checkout.
func (r *runner) prepare(ctx context.Context, dir *workdir, jobs ...*plan.Job) (err error) {
	dir.setups = map[string]prepared{}
	for _, job := range jobs {
		command := job.Content.Setup.String()
		if _, done := dir.setups[command]; done || job.Provider.Command.IsZero() {
			continue
		}
		if dir.setups[command], err = r.setUp(ctx, dir, job); err != nil {
			return err
		}
	}
	if dir.isCheckout() {
		err = r.bringLocalInputs(ctx, dir, jobs)
	}
	dir.ready, dir.prepared = time.Now(), map[string]bool{}
	for _, file := range dir.written {
		dir.prepared[file] = true
	}
	return err
}

func (r *runner) setUp(ctx context.Context, dir *workdir, job *plan.Job) (prepared, error) {
	// Installing from a private registry takes a token, which the providers declare.
	var variables contracts.Variables
	for _, p := range job.Provider.Contract.Providers {
		variables.Secrets = append(variables.Secrets, p.Secrets...)
	}
	log := r.newDraft() + ".log"
	request := setup.Request{
		Checkout: dir.checkout, Dir: dir.path, Repo: r.Repo, Tree: dir.tree, Host: r.Host, Pool: &r.pool,
		Command: job.Content.Setup, Contract: job.Provider.Contract, Force: r.Force,
		Variables: r.runVariables(dir, ""), Secrets: r.secrets(variables), Log: log,
		OnStart: func() { r.report(Event{Kind: Started, Name: "setup", Log: log, Paths: dir.userPaths}) },
	}
	if !dir.isCheckout() && !request.Command.IsZero() {
		release, err := r.acquire(ctx, "setup", []store.Lock{folderLock(dir, false)})
		if err != nil {
			return prepared{}, err
		}
		defer release()
	}
	done, err := setup.Prepare(ctx, request)
	dir.noteWrites(done.Written, done.Observed && err == nil)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return prepared{}, err
	}
	p := prepared{request: request, footprint: done.Footprint, failure: done.Failure}
	if !done.Ran {
		return p, nil
	}
	if dir.isCheckout() && p.failure == "" {
		changes, err := dir.walk()
		if err != nil {
			return p, err
		}
		p.touched = changes.Touched
		if len(changes.Edited) > 0 {
			setup.Forget(request)
			p.failure = "it changed " + gate.Few(changes.Edited, 3) + "; run it in your work tree, and commit the result"
		}
	}
	outcome := providers.Result{Status: providers.Pass}
	if p.failure != "" {
		p.failure = fmt.Sprintf("setup (%s) did not succeed: %s", request.Command, p.failure)
		outcome = providers.Blocked(providers.Error, p.failure, "")
	}
	r.report(Event{Kind: Finished, Name: "setup", Result: outcome, Duration: done.Duration})
	return p, nil
}

func hasLocalInputs(job *plan.Job) bool {
	return slices.ContainsFunc(append(job.Ancestors(), job), func(j *plan.Job) bool { return len(j.Provider.LocalInputs) > 0 })
}

// bringLocalInputs copies them into a checkout, after noting what they held.
func (r *runner) bringLocalInputs(ctx context.Context, dir *workdir, jobs []*plan.Job) error {
	dir.localInputs = map[*plan.Job]map[string]string{}
	dir.copiedFor = map[string][]*contracts.Provider{}
	for _, job := range jobs {
		if !hasLocalInputs(job) {
			continue
		}
		described, err := r.Host.Describe(ctx, r.Plan.Environment(job))
		if err != nil {
			return err
		}
		dir.localInputs[job] = described.LocalInputs
	}
	for job := range dir.localInputs {
		if err := r.copyLocalInputs(dir, job.Provider); err != nil {
			return fmt.Errorf("cannot copy the localInputs of %s into the checkout: %w", job.Label(), err)
		}
	}
	return nil
}

func (r *runner) copyLocalInputs(dir *workdir, p *contracts.Provider) error {
	files, err := r.Host.LocalFiles(p)
	if err != nil || len(files) == 0 {
		return err
	}
	root, err := os.OpenRoot(dir.path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if _, committed, _ := dir.tree.Lookup(file); committed {
			continue
		}
		dir.noteWrites([]string{file}, true)
		dir.copiedFor[file] = append(dir.copiedFor[file], p)
		if err := copyInto(root, filepath.FromSlash(file), filepath.Join(r.Repo.WorkTree, file)); err != nil {
			return err
		}
	}
	return nil
}
