package check

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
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
	// Envelope is the receipt as it was signed, for other tools to verify.
	Envelope json.RawMessage `json:"envelope,omitempty"`
	// Files are the paths of the artifacts that this machine has, by name.
	Files map[string]string `json:"files,omitempty"`
}

// Show lists the receipts behind the case's decision.
func (c *Case) Show(ctx context.Context) ([]Shown, error) {
	decision, err := c.Decide(ctx, gate.Mode{})
	return c.Behind(decision), err
}

// Behind lists the receipts behind a decision, which must be the case's own.
func (c *Case) Behind(decision gate.Decision) []Shown {
	all := []Shown{}
	for i, state := range decision.Providers {
		if len(decision.Only) > 0 && !slices.Contains(decision.Only, state.Label()) {
			continue
		}
		job := c.Plan.Jobs[i]
		shown := Shown{Provider: state.Label(), Status: state.Status, Reason: state.Reason, Signer: state.Signer, Files: map[string]string{}}
		var record receipt.Record
		if state.ReceiptID != "" {
			record = c.Records.Get(job.Key, state.ReceiptID)
		} else {
			record = c.nearestRun(job).record
		}
		if sealed, err := trust.Unseal(record); err == nil {
			shown.ID, shown.Receipt, shown.Envelope = record.ID, sealed.Receipt, record.Envelope
			for _, artifact := range sealed.Receipt.Artifacts {
				if path := c.ArtifactFile(artifact); path != "" {
					shown.Files[artifact.Name] = path
				}
			}
		}
		all = append(all, shown)
	}
	return all
}

// ArtifactFile is where an artifact is kept, or empty if this machine lacks it.
func (p *Project) ArtifactFile(a receipt.Artifact) string {
	if _, err := os.Stat(p.Store.ArtifactPath(a)); err != nil {
		return ""
	}
	return p.Store.ArtifactPath(a)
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
	return job.Content.Workspace, nil
}
