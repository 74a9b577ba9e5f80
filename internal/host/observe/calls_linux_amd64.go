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
	create := func(c *call, r recorder) { r.create(c.path(0)) }
	remove := func(c *call, r recorder) { r.remove(c.path(0)) }
	changePath := func(c *call, r recorder) { r.change(c.path(0)) }
	datePath := func(c *call, r recorder) { r.setTime(c.path(0)) }
	return map[uint32]handler{
		unix.SYS_OPEN:      func(c *call, r recorder) { r.open(c.path(0), c.args[1]) },
		unix.SYS_CREAT:     func(c *call, r recorder) { r.open(c.path(0), unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC) },
		unix.SYS_USELIB:    func(c *call, r recorder) { r.open(c.path(0), unix.O_RDONLY) },
		unix.SYS_MKDIR:     create,
		unix.SYS_MKNOD:     create,
		unix.SYS_SYMLINK:   func(c *call, r recorder) { r.symlink(c.path(1)) },
		unix.SYS_LINK:      func(c *call, r recorder) { r.hardLink(c.path(0), c.path(1), 0) },
		unix.SYS_RENAME:    func(c *call, r recorder) { r.rename(c.path(0), c.path(1), 0) },
		unix.SYS_UNLINK:    remove,
		unix.SYS_RMDIR:     remove,
		unix.SYS_CHMOD:     changePath,
		unix.SYS_CHOWN:     changePath,
		unix.SYS_LCHOWN:    func(c *call, r recorder) { r.change(c.path(0).entry()) },
		unix.SYS_UTIME:     datePath,
		unix.SYS_UTIMES:    datePath,
		unix.SYS_FUTIMESAT: func(c *call, r recorder) { r.setTime(c.at(0).with(unix.AT_EMPTY_PATH)) },
	}
}

func olderLookups() map[uint32]func(tracing) {
	return map[uint32]func(tracing){
		unix.SYS_STAT:     func(t tracing) { t.stat(t.path(0)) },
		unix.SYS_LSTAT:    func(t tracing) { t.stat(t.path(0).entry()) },
		unix.SYS_ACCESS:   func(t tracing) { t.ask(t.path(0)) },
		unix.SYS_READLINK: func(t tracing) { t.ask(t.path(0).entry()) },
		unix.SYS_GETDENTS: tracing.list,
	}
}
