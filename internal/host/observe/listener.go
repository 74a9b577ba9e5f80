//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"runtime"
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
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

// serve shows each call to the observer and then lets it go ahead, until the tree has ended.
func (l listener) serve(o *observer) {
	runtime.LockOSThread()
	// Since Linux 6.6 the caller can hand us its processor. Before, this fails and calls are only slower.
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		var n notification
		switch err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)); {
		case err == nil:
			o.see(n, func() bool { return l.waiting(n.id) })
			// This fails only if the caller is gone, and its call with it.
			_ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}))
		case !errors.Is(err, unix.ENOENT):
			// Closing makes watched calls fail, where they would otherwise wait for ever.
			o.abandon(err)
			unix.Close(int(l))
			return
		case l.awaitHangup(0): // ENOENT means that one caller has gone, or all
			return
		}
	}
}

func (l listener) waiting(id uint64) bool {
	return !errors.Is(l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id)), unix.ENOENT)
}

func (l listener) ioctl(request uintptr, argument unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(argument)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

// awaitHangup reports whether the last filtered process ended within the time given.
func (l listener) awaitHangup(patience time.Duration) bool {
	deadline := time.Now().Add(patience)
	for {
		fds := []unix.PollFd{{Fd: int32(l)}}
		_, _ = unix.Poll(fds, int(max(0, time.Until(deadline).Milliseconds())))
		if ended := fds[0].Revents&unix.POLLHUP != 0; ended || time.Now().After(deadline) {
			return ended
		}
	}
}
