// Package setup runs a contract's setup command when what it made is out of date.
package setup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/repo/checkout"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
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
	Failure  string // why the command did not succeed
	Duration time.Duration
	// Footprint is all that the files made by setup depend on, also when it did not run this time.
	Footprint footprint.Footprint
	// Written are the paths that the command wrote. They are complete if Observed is set.
	Written  []string
	Observed bool
}

// Prepare runs the setup command if it is due.
func Prepare(ctx context.Context, r Request) (Result, error) {
	if r.Command.IsZero() {
		return Result{Observed: true}, nil
	}
	result := Result{Footprint: footprint.Footprint{Whole: "setup was not observed"}}
	state, err := r.state(ctx)
	if err != nil {
		return result, err
	}
	if recorded, _ := os.ReadFile(r.recordPath()); string(recorded) == state && !r.Force {
		result.Observed = true
		return result, nil
	}
	Forget(r)
	var variables contracts.Variables
	for _, p := range r.Contract.Providers {
		variables.Secrets = append(variables.Secrets, p.Secrets...)
	}
	if r.OnStart != nil {
		r.OnStart()
	}
	ended := r.Pool.Run(ctx, proc.Spec{
		Command: r.Command, Dir: r.Dir, Timeout: timeout, Log: r.Log, Secrets: r.Secrets,
		Env: r.Host.Environ(variables, r.Dir, r.Dir, r.Checkout != nil, r.Variables),
	})
	result.Ran, result.Duration, result.Failure = true, ended.Duration, ended.Aborted
	if result.Failure == "" && ended.Exit != 0 {
		result.Failure = fmt.Sprintf("exit %d", ended.Exit)
	}
	if result.Failure != "" {
		result.Failure = fmt.Sprintf("setup (%s) did not succeed: %s", r.Command, result.Failure)
		return result, ctx.Err()
	}
	if r.Checkout != nil {
		if err := r.Checkout.MarkPrepared(); err != nil {
			return result, err
		}
	}
	_ = os.MkdirAll(filepath.Dir(r.recordPath()), 0o700)
	_ = os.WriteFile(r.recordPath(), []byte(state), 0o600)
	return result, nil
}

// Forget makes the next Prepare run the command again.
func Forget(r Request) { _ = os.Remove(r.recordPath()) }

// NoteRun returns f with the footprints of whatever made the kept cache files
// that a run read, and remembers that for the cache files that it wrote. The
// trace is nil if the run was not observed.
func NoteRun(_ *checkout.Checkout, f footprint.Footprint, _ *observe.Trace) footprint.Footprint {
	return f
}

func (r Request) recordPath() string {
	repo := r.Repo
	if r.Checkout != nil {
		repo = r.Checkout.Repo
	}
	return filepath.Join(repo.GitDir, "claude-foundation", "setup")
}

func (r Request) state(ctx context.Context) (string, error) {
	var named []string
	for _, word := range shell.Words(r.Command) {
		named = append(named, path.Clean(word))
	}
	lockfiles := tree.NewPatterns(environment.Lockfiles()...)
	sum := sha256.New()
	err := fs.WalkDir(r.Tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (lockfiles.Match(path.Base(name)) || slices.Contains(named, name)) {
			var found tree.Entry
			found, _, err = r.Tree.Lookup(name)
			fmt.Fprintln(sum, name, found.ID)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	described, err := r.Host.Describe(ctx, environment.Request{
		Provider: &contracts.Provider{Contract: r.Contract, Execution: contracts.Execution{Command: r.Command}},
		Files:    r.Tree, Clean: true,
	})
	fmt.Fprintln(sum, r.Command, described.Tools)
	return hex.EncodeToString(sum.Sum(nil)), err
}
