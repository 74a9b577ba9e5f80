//go:build linux && (amd64 || arm64)

package observe

import (
	"encoding/binary"
	"path"

	"golang.org/x/sys/unix"
)

// A signal interrupts a call that is waiting for the listener. Unless its handler
// restarts calls, even a stat then fails with EINTR, which few programs expect.
// This matters for the two signals that arrive in the normal course of a run, SIGCHLD and SIGALRM.

// The start of the kernel's struct sigaction: a handler, and then flags.
const (
	actionFlagsOffset = 8
	restartFlag       = 0x10000000 // SA_RESTART
	lastFixedHandler  = 1          // SIG_DFL and SIG_IGN
)

// setHandler is the call that installs a handler for one of those signals.
func (c *call) setHandler() {
	action := c.args[1]
	if action == 0 || c.word(action) <= lastFixedHandler {
		return
	}
	flags := c.word(action + actionFlagsOffset)
	if flags&restartFlag != 0 {
		return
	}
	// These shells would take a file for absent when a background job ends. They wait for jobs
	// in sigsuspend, which is never restarted, so they can have the flag, as bash has.
	name := path.Base(c.executable())
	isShell := name == "dash" || name == "ash" || name == "busybox"
	if isShell && unix.Signal(c.args[0]) == unix.SIGCHLD && c.setWord(action+actionFlagsOffset, flags|restartFlag) {
		return
	}
	c.interruptible = name
}

func (c *call) setWord(address, word uint64) bool {
	data := binary.NativeEndian.AppendUint64(nil, word)
	local := []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}
	n, _ := unix.ProcessVMWritev(c.thread, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	return n == len(data)
}

// interrupted notes that some call was interrupted. The kernel does not say whose.
func (w *watcher) interrupted() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.interruptible != "" {
		w.hinder("a signal may have made a system call of " + w.interruptible + " fail")
	}
}
