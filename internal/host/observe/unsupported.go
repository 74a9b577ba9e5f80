//go:build !linux || !(amd64 || arm64)

package observe

import (
	"context"
	"errors"
	"syscall"
)

// watcher is never made on this platform.
type watcher struct{}

func startWatcher(Options, *journal) (*watcher, error) {
	return nil, errors.New("the observer needs Linux on amd64 or arm64")
}

// StartingEnviron is empty, since nothing is observed.
func StartingEnviron() []string { return []string{} }

// Prepare has nothing to do.
func Prepare() {}

func (*watcher) do(f func())              { f() }
func (*watcher) opening(string, int)      {}
func (*watcher) finish() (*Trace, string) { return nil, "" }

func watch(ctx context.Context, o *Observer, program string, argv []string) (exit int, outlived bool, err error) {
	process, stop, err := start(ctx, o, program, argv)
	if err != nil {
		return 0, false, err
	}
	defer stop()
	state, err := process.Wait()
	if err != nil {
		return 0, false, err
	}
	return exitCode(state.Sys().(syscall.WaitStatus)), false, nil
}
