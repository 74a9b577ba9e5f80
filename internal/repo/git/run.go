package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
)

// Error is a git command that ran and failed.
type Error struct {
	Args   []string
	Stderr string
	Exit   int
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", strings.Join(e.Args, " "), cmp.Or(e.Stderr, fmt.Sprintf("exit status %d", e.Exit)))
}

// Command prepares git to run at the root of the repository. Its Env is set, and may be appended to.
func (r *Repo) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = r.root()
	cmd.Env = slices.Clip(r.env)
	return cmd
}

// CommandIn is Command for another work tree or repository, which git finds from its folder.
func (r *Repo) CommandIn(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = withTrueHistory(WithoutLocation(r.env), r.GitDir)
	return cmd
}

func (r *Repo) root() string { return cmp.Or(r.WorkTree, r.GitDir) }

// Run runs git and returns its output, less the final newline.
func (r *Repo) Run(args ...string) (string, error) {
	out, err := Output(r.Command(args...))
	return strings.TrimSuffix(string(out), "\n"), err
}

// Feed runs git with input on its stdin, and returns all of its output.
func (r *Repo) Feed(input string, args ...string) (string, error) {
	cmd := r.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := Output(cmd)
	return string(out), err
}

// Output runs a command made by Command and returns all of its output. A failure of git is an *Error.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	return out, describe(cmd, err, &stderr)
}

// Stream runs a command made by Command while read takes its output. A failure of git is an *Error.
func Stream(cmd *exec.Cmd, read func(io.Reader) error) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return describe(cmd, err, &stderr)
	}
	err = read(out)
	_, _ = io.Copy(io.Discard, out) // so that git can finish
	return cmp.Or(describe(cmd, cmd.Wait(), &stderr), err)
}

func describe(cmd *exec.Cmd, err error, stderr *bytes.Buffer) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Args: cmd.Args[1:], Stderr: strings.TrimSpace(stderr.String()), Exit: exit.ExitCode()}
	}
	if err != nil {
		return fmt.Errorf("cannot run git: %w", err)
	}
	return nil
}
