package run

import (
	"path"
	"slices"

	"claude-foundation/internal/host/observe"
	met "claude-foundation/providers/runner"
)

// takeBuilt takes the paths in Cargo's build folders out of a unit's trace, and gives their states.
func (r *unitRecorder) takeBuilt(trace *observe.Trace) met.Built {
	checkout := r.dir.checkout
	folders := map[string]bool{}
	for _, cache := range checkout.CachesAt(slices.Concat(trace.Read, trace.Asked, trace.Listed)) {
		folders[cache] = checkout.IsCargoCache(cache)
	}
	built := met.Built{}
	take := func(names []string, suffix string) (others []string) {
		for _, name := range names {
			switch {
			case !inAnyOf(name, folders):
				others = append(others, name)
			case suffix == "/" && path.Base(name) == "deps":
				// The compiler lists every library that was ever built, and then opens those that it needs.
			default:
				built[name+suffix] = r.stateOfBuilt(name + suffix)
			}
		}
		return others
	}
	trace.Read = take(trace.Read, "")
	trace.Asked = take(trace.Asked, "")
	trace.Listed = take(trace.Listed, "/")
	return built
}

// stateOfBuilt reads each file once, however many units use it.
func (r *unitRecorder) stateOfBuilt(name string) string {
	if r.built == nil {
		r.built = met.Built{}
	}
	if _, known := r.built[name]; !known {
		r.built[name] = met.StateOf(r.paths.real, name)
	}
	return r.built[name]
}
