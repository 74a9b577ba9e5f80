package report

import (
	"fmt"
	"maps"
	"slices"
)

// Mutant is one deliberate fault that the tests had the chance to notice.
type Mutant struct {
	Name   string `json:"name,omitzero"`
	Change string `json:"change,omitzero"`
	Fate   Fate   `json:"fate,omitzero"`
}

// Fate is what became of a mutant.
type Fate int

// The fates. Their numbers are stored.
const (
	Survived Fate = iota
	NotCovered
	TimedOut
	Killed
)

// strykerReport follows the mutation-testing-report-schema.
type strykerReport struct {
	Files map[string]struct {
		Mutants []struct {
			Mutator     string `json:"mutatorName"`
			Replacement string `json:"replacement"`
			Status      string `json:"status"`
			Location    struct {
				Start struct {
					Line int `json:"line"`
				} `json:"start"`
			} `json:"location"`
		} `json:"mutants"`
	} `json:"files"`
}

func isStryker(o outline) bool {
	return o["/files"] == '{' && (o.has("/schemaVersion") || o.has("/thresholds"))
}

func readStryker(r *Report, in source) error {
	document, err := decode[strykerReport](in)
	if err != nil {
		return err
	}
	fates := map[string]Fate{"Killed": Killed, "Timeout": TimedOut, "Survived": Survived, "NoCoverage": NotCovered}
	for _, file := range slices.Sorted(maps.Keys(document.Files)) {
		for _, m := range document.Files[file].Mutants {
			name := fmt.Sprintf("%s:%d %s", file, m.Location.Start.Line, m.Mutator)
			if fate, tested := fates[m.Status]; tested {
				r.Mutants = append(r.Mutants, Mutant{name, Trim(m.Replacement), fate})
			} else if m.Status != "Ignored" && m.Status != "CompileError" && m.Status != "RuntimeError" {
				r.incomplete("the mutant %s has the status %q", name, m.Status)
			}
		}
	}
	return nil
}
