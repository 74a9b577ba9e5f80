package store

import (
	"slices"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
)

// History is what a provider last did on this machine, on any content.
type History struct {
	// Pointer finds its last record, and Earlier the last on each other branch, latest first.
	// A stale receipt is explained against these.
	Pointer
	Earlier    []Pointer `json:"earlier,omitempty"`
	DurationMs int64     `json:"durationMs,omitempty"`
}

// Pointer finds a record, and says on which branch it was made.
type Pointer struct {
	Key    receipt.Key `json:"key"`
	ID     receipt.ID  `json:"id"`
	Branch string      `json:"branch,omitempty"`
}

// earlierKept bounds the work of explaining a stale receipt.
const earlierKept = 15

// All lists the records that are remembered, latest first.
func (h History) All() []Pointer {
	if h.Key == "" {
		return nil
	}
	return append([]Pointer{h.Pointer}, h.Earlier...)
}

// History reads a provider's history. A garbled one is as good as none.
func (s *Store) History(provider string) History {
	var h History
	if receipt.Decode(cachefile.Read(s.historyPath(provider)), &h) != nil || !isKey(h.Key) {
		return History{}
	}
	return h
}

// Remember makes a record the provider's last. It may fail unnoticed: a stale receipt is then only called missing.
func (s *Store) Remember(provider string, last Pointer, durationMs int64) {
	earlier := slices.DeleteFunc(s.History(provider).All(), func(old Pointer) bool { return old.Branch == last.Branch })
	h := History{last, earlier[:min(len(earlier), earlierKept)], durationMs}
	cachefile.Write(s.historyPath(provider), func(w cachefile.Writer) { w.Bytes(receipt.Encode(h)) })
}

func (s *Store) historyPath(provider string) string {
	return s.path(historyDir, string(receipt.Sum("history", provider)))
}
