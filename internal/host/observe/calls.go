//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"maps"

	"golang.org/x/sys/unix"
)

// recorder keeps what calls mean for one purpose: a capture, or a trace.
type recorder interface {
	open(o operand, flags uint64)
	create(o operand)
	symlink(o operand)
	change(o operand)
	setTime(o operand)
	remove(o operand)
	hardLink(from, to operand, flags uint64)
	rename(from, to operand, flags uint64)
	exec(o operand)

	bind(local address)
	listen()
	reach(peer address)
}

type handler func(*call, recorder)

// watchedCalls are the calls that every recorder hears of. The filter is built from the keys of these tables.
// A number in a handler is the position of an argument, from 0, as in the call's manual page.
func watchedCalls() map[uint32]handler {
	changePath := func(c *call, r recorder) { r.change(c.path(0)) }
	changeEntry := func(c *call, r recorder) { r.change(c.path(0).entry()) }
	changeFD := func(c *call, r recorder) { r.change(c.fd()) }
	changeAt := func(flags int) handler {
		return func(c *call, r recorder) { r.change(c.at(0).with(c.args[flags])) }
	}
	createAt := func(c *call, r recorder) { r.create(c.at(0)) }
	// After these, a path may not mean to the caller what it means to us.
	remap := func(c *call, _ recorder) { c.err = errors.New("a process changed its root, mounts or namespace") }

	calls := map[uint32]handler{
		unix.SYS_OPENAT:    func(c *call, r recorder) { r.open(c.at(0), c.args[2]) },
		unix.SYS_OPENAT2:   openat2,
		unix.SYS_MKDIRAT:   createAt,
		unix.SYS_MKNODAT:   createAt,
		unix.SYS_SYMLINKAT: func(c *call, r recorder) { r.symlink(c.at(1)) },
		unix.SYS_LINKAT:    linkat,
		unix.SYS_UNLINKAT:  func(c *call, r recorder) { r.remove(c.at(0)) },
		unix.SYS_RENAMEAT:  func(c *call, r recorder) { r.rename(c.at(0), c.at(2), 0) },
		unix.SYS_RENAMEAT2: func(c *call, r recorder) { r.rename(c.at(0), c.at(2), c.args[4]) },
		unix.SYS_TRUNCATE:  changePath,

		unix.SYS_FCHMOD:        changeFD,
		unix.SYS_FCHMODAT:      func(c *call, r recorder) { r.change(c.at(0)) },
		unix.SYS_FCHMODAT2:     changeAt(3),
		unix.SYS_FCHOWN:        changeFD,
		unix.SYS_FCHOWNAT:      changeAt(4),
		unix.SYS_UTIMENSAT:     func(c *call, r recorder) { r.setTime(c.at(0).with(c.args[3] | unix.AT_EMPTY_PATH)) },
		unix.SYS_SETXATTR:      changePath,
		unix.SYS_LSETXATTR:     changeEntry,
		unix.SYS_FSETXATTR:     changeFD,
		unix.SYS_SETXATTRAT:    changeAt(2),
		unix.SYS_REMOVEXATTR:   changePath,
		unix.SYS_LREMOVEXATTR:  changeEntry,
		unix.SYS_FREMOVEXATTR:  changeFD,
		unix.SYS_REMOVEXATTRAT: changeAt(2),
		unix.SYS_FILE_SETATTR:  changeAt(4),

		unix.SYS_EXECVE:   func(c *call, r recorder) { r.exec(c.path(0)) },
		unix.SYS_EXECVEAT: func(c *call, r recorder) { r.exec(c.at(0).with(c.args[4])) },

		unix.SYS_BIND:     func(c *call, r recorder) { r.bind(c.address(c.args[1], c.args[2], unix.AF_INET)) },
		unix.SYS_LISTEN:   func(_ *call, r recorder) { r.listen() },
		unix.SYS_CONNECT:  func(c *call, r recorder) { r.reach(c.address(c.args[1], c.args[2], unix.AF_UNSPEC)) },
		unix.SYS_SENDTO:   func(c *call, r recorder) { r.reach(c.address(c.args[4], c.args[5], unix.AF_INET)) },
		unix.SYS_SENDMSG:  func(c *call, r recorder) { c.recipients(1, r.reach) },
		unix.SYS_SENDMMSG: func(c *call, r recorder) { c.recipients(uint32(c.args[2]), r.reach) },

		unix.SYS_CHROOT:         remap,
		unix.SYS_PIVOT_ROOT:     remap,
		unix.SYS_SETNS:          remap,
		unix.SYS_MOUNT:          remap,
		unix.SYS_UMOUNT2:        remap,
		unix.SYS_MOVE_MOUNT:     remap,
		unix.SYS_FSMOUNT:        remap,
		unix.SYS_OPEN_TREE:      remap,
		unix.SYS_OPEN_TREE_ATTR: remap,
	}
	maps.Copy(calls, olderCalls())
	return calls
}

