package golang

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
)

// A package records the functions entered through go's -overlay flag, so no file of the
// checkout changes. Each function starts by setting its own byte in the package's array, on
// the line of its brace. A file that is added to the tests then points each array into a
// mapped file, which outlasts the test binary however that ends. The added code imports
// nothing into a package, and is the same on every run, so go's build cache stays warm.
const (
	recorderFile = "0.go"
	mapperFile   = "0_test.go"
	// RecordVariable names the file that a test binary records in. The binary removes the variable.
	RecordVariable = "FOUNDATION_ENTERED"
)

// recording is the file with a first statement in each of some functions, which are numbered from first.
// Line directives keep the file's own path and columns in what the compiler and vet report.
func (f *sourceFile) recording(dir string, functions []function, first int) []byte {
	text := fmt.Appendf(nil, "//line %s:1:1\n", filepath.Join(dir, f.name))
	end := len(f.text) - len(bytes.TrimPrefix(f.text, []byte("\ufeff")))
	for i, fn := range functions {
		start := f.offset(fn.Body.Lbrace) + 1
		text = fmt.Appendf(append(text, f.text[end:start]...), "_foundationEntered[%d] = 1;", first+i)
		end = start
		if place := f.lines.PositionFor(fn.Body.Lbrace+1, false); f.text[start] != '\n' {
			text = fmt.Appendf(text, "/*line :%d:%d*/", place.Line, place.Column)
		}
	}
	return append(text, f.text[end:]...)
}

// symbolOf is the name under which the linker knows a package's pointer to its array.
func symbolOf(p *Listed) string {
	return fmt.Sprintf("foundation.entered%.12x", sha256.Sum256([]byte(p.ImportPath)))
}

func recorderSource(p *Listed, functions int) []byte {
	return fmt.Appendf(nil, `package %s

import _ "unsafe"

var _foundationEarly [%d]byte

//go:linkname _foundationEntered %s
var _foundationEntered = &_foundationEarly
`, p.Name, functions, symbolOf(p))
}

// RecordSize is the length of the unit's record: one byte that says that it was mapped, and one for each function.
func (u *Unit) RecordSize() int {
	size := 1
	for _, p := range u.local {
		size += len(u.outlines[p].Functions)
	}
	return size
}

// Mapper is the path and the content of the file that is added to the unit's tests.
func (u *Unit) Mapper() (path string, content []byte) {
	var pointers, moves strings.Builder
	offset := 1
	for i, p := range u.local {
		count := len(u.outlines[p].Functions)
		if count == 0 {
			continue
		}
		fmt.Fprintf(&pointers, "//go:linkname _foundation%d %s\n", i, symbolOf(p))
		fmt.Fprintf(&pointers, "var _foundation%d _foundationUnsafe.Pointer\n", i)
		fmt.Fprintf(&moves, "\t_foundationMove(&_foundation%d, record[%d:%d])\n", i, offset, offset+count)
		offset += count
	}
	content = fmt.Appendf(nil, mapperSource, u.Name, &pointers, RecordVariable, offset, &moves)
	return filepath.Join(u.Dir, mapperFile), content
}

// Tests may declare any name, len too, so this uses no built-in function.
const mapperSource = `package %s_test

import (
	_foundationSyscall "syscall"
	_foundationUnsafe "unsafe"
)

%s
func _foundationMove(pointer *_foundationUnsafe.Pointer, record []byte) {
	early := (*[1 << 24]byte)(*pointer)
	*pointer = _foundationUnsafe.Pointer(&record[0])
	for i := range record {
		if early != nil && early[i] != 0 {
			record[i] = 1
		}
	}
}

func init() {
	path, _ := _foundationSyscall.Getenv(%[3]q)
	_foundationSyscall.Unsetenv(%[3]q)
	file, err := _foundationSyscall.Open(path, _foundationSyscall.O_RDWR|_foundationSyscall.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	const access = _foundationSyscall.PROT_READ | _foundationSyscall.PROT_WRITE
	record, err := _foundationSyscall.Mmap(file, 0, %[4]d, access, _foundationSyscall.MAP_SHARED)
	_foundationSyscall.Close(file)
	if err != nil {
		return
	}
%[5]s	record[0] = 1
}
`
