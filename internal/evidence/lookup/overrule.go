package lookup

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
)

// A failure often stops early, and so lies under another footprint than the pass that it
// overrules. Whatever drops or copies runs must not keep that pass without the failure.

// Overrules reports whether a key has a failure that came after a pass under another key, one that stays.
// A damaged record may be such a failure, unless the pass names it.
func Overrules(records store.Records, key receipt.Key, stays func(receipt.Key) bool) bool {
	own, _ := records.Find(key)
	named := map[receipt.ID]bool{}
	var damaged []receipt.ID
	for _, record := range own {
		sealed, err := trust.Unseal(record)
		if err != nil {
			damaged = append(damaged, record.ID)
		} else if !sealed.Passed() {
			for _, id := range sealed.Clears() {
				named[id] = true
			}
		}
	}
	for _, record := range own {
		delete(named, record.ID)
	}
	if len(named)+len(damaged) == 0 {
		return false
	}
	overruled := func(record receipt.Record) bool {
		if !named[record.ID] && len(damaged) == 0 {
			return false
		}
		sealed, err := trust.Unseal(record)
		unnamed := func(id receipt.ID) bool { return !slices.Contains(sealed.Clears(), id) }
		return err == nil && sealed.Passed() && (named[record.ID] || slices.ContainsFunc(damaged, unnamed))
	}
	return slices.ContainsFunc(otherFootprints(records, key), func(other receipt.Key) bool {
		if !stays(other) {
			return false
		}
		found, _ := records.Find(other)
		return slices.ContainsFunc(found, overruled)
	})
}

// DamagedSince lists the damaged records that were written after a time, and could count together with a key's.
// A damaged record cannot name the records that it came after, so its file's time decides.
func DamagedSince(records store.Records, key receipt.Key, since time.Time) (ids []receipt.ID) {
	for _, other := range otherFootprints(records, key) {
		names, _ := records.Names(other)
		for _, name := range names {
			id := receipt.ID(strings.TrimSuffix(name, path.Ext(name)))
			info, err := fs.Stat(records, store.FileName(other, id))
			if err == nil && !info.ModTime().Before(since) && receipt.IDOf(records.Get(other, id).Envelope) != id {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// otherFootprints lists the keys whose runs could count for the same tree as a key's.
func otherFootprints(records store.Records, key receipt.Key) (keys []receipt.Key) {
	if !key.OfRuns() {
		return nil
	}
	ownFootprint := path.Dir(string(key))
	folders, _ := fs.Glob(records, path.Dir(ownFootprint)+"/*/*")
	for _, folder := range folders {
		if path.Dir(folder) != ownFootprint {
			keys = append(keys, receipt.Key(folder))
		}
	}
	return keys
}
