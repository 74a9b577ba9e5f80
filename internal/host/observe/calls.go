//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"maps"

	"golang.org/x/sys/unix"
)

type handler func(*call)

// watchedCalls is the one table of what is observed: the filter is built from its keys.
// A number in a handler is the position of an argument, from 0, as in the call's manual page.
func watchedCalls() map[uint32]handler {
	changePath := func(c *call) { c.change(c.path(0)) }
	changeEntry := func(c *call) { c.change(c.path(0).entry()) }
	changeFD := func(c *call) { c.change(c.fd()) }
	changeAt := func(flags int) handler { return func(c *call) { c.change(c.at(0).with(c.args[flags])) } }
	createAt := func(c *call) { c.create(c.at(0)) }
	// After these, a path may not mean to the caller what it means to us.
	remap := func(c *call) { c.err = errors.New("a process changed its root, mounts or namespace") }

	calls := map[uint32]handler{
		unix.SYS_OPENAT:    func(c *call) { c.open(c.at(0), c.args[2]) },
		unix.SYS_OPENAT2:   (*call).openat2,
		unix.SYS_MKDIRAT:   createAt,
		unix.SYS_MKNODAT:   createAt,
		unix.SYS_SYMLINKAT: func(c *call) { c.create(c.at(1)) },
		unix.SYS_LINKAT:    func(c *call) { c.hardLink(c.at(0).with(c.args[4]&unix.AT_EMPTY_PATH), c.at(2), c.args[4]) },
		unix.SYS_UNLINKAT:  func(c *call) { c.change(c.at(0).entry()) },
		unix.SYS_RENAMEAT:  func(c *call) { c.rename(c.at(0), c.at(2), 0) },
		unix.SYS_RENAMEAT2: func(c *call) { c.rename(c.at(0), c.at(2), c.args[4]) },
		unix.SYS_TRUNCATE:  changePath,

		unix.SYS_FCHMOD:        changeFD,
		unix.SYS_FCHMODAT:      func(c *call) { c.change(c.at(0)) },
		unix.SYS_FCHMODAT2:     changeAt(3),
		unix.SYS_FCHOWN:        changeFD,
		unix.SYS_FCHOWNAT:      changeAt(4),
		unix.SYS_UTIMENSAT:     func(c *call) { c.change(c.at(0).with(c.args[3] | unix.AT_EMPTY_PATH)) },
		unix.SYS_SETXATTR:      changePath,
		unix.SYS_LSETXATTR:     changeEntry,
		unix.SYS_FSETXATTR:     changeFD,
		unix.SYS_SETXATTRAT:    changeAt(2),
		unix.SYS_REMOVEXATTR:   changePath,
		unix.SYS_LREMOVEXATTR:  changeEntry,
		unix.SYS_FREMOVEXATTR:  changeFD,
		unix.SYS_REMOVEXATTRAT: changeAt(2),
		unix.SYS_FILE_SETATTR:  changeAt(4),
		unix.SYS_IOCTL:         changeFD,

		unix.SYS_EXECVE:   func(c *call) { c.exec(c.path(0)) },
		unix.SYS_EXECVEAT: func(c *call) { c.exec(c.at(0).with(c.args[4])) },

		unix.SYS_SOCKET:   (*call).socket,
		unix.SYS_BIND:     (*call).bind,
		unix.SYS_LISTEN:   (*call).listen,
		unix.SYS_CONNECT:  func(c *call) { c.reach(c.address(c.args[1], c.args[2], unix.AF_UNSPEC)) },
		unix.SYS_SENDTO:   func(c *call) { c.reach(c.address(c.args[4], c.args[5], unix.AF_INET)) },
		unix.SYS_SENDMSG:  func(c *call) { c.send(1) },
		unix.SYS_SENDMMSG: func(c *call) { c.send(uint32(c.args[2])) },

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
