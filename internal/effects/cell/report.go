package cell

import "claude-foundation/contracts"

var kinds = []contracts.EffectKind{contracts.Positive, contracts.Exhaustive, contracts.BoundedNegative}

// Report is the report of Assay's worked example. Its keys are in sorted order.
type Report struct {
	Blocked   []BlockedClaim `json:"blocked_claims"`
	Cells     []Cell         `json:"claim_cells"`
	HealthRef string         `json:"observation_health_ref"`
	RunID     string         `json:"run_id"`
	Schema    string         `json:"schema"`
}

// Describe reports each kind of claim about each dimension in which something was observed.
func Describe(c Capture) Report {
	report := Report{
		Schema: "assay.coverage_aware_side_effect.report.v0", RunID: c.Health.RunID, HealthRef: HealthMember,
		Cells: []Cell{}, Blocked: []BlockedClaim{},
	}
	for _, dimension := range dimensions {
		if len(c.Surface.values(dimension)) == 0 {
			continue
		}
		for _, kind := range kinds {
			if r := c.rule(dimension, kind); r.allowed {
				report.Cells = append(report.Cells, r.cell())
			} else {
				report.Blocked = append(report.Blocked, r.blocked())
			}
		}
	}
	return report
}

// Row says whether one kind of claim may be made about one dimension, and why.
// A claim that may not be made has the strength absent and no basis.
type Row struct {
	Dimension contracts.Dimension
	Kind      contracts.EffectKind
	Observed  int
	Allowed   bool
	Strength  contracts.Strength
	Basis     contracts.Basis
	Why       string
}

// Table gives the capture's verdict and a row for every dimension and kind.
func Table(c Capture) (verdict string, rows []Row) {
	for _, dimension := range dimensions {
		observed := len(c.Surface.values(dimension))
		for _, kind := range kinds {
			r := c.rule(dimension, kind)
			row := Row{Dimension: dimension, Kind: kind, Observed: observed, Strength: contracts.Absent, Why: r.why}
			switch {
			case !r.allowed:
			case observed == 0 && kind == contracts.Positive:
				row.Why = "nothing was observed"
			case observed == 0 && r.strength != contracts.Strong:
				row.Why = r.nothingObserved()
			default:
				row.Allowed, row.Strength, row.Basis = true, r.strength, r.basis
			}
			rows = append(rows, row)
		}
	}
	fidelity, _ := c.Health.Fidelity()
	return string(fidelity), rows
}

// nothingObserved explains why an empty set is refused: it would claim that nothing happened.
func (r ruling) nothingObserved() string {
	return "nothing was observed, which proves nothing here: " + r.why
}
