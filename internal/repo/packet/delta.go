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
		if len(delta.Requirements)+len(delta.Renames) == 0 && path.Base(delta.Path) != SpecFile {
			return nil
		}
		return contracts.Findings{finding(contracts.Error, "misplaced-delta", contracts.Place{Path: delta.Path},
			"move it to specs/<name>/"+SpecFile, "archiving would leave these requirements out of the main specs")}
	}
	check := deltaCheck{
		mainPath: mainPath, mayRetire: p.RetireCapabilities,
		current: map[string]Requirement{}, spellings: map[string]string{}, named: map[string]int{}, renamed: map[string]int{},
	}
	if _, err := fs.Stat(fsys, mainPath); !errors.Is(err, fs.ErrNotExist) {
		main, findings := readSpec(fsys, mainPath)
		if findings.Has(contracts.Error) {
			return findings
		}
		for _, requirement := range main.Requirements {
			check.mainRequirement(requirement)
		}
	}
	check.apply(delta)
	slices.SortStableFunc(check.findings, func(a, b contracts.Finding) int { return a.Line - b.Line })
	return check.findings
}

// deltaCheck applies a delta to the names of a main spec, noting what would not fit.
type deltaCheck struct {
	mainPath  string
	mayRetire bool
	current   map[string]Requirement
	// spellings gives the name in current for each folded one.
	spellings map[string]string
	// named has the line on which the delta first names each requirement, and
	// renamed the line that takes each folded name away.
	named, renamed map[string]int
	findings       contracts.Findings
}

// folded drops a name's letter case and spacing, which OpenSpec ignores when it looks for a duplicate.
func folded(name string) string { return strings.Join(strings.Fields(strings.ToLower(name)), " ") }

func (c *deltaCheck) fail(code string, place contracts.Place, next, format string, args ...any) {
	c.findings = append(c.findings, finding(contracts.Error, code, place, next, format, args...))
}

func (c *deltaCheck) warn(code string, place contracts.Place, next, format string, args ...any) {
	c.findings = append(c.findings, finding(contracts.Warning, code, place, next, format, args...))
}

func (c *deltaCheck) put(name string, r Requirement) {
	c.current[name] = r
	c.spellings[folded(name)] = name
}

func (c *deltaCheck) drop(name string) {
	delete(c.current, name)
	delete(c.spellings, folded(name))
}

// mainRequirement takes in one of the main spec, which OpenSpec updates only if it is well formed.
func (c *deltaCheck) mainRequirement(r Requirement) {
	if first, repeated := c.current[r.Name]; repeated {
		c.fail("invalid-spec", r.Place, "keep one of the two", "requirement %q is also on line %d", r.Name, first.Place.Line)
	} else if !strings.EqualFold(r.section, "Requirements") {
		c.fail("invalid-spec", r.Place, `move it under "## Requirements"`,
			"requirement %q is outside the spec's requirements", r.Name)
	}
	c.put(r.Name, r)
}

func (c *deltaCheck) apply(delta Spec) {
	for _, line := range delta.misspelt {
		c.fail("misspelt-heading", line.place, "write it as: "+line.want, "OpenSpec does not read this line")
	}
	for _, place := range delta.commented {
		c.warn("commented-requirement", place, "delete it, or take it out of the comment",
			"a requirement in a comment needs no claim, but OpenSpec would apply it")
	}
	for _, rename := range delta.Renames {
		c.rename(rename)
	}
	for _, requirement := range delta.Requirements {
		c.requirement(requirement)
	}
	switch file := (contracts.Place{Path: delta.Path}); {
	case len(c.named)+len(delta.Renames) == 0:
		c.fail("empty-delta", file, `add "## ADDED Requirements" and a "### Requirement: <name>" under it`,
			"the delta changes no requirement")
	case len(c.current) == 0 && !c.mayRetire && !c.findings.Has(contracts.Error):
		c.fail("empty-spec", file, `keep a requirement, or write "retire_capabilities: true" in the change's `+metadataFile,
			"%s would be left with no requirement", c.mainPath)
	}
}

