//go:build linux && (amd64 || arm64)

package observe

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// grace is how long the rest of the tree may take to end after the command.
const grace = time.Second

// watch runs the command through the launcher and fills the journal.
func watch(ctx context.Context, program string, argv []string, seen *journal) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	// Orphans must stay our descendants: Yama lets a process read the memory of no others.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(sockets[0])
	theirs := os.NewFile(uintptr(sockets[1]), "launcher")
	process, stop, err := start(ctx, self, append([]string{launcherName, program}, argv...), theirs)
	theirs.Close()
	if err != nil {
		return 0, err
	}
	defer stop()
	exit := make(chan int, 1)
	go reap(process.Pid, exit)

	fd, err := receiveListener(sockets[0])
	if err != nil {
		seen.unavailable = err.Error()
		return <-exit, nil
	}
	o := newObserver(seen, self)
	go listener(fd).serve(o)
	code := <-exit
	o.finish(!listener(fd).awaitHangup(grace))
	return code, nil
}

// reap collects every child, adopted ones included, and sends the command's exit code.
func reap(command int, exit chan<- int) {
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
