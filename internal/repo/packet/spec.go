package packet

import (
	"io/fs"
	"slices"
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
	// misspelt are the lines that are read here, but that OpenSpec would pass over.
	misspelt []misspelling
	// commented are the requirements inside comments, which OpenSpec reads all the same.
	commented []contracts.Place
}

// misspelling is a line, and the way to write it.
type misspelling struct {
	place contracts.Place
	want  string
}

// Requirement runs from its heading to the next requirement or section.
type Requirement struct {
	Name      string
	Operation Operation
	Place     contracts.Place
	// Lines are the block as written, heading first.
	Lines []string

	// section is the title of the heading that it stands under.
	section string
	// statement is the text between its heading and the next.
	statement []string
	// parts are its "####" headings, each of which OpenSpec takes for a scenario.
	parts []part
}

type part struct {
	Scenario
	labelled bool
	body     []string
}

// promises are the parts that need a claim. One without the label, as in
// another language, does if it has steps, or if no part has the label.
func (r Requirement) promises() (scenarios []Scenario) {
	labelsInUse := slices.ContainsFunc(r.parts, func(p part) bool { return p.labelled })
	for _, p := range r.parts {
		if r.Operation != Removed && (p.labelled || !labelsInUse || slices.ContainsFunc(p.body, isStep)) {
			scenarios = append(scenarios, p.Scenario)
		}
	}
	return scenarios
}

func isStep(text string) bool {
	item, listed := bullet(text)
	return listed && strings.HasPrefix(item, "**") || strings.Contains(text, "WHEN")
}

// Rename is a FROM and TO pair; either may be missing.
type Rename struct {
	From, To string
	Place    contracts.Place
}

// Scenario is one "####" heading, without its "Scenario:" label.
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
	for _, requirement := range reader.Requirements {
		reader.Scenarios = append(reader.Scenarios, requirement.promises()...)
	}
	slices.SortFunc(reader.Scenarios, func(a, b Scenario) int { return a.Place.Line - b.Place.Line })
	return reader.Spec, findings
}

type specReader struct {
	Spec
	section   string
	operation Operation
	// current is the last of Requirements while its block lasts.
	current *Requirement
	// text is the statement or the body that the next lines belong to, if any.
	text *[]string
}

func (r *specReader) read(l line) {
	place := contracts.Place{Path: r.Path, Line: l.number}
	level, title := l.heading()
	item, listed := bullet(l.text)
	name, isRequirement := labelled(title, "Requirement")
	scenario, isScenario := labelled(title, "Scenario")
	removed, isQuoted := quotedRequirement(item)
	switch {
	case isRequirement:
		r.begin(name, place)
		r.expect(place, l.text, "### Requirement: "+name, "###requirement:")
	case isScenario:
		r.scenario(part{Scenario: Scenario{Title: scenario, Place: place}, labelled: true})
		if !strings.HasPrefix(l.text, "#### ") {
			r.misspelt = append(r.misspelt, misspelling{place, "#### Scenario: " + scenario})
		}
	case level == 2 || operationOf(title) != "":
		r.section = title
		r.operation = operationOf(title)
		r.current, r.text = nil, nil
		want := "## " + string(r.operation) + " Requirements"
		if r.operation != "" && !strings.EqualFold(strings.Join(strings.Fields(l.text), " "), want) {
			r.misspelt = append(r.misspelt, misspelling{place, want})
		}
	case level == 4 && r.current != nil:
		r.scenario(part{Scenario: Scenario{Title: title, Place: place}})
	case level > 0 && level < 4:
		r.text = nil
	case isQuoted && listed && !l.hidden && r.operation == Removed:
		r.begin(removed, place)
		r.expect(place, item, "- `### Requirement: "+removed+"`", "###requirement:")
	case !l.hidden && r.operation == Renamed:
		r.rename(item, place)
	case l.comment && strings.HasPrefix(l.text, "### Requirement:"):
		r.commented = append(r.commented, place)
	case r.text != nil:
		*r.text = append(*r.text, l.text)
	}
	if r.current != nil {
		r.current.Lines = append(r.current.Lines, l.text)
	}
}

// expect notes a line that does not start as OpenSpec needs it to, apart from case, spaces and backticks.
func (r *specReader) expect(place contracts.Place, text, want, start string) {
	plain := strings.NewReplacer(" ", "", "\t", "", "`", "").Replace(strings.ToLower(text))
	if !strings.HasPrefix(plain, start) || strings.HasPrefix(text, " ") {
		r.misspelt = append(r.misspelt, misspelling{place, want})
	}
}

func (r *specReader) begin(name string, place contracts.Place) {
	requirement := Requirement{Name: name, Operation: r.operation, Place: place, section: r.section}
	r.Requirements = append(r.Requirements, requirement)
	r.current = &r.Requirements[len(r.Requirements)-1]
	r.text = &r.current.statement
}

func (r *specReader) scenario(p part) {
	if r.current == nil {
		if r.operation != Removed {
			r.Scenarios = append(r.Scenarios, p.Scenario)
		}
		return
	}
	p.Requirement = r.current.Name
	r.current.parts = append(r.current.parts, p)
	r.text = &r.current.parts[len(r.current.parts)-1].body
}

func (r *specReader) rename(item string, place contracts.Place) {
	if rest, found := labelled(item, "FROM"); found {
		from, _ := quotedRequirement(rest)
		r.Renames = append(r.Renames, Rename{From: from, Place: place})
		r.expect(place, item, "- FROM: `### Requirement: "+from+"`", "from:###requirement:")
	} else if rest, found := labelled(item, "TO"); found {
		if len(r.Renames) == 0 || r.Renames[len(r.Renames)-1].To != "" {
			r.Renames = append(r.Renames, Rename{Place: place})
		}
		to, _ := quotedRequirement(rest)
		r.Renames[len(r.Renames)-1].To = to
		r.expect(place, item, "- TO: `### Requirement: "+to+"`", "to:###requirement:")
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
