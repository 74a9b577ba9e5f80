package proc

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"mvdan.cc/sh/v3/interp"

	"claude-foundation/internal/host/observe"
)

// startObserver is nil for a command that is not to be observed.
// If observing changes how the command behaves, it is aborted, since its result is of no use.
func startObserver(s Spec, abort context.CancelCauseFunc) *observe.Observer {
	if s.TraceRoot == "" && s.Capture == "" {
		return nil
	}
	return observe.Start(observe.Options{
		Root: s.TraceRoot, WorkTree: s.WorkTree, Capture: s.Capture != "",
		Hindered: func(why string) { abort(errors.New("it cannot be observed: " + why)) },
	})
}

// withObservations completes the result of a command whose processes have ended.
func withObservations(result Result, observer *observe.Observer, s Spec) Result {
	trace, hindered := observer.Finish()
	if s.Capture != "" {
		argv := s.Command.Argv
		if len(argv) == 0 {
			argv = []string{s.Command.Shell}
		}
		if err := observer.SaveCapture(s.Capture, argv, result.Exit); err != nil && result.Aborted == "" {
			result = aborted(err.Error())
		}
	}
	result.Trace, result.Hindered = trace, hindered
	return result
}

// The shell runs in the supervisor, which is not observed. So its handlers,
// below, look at files through the observer.

func (e *execution) stat(ctx context.Context, path string, follow bool) (info fs.FileInfo, err error) {
	e.observer.Do(func() { info, err = interp.DefaultStatHandler()(ctx, path, follow) })
	return info, err
}

func (e *execution) access(ctx context.Context, path string, mode interp.AccessMode) (err error) {
	e.observer.Do(func() { err = interp.DefaultAccessHandler()(ctx, path, mode) })
	return err
}

func (e *execution) readDir(ctx context.Context, path string) (entries []fs.DirEntry, err error) {
	e.observer.Do(func() { entries, err = interp.DefaultReadDirHandler2()(ctx, path) })
	return entries, err
}

func (e *execution) noteOpening(ctx context.Context, path string, flag int) {
	if path != "" && !filepath.IsAbs(path) {
		path = filepath.Join(interp.HandlerCtx(ctx).Dir, path) // as the interpreter does
	}
	e.observer.Opening(path, flag)
}

// beforeCall repeats the searches of PATH that some builtins make without a handler.
func (e *execution) beforeCall(ctx context.Context, args []string) ([]string, error) {
	switch args[0] {
	case "type", "command", "builtin", "source", ".":
		shell := interp.HandlerCtx(ctx)
		for _, name := range args[1:] {
			_, _ = e.find(place{dir: shell.Dir, env: shell.Env}, name) // Only the search matters.
		}
	}
	return fillInBuiltins(args)
}
