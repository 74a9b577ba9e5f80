package cell

import "fmt"

// Health is a capture's own account of how well it went.
type Health struct {
	Schema          string       `json:"schema"`
	RunID           string       `json:"run_id"`
	Platform        string       `json:"platform"`
	KernelLayer     KernelLayer  `json:"kernel_layer"`
	Drops           uint64       `json:"ringbuf_drops"`
	PolicyLayer     string       `json:"policy_layer"`
	SDKLayer        string       `json:"sdk_layer"`
	Correlation     Correlation  `json:"cgroup_correlation"`
	NetworkCoverage Completeness `json:"network_protocol_coverage"`
	EndpointScope   string       `json:"network_endpoint_claim_scope"`
	Notes           []string     `json:"notes"`
}

// KernelLayer is how much of the kernel's events a capture holds.
type KernelLayer string

// The states of the kernel layer.
const (
	LayerComplete KernelLayer = "complete"
	LayerPartial  KernelLayer = "partial_ringbuf_drops"
	LayerAbsent   KernelLayer = "absent"
)

// Correlation is how surely the events are those of the run, and all of them.
type Correlation string

// The states of correlation.
const (
	FullyCorrelated  Correlation = "clean"
	PartlyCorrelated Correlation = "partial"
	Uncorrelated     Correlation = "failed"
)

// Verdict is the answer of the first gate.
type Verdict string

// The verdicts, best first.
const (
	Clean              Verdict = "clean"
	Clipped            Verdict = "clipped"
	CorrelationPartial Verdict = "correlation_partial"
	NotApplicable      Verdict = "not_applicable"
	Failed             Verdict = "failed"
)

// Fidelity is the first gate: the verdict on the record as read, and its cause.
// The order of the cases is Assay's.
func (h Health) Fidelity() (verdict Verdict, cause string) {
	linux := h.Platform == "linux"
	switch {
	case h.Schema != HealthSchema:
		return Failed, fmt.Sprintf("the health record has schema %q", h.Schema)
	case h.RunID == "":
		return Failed, "the health record has no run_id"
	case h.Drops > 0 && h.KernelLayer != LayerPartial:
		return Failed, fmt.Sprintf("events were lost, yet the kernel layer is %q", h.KernelLayer)
	case !linux && h.KernelLayer != LayerAbsent:
		return Failed, fmt.Sprintf("platform %q cannot have a kernel layer", h.Platform)
	case h.Correlation != FullyCorrelated && h.Correlation != PartlyCorrelated:
		return Failed, "events could not be tied to the run"
	case !linux:
		return NotApplicable, fmt.Sprintf("nothing is measured on platform %q", h.Platform)
	case h.KernelLayer == LayerAbsent:
		return NotApplicable, "the kernel was not observed"
	case h.Drops > 0:
		return Clipped, fmt.Sprintf("lost events: %d", h.Drops)
	case h.KernelLayer != LayerComplete:
		return Clipped, "the kernel layer is partial"
	case h.Correlation == PartlyCorrelated:
		return CorrelationPartial, "only part of the run was followed"
	}
	return Clean, "no event was lost"
}
