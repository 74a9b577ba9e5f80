//go:build linux && (amd64 || arm64)

package observe

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pageSize is the smallest page: a read within one is never partly unmapped.
const pageSize = 4096

// call is a system call that a thread is waiting to make. Its readers keep the
// first failure in err and return zero values, on which handlers do nothing.
type call struct {
	*watcher
	thread int
	args   [6]uint64
	err    error
}

func (c *call) fail(what string, err error) {
	if c.err == nil {
		c.err = fmt.Errorf("cannot read %s: %w", what, err)
	}
}

// memory reads up to a page of the caller's memory. The next read overwrites the result.
func (c *call) memory(address uint64, size int) []byte {
	local := unix.Iovec{Base: &c.buffer[0], Len: uint64(size)}
	remote := unix.RemoteIovec{Base: uintptr(address), Len: size}
	n, _, errno := unix.RawSyscall6(unix.SYS_PROCESS_VM_READV, uintptr(c.thread),
		uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
	if errno == 0 && int(n) < size {
		errno = unix.EFAULT
	}
	if errno != 0 {
		c.fail("a call's arguments", errno)
		clear(c.buffer[:size])
	}
	return c.buffer[:size]
}

func (c *call) word(address uint64) uint64 {
	return binary.NativeEndian.Uint64(c.memory(address, 8))
}

// text reads a C string. It is empty for a null pointer, and for a path too long for the kernel.
func (c *call) text(address uint64) string {
	const usualPath = 256
	var text string
	for address != 0 && len(text) < unix.PathMax {
		chunk := c.memory(address, int(min(usualPath, pageSize-address%pageSize)))
		head, _, ended := bytes.Cut(chunk, []byte{0})
		text += string(head)
		if ended {
			return text
		}
		address += uint64(len(chunk))
	}
	return ""
}

// proc is the caller's folder in /proc.
func (c *call) proc() string { return "/proc/" + strconv.Itoa(c.thread) }

// link is the entry in /proc that stands for one of the caller's descriptors, or its working folder.
func (c *call) link(fd int32) string {
	if fd == unix.AT_FDCWD {
		return c.proc() + "/cwd"
	}
	return c.proc() + "/fd/" + strconv.Itoa(int(fd))
}

// executable is the real path of the caller's program.
func (c *call) executable() string { return c.readLink(c.proc() + "/exe") }
