//go:build linux && (amd64 || arm64)

package observe

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"

	"claude-foundation/providers/runner"
)

// watchesOutside reports whether units could pass something to each other through a file outside the root.
func (t *tracer) watchesOutside(file string) bool {
	return len(t.units) > 0 && file != "" && !runner.IsCommonFile(file)
}

// noteOutside records which unit wrote a file outside the root, and who else then used it.
func (t tracing) noteOutside(file string, how use) {
	writer := t.writers[file]
	if writer == nil && how&written == 0 || !t.watchesOutside(file) {
		return
	}
	p := t.part()
	if writer != nil && writer != p {
		p.writers[writer.name] = true
	}
	if how&written == 0 {
		return
	}
	if writer == nil {
		t.bytes += pathOverhead + len(file)
	}
	switch {
	case t.bytes > maxTraceBytes:
		t.incomplete("it used too many files to keep track of")
	case p == t.parts[outside]:
		delete(t.writers, file) // What is done outside the units binds them all anyway.
	default:
		t.writers[file] = p
	}
}

// noteLeft tells each unit of one file that it left outside the root, where a later edit may have another unit find it.
func (t *tracer) noteLeft(units map[string]*Trace) {
	for _, file := range slices.Sorted(maps.Keys(t.writers)) {
		if unit := units[t.writers[file].name]; unit != nil && unit.Left == "" && typeOf(file) == unix.S_IFREG {
			unit.Left = file
		}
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
