package report

import (
	"fmt"
	"maps"
	"slices"

	"claude-foundation/contracts"
)

// Mutant is one deliberate fault that the tests had the chance to notice.
type Mutant struct {
	Name   string `json:"name,omitzero"`
	Change string `json:"change,omitzero"`
	Fate   Fate   `json:"fate,omitzero"`

	// Only the built-in provider gives the rest. Before and After are the lines that the mutant edits.
	Digest string          `json:"digest,omitzero"`
	Place  contracts.Place `json:"place,omitzero"`
	Before string          `json:"before,omitzero"`
	After  string          `json:"after,omitzero"`
	// Doubt says why a failure with it was no kill.
	Doubt string `json:"doubt,omitzero"`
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

// StrykerReport follows the mutation-testing-report-schema.
type StrykerReport struct {
	SchemaVersion any                    `json:"schemaVersion"`
	Files         map[string]StrykerFile `json:"files"`
}

// StrykerFile is the mutants of one source file.
type StrykerFile struct {
	Mutants []StrykerMutant `json:"mutants"`
}

// StrykerMutant is one entry of a report.
type StrykerMutant struct {
	Mutator     string `json:"mutatorName"`
	Replacement string `json:"replacement"`
	Status      string `json:"status"`
	Location    struct {
		Start StrykerPosition `json:"start"`
		End   StrykerPosition `json:"end"`
	} `json:"location"`

	// The built-in provider adds these, for the fields of [Mutant].
	Digest string `json:"foundationDigest"`
	Before string `json:"foundationBefore"`
	After  string `json:"foundationAfter"`
	Doubt  string `json:"foundationDoubt"`
}

// StrykerPosition counts from 1.
type StrykerPosition struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

func isStryker(o outline) bool {
	return o["/files"] == '{' && (o.has("/schemaVersion") || o.has("/thresholds"))
}

func readStryker(r *Report, in source) error {
	document, err := decode[StrykerReport](in)
	if err != nil {
		return err
	}
	fates := map[string]Fate{"Killed": Killed, "Timeout": TimedOut, "Survived": Survived, "NoCoverage": NotCovered}
	for _, file := range slices.Sorted(maps.Keys(document.Files)) {
		for _, m := range document.Files[file].Mutants {
			name := fmt.Sprintf("%s:%d %s", file, m.Location.Start.Line, m.Mutator)
			if fate, tested := fates[m.Status]; tested {
				mutant := Mutant{Name: name, Change: Trim(m.Replacement), Fate: fate}
				if m.Digest != "" {
					mutant.Digest = m.Digest
					mutant.Place = contracts.Place{Path: file, Line: m.Location.Start.Line}
					mutant.Before, mutant.After, mutant.Doubt = Trim(m.Before), Trim(m.After), Trim(m.Doubt)
				}
				r.Mutants = append(r.Mutants, mutant)
			} else if m.Status != "Ignored" && m.Status != "CompileError" && m.Status != "RuntimeError" {
				r.incomplete("the mutant %s has the status %q", name, m.Status)
			}
		}
	}
	return nil
}
