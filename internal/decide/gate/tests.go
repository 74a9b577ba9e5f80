package gate

import (
	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// Codes of the findings that say a change has weakened its tests.
const (
	CodeTestLost     = "test-lost"
	CodeTestWeakened = "test-weakened"
)

// IsAboutTests is true for the code of a finding that only runs can show.
func IsAboutTests(code string) bool { return code == CodeTestLost || code == CodeTestWeakened }

// TestChanges is what a change has done to a provider's tests.
type TestChanges struct {
	Added TestList `json:"added,omitzero"`
	// Changed expect something else, together with the code.
	Changed  TestList `json:"changed,omitzero"`
	Weakened TestList `json:"weakened,omitzero"`
	// Lost are skipped, or were removed though they fail. Removed are the others that are gone, or renamed.
	Lost        TestList `json:"lost,omitzero"`
	Removed     TestList `json:"removed,omitzero"`
	NotCompared TestList `json:"notCompared,omitzero"`
}

// TestList counts some tests, and names the first.
type TestList struct {
	Count int      `json:"count"`
	Names []string `json:"names"`
}

// IsZero is true if there are none.
func (l TestList) IsZero() bool { return l.Count == 0 }

// awaitComparison makes a pass stale while the runs that compare it with the base are lacking.
func (e *evidence) awaitComparison(s Assessment) Assessment {
	if e.NotYetCompared != "" && !s.Status.Blocks() {
		s.Result = providers.Blocked(providers.Stale, e.NotYetCompared, "")
		s.onlyComparison = true
	}
	return s
}

// needsSignature is true for a block that only a waiver lifts.
func needsSignature(f contracts.Finding) bool {
	return f.Level == contracts.Error && (f.Code == CodeWeakened || IsAboutTests(f.Code))
}
