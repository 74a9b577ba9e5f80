//go:build linux && (amd64 || arm64)

package observe

import (
	"cmp"
	"net/url"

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

// mark puts the caller in the unit of that name, or in none.
func (t tracing) mark(encoded string) {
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
	var limit unix.Rlimit
	err = unix.Prlimit(t.thread, unitLimit, nil, &limit)
	if err == nil {
		limit.Cur = unitLimitBase + uint64(index)
		err = unix.Prlimit(t.thread, unitLimit, &limit, nil)
	}
	if err != nil {
		p := t.parts[index]
		p.incomplete = cmp.Or(p.incomplete, "its processes could not be told from others: "+err.Error())
	}
}

// part is where the caller's doings go.
func (t tracing) part() *part {
	var limit unix.Rlimit
	if len(t.units) == 0 || unix.Prlimit(t.thread, unitLimit, nil, &limit) != nil {
		return t.parts[outside]
	}
	if index := limit.Cur - unitLimitBase; index < uint64(len(t.parts)) {
		return t.parts[index]
	}
	return t.parts[outside]
}
