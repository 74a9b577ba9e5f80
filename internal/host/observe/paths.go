//go:build linux && (amd64 || arm64)

package observe

import (
	"bytes"
	"errors"
	"path"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxKnownPaths bounds the memory of a [linkCache].
const maxKnownPaths = 1 << 19

// linkCache remembers which real paths are not symbolic links, which is all that it takes to
// resolve a name. A file, a folder and nothing at all are alike to it. So only
// symlink, link and rename can outdate an entry, and the observer sees those coming.
type linkCache struct {
	// known is nil once it has grown too large.
	known map[string]linkState
}

type linkState uint8

const (
	unknownPath linkState = iota
	notALink
	// changing is a path that a link may appear at, or below, at any moment. Nothing there is remembered.
	changing
)

func newLinkCache() linkCache {
	return linkCache{known: map[string]linkState{"/proc": changing}}
}

func (l *linkCache) set(path string, state linkState) {
	if len(l.known) >= maxKnownPaths {
		l.known = nil
	}
	if l.known != nil {
		l.known[path] = state
	}
}

// locate gives the real path that an operand means, or "" for none. The links on
// the way, and the folders that ".." leaves, decide where it leads, and are recorded.
func (t tracing) locate(o operand) string {
	if o.name == "" && !o.itself {
		return ""
	}
	folder, top := "", ""
	if o.rooted || !path.IsAbs(o.name) {
		folder = t.pathOf(o.folder)
		if folder == "" || o.name == "" {
			return folder
		}
		folder = strings.TrimSuffix(folder, "/")
	}
	if o.rooted {
		top = folder
	}
	return t.follow(top, folder, o.name, o.noFollow)
}

// pathOf is the path of a descriptor or the working folder. A pipe or the like has none.
func (t tracing) pathOf(fd int32) string {
	target, _ := t.linkTarget([]byte(t.link(fd)))
	if !path.IsAbs(target) {
		return ""
	}
	if former, deleted := strings.CutSuffix(target, deletedSuffix); deleted && absent(target) {
		return former
	}
	return target
}

// follow resolves a name part by part from a real folder. top is where absolute links start. In both, "" is "/".
func (t tracing) follow(top, folder, name string, noFollow bool) string {
	at := append(t.walked[:0], folder...)
	stable := t.isStable(at)
	for links, more := 0, true; more; {
		var part string
		part, name, more = strings.Cut(name, "/")
		if part == "" || part == "." {
			continue
		}
		if part == ".." {
			if len(at) > len(top) {
				t.note(string(at), asked)
				at = at[:bytes.LastIndexByte(at, '/')]
			}
			continue
		}
		parent := len(at)
		at = append(append(at, '/'), part...)
		if string(at) == "/proc/self" || string(at) == "/proc/thread-self" {
			at = append(at[:0], t.proc()...)
		}
		if noFollow && !more {
			break
		}
		state := t.links.known[string(at)]
		stable = stable && state != changing
		if stable && state == notALink {
			continue
		}
		target, certain := t.linkTarget(at)
		if target == "" {
			if stable && certain {
				t.links.set(string(at), notALink)
			}
			continue
		}
		if !more && bytes.HasPrefix(at, []byte("/proc/")) && strings.HasSuffix(target, deletedSuffix) {
			break // This link is the only name that the file still has.
		}
		links++
		if links > maxLinks {
			return ""
		}
		t.note(string(at), read)
		at = at[:parent]
		if path.IsAbs(target) {
			at = append(at[:0], top...)
			stable = t.isStable(at)
		}
		if more {
			target += "/" + name
		}
		name, more = target, true
	}
	if len(at) == 0 {
		return "/"
	}
	return string(at)
}

// isStable reports whether the cache holds for what is in a folder.
func (t tracing) isStable(folder []byte) bool {
	for len(folder) > 0 {
		if t.links.known[string(folder)] == changing {
			return false
		}
		folder = folder[:bytes.LastIndexByte(folder, '/')]
	}
	return true
}

// linkTarget is empty for what is no link. It is not certain of a path that we may not look at.
func (t tracing) linkTarget(link []byte) (target string, certain bool) {
	link = append(link, 0)
	cwd := unix.AT_FDCWD
	n, _, errno := unix.RawSyscall6(unix.SYS_READLINKAT, uintptr(cwd), uintptr(unsafe.Pointer(&link[0])),
		uintptr(unsafe.Pointer(&t.buffer[0])), uintptr(len(t.buffer)), 0, 0)
	switch {
	case errno == 0:
		return string(t.buffer[:n]), true
	case errors.Is(errno, unix.EINVAL), errors.Is(errno, unix.ENOENT), errors.Is(errno, unix.ENOTDIR):
		return "", true
	case errors.Is(errno, unix.EACCES) && !bytes.HasPrefix(link, []byte(t.proc()+"/")):
		// The caller is the same user, and may not look either.
	case errors.Is(errno, unix.ENAMETOOLONG) && len(link) <= unix.PathMax && !bytes.HasPrefix(link, []byte("/proc/")):
		// One part is too long to be a file's name.
	case errors.Is(errno, unix.ESRCH):
		// The path is in the /proc folder of a process that has ended.
	default:
		t.fail("a path", errno)
	}
	return "", false
}
