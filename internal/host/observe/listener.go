//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"runtime"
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
	runtime.LockOSThread()
	// Closing makes watched calls fail, where they would otherwise wait for ever.
	defer unix.Close(int(l))
	// Since Linux 6.6 the caller can hand us its processor. Before, this fails and calls are only slower.
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	var last uint64
	for finished := false; !finished; {
		var n notification
		err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n))
		if errors.Is(err, unix.ENOENT) {
			continue // The caller has gone.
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
		if refusal := w.see(n); refusal != 0 {
			answer = response{id: n.id, errno: -int32(refusal)}
		}
		if l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) != nil {
			w.interrupted()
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
