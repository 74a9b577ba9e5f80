//go:build linux && (amd64 || arm64)

package observe

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

// The observer sees a call before it is made, and never its result. So it
// leaves out a call that can have no effect, such as making a folder that
// exists, and marks as failed one that the kernel will refuse for lack of permission.

func (c capturing) open(o operand, flags uint64) {
	if flags&unix.O_PATH != 0 {
		return
	}
	creates := flags&unix.O_CREAT != 0
	exclusive := creates && flags&unix.O_EXCL != 0
	o.noFollow = exclusive || flags&unix.O_NOFOLLOW != 0
	p := c.resolve(o)
	mode := flags & unix.O_ACCMODE
	switch {
	case flags&unix.O_TMPFILE == unix.O_TMPFILE:
		c.write(p) // a file without a name, in this folder
	case p.presence == missing && creates:
		c.write(p)
	case p.presence == present && exclusive, p.is(unix.S_IFLNK):
		// The kernel will refuse it, and leave the file untouched.
	default:
		if mode != unix.O_WRONLY {
			c.read(p)
		}
		writes := mode != unix.O_RDONLY || flags&unix.O_TRUNC != 0
		if writes && p.presence != missing && !p.is(unix.S_IFDIR) {
			c.record(p, contracts.Write, denied(p.path, unix.W_OK))
		}
	}
}

// create is a call that makes a new name.
func (c capturing) create(o operand) {
	if p := c.resolve(o.entry()); p.presence != present {
		c.write(p)
	}
}

// symlink is a call that makes a symbolic link.
func (c capturing) symlink(o operand) { c.create(o) }

// remove is unlink or rmdir.
func (c capturing) remove(o operand) { c.change(o.entry()) }

// change is a call that alters or removes what exists.
func (c capturing) change(o operand) {
	if p := c.resolve(o); p.presence != missing {
		c.write(p)
	}
}

// hardLink counts as a write to the original too, which can now be changed under the new name.
func (c capturing) hardLink(from, to operand, flags uint64) {
	from.noFollow = flags&unix.AT_SYMLINK_FOLLOW == 0
	if source, target := c.resolve(from), c.resolve(to.entry()); c.mayExist(source) && target.presence != present {
		c.move(source, target)
	}
}

func (c capturing) rename(from, to operand, flags uint64) {
	source, target := c.resolve(from.entry()), c.resolve(to.entry())
	if !c.mayExist(source) {
		return
	}
	c.moveTree(source, target)
	if flags&unix.RENAME_EXCHANGE != 0 {
		c.moveTree(target, source)
	}
}

// moveTree records a rename, which for a folder moves everything in it.
func (c capturing) moveTree(source, target place) {
	c.move(source, target)
	if !source.is(unix.S_IFDIR) || target.presence == nowhere {
		return
	}
	err := filepath.WalkDir(source.path, func(name string, _ fs.DirEntry, err error) error {
		if inner := strings.TrimPrefix(name, source.path); inner != "" {
			c.move(place{presence: present, path: name}, place{presence: present, path: target.path + inner})
		}
		return err
	})
	if err != nil {
		c.fail("a folder that was renamed", err)
	}
}

func (c capturing) move(source, target place) {
	c.write(source)
	c.write(target)
	if source.presence != unlinked && target.presence != nowhere {
		c.formerNames[target.path] = append(c.formerNames[target.path], source.path)
	}
}

// mayExist allows for a call of another thread that we have let go and the kernel has yet to finish.
func (c capturing) mayExist(p place) bool {
	return p.presence != nowhere && (p.presence != missing || c.written[p.path])
}

func (c capturing) read(p place) {
	if !c.mayExist(p) {
		return
	}
	readableByAll := p.stat.Mode&unix.S_IROTH != 0 // which spares a system call
	failed := p.presence != present || !readableByAll && denied(p.path, unix.R_OK)
	c.record(p, contracts.Read, failed)
	if !failed {
		c.readFormerNames(p.path)
	}
}

// readFormerNames forgets each name once it is recorded, so the work is linear in the number of moves.
func (c capturing) readFormerNames(current string) {
	names := c.formerNames[current]
	delete(c.formerNames, current)
	for _, name := range names {
		c.record(place{presence: present, path: name}, contracts.Read, false)
		c.readFormerNames(name)
	}
}

func (c capturing) write(p place) {
	failed := p.presence == hidden || p.presence == missing && denied(path.Dir(p.path), unix.W_OK)
	c.record(p, contracts.Write, failed)
}

func denied(name string, mode uint32) bool { return unix.Access(name, mode) != nil }

func (c capturing) record(p place, access contracts.Access, failed bool) {
	if p.presence == nowhere || p.presence == unlinked || p.holdsNothing() {
		return
	}
	if access == contracts.Write {
		c.written[p.path] = true
	}
	if strings.HasPrefix(p.path, "/proc/") {
		p.path = strings.Replace(p.path, c.proc()+"/", "/proc/self/", 1)
	}
	c.seen.add(cell.Event{
		Dimension: contracts.Filesystem, Value: p.path, Aliases: p.aliases, Access: access, Failed: failed,
	})
}

// holdsNothing recognises terminals and the likes of /dev/null, whose use is no effect on a file.
func (p place) holdsNothing() bool {
	devices := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx"}
	return p.is(unix.S_IFCHR) && (slices.Contains(devices, p.path) || path.Dir(p.path) == "/dev/pts")
}

func (c capturing) setTime(o operand) { c.change(o) }