func (c *deltaCheck) rename(r Rename) {
	if r.From == "" || r.To == "" {
		c.fail("incomplete-rename", r.Place,
			"write \"- FROM: `### Requirement: <old>`\", then \"- TO: `### Requirement: <new>`\"", "a rename needs both names")
		return
	}
	_, repeated := c.renamed[folded(r.From)]
	c.renamed[folded(r.From)] = r.Place.Line
	spelling, hasOld := c.spellings[folded(r.From)]
	if _, hasNew := c.current[r.To]; hasNew && !repeated && (!hasOld || spelling == r.To && r.From != r.To) {
		return // The spec has been synced already.
	}
	old, exists := c.existing(r.From, r.Place)
	if !exists {
		return
	}
	c.drop(r.From)
	if c.isNameFree(r.To, r.Place, "choose another name") {
		c.put(r.To, old)
	}
}

func (c *deltaCheck) requirement(r Requirement) {
	if r.Operation == "" || r.Operation == Renamed {
		c.warn("requirement-without-operation", r.Place, `put it under "## ADDED Requirements", or MODIFIED or REMOVED`,
			"the delta does not say what happens to %q, so archiving leaves it out", r.Name)
		return
	}
	first, repeated := c.named[r.Name]
	if !repeated && r.Operation == Removed {
		first, repeated = c.renamed[folded(r.Name)]
	}
	if repeated {
		c.fail("duplicate-requirement", r.Place, "keep one of the two", "requirement %q is also on line %d", r.Name, first)
		return
	}
	c.named[r.Name] = r.Place.Line
	switch r.Operation {
	case Added:
		c.checkComplete(r)
		synced := blockText(c.current[r.Name].Lines) == blockText(r.Lines)
		if !synced && c.isNameFree(r.Name, r.Place, `move it under "## MODIFIED Requirements", named as the spec has it`) {
			c.put(r.Name, r)
		}
	case Modified:
		c.checkComplete(r)
		if old, exists := c.existing(r.Name, r.Place); exists {
			c.keepsScenarios(old, r)
		}
	default:
		c.remove(r)
	}
}

func (c *deltaCheck) remove(r Requirement) {
	if _, similar := c.spellings[folded(r.Name)]; !similar {
		c.warn("already-removed", r.Place, "check its name, unless the spec has been synced already",
			"%s has no requirement %q", c.mainPath, r.Name)
	} else if _, exists := c.existing(r.Name, r.Place); exists {
		c.drop(r.Name)
	}
	if !slices.ContainsFunc(r.Lines, explainsRemoval) {
		c.warn("removal-without-migration", r.Place, `add a "**Migration:**" or "**Compatibility:**" line`,
			"removing %q does not say what its users should do", r.Name)
	}
}

func blockText(lines []string) string { return strings.TrimSpace(strings.Join(lines, "\n")) }

// checkComplete checks a block that will go into the main spec.
func (c *deltaCheck) checkComplete(r Requirement) {
	words := strings.FieldsFunc(blockText(r.statement), func(r rune) bool { return r < 'A' || r > 'Z' })
	switch {
	case blockText(r.statement) == "":
		c.fail("requirement-without-text", r.Place, "state it under the heading", "requirement %q has no text", r.Name)
	case !slices.Contains(words, "SHALL") && !slices.Contains(words, "MUST"):
		c.warn("requirement-not-normative", r.Place, "if it is in English, state it with SHALL or MUST",
			"requirement %q has no SHALL or MUST", r.Name)
	}
	if !slices.ContainsFunc(r.parts, func(p part) bool { return blockText(p.body) != "" }) {
		c.fail("requirement-without-scenario", r.Place, `add "#### Scenario: <title>" under it, and its steps under that`,
			"requirement %q has no scenario with steps", r.Name)
	}
}

func (c *deltaCheck) keepsScenarios(old, modified Requirement) {
	kept := map[string]int{}
	for _, scenario := range modified.parts {
		kept[scenario.Title]++
	}
	for _, scenario := range old.parts {
		kept[scenario.Title]--
		if kept[scenario.Title] < 0 {
			c.fail("scenario-dropped", modified.Place,
				"copy it from "+scenario.Place.String()+": a modified requirement replaces the whole block",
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

func (c *deltaCheck) isNameFree(name string, place contracts.Place, next string) bool {
	spelling, taken := c.spellings[folded(name)]
	if taken {
		c.fail("requirement-exists", place, next, "%s already has a requirement %q", c.mainPath, spelling)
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
