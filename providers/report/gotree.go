package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
)

// goTests holds one Go package's tests until it is known which are leaves, and
// which ran more than once.
type goTests struct {
	seen map[string]goMarks
	// durations has those that are not zero, as most are: Go rounds them to 10 ms.
	durations map[string]time.Duration
	messages  map[string]string
	panicked  bool
}

type goMarks uint8

const (
	goFailed goMarks = 1 << iota
	goPassed
	goParent
	goChildFailed
)

// maxMessages bounds the messages kept for one package; few are ever shown.
const maxMessages = 10_000

func (t *goTests) record(name string, outcome Outcome, message string, took time.Duration) error {
	if t.seen == nil {
		t.seen = map[string]goMarks{}
		t.messages = map[string]string{}
		t.durations = map[string]time.Duration{}
	}
	if len(t.seen) >= MaxHeld {
		return errTooMany
	}
	if strings.Count(name, "/") > MaxDepth {
		return errTooDeep
	}
	marks := t.seen[name]
	if outcome != Passed && marks&goFailed == 0 && len(t.messages) < maxMessages {
		t.messages[name] = message
	}
	switch outcome {
	case Failed:
		marks |= goFailed
	case Passed:
		marks |= goPassed
	}
	t.seen[name] = marks
	if took > 0 {
		t.durations[name] = took
	}
	return nil
}

// flush adds the leaves, and any parent that failed by itself. It reports whether a test failed.
func (t *goTests) flush(r *Report, pkg string) (failed bool) {
	names := slices.AppendSeq(make([]string, 0, len(t.seen)), maps.Keys(t.seen))
	slices.Sort(names)
	for _, name := range names {
		t.markParents(name)
	}
	for _, name := range names {
		marks := t.seen[name]
		c := Case{Scope: pkg, Path: strings.Split(name, "/"), Name: name, Outcome: Skipped, Message: t.messages[name]}
		c.Uncounted = marks&goParent != 0
		switch {
		case marks&goFailed != 0 && marks&goPassed != 0:
			c.Outcome = Flaky
		case marks&goFailed != 0:
			c.Outcome = Failed
		case marks&goPassed != 0:
			c.Outcome = Passed
		}
		if marks&goChildFailed != 0 || c.Uncounted && marks&goFailed == 0 {
			continue
		}
		if marks&goFailed != 0 {
			failed = true
			c.Message = cmp.Or(c.Message, t.messages[c.Path[0]]) // a subtest's panic is printed under its root
		}
		c.Place = goPlace(c.Message)
		c.Duration = t.durations[name]
		r.add(c)
	}
	if failed && t.panicked {
		r.incomplete("a test of %s panicked, so later tests may not have run", pkg)
	}
	return failed
}

// goPlace is the first line of a test file that a message names. Outside a panic, Go gives the file without its folder.
func goPlace(message string) contracts.Place {
	for line := range strings.Lines(message) {
		if strings.Contains(line, "_test.go:") {
			return placeIn(line)
		}
	}
	return contracts.Place{}
}

func (t *goTests) markParents(name string) {
	marks := goParent
	if t.seen[name]&goFailed != 0 {
		marks |= goChildFailed
	}
	for i := range len(name) {
		if name[i] != '/' {
			continue
		}
		if parent, known := t.seen[name[:i]]; known && parent&marks != marks {
			t.seen[name[:i]] = parent | marks
		}
	}
}
