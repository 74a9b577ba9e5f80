package observe

import (
	"crypto/rand"
	"runtime"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

// Limits on a journal. They keep an archive within what the reader accepts.
const (
	maxJournalBytes = 192 << 20
	eventOverhead   = 128
	maxRemarks      = 8
)

// journal is what has been seen of a run, and what has been missed.
type journal struct {
	events []cell.Event
	known  map[eventKey]bool
	bytes  int

	// unavailable says why nothing could be observed.
	unavailable string
	// outlived is set when part of the tree was still running at the end.
	outlived   bool
	lost       uint64
	losses     []string
	blindSpots map[contracts.Dimension][]string
}

type eventKey struct {
	dimension      contracts.Dimension
	access         contracts.Access
	value, aliases string
	failed         bool
}

func newJournal() *journal {
	return &journal{known: map[eventKey]bool{}, blindSpots: map[contracts.Dimension][]string{}}
}

// add records an event once, however often it happens.
func (j *journal) add(event cell.Event) {
	key := eventKey{event.Dimension, event.Access, event.Value, strings.Join(event.Aliases, "\x00"), event.Failed}
	if j.known[key] {
		return
	}
	j.bytes += eventOverhead + len(key.value) + len(key.aliases)
	if j.bytes > maxJournalBytes {
		j.lose("too many distinct events")
		return
	}
	j.known[key] = true
	j.events = append(j.events, event)
}

// lose notes a call that could not be recorded, which makes the whole capture partial.
func (j *journal) lose(why string) {
	j.lost++
	j.losses = remark(j.losses, "lost_event: "+why)
}

// blind notes something that the run did and that hides part of one dimension.
func (j *journal) blind(dimension contracts.Dimension, spot string) {
	j.blindSpots[dimension] = remark(j.blindSpots[dimension], spot)
}

func remark(remarks []string, text string) []string {
	if len(remarks) == maxRemarks || slices.Contains(remarks, text) {
		return remarks
	}
	return append(remarks, text)
}

func (j *journal) capture() cell.Capture {
	id := "run_" + strings.ToLower(rand.Text())
	values := map[contracts.Dimension][]string{}
	for _, event := range j.events {
		values[event.Dimension] = append(values[event.Dimension], event.Value)
	}
	return cell.Capture{
		Health: j.health(id),
		Surface: cell.Surface{
			Schema: cell.SurfaceSchema, RunID: id,
			Paths: values[contracts.Filesystem], Endpoints: values[contracts.Network], Programs: values[contracts.Process],
		},
		Descriptors: j.descriptors(),
		Events:      j.events,
	}
}

func (j *journal) health(id string) cell.Health {
	h := cell.Health{
		Schema: cell.HealthSchema, RunID: id, Platform: runtime.GOOS,
		KernelLayer: cell.LayerComplete, Correlation: cell.FullyCorrelated, PolicyLayer: "absent", SDKLayer: "absent",
		NetworkCoverage: cell.ConnectAndDatagram, EndpointScope: "peer_set",
	}
	if j.unavailable != "" {
		h.KernelLayer = cell.LayerAbsent
		h.NetworkCoverage = "unknown"
		h.EndpointScope = "not_applicable"
		h.Notes = []string{"capture_unavailable: " + j.unavailable}
		return h
	}
	if j.lost > 0 {
		h.KernelLayer = cell.LayerPartial
		h.Drops = j.lost
		h.Notes = j.losses
	}
	if j.outlived {
		h.Correlation = cell.PartlyCorrelated
		h.Notes = append(h.Notes,
			"process_outlived_command: a background process was still running; stop it before the command ends")
	}
	return h
}

// descriptors are full because each way round the observer is refused, or is
// noticed and then counts as a loss or a blind spot of that run.
func (j *journal) descriptors() map[contracts.Dimension]cell.Descriptor {
	if j.unavailable != "" {
		return nil
	}
	observes := map[contracts.Dimension][]string{
		contracts.Filesystem: {
			"opens for reading or writing", "creation, rename, link, unlink and truncation",
			"changes of mode, owner, times and attributes",
		},
		contracts.Network: {
			"connect-time peer endpoints", "datagram peer endpoints", "Unix socket peers", "listening addresses",
		},
		contracts.Process: {"exec targets of every fork and thread", "script interpreters"},
	}
	descriptors := map[contracts.Dimension]cell.Descriptor{}
	for dimension := range observes {
		descriptors[dimension] = cell.Descriptor{
			Schema: cell.DescriptorSchema, Dimension: dimension, Method: "seccomp user notification",
			Observes: observes[dimension], BlindSpots: j.blindSpots[dimension], Completeness: cell.Full,
		}
	}
	return descriptors
}
