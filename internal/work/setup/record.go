package setup

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
)

// record has the commands that made what is installed in a folder, by the id of
// the packet that each belongs to. The root's has the empty id.
type record map[string]step

// step is one run of a setup command, and what it depended on.
type step struct {
	Command, Tools string
	Hindered       bool // it cannot run observed

	Footprint footprint.Footprint
	State     string // of the footprint's paths

	// These are set if the footprint may be incomplete.
	Named     []string // patterns of the files that the command names
	Manifests string   // the id of the tree of those files and all manifests
	Tree      string   // set if the command built something
}

// reason is why a step has to run again. A greater one discards more.
type reason int

const (
	notDue reason = iota
	// sourcesMayMatter means that a file changed that an unobserved build may have read.
	sourcesMayMatter
	inputsChanged
)

func (s step) whyDue(t *tree.Tree) (reason, error) {
	state, err := s.Footprint.State(t)
	if err != nil || state != s.State {
		return inputsChanged, err
	}
	if s.Manifests != "" {
		manifests, err := manifestsOf(t, s.Named)
		if err != nil || manifests != s.Manifests {
			return inputsChanged, err
		}
	}
	if s.Tree != "" && s.Tree != t.ID().String() {
		return sourcesMayMatter, nil
	}
	return notDue, nil
}

func (steps record) whyDue(t *tree.Tree) (worst reason, err error) {
	for _, s := range steps {
		due, err := s.whyDue(t)
		if err != nil {
			return inputsChanged, err
		}
		worst = max(worst, due)
	}
	return worst, nil
}

// footprint covers every step, since a run may use what any of them made.
func (steps record) footprint() footprint.Footprint {
	var all []footprint.Footprint
	for _, owner := range slices.Sorted(maps.Keys(steps)) {
		all = append(all, steps[owner].Footprint)
	}
	return footprint.Union(all...)
}

func (r Request) owner() string {
	if r.Contract.Setup.IsZero() {
		return ""
	}
	return r.Contract.Change
}

func (r Request) newStep(ctx context.Context) (step, error) {
	if r.Command.IsZero() {
		return step{}, nil
	}
	described, err := r.Host.Describe(ctx, r.environment())
	// Variables such as NODE_ENV decide what is installed.
	return step{Command: r.Command.String(), Tools: fmt.Sprint(described.Tools, described.Variables)}, err
}

func (r Request) recordPath() string {
	if r.Checkout == nil {
		return filepath.Join(r.Repo.CacheDir(), "setup")
	}
	return filepath.Join(r.Checkout.StateDir(), "setup")
}

// load gives an empty record if what its steps installed is gone.
func (r Request) load() record {
	if r.Checkout != nil {
		if _, intact := r.Checkout.Installed(); !intact {
			return record{}
		}
	}
	var steps record
	if json.Unmarshal(cachefile.Read(r.recordPath()), &steps) != nil || steps == nil {
		return record{}
	}
	return steps
}

// save may fail unnoticed: setup then only runs again.
func (r Request) save(steps record) { store(r.recordPath(), steps) }

func store(path string, value any) bool {
	content, err := json.Marshal(value)
	return err == nil && cachefile.Write(path, func(w cachefile.Writer) { w.Bytes(content) })
}
