// Package cell says how far an observation of a run may be trusted, in the
// vocabulary of Assay (github.com/Rul1an/assay). Every claim passes two gates,
// the capture's health and then its coverage, and must pass both: to have seen
// nothing does not prove that nothing happened. It does no I/O.
package cell

import "claude-foundation/contracts"

// Schemas of the records that the gates read.
const (
	HealthSchema     = "assay.runner.observation_health.v0"
	SurfaceSchema    = "assay.runner.capability_surface.v0"
	DescriptorSchema = "assay.runner.coverage_descriptor.v0"
)

// Names of the archive members that cells cite as evidence.
const (
	HealthMember  = "observation-health.json"
	SurfaceMember = "capability-surface.json"
)

// Prefixes of the network endpoints that are not an IP peer.
const (
	UnixPrefix   = "unix:"
	ListenPrefix = "listen:"
)

var dimensions = []contracts.Dimension{contracts.Filesystem, contracts.Network, contracts.Process}

// Capture is what was observed of one run, and how well.
type Capture struct {
	Health      Health
	Surface     Surface
	Descriptors map[contracts.Dimension]Descriptor
	// Events tell how the surface's values were used, where that is known.
	Events []Event
}

// Surface lists the distinct things that a run touched or tried to.
type Surface struct {
	Schema          string   `json:"schema"`
	RunID           string   `json:"run_id"`
	Paths           []string `json:"filesystem_paths"`
	Endpoints       []string `json:"network_endpoints"`
	Programs        []string `json:"process_execs"`
	Tools           []string `json:"mcp_tools"`
	PolicyDecisions []string `json:"policy_decisions"`
}

func (s Surface) values(dimension contracts.Dimension) []string {
	switch dimension {
	case contracts.Filesystem:
		return s.Paths
	case contracts.Network:
		return s.Endpoints
	case contracts.Process:
		return s.Programs
	}
	return nil
}

// Event is one use of a path, an endpoint or a program.
type Event struct {
	Dimension contracts.Dimension
	Value     string
	// Access is empty when the capture cannot tell reading from writing.
	Access contracts.Access
	// Aliases are the names that led to Value through symbolic links.
	Aliases []string
	// Failed marks an attempt that is known not to have succeeded.
	Failed bool
}

// Observed lists a dimension's events, with a bare one for each value of the
// surface that no event explains.
func (c Capture) Observed(dimension contracts.Dimension) []Event {
	var events []Event
	explained := map[string]bool{}
	for _, event := range c.Events {
		if event.Dimension == dimension {
			events = append(events, event)
			explained[event.Value] = true
		}
	}
	for _, value := range c.Surface.values(dimension) {
		if !explained[value] {
			events = append(events, Event{Dimension: dimension, Value: value})
		}
	}
	return events
}
