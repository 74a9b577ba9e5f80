package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// interpret runs a shell string inside this process.
func (e *execution) interpret(ctx context.Context, at place, script string) Result {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return aborted("not a valid shell command: " + err.Error())
	}
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return aborted(err.Error())
	}
	defer nothing.Close()
	runner, err := interp.New(
		interp.Params("-e", "-o", "pipefail"),
		interp.Env(at.env), interp.Dir(at.dir), interp.StdIO(nothing, at.stdout, at.stderr),
		interp.CallHandler(e.beforeCall), interp.OpenHandler(e.openRedirection),
		interp.StatHandler(e.stat), interp.AccessHandler(e.access), interp.ReadDirHandler2(e.readDir),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return e.programInShell }),
	)
	if err == nil {
		err = runner.Run(ctx, file)
	}
	status, exited := errors.AsType[interp.ExitStatus](err)
	if err != nil && !exited {
		return aborted("the shell could not go on: " + err.Error())
	}
	return e.result(int(status))
}

func (e *execution) programInShell(ctx context.Context, args []string) error {
	shell := interp.HandlerCtx(ctx)
	exit := e.program(ctx, place{shell.Dir, shell.Env, shell.Stdin, shell.Stdout, shell.Stderr}, args)
	if exit == 0 {
		return nil
	}
	// Windows has wider exit codes, and a failure must not wrap round to zero.
	return interp.ExitStatus(max(uint8(exit), 1))
}

// fillInBuiltins stands in for builtins that the interpreter lacks, or says so:
// left alone they would look like a failure of the command.
func fillInBuiltins(args []string) ([]string, error) {
	const remedy = "put the command in a script, or in bash -c '...'"
	switch name := args[0]; {
	case name == "umask" || name == "ulimit":
		return nil, fmt.Errorf("it has no %s; %s", name, remedy)
	case name == "kill" && slices.ContainsFunc(args, isJobID):
		return nil, errors.New("it cannot kill $!; background jobs end with the command, so leave that out, or " + remedy)
	case name == "kill":
		return slices.Concat([]string{"/bin/sh", "-c", `kill "$@"`}, args), nil
	case name == "trap" && len(args) > 2 && args[1] != "--":
		// No signal reaches the script, so only its traps on EXIT and ERR can run.
		isSignal := func(event string) bool { return event != "EXIT" && event != "ERR" && event != "0" }
		events := slices.DeleteFunc(slices.Clone(args[2:]), isSignal)
		if len(events) == 0 {
			return []string{":"}, nil
		}
		if i := slices.Index(events, "0"); i >= 0 {
			events[i] = "EXIT"
		}
		return slices.Concat(args[:2], events), nil
	}
	return args, nil
}

// isJobID recognises the interpreter's $!, which is "g1", not a process id.
func isJobID(word string) bool { return strings.TrimRight(word, "0123456789") == "g" }

// openRedirection keeps /dev/stdout and the like on the script's own streams.
// Opened as files, they would be the pipes between the supervisor and the tool.
func (e *execution) openRedirection(
	ctx context.Context, path string, flag int, mode os.FileMode,
) (io.ReadWriteCloser, error) {
	switch shell := interp.HandlerCtx(ctx); path {
	case "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0":
		return borrowed{shell.Stdin, io.Discard}, nil
	case "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
		return borrowed{strings.NewReader(""), shell.Stdout}, nil
	case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2":
		return borrowed{strings.NewReader(""), shell.Stderr}, nil
	}
	e.noteOpening(ctx, path, flag)
	return interp.DefaultOpenHandler()(ctx, path, flag, mode)
}

// borrowed is a stream that stays open when its redirection ends.
type borrowed struct {
	io.Reader
	io.Writer
}

func (borrowed) Close() error { return nil }
