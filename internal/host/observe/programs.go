//go:build linux && (amd64 || arm64)

package observe

import (
	"bytes"
	"cmp"
	"debug/elf"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

// The kernel's limits on scripts: how much of the first line counts, and how many may chain.
const (
	shebangBytes    = 256
	maxInterpreters = 5
)

// exec records a program and what the kernel starts for it without another call.
func (c *call) exec(o operand) {
	p := c.resolve(o)
	ours := c.self != "" && p.path == c.self
	c.self = "" // a later start of it is the command's own doing
	if ours {
		return // the command is a shell string, and this is its interpreter
	}
	for range 1 + maxInterpreters {
		// A search of PATH tries many names that are no program.
		runnable := p.is(unix.S_IFREG) && p.stat.Mode&0o111 != 0
		if !c.mayExist(p) || !runnable && p.presence == present {
			return
		}
		c.seen.add(cell.Event{Dimension: contracts.Process, Value: p.path, Aliases: p.aliases, Failed: !runnable})
		c.read(p)
		if !runnable {
			return
		}
		if path.Base(p.path) == "git" {
			c.gits[c.thread] = true
		}
		p = c.resolve(named(c.inspect(p)))
	}
}

// refreshesIndex reports whether the caller is git, finding out if the work tree
// is dirty, as build tools ask it to. It reads a file or not as timestamps dictate.
func (c *call) refreshesIndex() bool {
	if !c.gits[c.thread] {
		return false
	}
	line, _ := os.ReadFile(c.proc() + "/cmdline") // Unread, it excuses nothing.
	argv := strings.Split(string(line), "\x00")
	return len(argv) > 1 && path.Base(argv[0]) == "git" && (argv[1] == "status" || argv[1] == "describe")
}

// inspect returns a script's interpreter. A binary has none.
func (c *call) inspect(p place) (interpreter string) {
	file, err := os.Open(cmp.Or(p.handle, p.path))
	if err != nil {
		c.fail("a program", err)
		return ""
	}
	defer file.Close()
	head := make([]byte, shebangBytes)
	n, _ := file.ReadAt(head, 0)
	if line, isScript := strings.CutPrefix(string(head[:n]), "#!"); isScript {
		line = strings.TrimLeft(line, " \t") + "\n"
		return line[:strings.IndexAny(line, " \t\n\x00")]
	}
	c.inspectBinary(p, file)
	return ""
}

// inspectBinary records a program's loader as read, and notes the ways in which it may start another unseen.
func (c *call) inspectBinary(p place, file io.ReaderAt) {
	binary, err := elf.NewFile(file)
	if err != nil || binary.Machine != nativeMachine {
		for _, dimension := range []contracts.Dimension{contracts.Filesystem, contracts.Process} {
			c.seen.blind(dimension, p.path+" is not a native program and has no #! line, so binfmt_misc may have started an interpreter")
		}
		return
	}
	if isLoader(p.path) || slices.ContainsFunc(p.aliases, isLoader) {
		c.seen.blind(contracts.Process, "the dynamic loader was run as a program, and may have started another without exec")
	}
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, _ := io.ReadAll(io.LimitReader(segment.Open(), unix.PathMax))
			c.read(c.resolve(named(string(bytes.TrimRight(loader, "\x00")))))
		}
	}
}

func isLoader(program string) bool {
	matched, _ := path.Match("ld*.so*", path.Base(program))
	return matched
}
