//go:build linux && (amd64 || arm64)

package observe

import (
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
func (c capturing) exec(o operand) {
	p := c.resolve(o)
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
		p = c.resolve(named(c.inspect(p)))
	}
}

// inspect returns a script's interpreter. Of a binary it records the loader, and
// the ways in which it may start another program unseen.
func (c capturing) inspect(p place) (interpreter string) {
	file, err := os.Open(cmp.Or(p.handle, p.path))
	if err != nil {
		c.fail("a program", err)
		return ""
	}
	defer file.Close()
	program := readProgram(file)
	switch {
	case program.script:
		return program.interpreter
	case !program.native:
		spot := p.path + " is not a native program and has no #! line, so binfmt_misc may have started an interpreter"
		c.seen.blind(contracts.Filesystem, spot)
		c.seen.blind(contracts.Process, spot)
	case isLoader(p.path) || slices.ContainsFunc(p.aliases, isLoader):
		c.seen.blind(contracts.Process, "the dynamic loader was run as a program, and may have started another without exec")
	default:
		c.read(c.resolve(named(program.interpreter)))
	}
	return ""
}

// program is what the start of an executable file tells the kernel.
type program struct {
	script, native bool
	// interpreter is the one on a script's #! line, or a binary's loader.
	interpreter string
}

func readProgram(file io.ReaderAt) program {
	head := make([]byte, shebangBytes)
	n, _ := file.ReadAt(head, 0)
	if line, isScript := strings.CutPrefix(string(head[:n]), "#!"); isScript {
		line = strings.TrimLeft(line, " \t") + "\n"
		return program{script: true, interpreter: line[:strings.IndexAny(line, " \t\n\x00")]}
	}
	binary, err := elf.NewFile(file)
	if err != nil || binary.Machine != nativeMachine {
		return program{}
	}
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, _ := io.ReadAll(io.LimitReader(segment.Open(), unix.PathMax))
			return program{native: true, interpreter: unix.ByteSliceToString(loader)}
		}
	}
	return program{native: true}
}

func isLoader(program string) bool {
	matched, _ := path.Match("ld*.so*", path.Base(program))
	return matched
}
