package run

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

const setupTimeout = 30 * time.Minute

// fault is why a job could not be started, and the log that tells more.
type fault struct {
	providers.Result
	log string
}

func (f fault) Error() string { return f.Reason }

// prepare makes a ground ready for some jobs: it runs each distinct setup that
// is due, and brings their local inputs into a checkout.
func (r *runner) prepare(ctx context.Context, g *ground, jobs ...*plan.Job) error {
	g.setupFaults = map[string]fault{}
	var seen []string
	for _, job := range jobs {
		if setup := job.Content.Setup; !setup.IsZero() && !slices.Contains(seen, setup.String()) {
			seen = append(seen, setup.String())
			if err := r.setUp(ctx, g, job); err != nil {
				return err
			}
		}
	}
	if !g.clean() {
		return nil
	}
	g.localInputs, g.copied = map[*plan.Job]map[string]string{}, map[string]bool{}
	for _, job := range slices.DeleteFunc(slices.Clone(jobs), lacksLocalInputs) {
		described, err := r.describe(ctx, job)
		if err != nil {
			return err
		}
		g.localInputs[job] = described.LocalInputs
	}
	for _, job := range jobs {
		if err := r.copyLocalInputs(g, job.Provider); err != nil {
			return fmt.Errorf("cannot copy the localInputs of %s into the checkout: %w", job.Label(), err)
		}
	}
	return nil
}

func (r *runner) setUp(ctx context.Context, g *ground, job *plan.Job) error {
	setup := job.Content.Setup
	state, err := r.setupState(ctx, g, setup, job.Provider.Contract)
	if err != nil {
		return err
	}
	name := setupStamp(job)
	if g.stamped(name, state) && !r.Force {
		return nil
	}
	release, err := r.acquire(ctx, "setup", []store.Lock{folderLock(g, false)})
	if err != nil {
		return err
	}
	defer release()
	if g.stamped(name, state) && !r.Force {
		return nil
	}
	g.unstamp(name)

	// Installing from a private registry takes a token, which the providers declare.
	var variables contracts.Variables
	for _, p := range job.Provider.Contract.Providers {
		variables.Secrets = append(variables.Secrets, p.Secrets...)
	}
	log := r.newDraft() + ".log"
	r.report(Event{Kind: Started, Name: "setup", Log: log})
	ended := r.pool.Run(ctx, proc.Spec{
		Command: setup, Dir: g.dir, Timeout: setupTimeout, Log: log, Secrets: r.secrets(variables),
		Env: r.Host.Environ(variables, g.dir, g.dir, g.clean(), r.runVariables(g, "")),
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	g.setupRan = true
	result := providers.Result{Status: providers.Pass}
	if ended.Aborted == "" && ended.Exit != 0 {
		ended.Aborted = fmt.Sprintf("exit %d", ended.Exit)
	}
	if ended.Aborted != "" {
		result = providers.Blocked(providers.Error, fmt.Sprintf("setup (%s) did not succeed: %s", setup, ended.Aborted), "")
		g.setupFaults[setup.String()] = fault{result, log}
	}
	r.report(Event{Kind: Finished, Name: "setup", Result: result, Duration: ended.Duration})
	if ended.Aborted != "" {
		return nil
	}
	if g.clean() {
		if err := g.checkout.MarkPrepared(); err != nil {
			return err
		}
	}
	g.stamp(name, state)
	return nil
}

// setupStamp is by contract and not by command, so that going back to an
// earlier command runs it again.
func setupStamp(job *plan.Job) string {
	if job.Provider.Contract.Setup.IsZero() {
		return "setup"
	}
	return strings.TrimSpace("setup " + job.Provider.Contract.Change)
}

// setupState digests what setup's result depends on: the command, its tools,
// the files that it names, and every lockfile.
func (r *runner) setupState(ctx context.Context, g *ground, setup contracts.Command, owner *contracts.Contract) (receipt.Digest, error) {
	var named []string
	for _, word := range shell.Words(setup) {
		named = append(named, path.Clean(word))
	}
	files := map[string]string{}
	err := fs.WalkDir(g.tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (plan.IsLockfile(path.Base(name)) || slices.Contains(named, name)) {
			var found tree.Entry
			found, _, err = g.tree.Lookup(name)
			files[name] = found.ID.String()
		}
		return err
	})
	if err != nil {
		return "", err
	}
	described, err := r.Host.Describe(ctx, environment.Request{
		Provider: &contracts.Provider{Contract: owner, Execution: contracts.Execution{Command: setup}}, Files: g.tree, Clean: true,
	})
	return receipt.Sum("setup", setup, files, described.Tools), err
}

func lacksLocalInputs(job *plan.Job) bool {
	return !slices.ContainsFunc(append(job.Ancestors(), job), func(j *plan.Job) bool { return len(j.Provider.LocalInputs) > 0 })
}

func (r *runner) copyLocalInputs(g *ground, p *contracts.Provider) error {
	files, err := r.Host.LocalFiles(p)
	if err != nil || len(files) == 0 {
		return err
	}
	root, err := os.OpenRoot(g.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if _, committed, _ := g.tree.Lookup(file); committed {
			continue
		}
		if err := copyInto(root, filepath.FromSlash(file), r.Repo.WorkTree); err != nil {
			return err
		}
		g.copied[file] = true
	}
	return nil
}
