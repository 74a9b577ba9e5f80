package run

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"claude-foundation/internal/files/stamp"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/work/setup"
	"claude-foundation/providers"
)

// footprint is all that the attempt depended on: what its commands were seen to
// use, and what the setup and the dependencies did that made their inputs.
func (a *attempt) footprint() (footprint.Footprint, error) {
	all := a.inherited()
	for _, c := range a.commands {
		own := footprint.Footprint{Whole: "it was not observed"}
		if c.trace != nil {
			var err error
			if own, err = footprint.Of(*c.trace, a.Plan.Tree); err != nil {
				return own, err
			}
			own.Whole = cmp.Or(own.Whole, a.readOthersOutput(c))
		}
		if c.dir == a.dir && a.dir.isCheckout() {
			own = setup.NoteRun(a.dir.checkout, own, c.trace)
		}
		all = append(append(all, own), c.reusedFootprints()...)
	}
	return footprint.Union(all...).In(a.Plan.Tree)
}

// inherited is what binds the attempt whatever its commands were seen to do.
func (a *attempt) inherited() []footprint.Footprint {
	all := []footprint.Footprint{{Whole: a.whyWhole()}}
	// A packet's setup and the root's prepare the same folder, so a job can use what either made.
	for _, command := range slices.Sorted(maps.Keys(a.dir.setups)) {
		all = append(all, a.dir.setups[command].footprint)
	}
	for _, dependency := range a.before {
		all = append(all, dependency.footprint)
	}
	return all
}

// whyWhole says why the job is bound to the whole workspace whatever it was seen to do, or is empty.
func (a *attempt) whyWhole() string {
	p := a.job.Provider
	switch {
	case p.Incremental != nil && !*p.Incremental:
		return "it is not incremental"
	case a.job.InWorkTree:
		return "it ran in the work tree"
	case providers.NeedsBase(p):
		return "it compares the change with its base"
	case len(p.Services) > 0 || p.Readiness != nil:
		return "it uses a service"
	case a.seen.NotStarted != "" || slices.ContainsFunc(a.seen.Steps, func(o providers.Observation) bool { return o.Aborted != "" }):
		return "it did not run to its end"
	case len(a.strayedSources()) > 0:
		return "it read the work tree"
	}
	return ""
}

// strayedSources are the subject's files that the commands read in the work tree, and not in their checkout.
func (a *attempt) strayedSources() []string {
	var files []string
	for _, c := range a.commands {
		if c.trace == nil {
			continue
		}
		for _, file := range c.trace.Strayed {
			if _, known, _ := a.Plan.Tree.Lookup(file); known {
				files = append(files, file)
			}
		}
	}
	return files
}

// readOthersOutput names a file that a command used, and that a provider which it does not
// depend on has written. What that file was made from is unknown.
func (a *attempt) readOthersOutput(c *command) string {
	if !c.dir.hadOthersThan(a.job) {
		return ""
	}
	expected := map[string]bool{}
	for _, file := range a.writtenWithDependencies() {
		expected[file] = true
	}
	for _, file := range slices.Concat(c.trace.Read, c.trace.Asked) {
		if _, known, _ := a.Plan.Tree.Lookup(file); known || inAnyOf(file, expected) {
			continue
		}
		info, err := stamp.Of(filepath.Join(c.dir.path, file))
		if err == nil && !info.Mode.IsDir() && !info.IsReliable(c.dir.ready) && !inAnyOf(file, c.dir.prepared) {
			return "it read " + file + ", which another provider wrote"
		}
	}
	return ""
}

// inAnyOf reports whether a file, or a folder above it, is in a set.
func inAnyOf(file string, set map[string]bool) bool {
	for ; file != "."; file = path.Dir(file) {
		if set[file] {
			return true
		}
	}
	return false
}

func (a *attempt) written() []string {
	var files []string
	for _, c := range a.commands {
		if c.trace != nil {
			files = append(files, c.trace.Written...)
		}
	}
	return files
}

func (a *attempt) writtenWithDependencies() []string {
	return slices.Concat(a.written(), a.writtenByDependencies())
}

func (a *attempt) writtenByDependencies() (files []string) {
	for _, dependency := range a.before {
		files = append(files, dependency.written...)
	}
	return files
}
