package attest

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/unrun"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/problem"
)

// Excuse asks for waivers: for a Capability, a flaky Test, or Findings.
type Excuse struct {
	Capability contracts.Capability
	// Claim limits a capability's waiver; empty means each claim of the contract that needs it.
	Claim    contracts.ClaimID
	Test     string
	Findings []string

	Reason, Reference string
	// Expires is a date, or a number of days such as "14d".
	Expires string
	// SignWith names the key, where the policy asks for a signature.
	SignWith string
	Revoke   bool
}

// Waived is what an excuse did to the contracts.
type Waived struct {
	Added   []gate.Waiver `json:"added"`
	Revoked []gate.Waiver `json:"revoked"`
	// Pruned are waivers that had expired or no longer excused anything.
	Pruned []gate.Waiver `json:"pruned"`
}

// Waive writes waivers into evidence.yaml, or takes them out.
func Waive(ctx context.Context, c *check.Case, e Excuse, now time.Time) (Waived, error) {
	done := Waived{Added: []gate.Waiver{}, Revoked: []gate.Waiver{}, Pruned: []gate.Waiver{}}
	if count(e.Capability != "", e.Test != "", len(e.Findings) > 0) != 1 {
		return done, problem.Errorf("a waiver excuses one thing").
			WithNext("give one of --capability, --test and --finding")
	}
	c, testsPassed, err := c.WithRunFindings(ctx)
	if err != nil {
		return done, err
	}
	if !e.Revoke {
		done.Added, err = e.draft(c, now)
		if err != nil {
			return done, err
		}
	}
	removed := map[string][]contracts.Waiver{}
	spent := spentIn(c, testsPassed, now)
	for _, contract := range c.Contracts() {
		for _, w := range contract.Waivers {
			stored := gate.Waiver{Waiver: w, Change: contract.Change}
			switch {
			case e.Revoke && e.names(stored, c.Scope.Change):
				done.Revoked = append(done.Revoked, stored)
			case spent(w):
				done.Pruned = append(done.Pruned, stored)
			default:
				continue
			}
			removed[contract.Change] = append(removed[contract.Change], w)
		}
	}
	if e.Revoke && len(done.Revoked) == 0 {
		return done, errors.New("there is no such waiver to revoke")
	}
	for _, contract := range c.Contracts() {
		edit := waiverEdit{remove: removed[contract.Change]}
		for _, w := range done.Added {
			if w.Change == contract.Change {
				edit.add = append(edit.add, w.Waiver)
			}
		}
		if len(edit.add)+len(edit.remove) == 0 {
			continue
		}
		err := editEvidence(c.Project.Repo.WorkTree, contract.Dir, func(file []byte) ([]byte, error) {
			return contracts.EditWaivers(file, edit.apply)
		})
		if err != nil {
			return done, err
		}
	}
	return done, nil
}

// waiverEdit is applied to the file as it is when written. Others may have added to it since it was judged.
type waiverEdit struct{ add, remove []contracts.Waiver }

// apply also drops a waiver that a new one renews.
func (e waiverEdit) apply(waivers []contracts.Waiver) []contracts.Waiver {
	kept := slices.DeleteFunc(waivers, func(w contracts.Waiver) bool {
		renews := func(added contracts.Waiver) bool { return added.Digest == w.Digest }
		return slices.ContainsFunc(e.remove, w.Equal) || slices.ContainsFunc(e.add, renews)
	})
	return append(kept, e.add...)
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

func (e Excuse) names(w gate.Waiver, change string) bool {
	switch {
	case e.Capability != "":
		return w.Capability == e.Capability && e.namesClaim(w.Claim, w.Change, change)
	case e.Test != "":
		return w.Test == e.Test
	}
	return w.Finding != "" && slices.ContainsFunc(e.Findings, func(id string) bool {
		return namesFinding(id, w.Finding, w.Digest)
	})
}

// namesClaim reports whether the excuse is about a claim of the change owner, when the user has named the change
// asked. A claim's id is enough to find it. Without one, only the named change's claims are meant.
func (e Excuse) namesClaim(id contracts.ClaimID, owner, asked string) bool {
	if e.Claim == "" {
		return owner == asked
	}
	return id == e.Claim && (asked == "" || owner == asked)
}

// namesFinding accepts a finding's code, or the start of its digest.
func namesFinding(id, code, digest string) bool {
	const shortest = 4
	return id == code || len(id) >= shortest && strings.HasPrefix(digest, id)
}

// spentIn returns a test of whether a waiver has expired, or names what the case no longer has.
func spentIn(c *check.Case, testsPassed bool, now time.Time) func(contracts.Waiver) bool {
	findings, claims := map[string]bool{}, map[contracts.ClaimID][]receipt.Digest{}
	for _, f := range c.Findings {
		findings[f.Digest] = true
	}
	for _, claim := range c.Plan.Claims {
		claims[claim.ID] = append(claims[claim.ID], claim.Digest)
	}
	return func(w contracts.Waiver) bool {
		switch {
		case gate.Expired(w, now):
			return true
		case (w.Finding == unrun.Code || w.Finding == unrun.CodeCopied || gate.IsAboutTests(w.Finding)) && !testsPassed:
			return false // Only their runs can say whether it is still needed.
		case w.Finding == gate.CodeMutant:
			return false // Its line may be part of a later change.
		case w.Finding != "":
			return !findings[w.Digest]
		case w.Capability != "":
			return !slices.ContainsFunc(claims[w.Claim], func(claim receipt.Digest) bool {
				return gate.CapabilityDigest(claim, w.Capability) == w.Digest
			})
		}
		return false
	}
}

// editEvidence rewrites the evidence.yaml in a folder of the work tree, which need not exist yet.
func editEvidence(root, dir string, edit func([]byte) ([]byte, error)) error {
	name := path.Join(dir, contracts.EvidenceFile)
	return atomicfile.Update(filepath.Join(root, name), 0o644, func(file []byte) ([]byte, error) {
		edited, err := edit(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return edited, nil
	})
}
