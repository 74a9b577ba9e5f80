package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"claude-foundation/contracts"
)

// exitOnly is the capability of a test command whose tests cannot be counted. Unlike test, it needs no count.
const exitOnly contracts.Capability = "integration"

// lineToFillIn stands where a provider would, if no test command was found.
const lineToFillIn = "test: {command: YOUR TEST COMMAND}"

// claimFor words the claim for a capability.
func claimFor(capability contracts.Capability) contracts.Claim {
	id, scenario := contracts.ClaimID(capability+"-passes"), "The "+string(capability)+" checks pass"
	switch capability {
	case contracts.Test:
		id, scenario = "tests-pass", "The tests run, and pass"
	case contracts.Browser:
		id, scenario = "browser-tests-pass", "The browser tests run, and pass"
	case contracts.StaticAnalysis:
		id, scenario = "static-checks-pass", "Linters and type checks find nothing"
	case exitOnly:
		id, scenario = "test-command-passes", "The test command succeeds"
	}
	return contracts.Claim{ID: id, Scenario: scenario, Impact: contracts.Medium,
		Capabilities: []contracts.Capability{capability}}
}

// capabilities lists those of the existing providers, and of the entries that pass a test.
func (s *starter) capabilities(include func(*entry) bool) (all []contracts.Capability) {
	if s.lacksTests() {
		all = append(all, contracts.Test)
	}
	for _, p := range s.existing.Providers {
		all = append(all, p.Capability)
	}
	for _, e := range s.entries {
		if include(e) {
			all = append(all, e.Capability)
		}
	}
	return contracts.Distinct(all)
}

// lacksTests reports whether the contract needs a test command, and none was found.
func (s *starter) lacksTests() bool {
	needed := len(s.existing.Claims)+len(s.existing.Providers) == 0 || slices.Contains(s.unserved(), contracts.Test)
	runsTests := func(e *entry) bool { return e.isWired() && e.Capability != contracts.StaticAnalysis }
	return needed && !slices.ContainsFunc(s.entries, runsTests)
}

// files gives the text of both. A file that was begun is added to, and keeps its comments.
func (s *starter) files() (texts map[string][]byte, err error) {
	evidence, execution := s.before[contracts.EvidenceFile], s.before[contracts.ExecutionFile]
	switch {
	case isBlank(evidence):
		evidence = after(evidence, s.evidence())
	case len(s.existing.Claims) == 0:
		var claims []contracts.Claim
		for _, capability := range s.capabilities((*entry).isWired) {
			claims = append(claims, claimFor(capability))
		}
		evidence, err = contracts.AddClaim(evidence, claims...)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case isBlank(execution):
		execution = after(execution, s.execution())
	case s.wiresAny():
		execution, err = contracts.AddWiring(execution, s.wiring())
	}
	return map[string][]byte{contracts.EvidenceFile: evidence, contracts.ExecutionFile: execution}, err
}

func after(comments []byte, text string) []byte {
	kept, _ := contracts.Text(comments)
	return []byte(strings.TrimLeft(strings.TrimSpace(kept)+"\n", "\n") + text)
}

func (s *starter) wiring() (w contracts.Wiring) {
	if s.existing.Setup.IsZero() {
		w.Setup.Shell = s.setup()
	}
	for _, e := range s.entries {
		if e.isWired() {
			w.Providers = append(w.Providers, &e.Provider)
		}
	}
	return w
}

func (s *starter) setup() string {
	var lines []string
	for _, e := range s.entries {
		for _, line := range e.Setup {
			if e.isWired() && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func (s *starter) evidence() string {
	var text strings.Builder
	text.WriteString("# What this project always promises. execution.yaml says how each claim is shown.\n")
	text.WriteString("version: 2\nclaims:\n")
	wired := s.capabilities((*entry).isWired)
	for _, capability := range s.capabilities(func(e *entry) bool { return !e.Spare }) {
		c := claimFor(capability)
		block := fmt.Sprintf("- id: %s\n  scenario: %s\n  impact: %s\n  capabilities: [%s]\n",
			c.ID, c.Scenario, c.Impact, capability)
		text.WriteString(indented(block, !slices.Contains(wired, capability)))
	}
	return text.String()
}

func (s *starter) execution() string {
	var text strings.Builder
	text.WriteString("# How the claims in evidence.yaml are shown. Run them with: claude-foundation prove\nversion: 1\n")
	if setup := s.setup(); setup != "" {
		text.WriteString("# Runs in the clean checkout, and again when a file that it read changes.\n")
		text.WriteString(field("setup", setup, ""))
	}
	text.WriteString("providers:\n")
	if s.lacksTests() {
		text.WriteString(indented(lineToFillIn+"\n", true))
	}
	for _, e := range s.entries {
		if e.off {
			text.WriteString("  # This did not pass when the file was written. Uncomment it once it does.\n")
			for _, line := range e.Setup {
				if !strings.Contains(s.setup(), line) {
					text.WriteString(indented("It needs in setup: "+line+"\n", true))
				}
			}
		}
		if !e.Spare {
			text.WriteString(indented(e.Name+":\n"+indented(e.fields(), false), e.off))
		}
	}
	return text.String()
}

func (e *entry) fields() string {
	remark := ""
	if e.Capability == exitOnly {
		remark = "only the exit code is read; with a report, make it test"
	}
	text := field("capability", e.Capability, remark) + field("dir", e.Dir, "") + field("command", e.Command.Shell, "") +
		field("report", e.Report, "") + field("reportFormat", e.ReportFormat, "") + field("env", e.Env, "") +
		field("localInputs", e.LocalInputs, "ignored by git, and given to each run")
	if len(e.wanted) > 0 {
		text += "# " + field("envFrom", e.wanted, "skipped tests ask for this; use secrets for a credential")
	}
	return text
}

// field prints "key: value", a list or a map on one line, or nothing if the value is empty.
func field[V ~string | []string | map[string]string](key string, value V, comment string) string {
	var node yaml.Node
	_ = node.Encode(value) // none of these types can fail, here or below
	if len(node.Content) == 0 && node.Value == "" {
		return ""
	}
	node.LineComment = comment
	if len(node.Content) > 0 {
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
