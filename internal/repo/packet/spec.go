package packet

import (
	"io/fs"
	"strings"

	"claude-foundation/contracts"
)

// Operation is what a delta does to a requirement. A main spec has none.
type Operation string

// The operations, in the order that they apply.
const (
	Renamed  Operation = "RENAMED"
	Removed  Operation = "REMOVED"
	Modified Operation = "MODIFIED"
	Added    Operation = "ADDED"
)

// Spec is a main spec, or a packet's delta to one.
type Spec struct {
	Path         string
	Requirements []Requirement
	Renames      []Rename
	// Scenarios are all that are not removed, under a requirement or not.
	Scenarios []Scenario
}

// Requirement runs from its heading to the next requirement or section.
type Requirement struct {
	Name      string
	Operation Operation
	Place     contracts.Place
	// Lines are the block as written, heading first.
	Lines     []string
	Scenarios []Scenario
}

// Rename is a FROM and TO pair; either may be missing.
type Rename struct {
	From, To string
	Place    contracts.Place
}

// Scenario is one "#### Scenario:" heading.
type Scenario struct {
	Title       string
	Requirement string
	Place       contracts.Place
}

// readSpec reads one spec or delta.
func readSpec(fsys fs.FS, name string) (Spec, contracts.Findings) {
	lines, findings := readMarkdown(fsys, name)
	reader := specReader{Spec: Spec{Path: name}}
	for _, l := range lines {
		reader.read(l)
	}
	return reader.Spec, findings
}

type specReader struct {
	Spec
	section Operation
	// current is the last of Requirements while its block lasts.
	current *Requirement
}

func (r *specReader) read(l line) {
	place := contracts.Place{Path: r.Path, Line: l.number}
	level, title := l.heading()
	item, listed := bullet(l.text)
	if name, found := labelled(title, "Requirement"); found {
		r.begin(name, place)
	} else if name, found := labelled(title, "Scenario"); found {
		r.scenario(name, place)
	} else if operation := operationOf(title); operation != "" || level == 1 || level == 2 {
		r.section, r.current = operation, nil
	} else if name, found := quotedRequirement(item); found && listed && !l.hidden && r.section == Removed {
		r.begin(name, place)
	} else if !l.hidden && r.section == Renamed {
		r.rename(item, place)
	}
	if r.current != nil {
		r.current.Lines = append(r.current.Lines, l.text)
	}
}

func (r *specReader) begin(name string, place contracts.Place) {
	r.Requirements = append(r.Requirements, Requirement{Name: name, Operation: r.section, Place: place})
	r.current = &r.Requirements[len(r.Requirements)-1]
}

func (r *specReader) scenario(title string, place contracts.Place) {
	if r.section == Removed {
		return
	}
	scenario := Scenario{Title: title, Place: place}
	if r.current != nil {
		scenario.Requirement = r.current.Name
		r.current.Scenarios = append(r.current.Scenarios, scenario)
	}
	r.Scenarios = append(r.Scenarios, scenario)
}

func (r *specReader) rename(item string, place contracts.Place) {
	if rest, found := labelled(item, "FROM"); found {
		from, _ := quotedRequirement(rest)
		r.Renames = append(r.Renames, Rename{From: from, Place: place})
	} else if rest, found := labelled(item, "TO"); found {
		if len(r.Renames) == 0 || r.Renames[len(r.Renames)-1].To != "" {
			r.Renames = append(r.Renames, Rename{Place: place})
		}
		r.Renames[len(r.Renames)-1].To, _ = quotedRequirement(rest)
	}
}

// quotedRequirement reads the name in "`### Requirement: name`"; the backticks are optional.
func quotedRequirement(content string) (name string, found bool) {
	content = strings.TrimSpace(content)
	if inner, quoted := strings.CutPrefix(content, "`"); quoted {
		content = strings.TrimSuffix(inner, "`")
	}
	return labelled(strings.TrimLeft(content, "# "), "Requirement")
}

func operationOf(title string) Operation {
	words := strings.Fields(strings.ToUpper(strings.Trim(title, "*_: ")))
	if len(words) != 2 || strings.TrimSuffix(words[1], "S") != "REQUIREMENT" {
		return ""
	}
	switch operation := Operation(words[0]); operation {
	case Renamed, Removed, Modified, Added:
		return operation
	}
	return ""
}
