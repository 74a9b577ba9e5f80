package check

import (
	"context"
	"slices"
	"time"

	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// Shown is how a provider stands, with the receipt behind that or, if it has
// none for this content, the nearest of its earlier ones.
type Shown struct {
	Provider string           `json:"provider"`
	Status   providers.Status `json:"status"`
	Reason   string           `json:"reason,omitempty"`
	Signer   string           `json:"signer,omitempty"`

	ID      receipt.ID       `json:"id,omitempty"`
	Receipt *receipt.Receipt `json:"receipt,omitempty"`
	// Footprint is what the run depended on.
	Footprint *footprint.Footprint `json:"footprint,omitempty"`
	// Envelope is the run or the statement as it was signed, for other tools to verify.
	Envelope receipt.JSON `json:"envelope,omitempty"`
	// Files are the paths of the artifacts that this machine has, by name.
	Files map[string]string `json:"files,omitempty"`
}

// Show decides, and lists the receipts behind the decision.
func (c *Case) Show(ctx context.Context) (gate.Decision, []Shown, error) {
	evidence, decision, err := c.DecideWithEvidence(ctx, gate.Mode{})
	if err != nil {
		return decision, nil, err
	}
	all := []Shown{}
	states := decision.ByLabel()
	for _, job := range c.Plan.Jobs {
		if len(decision.Only) == 0 || slices.Contains(decision.Only, job.Label()) {
			all = append(all, show(c.Project.Store, evidence, job, states[job.Label()]))
		}
	}
	return decision, all, nil
}

func show(s *store.Store, evidence Evidence, job *plan.Job, state *gate.ProviderState) Shown {
	shown := Shown{
		Provider: state.Label(),
		Status:   state.Status,
		Reason:   state.Reason,
		Signer:   state.Signer,
		Files:    map[string]string{},
	}
	found := evidence.Of[job]
	record := found.nearest.record
	for _, key := range append([]receipt.Key{job.Key}, found.Keys...) {
		if candidate := evidence.Finder.Records.Get(key, state.ReceiptID); len(candidate.Envelope) > 0 {
			record = candidate
		}
	}
	sealed, err := trust.Unseal(record)
	if err != nil {
		return shown
	}
	r := sealed.Receipt
	if run := sealed.Run; run != nil {
		question := job.Question(gate.ExcusedTests(evidence.Waivers, time.Now()))
		r, err = receiptOf(evidence.Finder, job, question, record.ID, run)
		if err != nil {
			return shown
		}
		r.Content.Provider = job.Provider.Name
		r.Content.Change = job.Provider.Contract.Change
		r.Content.Workspace = job.Inputs.Hash()
		r.Claims = job.Served.Worded
		if paths, err := evidence.Finder.Footprint(run); err == nil {
			shown.Footprint = &paths
		}
	}
	shown.ID = record.ID
	shown.Receipt = r
	shown.Envelope = record.Envelope
	for _, artifact := range r.Artifacts {
		if path := s.ArtifactFile(artifact); path != "" {
			shown.Files[artifact.Name] = path
		}
	}
	return shown
}

// Hash is the subject's workspace hash, or that of what one provider binds.
func (p *Project) Hash(s Subject, change, provider string) (string, error) {
	c, err := p.Examine(s, Question{Change: change})
	if err != nil {
		return "", err
	}
	if provider == "" {
		return c.Scope.Workspace, nil
	}
	job, err := c.Job(provider)
	if err != nil {
		return "", err
	}
	return job.Inputs.Hash(), nil
}
