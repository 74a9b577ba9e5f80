//go:build linux && (amd64 || arm64)

package observe

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"claude-foundation/providers/runner"
)

// watchesOutside reports whether units could pass something to each other through a file outside the root.
func (t *tracer) watchesOutside(file string) bool {
	return len(t.units) > 0 && file != "" && !runner.IsCommonFile(file)
}

// noteOutside records the use of a file outside the root, which unit wrote it, and who else then used it.
func (t tracing) noteOutside(file string, how use) {
	if !t.watchesOutside(file) {
		return
	}
	p, writer := t.part(), t.writers[file]
	if writer != nil && writer != p {
		p.writers[writer.name] = true
	}
	if name := path.Base(file); !p.elsewhere[name] && t.hasRoomFor(name) {
		p.elsewhere[strings.Clone(name)] = true
	}
	switch {
	case how&written == 0:
	case p == t.parts[outside]:
		delete(t.writers, file) // What is done outside the units binds them all anyway.
	case writer != nil || t.hasRoomFor(file):
		t.writers[file] = p
	}
}

// noteLeft tells each unit of the files that it left outside the root, where another may come to find them.
func (t *tracer) noteLeft(units map[string]*Trace) {
	for file, writer := range t.writers {
		if unit := units[writer.name]; unit != nil && typeOf(file) == unix.S_IFREG {
			unit.Left = append(unit.Left, path.Base(file))
		}
	}
	for _, unit := range units {
		slices.Sort(unit.Left)
		unit.Left = slices.Compact(unit.Left)
	}
}

// noteProgram keeps the first program that a unit starts.
func (t tracing) noteProgram(file string) {
	if p := t.part(); p != t.parts[outside] && !p.started {
		p.started = true
		t.firstPrograms[file] = append(t.firstPrograms[file], p)
	}
}

// noteRead sees a unit use its first program again.
func (t tracing) noteRead(file string) {
	if starters := t.firstPrograms[file]; len(starters) > 0 {
		p := t.part()
		p.ranItself = p.ranItself || slices.Contains(starters, p)
	}
}

func (p *part) writerNames() []string { return slices.Sorted(maps.Keys(p.writers)) }
