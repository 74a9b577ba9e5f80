package observe

import (
	"debug/elf"

	"golang.org/x/sys/unix"
)

const (
	nativeArch    = unix.AUDIT_ARCH_X86_64
	nativeMachine = elf.EM_X86_64
)

// olderCalls are those that newer architectures have only in their "at" form.
func olderCalls() map[uint32]handler {
	create := func(c *call) { c.create(c.path(0)) }
	changePath := func(c *call) { c.change(c.path(0)) }
	changeEntry := func(c *call) { c.change(c.path(0).entry()) }
	return map[uint32]handler{
		unix.SYS_OPEN:      func(c *call) { c.open(c.path(0), c.args[1]) },
		unix.SYS_CREAT:     func(c *call) { c.open(c.path(0), unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC) },
		unix.SYS_USELIB:    func(c *call) { c.open(c.path(0), unix.O_RDONLY) },
		unix.SYS_MKDIR:     create,
		unix.SYS_MKNOD:     create,
		unix.SYS_SYMLINK:   func(c *call) { c.create(c.path(1)) },
		unix.SYS_LINK:      func(c *call) { c.hardLink(c.path(0), c.path(1), 0) },
		unix.SYS_RENAME:    func(c *call) { c.rename(c.path(0), c.path(1), 0) },
		unix.SYS_UNLINK:    changeEntry,
		unix.SYS_RMDIR:     changeEntry,
		unix.SYS_CHMOD:     changePath,
		unix.SYS_CHOWN:     changePath,
		unix.SYS_LCHOWN:    changeEntry,
		unix.SYS_UTIME:     changePath,
		unix.SYS_UTIMES:    changePath,
		unix.SYS_FUTIMESAT: func(c *call) { c.change(c.at(0).with(unix.AT_EMPTY_PATH)) },
	}
}
