package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/scaffold/ecosystem"
)

// standing is the pair of files that Init writes.
type standing struct {
	setup   []string
	entries []*entry
}

// entry is a provider, and what the trial showed of it.
type entry struct {
	*contracts.Provider
	// found is the number of tests that ran.
	found int
	// wanted are the variables that skipped tests asked for.
	wanted []string
	off    bool
}

// standingClaims has one claim for each capability that detection wires.
var standingClaims = []struct {
	capability   contracts.Capability
	id, scenario string
}{
	{contracts.Test, "tests-pass", "The tests run, and pass"},
	{contracts.Browser, "browser-tests-pass", "The browser tests run, and pass"},
	{contracts.StaticAnalysis, "static-checks-pass", "Linters and type checks find nothing"},
}

func newStanding(project ecosystem.Project) *standing {
	s, taken := &standing{setup: project.Setup}, names{}
	for _, p := range project.Providers {
		p.Name = taken.take(p.Name)
		s.entries = append(s.entries, &entry{Provider: p})
	}
	return s
}

func (s *standing) files() map[string][]byte {
	return map[string][]byte{contracts.EvidenceFile: []byte(s.evidence()), contracts.ExecutionFile: []byte(s.execution())}
}

func (s *standing) evidence() string {
	var text strings.Builder
	text.WriteString("# What this project always promises. execution.yaml says how each claim is shown.\nversion: 2\nclaims:\n")
	for _, claim := range standingClaims {
		wired := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return e.Capability != claim.capability })
		if len(wired) == 0 {
			continue
		}
		block := fmt.Sprintf("- id: %s\n  scenario: %s\n  impact: medium\n  capabilities: [%s]\n", claim.id, claim.scenario, claim.capability)
		text.WriteString(indented(block, !slices.ContainsFunc(wired, func(e *entry) bool { return !e.off })))
	}
	return text.String()
}

func (s *standing) execution() string {
	var text strings.Builder
	text.WriteString("# How the claims in evidence.yaml are shown. Run them with: claude-foundation prove\nversion: 1\n")
	if len(s.setup) > 0 {
		text.WriteString("# Runs in the clean checkout, and again when a file that it read changes.\n" + field("setup", strings.Join(s.setup, "\n"), ""))
	}
	text.WriteString("providers:\n")
	for _, e := range s.entries {
		if e.off {
			text.WriteString("  # This did not pass when the file was written. Uncomment it, and its claim, once it does.\n")
		}
		text.WriteString(indented(e.Name+":\n"+indented(e.fields(), false), e.off))
	}
	return text.String()
}

func (e *entry) fields() string {
	text := field("capability", e.Capability, "") + field("dir", e.Dir, "") +
		field("command", e.Command.Shell, "") + field("command", e.Command.Argv, "") +
		field("report", e.Report, "") + field("reportFormat", e.ReportFormat, "") + field("env", e.Env, "") +
		field("minimum", e.Minimum, fmt.Sprintf("%d ran at first; under this floor, the gate blocks", e.found)) +
		field("inputs", e.Inputs, "drop an exclusion when it comes to depend on that package") +
		field("localInputs", e.LocalInputs, "keep it in .gitignore; an edit still calls for a new run") +
		field("writes", e.Writes, "left behind by a run, and not ignored")
	if len(e.wanted) > 0 {
		text += "# " + field("envFrom", e.wanted, "skipped tests ask for this; use secrets for a credential")
	}
	return text
}

// field prints "key: value", a list or a map on one line, or nothing if the value is empty.
func field[V string | int | []string | map[string]string | contracts.Capability | contracts.ReportFormat](key string, value V, comment string) string {
	var node yaml.Node
	_ = node.Encode(value) // none of these types can fail, here or below
	if len(node.Content) == 0 && (node.Value == "" || node.ShortTag() == "!!int" && node.Value == "0") {
		return ""
	}
	if node.LineComment = comment; len(node.Content) > 0 {
		node.Style = yaml.FlowStyle
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(map[string]*yaml.Node{key: &node})
	return text.String()
}

func indented(block string, commented bool) (text string) {
	prefix := "  "
	if commented {
		prefix = "  # "
	}
	for line := range strings.Lines(block) {
		text += prefix + line
	}
	return text
}
