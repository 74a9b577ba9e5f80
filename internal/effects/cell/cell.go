package cell

import (
	"fmt"

	"claude-foundation/contracts"
)

const (
	cellSchema = "assay.observability.claim_class_cell.v0"
	derivation = "derived by coverage_descriptor.v0 + fidelity_verdict.v0: "
	scoped     = "strong_only_within_cgroup_scope"
)

// Cell is Assay's claim class cell. Its schema allows no other field.
type Cell struct {
	Role      string             `json:"artifact_role"`
	Basis     contracts.Basis    `json:"claim_basis"`
	Strength  contracts.Strength `json:"claim_strength"`
	ClaimType string             `json:"claim_type"`
	Evidence  []string           `json:"evidence_refs"`
	NonClaims []string           `json:"non_claims"`
	Notes     []string           `json:"notes"`
	Schema    string             `json:"schema"`
}

// BlockedClaim is a claim that a gate refused. It never becomes a cell.
type BlockedClaim struct {
	ClaimType string `json:"claim_type"`
	Decision  string `json:"decision"`
	Reason    string `json:"reason"`
	Requested string `json:"requested_claim"`
}

func (r ruling) claimType() string {
	switch {
	case r.kind == contracts.BoundedNegative:
		return "bounded_negative_claim"
	case r.kind == contracts.Exhaustive:
		return fmt.Sprintf("exhaustive_%s_set", r.dimension)
	case r.dimension == contracts.Process:
		return "process_execution_effect"
	}
	return fmt.Sprintf("measured_%s_effect", r.dimension)
}

func (r ruling) cell() Cell {
	cell := Cell{
		Schema: cellSchema, Role: "measured_run_archive", ClaimType: r.claimType(),
		Strength: r.strength, Basis: r.basis,
		Evidence:  []string{SurfaceMember, HealthMember},
		NonClaims: []string{scoped},
		Notes:     []string{derivation + r.requirement},
	}
	switch {
	case r.kind == contracts.Positive:
		cell.Notes = []string{}
		cell.NonClaims = []string{"does_not_prove_tool_intent", scoped}
	case r.kind == contracts.BoundedNegative:
		cell.Notes = []string{fmt.Sprintf("%s: %s%s", r.dimension, derivation, r.requirement)}
	case r.strength != contracts.Strong:
		cell.NonClaims = []string{fmt.Sprintf("does_not_prove_complete_%s_set", r.dimension)}
	}
	return cell
}

// unsupported is the cell of a claim that the gates allow and the observations do not bear out.
func (r ruling) unsupported(why string) Cell {
	cell := r.cell()
	cell.Strength = contracts.Absent
	cell.Evidence = []string{}
	cell.Notes = []string{why}
	return cell
}

func (r ruling) blocked() BlockedClaim {
	claim := BlockedClaim{ClaimType: r.claimType(), Decision: "blocked", Reason: r.requirement, Requested: r.claimType()}
	if r.kind == contracts.BoundedNegative {
		claim.Requested = fmt.Sprintf("no_unexpected_%s_effect", r.dimension)
	}
	return claim
}
