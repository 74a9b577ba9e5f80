//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// presence is what was at a path just before a call.
type presence int

const (
	nowhere presence = iota // no path: a pipe, a standard stream, or a name that the kernel will reject
	missing
	hidden   // behind a folder that we may not search
	unlinked // open, and without a name
	present
)

const (
	maxLinks      = 40 // the kernel's limit for one lookup
	deletedSuffix = " (deleted)"
)

// place is the file that an operand means.
type place struct {
	presence presence
	// path is absolute and free of symbolic links; aliases are its spellings through them.
	path    string
	aliases []string
	stat    unix.Stat_t
	// handle is the entry in /proc by which an unlinked file can still be opened.
	handle string
}

func (p place) is(fileType uint32) bool { return p.stat.Mode&unix.S_IFMT == fileType }

// resolve finds the file as the kernel is about to. Nothing is cached, so there is nothing to go stale.
func (c *call) resolve(o operand) place {
	if o.name == "" {
		if o.itself {
			return c.openFile(c.link(o.folder))
		}
		return place{}
	}
	full, root := o.name, "/"
	if o.rooted || !path.IsAbs(o.name) {
		folder := c.readLink(c.link(o.folder))
		if !path.IsAbs(folder) {
			return place{}
		}
		if strings.HasSuffix(folder, deletedSuffix) && strings.HasPrefix(path.Clean(o.name), "..") {
			c.fail("a path that starts in a deleted folder", unix.ENOENT)
		}
		full = folder + "/" + o.name
		if o.rooted {
			root = folder
		}
	}
	if len(full) >= unix.PathMax {
		c.fail("a path", unix.ENAMETOOLONG)
		return place{}
	}
	if !o.rooted {
		if p, plain := withoutLinks(full); plain {
			return p
		}
	}
	return c.walk(root, strings.TrimPrefix(full, root), o.noFollow)
}

// withoutLinks handles the usual case, a path with no symbolic link, in one lookup.
func withoutLinks(full string) (p place, plain bool) {
	p = place{presence: missing, path: path.Clean(full)}
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, full, &how)
	if err != nil {
		return p, errors.Is(err, unix.ENOENT)
	}
	defer unix.Close(fd)
	p.presence = present
	return p, unix.Fstat(fd, &p.stat) == nil
}

// walk resolves a name part by part, since /proc/self must mean the caller and not us.
func (c *call) walk(root, name string, noFollow bool) place {
	p := place{path: root, presence: present}
	for parts := strings.Split(name, "/"); len(parts) > 0; {
		folder, part := p.path, parts[0]
		parts = parts[1:]
		if part == ".." && folder == root {
			continue
		}
		p.path = path.Join(folder, part)
		if p.path == "/proc/self" || p.path == "/proc/thread-self" {
			p.path = c.proc()
		}
		spelling := func() string { return path.Join(p.path, strings.Join(parts, "/")) }
		err := unix.Lstat(p.path, &p.stat)
		switch {
		case errors.Is(err, unix.EACCES):
			return place{presence: hidden, path: spelling(), aliases: p.aliases}
		case errors.Is(err, unix.ENOENT):
			return place{presence: missing, path: spelling(), aliases: p.aliases}
		case errors.Is(err, unix.ENOTDIR) || len(part) > unix.NAME_MAX || len(p.aliases) > maxLinks:
			return place{}
		case err != nil:
			c.fail("a path", err)
			return place{}
		case !p.is(unix.S_IFLNK) || noFollow && len(parts) == 0:
			continue
		case strings.HasPrefix(folder, "/proc/") && len(parts) == 0:
			return c.openFile(p.path)
		}
		// The part is a link to follow: its target takes its place.
		p.aliases = append(p.aliases, spelling())
		target := c.readLink(p.path)
		p.path = folder
		if path.IsAbs(target) {
			p.path = root
		}
		parts = append(strings.Split(target, "/"), parts...)
	}
	return p
}

// openFile is the file behind one of the links in /proc.
func (c *call) openFile(link string) place {
	p := place{presence: present, path: c.readLink(link)}
	if !path.IsAbs(p.path) || slices.Contains(c.streams, p.path) || unix.Stat(link, &p.stat) != nil {
		return place{}
	}
	if p.stat.Nlink == 0 {
		p.presence = unlinked
		p.handle = link
		p.path = strings.TrimSuffix(p.path, deletedSuffix)
	}
	return p
}

// readLink is empty for a descriptor that is not open: the call will fail too.
func (c *call) readLink(link string) string {
	target, err := os.Readlink(link)
	if err != nil && !errors.Is(err, unix.ENOENT) {
		c.fail("a link", errors.Unwrap(err))
	}
	return target
}
