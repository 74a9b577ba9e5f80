//go:build linux && (amd64 || arm64)

package observe

import (
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A process carries the number of its unit in its soft limit on file locks, which
// Linux has not enforced since 2.4. The kernel hands that down through fork and
// exec, so an orphan keeps its unit, and no process needs to be followed.
// One that resets the limit counts as outside, on which every unit depends.
const (
	unitLimit     = unix.RLIMIT_LOCKS
	unitLimitBase = 1 << 40
	// outside is the index of the part that no unit made.
	outside = 0
)

// namesBit is set in the limit of a process whose stats bind only names.
const namesBit = 1 << 32

// marking says in which part a thread's calls are recorded, and whether its stats bind only names.
type marking struct {
	part      int
	namesOnly bool
}

// mark acts on what follows [UnitMark] in a path.
func (t tracing) mark(text string) {
	encoded, query, _ := strings.Cut(text, "?")
	options, _ := url.ParseQuery(query) // An option that cannot be read is not given.
	to := marking{t.partNamed(encoded), options.Has("names")}
	switch {
	case options.Has("return"):
		delete(t.threads, t.thread)
	case options.Has("thread"):
		t.threads[t.thread] = to
	case options.Has("child"):
		child, _ := strconv.Atoi(options.Get("child"))
		caller, _ := idsOf(t.thread)
		if _, parent := idsOf(child); parent == caller && parent != 0 {
			t.markProcess(child, to)
		} else {
			t.parts[to.part].failToMark(unix.ECHILD)
		}
	default:
		t.markProcess(t.thread, to)
	}
}

func (t *tracer) partNamed(encoded string) int {
	name, err := url.PathUnescape(encoded)
	if err != nil {
		name = encoded
	}
	index, known := t.units[name]
	if !known && name != "" {
		index = len(t.parts)
		t.units[name] = index
		t.parts = append(t.parts, newPart())
		t.parts[index].name = name
	}
	return index
}

func (t *tracer) markProcess(id int, to marking) {
	t.anyMarked = true
	var limit unix.Rlimit
	err := unix.Prlimit(id, unitLimit, nil, &limit)
	if err == nil {
		limit.Cur = unitLimitBase + uint64(to.part)
		if to.namesOnly {
			limit.Cur += namesBit
		}
		err = unix.Prlimit(id, unitLimit, &limit, nil)
	}
	if err != nil {
		t.parts[to.part].failToMark(err)
	}
}

func (p *part) failToMark(err error) {
	p.noteIncomplete("its processes could not be told from others: " + err.Error())
}

// marking is that of the caller.
func (t tracing) marking() marking {
	if own, marked := t.threads[t.thread]; marked {
		return own
	}
	var limit unix.Rlimit
	if !t.anyMarked || unix.Prlimit(t.thread, unitLimit, nil, &limit) != nil {
		return marking{part: outside}
	}
	mark := limit.Cur - unitLimitBase
	if index := mark &^ namesBit; index < uint64(len(t.parts)) {
		return marking{int(index), mark&namesBit != 0}
	}
	return marking{part: outside}
}

func (t tracing) part() *part { return t.parts[t.marking().part] }
