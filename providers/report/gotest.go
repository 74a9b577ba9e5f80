package report

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// goEvent is a line of `go test -json`; see `go doc test2json`.
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
	Elapsed                       float64
}

func parseGoEvent(line []byte, event *goEvent) bool {
	*event = goEvent{}
	return json.Unmarshal(line, event, jsontext.AllowInvalidUTF8(true)) == nil && event.Action != "" &&
		(event.Package != "" || event.ImportPath != "" || event.Test != "" || event.Action == "start")
}

func isGoTest(head string) bool { return parseGoEvent([]byte(firstLine(head)), &goEvent{}) }

// goPackage is a package whose tests are under way.
type goPackage struct {
	tests goTests
	// running has the output so far of each test that has not ended.
	running map[string]string
	// paused are those of them that wait for their turn to run in parallel.
	paused map[string]bool
	// blamed is true once a test has failed by a panic, which stops the others.
	blamed bool
	output string
	// exited is true once go test has printed the package's result inside a test
	// that ended the process. That test then gets the package's event.
	exited bool
}

type goStream struct {
	report   *Report
	packages map[string]*goPackage
	builds   map[string]string
}

func readGoTest(r *Report, in source) error {
	stream := goStream{r, map[string]*goPackage{}, map[string]string{}}
	var event goEvent
	number := 0
	err := eachLine(in, func(line []byte) error {
		number++
		switch {
		case parseGoEvent(line, &event):
			return stream.follow(&event)
		case bytes.HasPrefix(line, []byte("FAIL\t")):
			r.problem("go test", string(line)) // before Go 1.24, a build failure was plain text
		case bytes.HasPrefix(line, []byte(`{"Time"`)):
			r.incomplete("line %d of the go test output is cut short", number)
		case !in.named && !isBanner(string(line)):
			r.incomplete("line %d is not a go test event; set reportFormat: go-test to ignore such lines", number)
		}
		return nil
	})
	for _, name := range slices.Sorted(maps.Keys(stream.packages)) {
		r.incomplete("the go test output stops before the end of %s", name)
		stream.packages[name].tests.flush(r, name)
	}
	return err
}

func (s goStream) follow(e *goEvent) error {
	switch e.Action {
	case "build-output":
		if !strings.HasPrefix(e.Output, "# ") {
			s.builds[e.ImportPath] = extend(s.builds[e.ImportPath], e.Output)
		}
		return nil
	case "build-fail":
		name, _, _ := strings.Cut(e.ImportPath, " ")
		s.report.problem(name+doesNotBuild, s.builds[e.ImportPath])
		return nil
	}
	p := s.packages[e.Package]
	if p == nil {
		p = &goPackage{running: map[string]string{}, paused: map[string]bool{}}
		s.packages[e.Package] = p
	}
	outcome, ended := goOutcome(e.Action)
	switch {
	case ended && (e.Test == "" || p.exited):
		return s.finish(p, e)
	case e.Test == "":
		s.report.Cached = s.report.Cached || strings.HasPrefix(e.Output, "ok ") && strings.Contains(e.Output, "\t(cached)")
		p.output = extendGo(p.output, e.Output)
	case ended:
		message := p.running[e.Test]
		delete(p.running, e.Test)
		delete(p.paused, e.Test)
		p.blamed = p.blamed || outcome == Failed && p.tests.panicked && strings.Contains(message, "panic: ")
		return p.tests.record(e.Test, outcome, message, toDuration(e.Elapsed, time.Second))
	case e.Action == "pause":
		if _, running := p.running[e.Test]; running {
			p.paused[e.Test] = true
		}
	case e.Action == "cont":
		delete(p.paused, e.Test)
	case e.Action == "run":
		if len(p.running) >= MaxHeld {
			return errTooMany
		}
		p.running[e.Test] = ""
	case e.Action == "output":
		output, running := p.running[e.Test]
		if strings.HasPrefix(e.Output, "panic: ") {
			p.tests.panicked = true
		}
		p.exited = strings.HasPrefix(e.Output, "ok  \t") && strings.HasPrefix(e.Output[len("ok  \t"):], e.Package+"\t")
		if running && !p.exited {
			p.running[e.Test] = extendGo(output, e.Output)
		}
	}
	return nil
}

func goOutcome(action string) (Outcome, bool) {
	switch action {
	case "pass", "bench":
		return Passed, true
	case "skip":
		return Skipped, true
	}
	return Failed, action == "fail"
}

func (s goStream) finish(p *goPackage, e *goEvent) error {
	delete(s.packages, e.Package)
	// A benchmark that succeeds has no event for it.
	isBenchmark := func(name string) bool { return strings.HasPrefix(name, "Benchmark") }
	unended := slices.DeleteFunc(slices.Sorted(maps.Keys(p.running)), isBenchmark)
	for _, name := range unended {
		if p.running[name] == "" && (p.paused[name] || p.blamed) {
			continue // Another test ended the process. Listing this one as failed would hide which.
		}
		if err := p.tests.record(name, Failed, cmp.Or(p.running[name], "started and never ended"), 0); err != nil {
			return err
		}
	}
	failed := p.tests.flush(s.report, e.Package)
	if !failed && e.Action == "fail" && (e.FailedBuild == "" || len(s.report.Problems) == 0) {
		s.report.problem(e.Package, p.output)
	}
	if len(unended) > 0 {
		s.report.incomplete("%s never ended, so later tests may not have run", unended[0])
	}
	return nil
}

// extendGo keeps the end of a test's own output, where its failure is, or else the start of a panic.
func extendGo(message, output string) string {
	line := strings.TrimSpace(output)
	switch {
	case line == "" || strings.HasPrefix(line, "=== ") || strings.HasPrefix(line, "--- ") && strings.HasSuffix(line, "s)"):
		return message
	case len(message) > maxMessage && !strings.Contains(message, "panic: ") && strings.Contains(line, "_test.go:"):
		message = ""
	}
	return extend(message, line)
}
