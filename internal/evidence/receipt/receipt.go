// Package receipt defines the two records of evidence.
//
// A [Run] says what a command was seen to do, and is signed and stored. A
// [Receipt] is a provider's verdict on claims. One that a person or a CI system
// gives is signed and stored too; one about a run is worked out from that run when it is needed.
//
// The JSON form of these types is a stored format: every later release must
// read it. Add optional fields freely; rename or remove none.
package receipt

import (
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
	"claude-foundation/providers"
)

// Receipt is a provider's verdict on claims, and what that holds for.
type Receipt struct {
	Binding

	Adapter   contracts.Adapter   `json:"adapter"`
	Execution Origin              `json:"execution"`
	Location  Location            `json:"location,omitempty"`
	InputMode contracts.InputMode `json:"inputMode,omitempty"`

	Verdict providers.Verdict `json:"verdict"`
	// Final is true if only the criteria keep a run from passing, so that running again cannot help.
	Final bool `json:"-"`
	// Effects has a result for each effect of a claim, in order, by claim digest.
	Effects map[Digest][]Effect `json:"effects,omitempty"`
	// Flaky names tests that failed on this content before, and now passed twice.
	Flaky []string `json:"flaky,omitempty"`
	// Units counts those of the run.
	Units *UnitCounts `json:"units,omitempty"`
	// Clears names earlier records of the same content: at least all that were not passes.
	// A pass overrules only those that it names, so no clock has to order them.
	Clears []ID `json:"clears,omitempty"`

	// Untracked lists some of the bound files that git did not track yet.
	Untracked []string `json:"untracked,omitempty"`
	// Documents has a digest of each contract or document that the reviewed change touched. It is
	// nil in a review from a release that did not bind them.
	Documents map[string]Digest `json:"documents,omitzero"`
	// Reads are patterns that cover the files that a run read. Only older receipts have them.
	Reads       []string     `json:"reads,omitempty"`
	Artifacts   []Artifact   `json:"artifacts,omitempty"`
	Attestation *Attestation `json:"attestation,omitempty"`

	StartedAt  time.Time `json:"startedAt"`
	DurationMs int64     `json:"durationMs"`
}

// Origin says who produced a result.
type Origin string

// The ways a result comes about.
const (
	// Harness is set only by the code that ran the command.
	Harness Origin = "harness"
	Manual  Origin = "manual"
)

// Location is the kind of folder that a command ran in.
type Location string

// The locations.
const (
	// Worktree is the user's own folder, where ignored files can take part.
	Worktree Location = "worktree"
	Checkout Location = "checkout"
)

// Effect is how one effect of a claim fared against the run's capture.
type Effect struct {
	providers.Result
	Cell    *cell.Cell         `json:"cell,omitempty"`
	Blocked *cell.BlockedClaim `json:"blocked,omitempty"`
}

// Artifact is a file kept beside the receipt, by digest.
type Artifact struct {
	Name   string `json:"name"`
	SHA256 Digest `json:"sha256"`
	Size   int64  `json:"size"`
}

// LogName is the artifact that holds the output of the run's last command.
const LogName = "output.log"

// Attestation is what a person, or a CI system, stated.
type Attestation struct {
	Observed   string   `json:"observed"`
	Source     string   `json:"source"`
	References []string `json:"references,omitempty"`
	// Person is the reviewer or the acceptor.
	Person string `json:"person,omitempty"`
	// Implementers are those that the recorder named as having done the work.
	Implementers []string `json:"implementers,omitempty"`
	Criteria     []string `json:"criteria,omitempty"`
	// Details are further stated facts, by the name of the flag that gave them.
	Details map[string]string `json:"details,omitempty"`
	// Envelope is a CI system's signed statement, kept to be verified again.
	Envelope []byte `json:"envelope,omitempty"`
}

// AllPassed reports whether every result in the receipt is a pass.
func (r *Receipt) AllPassed() bool {
	for _, result := range r.Verdict.Claims {
		if result.Status != providers.Pass {
			return false
		}
	}
	for _, effects := range r.Effects {
		if slices.ContainsFunc(effects, func(e Effect) bool { return e.Status != providers.Pass }) {
			return false
		}
	}
	return r.Verdict.Overall().Status == providers.Pass
}

// Log finds the run's output among the artifacts.
func (r *Receipt) Log() (Artifact, bool) {
	i := slices.IndexFunc(r.Artifacts, func(a Artifact) bool { return a.Name == LogName })
	if i < 0 {
		return Artifact{}, false
	}
	return r.Artifacts[i], true
}
