package receipt

import (
	"encoding/json"
	"time"

	"claude-foundation/internal/repo/footprint"
	"claude-foundation/providers/runner"
)

// Units are the parts of a run that ran in isolation, such as Go packages or test files.
// A later run takes over those that an edit cannot have affected.
type Units struct {
	List []Unit `json:"list"`
	// Footprints are kept apart, by their digests, since many units share one.
	Footprints map[Digest]Held `json:"footprints,omitempty"`
}

// Held is a footprint, and the state that its paths were in.
type Held struct {
	Paths footprint.Footprint `json:"paths"`
	State string              `json:"state"`
}

// Unit is one result of one unit.
type Unit struct {
	// Name is the runner's for it, and Label is for people.
	Name  string `json:"name"`
	Label string `json:"label"`
	// RanAt is when it really ran, which may be long before the run that holds it.
	RanAt time.Time `json:"ranAt"`
	Ms    float64   `json:"ms,omitempty"`
	// MustRun says why this result cannot be taken over. The fields below are then empty, but
	// that a unit which failed may have Failure, which names a test, and Footprints.
	MustRun string `json:"mustRun,omitempty"`
	Failure string `json:"failure,omitempty"`

	// Footprints together are all that it depended on.
	Footprints []Digest `json:"footprints,omitempty"`
	// Events are the runner's lines about it, and Note is the runner's own. Both have [RootMark] for the checkout.
	// Many lines are in Packed instead. See [Unit.SetEvents].
	Events string          `json:"events,omitempty"`
	Packed []byte          `json:"packed,omitempty"`
	Note   json.RawMessage `json:"note,omitempty"`
	// Output is the digest of what its tests printed, if the runner needs that to reuse it.
	Output Digest `json:"output,omitempty"`
	// Lines has, by path, what it did with the watched lines of the files that it used.
	Lines map[string]runner.Marks `json:"lines,omitempty"`
	// Built has the states of the built files that it used, if its runner compares them.
	Built map[string]string `json:"built,omitempty"`
	// Left has the names of the files that it left outside the checkout. It must run beside any unit that uses one.
	Left []string `json:"left,omitempty"`
	// RanItself is true if it used its first program again.
	RanItself bool `json:"ranItself,omitempty"`
	// Clears has the short ids of the earlier runs in which it failed.
	Clears []string `json:"clears,omitempty"`
}

// SetEvents compresses long events by themselves, so that a later run can take them over without reading them.
func (u *Unit) SetEvents(lines string) {
	if len(lines) <= largestInline {
		u.Events = lines
	} else {
		u.Packed = pack([]byte(lines))
	}
}

// ReadEvents gives what [Unit.SetEvents] was given.
func (u Unit) ReadEvents() (string, error) {
	if u.Packed == nil {
		return u.Events, nil
	}
	lines, err := unpack(u.Packed)
	return string(lines), err
}

// RootMark stands for the checkout's path, which differs between clones.
const RootMark = "{{checkout}}"

// AnyUnit is listed among a run's failed units if any of them may have failed.
const AnyUnit = "*"

// UnitCounts says how many of a run's units ran, and how many it took over.
type UnitCounts struct {
	Ran    int `json:"ran"`
	Reused int `json:"reused"`
	// Why has the first reasons for which units ran.
	Why []UnitReason `json:"why,omitempty"`
}

// UnitReason is why some units ran.
type UnitReason struct {
	Reason string `json:"reason"`
	// Units has the labels of the first of them, and Count says how many there are.
	Units []string `json:"units"`
	Count int      `json:"count"`
}
