package store

import (
	"encoding/json"
	"slices"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
)

// History is what a provider last did on this machine, on any content.
type History struct {
	// Run is its last one, and Earlier the last in each other place, latest first.
	// A stale receipt is explained against these.
	Run
	Earlier    []Run `json:"earlier,omitempty"`
	DurationMs int64 `json:"durationMs,omitempty"`
}

// Run finds a receipt, and says where it was made.
type Run struct {
	Key      receipt.Key      `json:"key"`
	ID       receipt.ID       `json:"id"`
	Branch   string           `json:"branch,omitempty"`
	Location receipt.Location `json:"location,omitempty"`
}

// earlierKept bounds the work of explaining a stale receipt.
const earlierKept = 15

// Runs lists the runs that are remembered, latest first.
func (h History) Runs() []Run {
	if h.Key == "" {
		return nil
	}
	return append([]Run{h.Run}, h.Earlier...)
}

// History reads a provider's history. A garbled one is as good as none.
func (s *Store) History(provider string) History {
	var h History
	if json.Unmarshal(cachefile.Read(s.historyPath(provider)), &h) != nil || len(h.Key) != keyLength {
		return History{}
	}
	return h
}

// Last is the provider's last record, which is empty if there is none.
func (s *Store) Last(provider string) receipt.Record {
	h := s.History(provider)
	if h.Key == "" {
		return receipt.Record{}
	}
	return s.Records().Get(h.Key, h.ID)
}

// Add files a receipt made on this machine, and makes it the provider's last.
func (s *Store) Add(r *receipt.Receipt, envelope []byte) (receipt.ID, error) {
	key, provider := r.Content.Key(), r.Content.Label()
	id, err := s.Put(key, envelope, r.AllPassed())
	if err != nil {
		return id, err
	}
	h, run := s.History(provider), Run{Key: key, ID: id, Location: r.Location}
	if s.Branch != nil {
		run.Branch = s.Branch()
	}
	earlier := slices.DeleteFunc(h.Runs(), func(old Run) bool { return old.Branch == run.Branch && old.Location == run.Location })
	h.Run, h.Earlier, h.DurationMs = run, earlier[:min(len(earlier), earlierKept)], r.DurationMs
	return id, writeChecked(s.historyPath(provider), receipt.Encode(h))
}

func (s *Store) historyPath(provider string) string {
	return s.path(historyDir, string(receipt.Sum("history", provider)))
}
