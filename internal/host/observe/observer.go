//go:build linux && (amd64 || arm64)

package observe

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"claude-foundation/contracts"
)

// observer turns system calls into a journal's events. The mutex guards all of it.
type observer struct {
	mutex    sync.Mutex
	finished bool
	seen     *journal
	handlers map[uint32]handler
	buffer   [pageSize]byte

	// self is our executable, until the command has started.
	self string
	// streams are the files behind the standard streams, which the caller chose.
	streams []string
	// written are the paths that the run has changed, or is about to.
	written map[string]bool
	// formerNames lets a read of a moved or linked file count as a read of the original.
	formerNames map[string][]string
	// bound holds the sockets that have an address and do not listen yet.
	bound map[socketID][]binding
	// gits are the processes that have started git.
	gits map[int]bool
}

func newObserver(seen *journal, self string) *observer {
	o := &observer{
		seen: seen, handlers: watchedCalls(), self: self, gits: map[int]bool{},
		written: map[string]bool{}, formerNames: map[string][]string{}, bound: map[socketID][]binding{},
	}
	for fd := range 3 {
		if path, err := os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd)); err == nil {
			o.streams = append(o.streams, path)
		}
		if family, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN); err == nil && family != unix.AF_UNIX {
			seen.blind(contracts.Network, "a standard stream is a network socket")
		}
	}
	return o
}

// see records one call. One that cannot be read is lost, unless its caller no longer waits to make it.
func (o *observer) see(n notification, waiting func() bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.finished {
		return
	}
	c := call{observer: o, thread: int(n.thread), args: n.args}
	o.handlers[n.number](&c)
	if c.err != nil && waiting() {
		o.seen.lose(c.err.Error())
	}
}

func (o *observer) abandon(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !o.finished {
		o.seen.lose("the listener failed: " + err.Error())
	}
}

// finish hands the journal back: nothing is added to it afterwards.
func (o *observer) finish(outlived bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.noteReceivers()
	o.finished, o.seen.outlived = true, outlived
}
