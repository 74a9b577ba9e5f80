package run

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
	met "claude-foundation/providers/runner"
)

// largestUnit bounds the events that are kept of one unit.
const largestUnit = 16 << 20

// reportedUnit is what a runner said of one unit.
type reportedUnit struct {
	name string
	// end is its Ran or Reused event. Any number of ends but one makes it unfit for reuse.
	end  met.Event
	ends int
	// events are its other lines.
	events []byte
	failed bool
	built  met.Built
	// lines is what it did with the watched files, if it ran.
	lines map[string]met.Marks
	// failure names its first test that failed, if one did.
	failure string
}

// readUnits collects the units in the runners' files, and adds to each file the stored events of those that it reused.
func readUnits(files []providers.File, o *offer, paths rootPaths) (units []*reportedUnit, spliced []providers.File) {
	byName := map[string]*reportedUnit{}
	for _, file := range files {
		var stored []string
		// A file that cannot be read to its end is reported when its tests are read.
		_ = eachEvent(file, `"unit"`, func(event met.Event, line []byte) {
			if event.Unit == "" || event.Kind == met.Lines {
				return
			}
			if byName[event.Unit] == nil {
				byName[event.Unit] = &reportedUnit{name: event.Unit, lines: map[string]met.Marks{}}
				units = append(units, byName[event.Unit])
			}
			byName[event.Unit].add(event, line)
			if event.Kind == met.Reused {
				stored = append(stored, "\n", paths.restore(o.eventsOf(event)))
			}
		})
		spliced = append(spliced, followedBy(file, stored))
	}
	return units, spliced
}

// eachEvent decodes the lines that have a word in them.
func eachEvent(file providers.File, word string, found func(event met.Event, line []byte)) error {
	opened, err := file.Open()
	if err != nil {
		return err
	}
	lines := bufio.NewReader(opened)
	for err == nil {
		var line []byte
		line, err = lines.ReadBytes('\n')
		var event met.Event
		if !bytes.Contains(line, []byte(word)) {
			continue
		}
		damaged := json.Unmarshal(line, &event, jsontext.AllowInvalidUTF8(true))
		if damaged == nil {
			found(event, line)
		}
	}
	return errors.Join(err, opened.Close())
}

func (u *reportedUnit) add(event met.Event, line []byte) {
	switch event.Kind {
	case met.Ran, met.Reused:
		u.end = event
		u.ends++
		return
	case met.Test, met.Unnamed:
		if event.Outcome != met.Passed && event.Outcome != met.Skipped {
			u.failed = true
			u.failure = cmp.Or(u.failure, event.Name, strings.Join(event.Path, " > "))
		}
	case met.Reached:
	default:
		u.failed = true
	}
	if len(u.events) <= largestUnit {
		u.events = append(u.events, line...)
	}
}

func (u *reportedUnit) label() string { return cmp.Or(u.end.Name, u.name) }

func (u *reportedUnit) isReused() bool { return u.end.Kind == met.Reused }

// pass is the result that a Reused event takes over, if that was on offer.
func (o *offer) pass(event met.Event) (unit receipt.Unit, offered bool) {
	if o == nil || event.Kind != met.Reused || o.passes[event.ID].Name != event.Unit {
		return receipt.Unit{}, false
	}
	return o.passes[event.ID], true
}

func (o *offer) eventsOf(event met.Event) string {
	unit, offered := o.pass(event)
	if lines, err := unit.ReadEvents(); offered && err == nil {
		return lines
	}
	return string(receipt.Encode(met.Event{Kind: met.Incomplete, Why: cmp.Or(event.Name, event.Unit) + " did not run"}))
}

func followedBy(file providers.File, texts []string) providers.File {
	open := file.Open
	file.Open = func() (io.ReadCloser, error) {
		opened, err := open()
		readers := []io.Reader{opened}
		for _, text := range texts {
			readers = append(readers, strings.NewReader(text))
		}
		return struct {
			io.Reader
			io.Closer
		}{io.MultiReader(readers...), opened}, err
	}
	return file
}

// rootPaths takes a checkout's path out of JSON text, and puts it back.
type rootPaths struct{ given, real string }

func newRootPaths(root string) rootPaths {
	resolved, _ := filepath.EvalSymlinks(root) // Without it, the given path is the only one.
	return rootPaths{root, cmp.Or(resolved, root)}
}

func (p rootPaths) remove(text string) string {
	return strings.NewReplacer(inJSON(p.real), receipt.RootMark, inJSON(p.given), receipt.RootMark).Replace(text)
}

func (p rootPaths) restore(text string) string {
	return strings.ReplaceAll(text, receipt.RootMark, inJSON(p.real))
}

// relative gives the paths that lie in the checkout, from there.
func (p rootPaths) relative(paths []string) (inside []string) {
	for _, path := range paths {
		for _, root := range slices.Compact([]string{p.real, p.given}) {
			if name, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(name) {
				inside = append(inside, filepath.ToSlash(name))
			}
		}
	}
	return inside
}

func inJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // Bytes that are not UTF-8 are replaced, as the runners do.
	return string(quoted[1 : len(quoted)-1])
}
