package audit

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/packet"
)

// Packet audits a change.
func Packet(p *packet.Packet, policy contracts.Policy) Report {
	r := newReport(p.Contract)
	r.ChangeID, r.Schema = p.ID, p.Schema
	r.linkPacket(p)
	r.checkUnlinked(p)
	r.linkProviders(p.Contract, policy)
	r.checkClaims(p.Contract)
	return r.finish()
}

// Standing audits the root contract, which has no scenarios or tasks.
func Standing(root *contracts.Contract, policy contracts.Policy) Report {
	r := newReport(root)
	r.linkProviders(root, policy)
	r.checkClaims(root)
	return r.finish()
}

// Blocking is the part of [Packet] that stops the gate: scenarios with no
// claim, and tasks that name an unknown one. Each finding has a digest.
func Blocking(p *packet.Packet) contracts.Findings {
	r := newReport(p.Contract)
	r.ChangeID = p.ID
	r.linkPacket(p)
	return r.Findings
}

// LinkTests adds the tests that a decision has tied to each claim.
func (r *Report) LinkTests(d gate.Decision) {
	tied := map[contracts.ClaimID][]string{}
	for _, claim := range d.Claims {
		if claim.Change != r.ChangeID {
			continue
		}
		for _, row := range claim.Evidence {
			tied[claim.ID] = append(tied[claim.ID], row.Tests...)
		}
	}
	for i, claim := range r.Claims {
		r.Claims[i].Tests = contracts.Distinct(tied[claim.ID])
	}
}

// newReport has empty lists, never nil ones, so that its JSON has no null.
func newReport(c *contracts.Contract) *Report {
	r := &Report{
		Version: 1, Scenarios: []Scenario{}, Claims: make([]Claim, len(c.Claims)),
		Tasks: []packet.Task{}, Providers: []Provider{}, Findings: contracts.Findings{},
	}
	for i, claim := range c.Claims {
		r.Claims[i] = Claim{
			ID: claim.ID, Scenario: claim.Scenario, Impact: claim.Impact, Place: claim.Place,
			Capabilities: claim.Capabilities, Scenarios: []string{}, TaskIDs: []string{}, Needs: []Need{},
		}
	}
	return r
}

func (r *Report) linkPacket(p *packet.Packet) {
	r.linkScenarios(p)
	r.linkTasks(p)
}

func (r *Report) add(f contracts.Finding) {
	f.Change = r.ChangeID
	r.Findings = append(r.Findings, f)
}

// digest identifies a finding by its subject, so that a waiver outlives a moved
// line and the archiving of the packet.
func (r *Report) digest(code string, subject ...string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "audit/1 %q %q %q", code, r.ChangeID, subject)))
}

func (r *Report) finish() Report {
	errors, warnings := r.Findings.At(contracts.Error), r.Findings.At(contracts.Warning)
	r.Findings = append(r.Findings[:0], slices.Concat(errors, warnings, r.Findings.At(contracts.Notice))...)
	s := &r.Summary
	s.Scenarios = len(r.Scenarios)
	s.Claims = len(r.Claims)
	s.Tasks = len(r.Tasks)
	s.ConfiguredProviders = len(r.Providers)
	s.Errors, s.Warnings = len(errors), len(warnings)
	switch {
	case s.Errors > 0:
		r.Status = Error
	case s.Warnings > 0:
		r.Status = Warning
	default:
		r.Status = Pass
	}
	return *r
}

func evidenceFile(c *contracts.Contract) string { return path.Join(c.Dir, contracts.EvidenceFile) }
