package meet

import (
	"cmp"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/golang"
)

// run makes the calls that are left of the user's, and shows their output with that of the reused packages.
func (p *goPlan) run(calls []golang.Test, results *golang.Results) int {
	printer := golang.NewPrinter(p.test, os.Stdout, os.Stderr)
	var order []string
	for _, named := range p.list.Named {
		order = append(order, named.ImportPath)
	}
	printer.Expect(order)
	ran, pipe := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() {
		results.Read(ran)
		_, _ = io.Copy(io.Discard, ran)
	})
	stream := golang.NewStream(p.test, printer, pipe)
	for _, u := range p.units {
		switch {
		case u.reuse == nil:
		case u.reuse.Unchecked:
			stream.OnlyCheck(u.ImportPath)
		default:
			stream.Replay(u.reuse.Lines)
		}
	}
	for _, untested := range p.checked {
		stream.Replay(untested.Lines())
	}
	exit, stderr := p.runCalls(calls, stream)
	pipe.Close()
	reading.Wait()
	if exit == 0 {
		for _, untested := range p.unchecked {
			cachefile.Write(p.checkedPath(untested), func(w cachefile.Writer) { w.Text(untested.Checked) })
		}
	}

	reused := map[string]bool{}
	for _, u := range p.units {
		u.lines = p.lines.take(u.Unit)
		switch output := stream.Output(u.ImportPath); {
		case u.reuse == nil && output.Ran:
			results.Emit(u.ranEvent(output))
		case u.reuse == nil || u.reuse.Unchecked && !output.Passed:
		default:
			if u.reuse.Unchecked {
				stream.Replay(u.reuse.Lines)
			}
			reused[u.ImportPath] = true
			results.Emit(u.reusedEvent())
		}
	}
	for _, event := range p.lineEvents() {
		results.Emit(event)
	}
	isReused := func(pkg *golang.Package) bool { return reused[pkg.ImportPath] }
	packages := slices.DeleteFunc(printer.Close(exit != 0), isReused)
	results.End(packages, exit, stderr)
	return exit
}

// runCalls gives the first exit code that is not 0, and what go printed on stderr.
func (p *goPlan) runCalls(calls []golang.Test, stream *golang.Stream) (exit int, stderr string) {
	var mu sync.Mutex
	var running sync.WaitGroup
	for _, call := range calls {
		running.Go(func() {
			stdout := stream.Writer()
			cmd := command(append([]string{p.call.Path}, call.Args()...), p.call.Env)
			cmd.Stdout = stdout
			errors := keepErrors(cmd)
			code := runChild(cmd)
			stdout.Close()
			mu.Lock()
			defer mu.Unlock()
			exit, stderr = cmp.Or(exit, code), stderr+errors()
		})
		if p.test.IsSerial() {
			running.Wait()
		}
	}
	running.Wait()
	return exit, stderr
}

func (u *goUnit) ranEvent(output *golang.Output) runner.Event {
	event := runner.Event{Kind: runner.Ran, Unit: u.name, Name: u.ImportPath, Ms: output.Ms, Why: u.why}
	event.MustRun = u.Unbounded()
	record, _ := os.ReadFile(u.record) // With none, whole packages are bound.
	note := u.NewNote(record)
	note.Lines = u.lines
	switch {
	case !output.Passed:
		event.Reads = u.Sources()
		return event // With no note, it cannot be reused.
	case output.TooLong:
		event.MustRun = "it prints too much to keep"
	case output.Printed:
		event.Output = encode(output.Lines)
	default:
		note.Output = output.Lines
	}
	event.Note = encode(note)
	return event
}

func (u *goUnit) reusedEvent() runner.Event {
	event := runner.Event{Kind: runner.Reused, Unit: u.name, Name: u.ImportPath, ID: u.reuse.ID}
	if u.reuse.Unchecked {
		event.Note = encode(u.reuse.Note)
	}
	return event
}

// encode gives nothing for a value that it cannot encode. No pass is reused with such a note.
func encode(value any) []byte {
	encoded, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return encoded
}
