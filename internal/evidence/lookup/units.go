package lookup

import (
	"errors"

	"github.com/go-json-experiment/json"

	"claude-foundation/internal/evidence/receipt"
)

// AllRuns finds the runs of a query's execution, whatever files they count for.
func (f Finder) AllRuns(q Query) (Found, error) {
	var found Found
	footprints, err := f.Records.Names(receipt.RunKey{Execution: q.Execution}.Key())
	for _, id := range footprints {
		key := receipt.RunKey{Execution: q.Execution, Footprint: id}
		err = errors.Join(err, f.addEveryState(&found, q, key))
	}
	return found, err
}

// Units reads the units of a run that has any.
func (f Finder) Units(run *receipt.Run) (units receipt.Units, err error) {
	encoded, err := f.Records.Part(run, run.Units)
	if err == nil {
		err = json.Unmarshal(encoded, &units)
	}
	return units, err
}
