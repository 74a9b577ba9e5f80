//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// thread is the one thread of this process that has the filter. The processes
// that it starts inherit it, so no launcher program is needed.
type thread struct {
	listener listener
	// unprivileged is set if setuid programs gain nothing under the filter.
	unprivileged bool

	tasks       chan func()
	stop, ended chan struct{}
}

func startThread(watched []uint32) (*thread, error) {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil, errors.New("/proc does not show this process")
	}
	// An inherited descriptor would reach a file without a watched call.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return nil, fmt.Errorf("the observer needs Linux 5.11 or later: close_range: %w", err)
	}
	takeOverRuntime()
	t := &thread{tasks: make(chan func()), stop: make(chan struct{}), ended: make(chan struct{})}
	installed := make(chan error)
	go func() {
		runtime.LockOSThread() // It is never unlocked, so the thread ends with this goroutine.
		err := t.install(watched)
		installed <- err
		if err == nil {
			t.work()
		}
	}()
	return t, <-installed
}

func (t *thread) install(watched []uint32) (err error) {
	t.listener, err = installFilter(watched)
	if errors.Is(err, unix.EACCES) {
		// Only an administrator may filter a process that can gain privileges.
		t.unprivileged = true
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return os.NewSyscallError("prctl", err)
		}
		t.listener, err = installFilter(watched)
	}
	if errors.Is(err, unix.EBUSY) {
		return errors.New("another seccomp listener already watches this process")
	}
	return os.NewSyscallError("seccomp", err)
}

func (t *thread) work() {
	defer close(t.ended)
	for {
		select {
		case task := <-t.tasks:
			collecting.Lock()
			task()
			collecting.Unlock()
		case <-t.stop:
			// The listener waits for a call, and only then sees that it should end.
			_, _ = unix.Open("", unix.O_RDONLY, 0)
			return
		}
	}
}

// do runs f on the thread or, once that has ended, in place.
func (t *thread) do(f func()) {
	done := make(chan struct{})
	task := func() {
		defer close(done)
		f()
	}
	select {
	case t.tasks <- task:
		<-done
	case <-t.ended:
		f()
	}
}

func (t *thread) end() {
	close(t.stop)
	<-t.ended
}
