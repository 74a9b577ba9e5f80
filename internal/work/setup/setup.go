// Package setup runs a contract's setup command when what it made is out of
// date, and knows what the files that stay in a checkout were made from.
package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/repo/checkout"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
)

const timeout = 30 * time.Minute

// Request asks for a folder to be made ready for runs.
type Request struct {
	Checkout  *checkout.Checkout // nil for the user's work tree
	Dir       string
	Repo      *git.Repo // the user's
	Tree      *tree.Tree
	Command   contracts.Command // may be zero
	Contract  *contracts.Contract
	Host      *environment.Host
	Pool      *proc.Pool
	Variables map[string]string
	Secrets   []string // values to mask
	Log       string
	Force     bool
	OnStart   func() // called just before the command starts, if it does
}

// Result is how a folder was made ready.
type Result struct {
	Ran      bool
	Failure  string // why the command did not succeed, as in "exit 1"
	Duration time.Duration
	// Footprint is all that the files made by setup depend on, also when it did not run this time.
	Footprint footprint.Footprint
	// Written are the paths that the command wrote. They are complete if Observed is set.
	Written  []string
	Observed bool
}

// Prepare runs the setup command if it is due. Call it before any run in a
// checkout, even with no command. Several contracts' commands may share a folder.
func Prepare(ctx context.Context, r Request) (Result, error) {
	if r.Checkout != nil {
		defer r.Checkout.PinInstalled()
		err := cmp.Or(prepareCaches(r), r.Host.UseCheckout(r.Dir, r.Checkout.StateDir(), workTrees(r.Repo)))
		if err != nil {
			return Result{}, err
		}
	}
	next, err := r.newStep(ctx)
	if err != nil {
		return Result{}, err
	}
	steps := r.load()
	previous, hasRun := steps[r.owner()]
	next.Hindered = previous.Hindered && previous.Command == next.Command
	due, err := steps.whyDue(r.Tree)
	if err != nil {
		return Result{}, err
	}
	if r.Force || hasRun && (previous.Command != next.Command || previous.Tools != next.Tools) {
		due = inputsChanged
	}
	if due != notDue || len(steps) == 0 {
		steps, err = r.clear(steps, due)
		if err != nil {
			return Result{}, err
		}
	} else if hasRun {
		return Result{Footprint: steps.footprint(), Observed: true}, nil
	}
	if r.Command.IsZero() {
		return Result{Footprint: steps.footprint(), Observed: true}, nil
	}
	if r.Checkout == nil {
		// What it made last time is still there, so this run may not read all that the result depends on.
		next.Footprint = previous.Footprint
	}
	return r.run(ctx, steps, next)
}

// Forget makes the next Prepare run the command again.
func Forget(r Request) { _ = os.Remove(r.recordPath()) }

// clear removes what earlier commands made, so that the result is that of a fresh
// clone. It returns the steps whose results are still there.
func (r Request) clear(steps record, due reason) (record, error) {
	if r.Checkout != nil {
		var spare func(root string) bool
		if due == sourcesMayMatter {
			spare = func(root string) bool { return holdsOnlyDependencies(r.Dir, root) }
		}
		if err := r.Checkout.Uninstall(spare); err != nil {
			return nil, err
		}
		if _, isPinned := r.Checkout.Installed(); isPinned {
			delete(steps, r.owner())
			return steps, nil
		}
		if err := r.Host.RemoveOwnPython(r.Dir); err != nil {
			return nil, err
		}
	}
	Forget(r)
	return record{}, nil
}

func (r Request) run(ctx context.Context, steps record, next step) (Result, error) {
	Forget(r)
	if r.OnStart != nil {
		r.OnStart()
	}
	ended := r.execute(ctx, !next.Hindered)
	if ended.Hindered != "" && ctx.Err() == nil {
		next.Hindered = true
		if r.Checkout != nil {
			if err := r.Checkout.Reset(ctx); err != nil {
				return Result{}, err
			}
		}
		ended = r.execute(ctx, false)
	}
	result := Result{
		Ran: true, Duration: ended.Duration, Failure: ended.Aborted,
		Footprint: footprint.Footprint{Whole: "its setup did not succeed"},
	}
	if trace := ended.Trace; trace != nil {
		result.Written = trace.Written
		result.Observed = trace.Incomplete == "" && trace.Server == ""
	}
	if result.Failure == "" && ended.Exit != 0 {
		result.Failure = fmt.Sprintf("exit %d", ended.Exit)
	}
	if result.Failure != "" {
		return result, ctx.Err()
	}
	if r.Checkout != nil {
		if err := r.Checkout.MarkInstalled(); err != nil {
			return result, err
		}
	}
	if err := r.complete(&next, ended.Trace); err != nil {
		return result, err
	}
	steps[r.owner()] = next
	r.save(steps)
	result.Footprint = steps.footprint()
	return result, nil
}

func (r Request) execute(ctx context.Context, traced bool) proc.Result {
	// Installing from a private registry takes a token, which the providers declare.
	var variables contracts.Variables
	for _, p := range r.Contract.Providers {
		variables.Secrets = append(variables.Secrets, p.Secrets...)
	}
	spec := proc.Spec{Command: r.Command, Dir: r.Dir, Timeout: timeout, Log: r.Log, Secrets: r.Secrets}
	isClean := r.Checkout != nil
	if maker := r.Host.OwnPythonCommand(r.environment(), r.Dir); !maker.IsZero() {
		making := spec
		making.Command = maker
		making.Env = r.Host.Environ(variables, r.Dir, r.Dir, isClean, r.Variables)
		if ended := r.Pool.Run(ctx, making); ended.Exit != 0 {
			ended.Aborted = cmp.Or(ended.Aborted, "python3 -m venv could not make a virtual environment for pip")
			return ended
		}
	}
	spec.Env = r.Host.Environ(variables, r.Dir, r.Dir, isClean, r.Variables)
	if traced {
		spec.TraceRoot = r.Dir
	}
	return r.Pool.Run(ctx, spec)
}

func (r Request) environment() environment.Request {
	provider := &contracts.Provider{Contract: r.Contract, Execution: contracts.Execution{Command: r.Command}}
	return environment.Request{Provider: provider, Setup: r.Command, Files: r.Tree, Clean: true}
}

// workTrees lists the folders that an editable install of the project may point to.
func workTrees(repo *git.Repo) []string {
	folders := []string{repo.WorkTree}
	if filepath.Base(repo.CommonDir) == ".git" {
		folders = append(folders, filepath.Dir(repo.CommonDir))
	}
	linked, _ := os.ReadDir(filepath.Join(repo.CommonDir, "worktrees"))
	for _, entry := range linked {
		pointer, _ := os.ReadFile(filepath.Join(repo.CommonDir, "worktrees", entry.Name(), "gitdir"))
		if folder := filepath.Dir(strings.TrimSpace(string(pointer))); filepath.IsAbs(folder) {
			folders = append(folders, folder)
		}
	}
	return slices.DeleteFunc(sorted.Set(folders), func(folder string) bool { return folder == "" })
}
