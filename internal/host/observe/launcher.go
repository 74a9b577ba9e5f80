//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// The launcher is our own binary under this name, with a socket to the observer as its fourth descriptor.
const (
	launcherName   = "claude-foundation:launcher"
	launcherSocket = 3
)

// Main returns at once, unless this process is the observer's launcher: that
// one installs the filter, hands its listener to the observer and becomes the command.
func Main() {
	if len(os.Args) < 3 || os.Args[0] != launcherName {
		return
	}
	// The filter binds this thread alone, and passes from it to the command.
	runtime.LockOSThread()
	unix.CloseOnExec(launcherSocket)
	message, rights := []byte("listening"), []byte(nil)
	if listener, err := confine(); err != nil {
		message = []byte(err.Error())
	} else {
		rights = unix.UnixRights(listener)
	}
	// Another thread must send it: sendmsg on this one would wait for the observer.
	sent := make(chan error)
	go func() { sent <- unix.Sendmsg(launcherSocket, message, rights, nil, 0) }()
	err := <-sent
	if err == nil {
		err = syscall.Exec(os.Args[1], os.Args[2:], os.Environ())
	}
	fmt.Fprintf(os.Stderr, "cannot run %q: %v\n", os.Args[1], err)
	os.Exit(exitCannotRun)
}

// confine closes the ways to act without a watched call, then installs the filter.
func confine() (listener int, err error) {
	if err := unix.CloseRange(launcherSocket, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return 0, fmt.Errorf("the observer needs Linux 5.11 or later: close_range: %w", err)
	}
	// A core dump is a file that the kernel writes unasked.
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}); err != nil {
		return 0, fmt.Errorf("setrlimit: %w", err)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("prctl: %w", err)
	}
	listener, err = installFilter()
	if errors.Is(err, unix.EBUSY) {
		return 0, errors.New("another seccomp listener already watches this process")
	}
	return listener, os.NewSyscallError("seccomp", err)
}

// receiveListener is the observer's side of the handover. Its error says why there is no listener.
func receiveListener(socket int) (int, error) {
	message, rights := make([]byte, 256), make([]byte, unix.CmsgSpace(4))
	n, rightsLen, _, _, err := unix.Recvmsg(socket, message, rights, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, errors.New("the launcher ended before the command began")
	}
	controls, err := unix.ParseSocketControlMessage(rights[:rightsLen])
	if err != nil || len(controls) == 0 {
		return 0, errors.New(string(message[:n]))
	}
	fds, err := unix.ParseUnixRights(&controls[0])
	if err != nil {
		return 0, err
	}
	return fds[0], nil
}
