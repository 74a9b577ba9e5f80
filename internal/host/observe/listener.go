//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// listener is the descriptor on which the kernel reports watched calls. Each
// caller waits for its answer, so there is no buffer to overflow.
type listener int

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// serve shows each call to the watcher and then answers it, until the watcher has finished.
func (l listener) serve(w *watcher) {
	// Closing makes watched calls fail, where they would otherwise wait for ever.
	defer unix.Close(int(l))
	// Since Linux 6.6 the caller can hand us its processor. Before, this fails and calls are only slower.
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	var last uint64
	for finished := false; !finished; {
		n, err := l.receive()
		if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EINTR) {
			continue // The caller has gone, or a signal came.
		}
		if err != nil {
			w.abandon(err)
			return
		}
		// The kernel numbers calls in order, and withdraws one that is interrupted.
		if last != 0 && n.id != last+1 {
			w.interrupted()
		}
		last = n.id
		finished = w.finished.Load()
		answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		refusal := w.see(n)
		if refusal != 0 {
			answer = response{id: n.id, errno: -int32(refusal)}
		}
		if l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) != nil {
			w.interrupted()
		}
	}
}

// receive waits for a call. While calls come often it keeps its processor from
// Go's scheduler, whose handing over and back would cost more than the call.
func (l listener) receive() (n notification, err error) {
	ready := unix.PollFd{Fd: int32(l), Events: unix.POLLIN}
	patience := unix.NsecToTimespec(int64(10 * time.Millisecond))
	_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL,
		uintptr(unsafe.Pointer(&ready)), 1, uintptr(unsafe.Pointer(&patience)), 0, 0, 0)
	if ready.Revents&unix.POLLIN != 0 {
		err = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n))
		return n, err
	}
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n)))
	if errno != 0 {
		return n, errno
	}
	return n, nil
}

func (l listener) waiting(id uint64) bool {
	return !errors.Is(l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id)), unix.ENOENT)
}

// ioctl is for requests that do not wait.
func (l listener) ioctl(request uintptr, argument unsafe.Pointer) error {
	for {
		_, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(argument))
		switch errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}
