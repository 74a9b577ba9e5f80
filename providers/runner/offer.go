package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// OfferFile is the name of the [Offer], in the folder that [FolderVariable] names. Where it is
// absent, no unit can be reused or will be kept, and a runner need do no work for units.
const OfferFile = "units.json"

// Offer tells the runners what is known of their units. See [Ran] for the whole exchange.
type Offer struct {
	// Root is the checkout. A unit's name must not hold it, since other clones have other roots.
	Root string `json:"root"`
	// Cache is a folder outside the checkout that stays as long as the checkout does.
	Cache string `json:"cache"`
	// Units are in the order to run them in: those that failed last, and then the quickest.
	Units []Known `json:"units"`
}

// Known is a unit that has run before.
type Known struct {
	Name string `json:"name"`
	// Failed is true if it failed when it last ran.
	Failed bool `json:"failed,omitempty"`
	// Passes are its results that hold on these files as far as the observer can tell, newest first.
	Passes []Pass `json:"passes,omitempty"`
}

// Pass is a result that a runner may take over, if it agrees with the note.
type Pass struct {
	ID     string          `json:"id"`
	Note   json.RawMessage `json:"note,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	Built  Built           `json:"built,omitempty"`
	// RanItself is true if the first program that the unit started was later run, read or linked to again.
	RanItself bool `json:"ranItself,omitempty"`
}

// ReadOffer reads the offer in the runners' folder, and reports whether there is one.
func ReadOffer(folder string) (offer Offer, found bool) {
	text, err := os.ReadFile(filepath.Join(folder, OfferFile))
	return offer, err == nil && json.Unmarshal(text, &offer) == nil
}
