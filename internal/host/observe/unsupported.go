//go:build !linux || !(amd64 || arm64)

package observe

import (
	"context"
	"syscall"
)

// Main returns at once: this platform has no launcher.
func Main() {}

func watch(ctx context.Context, program string, argv []string, seen *journal) (int, error) {
	seen.unavailable = "the observer needs Linux on amd64 or arm64"
	process, stop, err := start(ctx, program, argv)
	if err != nil {
		return 0, err
	}
	defer stop()
	state, err := process.Wait()
	if err != nil {
		return 0, err
	}
	return exitCode(state.Sys().(syscall.WaitStatus)), nil
}
