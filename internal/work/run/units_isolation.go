package run

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/sorted"
	"claude-foundation/providers"
)

// A unit's result can stand in for running it only if nothing else in the command needs it
// to run, and it needs no other unit. These functions look for such ties in a command's trace.

// whyNoUnits says why none of a command's units stands alone, or is empty.
func (c *command) whyNoUnits() string {
	switch {
	case c.trace == nil:
		return "the command was not observed"
	case c.seen.Source == "" && !c.mutates || c.seen.Source == providers.FromTotals:
		return "the command has a report of its own"
	case c.trace.Outside == nil:
		return ""
	}
	for _, part := range c.trace.Units {
		if part.Incomplete != "" && !strings.HasPrefix(part.Incomplete, observe.ReadGit) {
			return "the observer missed some of what the command did"
		}
	}
	outside := c.trace.Outside
	for _, file := range c.writtenInUnits() {
		if sorted.Has(outside.Read, file) || sorted.Has(outside.Asked, file) {
			return "the command reads " + file + ", which its tests write"
		}
	}
	return ""
}

// writtenInUnits are the files of the checkout that any marked process wrote.
func (c *command) writtenInUnits() (files []string) {
	for _, name := range slices.Sorted(maps.Keys(c.trace.Units)) {
		files = append(files, c.trace.Units[name].Written...)
	}
	return withoutBytecode(files)
}

// withoutBytecode leaves out Python's cache of compiled modules, which passes nothing from one unit to another.
func withoutBytecode(files []string) []string {
	isBytecode := func(file string) bool { return slices.Contains(strings.Split(file, "/"), "__pycache__") }
	return slices.DeleteFunc(slices.Clone(files), isBytecode)
}

// whyTied says how one unit is tied to the rest of its command, or is empty.
func (c *command) whyTied(name string) string {
	own := c.trace.Units[name]
	if own == nil {
		return "its processes were not told from others"
	}
	if written := withoutBytecode(own.Written); len(written) > 0 {
		return "it writes " + written[0]
	}
	for _, other := range c.units {
		if sorted.Has(own.Writers, other.name) {
			return "it uses a file that " + other.label() + " writes"
		}
		if other.name == name && other.end.ChecksBuilt && len(own.Writers) > 0 {
			return "it uses a file outside the checkout that " + own.Writers[0] + " writes"
		}
	}
	isReader := func(part *observe.Trace) bool { return sorted.Has(part.Writers, name) }
	if isReader(c.trace.Outside) || slices.ContainsFunc(slices.Collect(maps.Values(c.trace.Units)), isReader) {
		return "it writes a file that the rest of the command uses"
	}
	return c.whyLeavingTies(name)
}

const (
	leavesBehind = "it leaves files outside the checkout that the rest of the command may use"
	// mostLeft bounds the names that are kept of them.
	mostLeft = 100
)

// whyLeavingTies is for the files that a unit leaves outside the checkout. The unit that
// was once seen to use one may now have been reused, so such a tie lasts until all run again.
func (c *command) whyLeavingTies(name string) string {
	left, known := c.trace.Units[name].Left, c.offer.known[name]
	wasTied := len(left) > 0 && known != nil && known.whyNot == leavesBehind
	if wasTied || len(left) > mostLeft || c.usedByOthers(left, name) != "" {
		return leavesBehind
	}
	return ""
}

// usedByOthers gives the first of the files that a unit leaves whose name the rest of the command used.
func (c *command) usedByOthers(left []string, name string) string {
	if c.trace.Outside == nil {
		return "" // No unit ran.
	}
	for _, file := range left {
		isUsed := sorted.Has(c.trace.Outside.Elsewhere, file)
		for other, part := range c.trace.Units {
			isUsed = isUsed || other != name && sorted.Has(part.Elsewhere, file)
		}
		if isUsed {
			return file
		}
	}
	return ""
}

// firstUsed gives the first of some written files that a footprint has, or that lies in a folder which it lists.
func firstUsed(paths footprint.Footprint, written []string) string {
	for _, file := range written {
		if sorted.Has(paths.Files, file) || sorted.Has(paths.Names, file) || sorted.Has(paths.Folders, path.Dir(file)) {
			return file
		}
	}
	return ""
}

// unitWrites is writtenInUnits, in the form that a footprint has those paths in.
func (a *attempt) unitWrites(c *command) ([]string, error) {
	written, err := footprint.Footprint{Files: c.writtenInUnits()}.In(a.Plan.Tree)
	return written.Files, err
}

// whyReuseFails says why a command should not have reused the units that it did, or is empty.
// An edit may have tied a unit that ran to one that did not.
func (a *attempt) whyReuseFails(c *command, o *offer) (string, error) {
	if !slices.ContainsFunc(c.units, (*reportedUnit).isReused) || c.seen.Aborted != "" {
		return "", nil
	}
	if why := c.whyNoUnits(); why != "" {
		return why, nil
	}
	written, err := a.unitWrites(c)
	for _, unit := range c.units {
		pass, offered := o.pass(unit.end)
		if !unit.isReused() || !offered {
			continue
		}
		if unit.end.MustRun != "" {
			return unit.end.MustRun, err
		}
		if unit.ends > 1 {
			return unit.label() + " runs more than once", err
		}
		if file := firstUsed(o.footprints[pass.Footprints[0]].Paths, written); file != "" {
			return unit.label() + " uses " + file + ", which another test now writes", err
		}
		if file := c.usedByOthers(pass.Left, unit.name); file != "" {
			return unit.label() + " leaves " + file + " outside the checkout, which another test may now use", err
		}
	}
	return "", err
}

// executeUnits runs a step with the units on offer. If reusing them proves wrong, it runs the step again, whole.
func (a *attempt) executeUnits(
	ctx context.Context, step providers.Step, dir *workdir, ports map[string]string, o *offer,
) (*command, error) {
	c, err := a.execute(ctx, a.job, step, dir, ports, o)
	if err != nil {
		return nil, err
	}
	why, err := a.whyReuseFails(c, o)
	if why == "" || err != nil {
		return c, err
	}
	a.report(Event{Kind: Waiting, Name: a.job.Label(), Detail: "a run of every test, since " + why})
	c.removeWrites(a.writtenWithDependencies())
	return a.execute(ctx, a.job, step, dir, ports, o.withoutPasses())
}
