// Package lookup finds the stored runs that count for a tree.
//
// The runs of one execution are filed by footprint. For each footprint, the
// tree gives one state: a digest of what it holds at those paths. The runs that
// are filed under that state would have gone the same way on this tree.
package lookup

import (
	"errors"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
)

// Finder reads records, and verifies them with a keyring.
type Finder struct {
	Records store.Records
	Keyring trust.Keyring
	// Memo remembers the state of each footprint on each tree, so that the footprint need not be read again.
	Memo *cachefile.Table
}

// Query asks for the runs of one execution.
type Query struct {
	Provider  *contracts.Provider
	Execution string
	Tree      *tree.Tree
	// Workspace is the hash of the files that a run is bound to if its footprint is the whole workspace.
	Workspace string
}

// Found is the records that count for a query, and the keys that they lie under.
type Found struct {
	trust.Evidence
	Keys []receipt.Key
}

// Runs answers a query.
func (f Finder) Runs(q Query) (Found, error) {
	var found Found
	footprints, err := f.Records.Names(receipt.RunKey{Execution: q.Execution}.Key())
	if err != nil {
		return found, err
	}
	for _, id := range footprints {
		key := receipt.RunKey{Execution: q.Execution, Footprint: id}
		key.State, err = f.state(q, key)
		switch {
		case errors.Is(err, errUnreadable):
			err = f.addUnreadable(&found, q, key)
		case err == nil:
			err = f.add(&found, q, key)
		}
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

func (f Finder) add(found *Found, q Query, key receipt.RunKey) error {
	records, err := f.Records.Find(key.Key())
	if len(records) > 0 {
		found.Add(f.Keyring.Examine(q.Provider, key.Key(), records))
		found.Keys = append(found.Keys, key.Key())
	}
	return err
}

// addEveryState adds the runs of the key's footprint, whatever files they count for.
func (f Finder) addEveryState(found *Found, q Query, key receipt.RunKey) error {
	states, err := f.Records.Names(key.Key())
	for _, state := range states {
		key.State = state
		err = errors.Join(err, f.add(found, q, key))
	}
	return err
}

// addUnreadable takes the runs of a lost footprint as damaged records for every tree.
// One of them may be a failure on this one.
func (f Finder) addUnreadable(found *Found, q Query, key receipt.RunKey) error {
	var lost Found
	err := f.addEveryState(&lost, q, key)
	for _, v := range lost.Intact() {
		lost.Rejected = append(lost.Rejected, Damaged(v))
	}
	found.Rejected = append(found.Rejected, lost.Rejected...)
	found.Keys = append(found.Keys, lost.Keys...)
	return err
}

// Damaged rejects a run that has lost a part.
func Damaged(v trust.Verified) trust.Rejected {
	return trust.Rejected{ID: v.ID(), Damaged: true, Why: "is damaged: a part of it cannot be read"}
}

var errUnreadable = errors.New("no run has this footprint whole")

// state is what the query's tree holds at the paths of the key's footprint.
func (f Finder) state(q Query, key receipt.RunKey) (string, error) {
	if state, known := f.Memo.Get(q.memoKey(key)); known {
		return string(state), nil
	}
	paths, err := f.anyFootprint(key)
	if err != nil {
		return "", err
	}
	key, err = f.KeyOf(q, key.Footprint, paths)
	return key.State, err
}

// KeyOf is where the runs with a footprint lie, if they count for the query.
func (f Finder) KeyOf(q Query, id string, paths footprint.Footprint) (receipt.RunKey, error) {
	key := receipt.RunKey{Execution: q.Execution, Footprint: id}
	state, err := paths.State(q.Tree)
	if err != nil {
		return key, err
	}
	if paths.Whole != "" {
		state += " " + q.Workspace
	}
	key.State = receipt.KeyPart(receipt.Sum("state/1", state))
	f.Memo.Put(q.memoKey(key), []byte(key.State))
	return key, nil
}

func (q Query) memoKey(key receipt.RunKey) cachefile.TableKey {
	return cachefile.KeyOf("state/1", key.Footprint, q.Tree.ID().String(), q.Workspace)
}

// FootprintID names a footprint by its JSON.
func FootprintID(encoded receipt.JSON) string {
	return receipt.KeyPart(receipt.Digest(receipt.IDOf(encoded)))
}

// anyFootprint reads a footprint from the first run that has it. Its id vouches for it, whoever signed that run.
func (f Finder) anyFootprint(key receipt.RunKey) (footprint.Footprint, error) {
	states, _ := f.Records.Names(key.Key())
	for _, state := range states {
		key.State = state
		records, _ := f.Records.Find(key.Key())
		for _, record := range records {
			sealed, err := trust.Unseal(record)
			if err != nil || sealed.Run == nil || sealed.Run.Key.Footprint != key.Footprint {
				continue
			}
			if paths, err := f.Footprint(sealed.Run); err == nil {
				return paths, nil
			}
		}
	}
	return footprint.Footprint{}, errUnreadable
}

// Footprint reads what a run depended on.
func (f Finder) Footprint(run *receipt.Run) (paths footprint.Footprint, err error) {
	encoded, err := f.Records.Part(run, run.Footprint)
	if err != nil || FootprintID(encoded) != run.Key.Footprint {
		return paths, errUnreadable
	}
	err = receipt.Decode(encoded, &paths)
	return paths, err
}

// Seen reads what a run showed.
func (f Finder) Seen(run *receipt.Run) (seen receipt.Seen, err error) {
	encoded, err := f.Records.Part(run, run.Seen)
	if err == nil {
		err = receipt.Decode(encoded, &seen)
	}
	return seen, err
}
