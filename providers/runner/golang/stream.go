package golang

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// largestOutput bounds what is kept of one package's output.
const largestOutput = 8 << 20

// Stream joins the output of the calls of go test -json that one call was split into, and keeps each package's.
type Stream struct {
	test Test
	// all gets the output as one call would have written it, and ran only that of packages which were not reused.
	all, ran io.Writer

	mu       sync.Mutex
	packages map[string]*Output
	// builders has the call that first told of each build. Another may build the same package.
	builders map[string]*streamWriter
}

// Output is one package's.
type Output struct {
	// Lines are those that the user's flags would show of a pass.
	Lines []jsontext.Value
	// Printed is true if a test wrote any of them, and TooLong if some were dropped.
	Printed, TooLong bool
	// Passed is go's verdict. Ran is true if it got as far as running the test binary.
	Passed, Ran bool
	Ms          float64

	size int
	// held has the lines of a package that is only being checked, until its end.
	held      [][]byte
	onlyCheck bool
}

// NewStream starts one.
func NewStream(test Test, all, ran io.Writer) *Stream {
	return &Stream{test: test, all: all, ran: ran, packages: map[string]*Output{}, builders: map[string]*streamWriter{}}
}

// Output is what has come of a package. It must not be asked for while a call runs.
func (s *Stream) Output(importPath string) *Output {
	if s.packages[importPath] == nil {
		s.packages[importPath] = &Output{}
	}
	return s.packages[importPath]
}

// OnlyCheck says that go builds a package, but that its tests do not run. Its output is shown only if it fails.
func (s *Stream) OnlyCheck(importPath string) { s.Output(importPath).onlyCheck = true }

// Replay shows the lines of an earlier pass.
func (s *Stream) Replay(lines []jsontext.Value) {
	for _, line := range lines {
		_, _ = s.all.Write(append(slices.Clip(line), '\n')) // As for the rest of the output.
	}
}

// Writer takes the stdout of one call. Closing it passes on a last line that has no end.
func (s *Stream) Writer() io.WriteCloser { return &streamWriter{stream: s} }

type streamWriter struct {
	stream  *Stream
	partial []byte
}

func (w *streamWriter) Write(data []byte) (int, error) {
	w.stream.mu.Lock()
	defer w.stream.mu.Unlock()
	var shown []byte
	for line := range bytes.Lines(data) {
		w.partial = append(w.partial, line...)
		if line[len(line)-1] == '\n' {
			shown = append(shown, w.line(w.partial)...)
			w.partial = nil
		}
	}
	// The tests' results count even if nobody reads their output.
	_, _ = w.stream.all.Write(shown)
	_, _ = w.stream.ran.Write(shown)
	return len(data), nil
}

func (w *streamWriter) Close() (err error) {
	if len(w.partial) > 0 {
		_, err = w.Write([]byte("\n"))
	}
	return err
}

// line takes in one, and gives what is now to be shown.
func (w *streamWriter) line(line []byte) []byte {
	s := w.stream
	var e event
	if json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true)) != nil {
		return line
	}
	if strings.HasPrefix(e.Action, "build-") {
		if s.builders[e.ImportPath] == nil {
			s.builders[e.ImportPath] = w
		}
		if s.builders[e.ImportPath] != w {
			return nil
		}
		return line
	}
	out := s.Output(e.Package)
	ended := e.Test == "" && (e.Action == "pass" || e.Action == "fail" || e.Action == "skip")
	if ended {
		out.Passed, out.Ran, out.Ms = e.Action != "fail", e.FailedBuild == "", e.Elapsed*1000
	}
	if !out.onlyCheck {
		out.keep(e, line, s.test.showsPasses() || s.test.Has("json"))
		return line
	}
	out.held = append(out.held, line)
	if ended && !out.Passed {
		return bytes.Join(out.held, nil)
	}
	return nil
}

func (out *Output) keep(e event, line []byte, showsPasses bool) {
	if !e.isSummary() && !showsPasses {
		return
	}
	out.Printed = out.Printed || !e.isSummary() && !e.marksTest()
	out.size += len(line)
	out.TooLong = out.size > largestOutput
	if !out.TooLong {
		out.Lines = append(out.Lines, bytes.TrimSpace(line))
	}
}

// isSummary is true for go's own lines about a whole package.
func (e event) isSummary() bool {
	isVerdict := e.Output == "PASS\n" || strings.HasPrefix(e.Output, "ok  \t"+e.Package)
	return e.Test == "" && (e.Action != "output" || isVerdict)
}

// marksTest is true for go's own lines about a test's start or end.
func (e event) marksTest() bool {
	text := strings.TrimLeft(e.Output, " ")
	isStart := strings.HasPrefix(text, "=== ") && strings.HasSuffix(text, " "+e.Test+"\n")
	isEnd := strings.HasPrefix(text, "--- ") && strings.Contains(text, ": "+e.Test+" (")
	return e.Test != "" && (isStart || isEnd || e.Action != "output" && e.Action != "attr")
}
