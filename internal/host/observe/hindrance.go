//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// x32Calls is the first number in the table of the x32 interface.
const x32Calls = 1 << 30

// hinder notes that the command may not go as it would unobserved.
func (w *watcher) hinder(why string) {
	if w.hindered != "" {
		return
	}
	w.hindered = why
	if w.onHindered != nil {
		w.onHindered(why)
	}
}

// foreignCall is from a table that we cannot read. Every call of such a program waits for the listener.
func (c *call) foreignCall() {
	const why = "it ran a 32-bit program"
	c.err = errors.New(why)
	c.hinder(why)
}

// unusualCall is one that no recorder can follow, or that competes with the observer.
func (c *call) unusualCall(number uint32) (refusal unix.Errno) {
	switch {
	case number == unix.SYS_RT_SIGACTION:
		c.setHandler()
		return 0
	case number == unix.SYS_SECCOMP:
		c.hinder("it watches system calls itself, and Linux allows only one listener")
		return 0
	case number == unix.SYS_PTRACE:
		// Of two filters the kernel obeys ours, so the tracer would miss the calls that we watch.
		if c.args[0] == unix.PTRACE_SEIZE || c.args[0] == unix.PTRACE_SETOPTIONS {
			c.hinder("it traces system calls itself, with a seccomp filter")
		}
		return 0
	case number == unix.SYS_IO_URING_SETUP && c.isNodeRing():
		return unix.ENOSYS
	}
	name, known := opaqueCalls[number]
	if !known {
		name = fmt.Sprintf("system call %d", number)
	}
	if c.effects == nil {
		c.err = fmt.Errorf("it used %s, which the observer cannot follow", name)
		return 0
	}
	// A capture must be whole. The call fails as on a kernel that lacks it, so programs fall back to others.
	c.hinder("it used " + name + ", which the observer refuses")
	return unix.ENOSYS
}

// isNodeRing recognises the two rings that Node's libuv asks for at every start. Without
// them it does the same work by ordinary calls, as it does in most containers.
func (c *call) isNodeRing() bool {
	entries := uint32(c.args[0])
	name := strings.TrimRight(path.Base(c.executable()), "0123456789-")
	return (entries == 64 || entries == 256) && (name == "node" || name == "nodejs")
}

// checkPrivileges notices the start of a program that would have gained privileges, were it not observed.
func (c *call) checkPrivileges(number uint32) {
	if !c.filtered.unprivileged {
		return
	}
	var program place
	switch number {
	case unix.SYS_EXECVE:
		program = c.resolve(c.path(0))
	case unix.SYS_EXECVEAT:
		program = c.resolve(c.at(0).with(c.args[4]))
	}
	if program.is(unix.S_IFREG) && c.wouldGainPrivileges(program) {
		c.hinder("it ran " + program.path + ", which gains no privileges under the observer")
	}
}

func (c *call) wouldGainPrivileges(program place) bool {
	// A process's folder in /proc belongs to its effective user and group.
	var caller unix.Stat_t
	if unix.Stat(c.proc(), &caller) != nil {
		return false
	}
	if program.stat.Mode&unix.S_ISUID != 0 && program.stat.Uid != caller.Uid {
		return true
	}
	if caller.Uid == 0 {
		return false
	}
	if program.stat.Mode&unix.S_ISGID != 0 && program.stat.Gid != caller.Gid {
		return true
	}
	_, err := unix.Getxattr(program.path, "security.capability", nil)
	return err == nil
}