func openat2(c *call, r recorder) {
	const resolveOffset = 16 // in struct open_how, which starts with the flags
	o := c.at(0)
	o.rooted = c.word(c.args[2]+resolveOffset)&unix.RESOLVE_IN_ROOT != 0
	r.open(o, c.word(c.args[2]))
}

func linkat(c *call, r recorder) {
	r.hardLink(c.at(0).with(c.args[4]&unix.AT_EMPTY_PATH), c.at(2), c.args[4])
}

// captureCalls matter only to a capture.
func captureCalls() map[uint32]func(capturing) {
	return map[uint32]func(capturing){
		unix.SYS_IOCTL:  func(c capturing) { c.change(c.fd()) },
		unix.SYS_SOCKET: capturing.socket,
	}
}

// lookups matter only to a trace. They tell the caller about a file, and have no effect.
func lookups() map[uint32]func(tracing) {
	askPath := func(t tracing) { t.ask(t.path(0)) }
	askEntry := func(t tracing) { t.ask(t.path(0).entry()) }
	askAt := func(flags int) func(tracing) { return func(t tracing) { t.ask(t.at(0).with(t.args[flags])) } }
	calls := map[uint32]func(tracing){
		unix.SYS_NEWFSTATAT:   func(t tracing) { t.stat(t.at(0).with(t.args[3])) },
		unix.SYS_STATX:        func(t tracing) { t.stat(t.at(0).with(t.args[2])) },
		unix.SYS_STATFS:       askPath,
		unix.SYS_FACCESSAT:    func(t tracing) { t.ask(t.at(0)) },
		unix.SYS_FACCESSAT2:   askAt(3),
		unix.SYS_READLINKAT:   func(t tracing) { t.ask(t.at(0).entry()) },
		unix.SYS_CHDIR:        askPath,
		unix.SYS_GETDENTS64:   tracing.list,
		unix.SYS_GETXATTR:     askPath,
		unix.SYS_LGETXATTR:    askEntry,
		unix.SYS_GETXATTRAT:   askAt(2),
		unix.SYS_LISTXATTR:    askPath,
		unix.SYS_LLISTXATTR:   askEntry,
		unix.SYS_LISTXATTRAT:  askAt(2),
		unix.SYS_FILE_GETATTR: askAt(4),

		// These follow a last link or not, as their flags say. Following it records both.
		unix.SYS_NAME_TO_HANDLE_AT: func(t tracing) { t.ask(t.at(0)) },
		unix.SYS_INOTIFY_ADD_WATCH: func(t tracing) { t.ask(t.path(1)) },
	}
	maps.Copy(calls, olderLookups())
	return calls
}

// opaqueCalls reach files or sockets without naming them.
var opaqueCalls = map[uint32]string{
	unix.SYS_IO_URING_SETUP:    "io_uring",
	unix.SYS_OPEN_BY_HANDLE_AT: "open_by_handle_at",
	unix.SYS_PIDFD_GETFD:       "pidfd_getfd",
	unix.SYS_FANOTIFY_INIT:     "fanotify",
	unix.SYS_ACCT:              "acct",
	unix.SYS_SWAPON:            "swapon",
	unix.SYS_QUOTACTL:          "quotactl",
	unix.SYS_QUOTACTL_FD:       "quotactl",
	unix.SYS_BPF:               "bpf",
}
