package packet

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
)

// MainSpec is the path of the spec that a delta changes. It is false for a file
// that is not specs/<name>/spec.md.
func (p *Packet) MainSpec(delta Spec) (string, bool) {
	_, name, _ := strings.Cut(strings.TrimPrefix(delta.Path, p.Dir+"/"), "/")
	return path.Join(SpecsFolder, name), strings.HasSuffix(name, "/"+SpecFile)
}

func validateDelta(fsys fs.FS, p *Packet, delta Spec) contracts.Findings {
	mainPath, placed := p.MainSpec(delta)
	if !placed {
		if len(delta.Requirements)+len(delta.Renames) == 0 {
			return nil
		}
		return contracts.Findings{finding(contracts.Error, "misplaced-delta", contracts.Place{Path: delta.Path},
			"move it to specs/<name>/"+SpecFile, "archiving would leave these requirements out of the main specs")}
	}
	check := deltaCheck{mainPath: mainPath, current: map[string]Requirement{}, named: map[string]int{}}
	if _, err := fs.Stat(fsys, mainPath); !errors.Is(err, fs.ErrNotExist) {
		main, findings := readSpec(fsys, mainPath)
		if findings.Has(contracts.Error) {
			return findings
		}
		for _, requirement := range main.Requirements {
			check.current[requirement.Name] = requirement
		}
	}
	check.apply(delta)
	slices.SortStableFunc(check.findings, func(a, b contracts.Finding) int { return a.Line - b.Line })
	return check.findings
}

// deltaCheck applies a delta to the names of a main spec, noting what would not fit.
type deltaCheck struct {
	mainPath string
	current  map[string]Requirement
	// named has the line on which the delta first names each requirement.
	named    map[string]int
	findings contracts.Findings
}

func (c *deltaCheck) fail(code string, place contracts.Place, next, format string, args ...any) {
	c.findings = append(c.findings, finding(contracts.Error, code, place, next, format, args...))
}

func (c *deltaCheck) apply(delta Spec) {
	for _, rename := range delta.Renames {
		c.rename(rename)
	}
	for _, requirement := range delta.Requirements {
		c.requirement(requirement)
	}
	switch file := (contracts.Place{Path: delta.Path}); {
	case len(delta.Requirements)+len(delta.Renames) == 0:
		c.fail("empty-delta", file, `add "## ADDED Requirements" and a "### Requirement: <name>" under it`, "the delta changes no requirement")
	case len(c.current) == 0 && !c.findings.Has(contracts.Error):
		c.fail("empty-spec", file, "keep a requirement, or delete the spec itself", "%s would be left with no requirement", c.mainPath)
	}
}

func (c *deltaCheck) rename(r Rename) {
	if r.From == "" || r.To == "" {
		c.fail("incomplete-rename", r.Place, "write \"- FROM: `### Requirement: <old>`\", then \"- TO: `### Requirement: <new>`\"", "a rename needs both names")
	} else if old, exists := c.existing(r.From, r.Place); exists && c.vacant(r.To, r.Place, "choose another name") {
		delete(c.current, r.From)
		c.current[r.To] = old
	}
}

func (c *deltaCheck) requirement(r Requirement) {
	if first, repeated := c.named[r.Name]; repeated {
		c.fail("duplicate-requirement", r.Place, "keep one of the two", "requirement %q is also on line %d", r.Name, first)
		return
	}
	c.named[r.Name] = r.Place.Line
	switch r.Operation {
	case Added:
		c.complete(r)
		if c.vacant(r.Name, r.Place, `move it under "## MODIFIED Requirements"`) {
			c.current[r.Name] = r
		}
	case Modified:
		c.complete(r)
		if old, exists := c.existing(r.Name, r.Place); exists {
			c.keepsScenarios(old, r)
		}
	case Removed:
		c.existing(r.Name, r.Place)
		delete(c.current, r.Name)
		if !slices.ContainsFunc(r.Lines, explainsRemoval) {
			c.findings = append(c.findings, finding(contracts.Warning, "removal-without-migration", r.Place,
				`add a "**Migration:**" or "**Compatibility:**" line`, "removing %q does not say what its users should do", r.Name))
		}
	default:
		c.fail("requirement-without-operation", r.Place, `put it under "## ADDED Requirements", or MODIFIED or REMOVED`, "the delta does not say what happens to %q", r.Name)
	}
}

// complete checks a block that will stand in the main spec.
func (c *deltaCheck) complete(r Requirement) {
	if body := strings.Join(r.Lines[1:], "\n"); !strings.Contains(body, "SHALL") && !strings.Contains(body, "MUST") {
		c.fail("requirement-not-normative", r.Place, "state it under the heading with SHALL or MUST", "requirement %q has no SHALL or MUST", r.Name)
	}
	if len(r.Scenarios) == 0 {
		c.fail("requirement-without-scenario", r.Place, `add "#### Scenario: <title>" under it`, "requirement %q has no scenario", r.Name)
	}
}

func (c *deltaCheck) keepsScenarios(old, modified Requirement) {
	kept := map[string]bool{}
	for _, scenario := range modified.Scenarios {
		kept[scenario.Title] = true
	}
	for _, scenario := range old.Scenarios {
		if !kept[scenario.Title] {
			c.fail("scenario-dropped", modified.Place, "copy it from "+scenario.Place.String()+": a modified requirement replaces the whole block",
				"requirement %q would lose its scenario %q", modified.Name, scenario.Title)
		}
	}
}

func (c *deltaCheck) existing(name string, place contracts.Place) (Requirement, bool) {
	requirement, exists := c.current[name]
	if exists {
		return requirement, true
	}
	next := `use its name as written there; a new one goes under "## ADDED Requirements"`
	const mostSuggestions = 20 // each one reads every name
	if len(c.findings) < mostSuggestions {
		if near, found := contracts.Nearest(name, slices.Sorted(maps.Keys(c.current))); found {
			next = fmt.Sprintf("did you mean %q?", near)
		}
	}
	c.fail("unknown-requirement", place, next, "%s has no requirement %q", c.mainPath, name)
	return requirement, false
}

func (c *deltaCheck) vacant(name string, place contracts.Place, next string) bool {
	_, taken := c.current[name]
	if taken {
		c.fail("requirement-exists", place, next, "%s already has a requirement %q", c.mainPath, name)
	}
	return !taken
}

func explainsRemoval(content string) bool {
	item, _ := bullet(content)
	return slices.ContainsFunc([]string{"Migration", "Compatibility"}, func(label string) bool {
		rest, found := labelled(item, label)
		return found && rest != ""
	})
}
