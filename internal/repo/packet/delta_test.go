package packet

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

const (
	added    = "## ADDED Requirements\n"
	modified = "## MODIFIED Requirements\n"
	removed  = "## REMOVED Requirements\n"
	renamed  = "## RENAMED Requirements\n"
	steps    = "- **WHEN** it is asked\n"
)

func block(name, scenario string) string {
	return "### Requirement: " + name + "\nIt MUST hold.\n#### Scenario: " + scenario + "\n" + steps
}

func removal(name string) string { return "### Requirement: " + name + "\n**Migration**: none\n" }

func rename(from, to string) string {
	return renamed + "- FROM: `### Requirement: " + from + "`\n- TO: `### Requirement: " + to + "`\n"
}

// deltaCase is a delta to a spec with one requirement, "Login". With the runners tag, OpenSpec judges each as well.
type deltaCase struct {
	name, delta string
	// more are further files, or ones to replace, as pairs of name and content.
	more []string
	want []string
}

const mainSpec = "# Auth\n## Purpose\nWho may come in.\n## Requirements\n"

func (c deltaCase) files() fstest.MapFS {
	return tree(append([]string{
		"tasks.md", "- [x] 1.1 a", "specs/auth/spec.md", c.delta, SpecsFolder + "/auth/spec.md", mainSpec + block("Login", "old"),
	}, c.more...)...)
}

var deltaCases = []deltaCase{
	{name: "add", delta: added + block("New", "s")},
	{name: "modify", delta: modified + block("Login", "old")},
	{name: "rename and modify", delta: rename("Login", "Enter") + modified + block("Enter", "old")},
	{name: "rename by case", delta: rename("Login", "LOGIN")},
	{name: "remove by a list", delta: removed + "- `### Requirement: Login`\n**Migration**: none\n" + added + block("N", "s")},
	{name: "title under the section", delta: added + "# Title\n" + block("New", "s")},
	{name: "synced addition", delta: added + block("Login", "old")},
	{name: "synced rename", delta: rename("Enter", "Login")},
	{name: "synced removal", delta: removed + removal("Gone"), want: []string{"already-removed:2"}},
	{name: "another language", delta: added + "### Requirement: Saludo\nDEBE saludar.\n#### Escenario: uno\n" + steps, want: []string{"requirement-not-normative:2"}},
	{name: "stray requirement", delta: block("Stray", "s") + added + block("New", "s"), want: []string{"requirement-without-operation:1"}},
	{name: "commented requirement", delta: added + block("New", "s") + "<!--\n" + block("Later", "s") + "-->\n", want: []string{"commented-requirement:7"}},
	{name: "retire", delta: removed + removal("Login"),
		more: []string{".openspec.yaml", "schema: spec-driven\nretire_capabilities: true"}},
	{name: "remove the last", delta: removed + "### Requirement: Login", want: []string{"empty-spec:0", "removal-without-migration:2"}},
	{name: "nothing", delta: "# Title", want: []string{"empty-delta:0"}},
	{name: "no section", delta: block("New", "s"), want: []string{"empty-delta:0", "requirement-without-operation:1"}},
	{name: "half a rename", delta: renamed + "- FROM: `### Requirement: Login`\n", want: []string{"incomplete-rename:2"}},
	{name: "rename and remove", delta: rename("Login", "Enter") + removed + removal("login"), want: []string{"duplicate-requirement:5"}},
	{name: "add what exists", delta: added + block("Login", "s"), want: []string{"requirement-exists:2"}},
	{name: "add in another case", delta: added + block("LOGIN", "s"), want: []string{"requirement-exists:2"}},
	{name: "modify in another case", delta: modified + block("login", "old"), want: []string{"unknown-requirement:2"}},
	{name: "remove in another case", delta: removed + removal("login"), want: []string{"unknown-requirement:2"}},
	{name: "drop a scenario", delta: modified + block("Login", "other"), want: []string{"scenario-dropped:2"}},
	{name: "add and modify", delta: added + block("N", "s") + modified + block("N", "s"), want: []string{"duplicate-requirement:7"}},
	{name: "no text", delta: added + "### Requirement: It SHALL\n#### Scenario: s\n" + steps, want: []string{"requirement-without-text:2"}},
	{name: "no steps", delta: added + "### Requirement: N\nIt SHALL.\n#### Scenario: s\n", want: []string{"requirement-without-scenario:2"}},
	{name: "misspelt section", delta: "## Added Requirement\n" + block("New", "s"), want: []string{"misspelt-heading:1"}},
	{name: "misspelt requirement", delta: added + "#" + block("New", "s"), want: []string{"misspelt-heading:2"}},
	{name: "misspelt scenario", delta: added + "### Requirement: N\nIt SHALL.\n### Scenario: s\n" + steps, want: []string{"misspelt-heading:4"}},
	{name: "skipped specs", delta: added + block("New", "s"),
		more: []string{".openspec.yaml", "schema: spec-driven\nskip_specs: true"}, want: []string{"skipped-specs:0"}},
	{name: "misplaced", delta: added + block("New", "s"),
		more: []string{"specs/more.md", added + block("More", "s"), "specs/notes.md", "text"}, want: []string{"misplaced-delta:0"}},
	{name: "spec at the top", delta: added + block("New", "s"),
		more: []string{"specs/spec.md", "text"}, want: []string{"misplaced-delta:0"}},
	{name: "malformed main spec", delta: added + block("New", "s"),
		more: []string{SpecsFolder + "/auth/spec.md", added + block("Login", "old")}, want: []string{"invalid-spec:2"}},
}

func TestValidateDeltas(t *testing.T) {
	for _, c := range deltaCases {
		p, _ := Load(c.files(), RefOf(dir), nil)
		assert.Equal(t, c.want, codes(Validate(c.files(), p)), c.name)
	}
}
