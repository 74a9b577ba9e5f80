package store

import (
	"encoding/json"
	"fmt"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
)

// Count is a change in how many tests a provider passes, and the work that came with it.
type Count struct {
	Passed int `json:"passed"`
	// Lower is true if it is under the count that applied before.
	Lower bool `json:"lower,omitempty"`

	Branch string `json:"branch,omitempty"`
	// Base is the commit that the work was a change from, if there was one.
	Base string `json:"base,omitempty"`
	// Touched has files that the work changed, each with its id in Base, or "" if it is new.
	Touched map[string]string `json:"touched,omitempty"`
}

const countsKept = 32

// Counts lists a provider's counts, latest first. A checksum guards them, since
// a garbled one could set a floor that no run meets.
func (s *Store) Counts(provider string) (counts []Count) {
	if json.Unmarshal(cachefile.Read(s.countsPath(provider)), &counts) != nil {
		return nil
	}
	return counts
}

// AddCount makes a count the provider's latest.
func (s *Store) AddCount(provider string, count Count) error {
	counts := append([]Count{count}, s.Counts(provider)...)
	return writeChecked(s.countsPath(provider), receipt.Encode(counts[:min(len(counts), countsKept)]))
}

func (s *Store) countsPath(provider string) string {
	return s.path(countsDir, string(receipt.Sum("counts", provider)))
}

func writeChecked(path string, data []byte) error {
	if !cachefile.Write(path, func(w cachefile.Writer) { w.Bytes(data) }) {
		return fmt.Errorf("cannot write %s", path)
	}
	return nil
}
