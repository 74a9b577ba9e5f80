package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/observe"
)

// ExitCannotRun is the exit code when a program is missing or cannot be started.
const ExitCannotRun = 127

// exitSignalled plus a signal is the shell's exit code for a killed program.
const exitSignalled = 128

// execution is one run of a command. It remembers what an exit code would hide.
type execution struct {
	processes      *processTree
	observer       *observe.Observer
	dir            string
	env            []string
	stdout, stderr io.Writer

	mu         sync.Mutex
	unrunnable string         // the first program that could not be started, and why
	kills      map[int]string // what each exit code that came from a signal stands for
}

// place is where and with what one program starts.
type place struct {
	dir            string
	env            expand.Environ
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (e *execution) run(ctx context.Context, c contracts.Command) Result {
	dir, err := filepath.Abs(e.dir)
	info, statErr := os.Stat(dir)
	if err != nil || statErr != nil || !info.IsDir() {
		return aborted("no such folder: " + e.dir)
	}
	at := place{dir: dir, env: expand.ListEnviron(e.env...), stdout: e.stdout, stderr: e.stderr}
	switch {
	case c.IsZero():
		return aborted("there is no command")
	case len(c.Argv) == 0:
		return e.interpret(ctx, at, c.Shell)
	}
	return e.result(e.program(ctx, at, c.Argv))
}

func (e *execution) result(exit int) Result {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.unrunnable != "" {
		return Result{Exit: ExitCannotRun, Aborted: e.unrunnable}
	}
	return Result{Exit: exit, Aborted: e.kills[exit]}
}

// program runs one program and gives its exit code as a shell would.
func (e *execution) program(ctx context.Context, at place, args []string) int {
	state, err := e.launch(ctx, at, args)
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(at.stderr, err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if err != nil {
		if e.unrunnable == "" {
			e.unrunnable = err.Error()
		}
		return ExitCannotRun
	}
	status, ok := state.Sys().(syscall.WaitStatus)
	if !ok || !status.Signaled() {
		return state.ExitCode()
	}
	exit := exitSignalled + int(status.Signal())
	if e.kills == nil {
		e.kills = map[int]string{}
	}
	e.kills[exit] = fmt.Sprintf("%s was killed by signal %d (%v)", args[0], status.Signal(), status.Signal())
	return exit
}

func (e *execution) launch(ctx context.Context, at place, args []string) (*os.ProcessState, error) {
	path, err := e.find(at, args[0])
	if err != nil {
		return nil, err
	}
	state, err := e.processes.run(ctx, e.observer, at.command(path, args))
	if errors.Is(err, syscall.ENOEXEC) && isText(path) {
		// As in every shell, a script with no #! line is a shell script.
		state, err = e.processes.run(ctx, e.observer, at.command("/bin/sh", slices.Concat([]string{"sh", path}, args[1:])))
	}
	switch {
	case errors.Is(err, os.ErrNotExist):
		const why = "the interpreter on its first line does not exist, or that line ends in CRLF"
		return nil, fmt.Errorf("could not start %s: %s", args[0], why)
	case err != nil:
		return nil, fmt.Errorf("could not start %s: %w", args[0], err)
	}
	return state, nil
}

func isText(path string) bool {
	start := head(path)
	return !strings.Contains(start[:min(len(start), 80)], "\x00")
}

func (e *execution) find(at place, program string) (path string, err error) {
	e.observer.Do(func() { path, err = interp.LookPathDir(at.dir, at.env, program) })
	if err == nil {
		return path, nil
	}
	if filepath.Base(program) != program && !errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("could not start %s: %w", program, err)
	}
	return "", fmt.Errorf("no such program: %s", program)
}

func (at place) command(path string, args []string) *exec.Cmd {
	// Each visits outer scopes first, so an inner unset has to remove its name.
	exported := map[string]string{}
	for name, v := range at.env.Each {
		if v.IsSet() && v.Exported && v.Kind == expand.String {
			exported[name] = v.Str
		} else {
			delete(exported, name)
		}
	}
	env := make([]string, 0, len(exported))
	for name, value := range exported {
		env = append(env, name+"="+value)
	}
	slices.Sort(env)
	return &exec.Cmd{
		Path: path, Args: args, Dir: at.dir, Env: env,
		Stdin: at.stdin, Stdout: at.stdout, Stderr: at.stderr,
		SysProcAttr: childAttributes(),
	}
}
