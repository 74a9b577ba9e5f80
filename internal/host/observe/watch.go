//go:build linux && (amd64 || arm64)

package observe

import (
	"context"
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// grace is how long the rest of the tree may take to end after the command.
const grace = time.Second

// watch runs the command, and reports whether some of its processes are still running.
func watch(ctx context.Context, o *Observer, program string, argv []string) (exit int, outlived bool, err error) {
	// Orphans must stay our descendants: Yama lets a process read the memory of no others.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, false, err
	}
	process, stop, err := start(ctx, o, program, argv)
	if err != nil {
		return 0, false, err
	}
	defer stop()
	exits := make(chan int, 1)
	go reap(process.Pid, exits)
	exit = <-exits
	select {
	case <-exits:
		return exit, false, nil
	case <-time.After(grace):
		return exit, true, nil
	}
}

// reap collects every child, adopted ones included. It sends the command's
// exit code, and closes the channel when no child is left.
func reap(command int, exit chan<- int) {
	defer close(exit)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WALL, nil)
		if pid == command {
			exit <- exitCode(status)
			command = 0 // its id may be given to another process
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}
