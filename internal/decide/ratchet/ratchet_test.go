package ratchet

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
)

const (
	key   = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
	files = `policy:
  strength: {medium: partial}
  require: {high: [review]}
  trust: [{name: ci, key: "` + key + `", for: [runs, waivers]}]
claims:
  - {id: works, scenario: It works, impact: medium, capabilities: [test, performance]}
---
setup: make deps
caches: [.next/cache]
providers:
  unit: {capability: test, command: make test, minimum: 10, inputs: [src, "!src/docs"], cases: {works: [TestA]}, envFrom: [A, B], writes: [out]}
  lint: {capability: static-analysis, command: make lint, report: lint.sarif, maxAge: 7d}
  speed: {capability: performance, command: make bench, budgets: [{name: Parse, max: 20ms}]}
  mutants: {capability: mutation, command: stryker run, threshold: 0.8}
  versus: {capability: performance, adapter: benchmark, command: make versus}
`
)

func load(t *testing.T, both string) *contracts.Contract {
	evidence, execution, _ := strings.Cut(both, "---\n")
	c, findings := contracts.Load(fstest.MapFS{contracts.EvidenceFile: {Data: []byte(evidence)}, contracts.ExecutionFile: {Data: []byte(execution)}}, ".", "", nil)
	require.Empty(t, findings.At(contracts.Error))
	return c
}

func compare(t *testing.T, from, to string) (forth, back contracts.Findings) {
	require.Contains(t, files, from)
	was, is := load(t, files), load(t, strings.Replace(files, from, to, 1))
	return Compare(was, is), Compare(is, was)
}

func TestTighteningIsFreeAndUndoingItIsNot(t *testing.T) {
	for _, edit := range [][2]string{
		{"minimum: 10", "minimum: 11"},
		{"threshold: 0.8", "threshold: 90"},
		{"make versus", "make versus, maxRegressionPercent: 5"},
		{"make versus", "make versus, timeoutMs: 1000"},
		{"make versus", "make versus, tools: [{name: database, probe: psql --version}]"},
		{"maxAge: 7d", "maxAge: 7d, failOn: warning"},
		{"impact: medium", "impact: high"},
		{"[test, performance]", "[test, performance, review]"},
		{"claims:\n", "claims:\n  - {id: new, scenario: New, impact: low, capabilities: [test]}\n"},
		{"providers:\n", "providers:\n  more: {capability: test, command: make more}\n"},
		{`[src, "!src/docs"]`, `[src, lib, "!src/docs"]`},
		{`[src, "!src/docs"]`, "[src]"},
		{`inputs: [src, "!src/docs"], `, ""},
		{"[TestA]", "[TestA, TestB]"},
		{", writes: [out]", ""},
		{"caches: [.next/cache]\n", ""},
		{"max: 20ms", "max: 15ms"},
		{"max: 20ms", "max: 900us"},
		{"maxAge: 7d", "maxAge: 1d"},
		{"maxAge: 7d", "maxAge: 7d, failOn: note"},
		{"{medium: partial}", "{medium: strong}"},
		{"{high: [review]}", "{high: [review], low: [review]}"},
		{"policy:\n", "policy:\n  cleanCheckout: true\n"},
		{"[runs, waivers]", "[runs]"},
	} {
		forth, back := compare(t, edit[0], edit[1])
		assert.Empty(t, forth, edit)
		assert.Len(t, back, 1, edit)
	}
}

func TestOtherEditsBlockEitherWay(t *testing.T) {
	for _, edit := range [][2]string{
		{"It works", "It mostly works"},
		{"make test", "make quick"},
		{"make deps", "make less"},
		{"[TestA]", "[TestB]"},
		{"name: ci", "name: other"},
		{"  trust:", "  x-trust:"},
	} {
		forth, back := compare(t, edit[0], edit[1])
		require.Len(t, forth, 1, edit)
		assert.Len(t, back, 1, edit)
		assert.Contains(t, forth[0].Next, "change waive --finding "+forth[0].Digest[:12])
	}
}

func TestWhatOnlyLooksTighterBlocks(t *testing.T) {
	for _, edit := range [][2]string{
		{"threshold: 0.8", "threshold: 50"},
		{"make test", "make test, localInputs: [conftest.py]"},
		{"make test", "make test, artifacts: [src]"},
		{"stryker run", "stryker run, tools: [{name: stryker, probe: echo 1}]"},
		{"stryker run", "stryker run, tools: [{name: node, probe: echo 1}]"},
	} {
		forth, _ := compare(t, edit[0], edit[1])
		assert.Len(t, forth, 1, edit)
	}
	raised := func(policy string) contracts.Findings {
		was := strings.Replace(files, "require: {high: [review]}", policy, 1)
		return Compare(load(t, was), load(t, strings.Replace(was, "impact: medium", "impact: high", 1)))
	}
	assert.Len(t, raised("require: {medium: [review]}"), 1)
	assert.Len(t, raised("forbidWaivers: [medium]"), 1)
	assert.Empty(t, raised("require: {medium: [review], high: [review]}"))

	edited := func(change func(was, is *contracts.Contract)) contracts.Findings {
		was, is := load(t, files), load(t, files)
		change(was, is)
		return Compare(was, is)
	}
	assert.Len(t, edited(func(was, is *contracts.Contract) {
		was.Policy.Strength[contracts.Medium], is.Policy.Strength[contracts.Medium] = contracts.Strong, contracts.Strong
		is.Claims[0].Impact = contracts.High
	}), 1, "a higher impact that accepts weaker evidence")
	assert.Len(t, edited(func(was, is *contracts.Contract) {
		was.Repositories = map[string]contracts.Repository{"client": {Path: "client"}}
		is.Repositories, is.Provider("lint").Repositories = was.Repositories, []string{"root"}
	}), 1, "a first list of repositories")
	assert.Len(t, edited(func(was, _ *contracts.Contract) {
		was.Provider("lint").Inputs = []string{"src", "openspec/specs/**"}
	}), 1, "no inputs, in place of some that bound documents")
	assert.Len(t, edited(func(was, is *contracts.Contract) {
		was.Claims[0].Capabilities = []contracts.Capability{contracts.Acceptance}
		is.Claims[0].Capabilities = was.Claims[0].Capabilities
		is.Providers = append(is.Providers, &contracts.Provider{
			Name:     "robot",
			Criteria: contracts.Criteria{Capability: contracts.Acceptance, CI: &contracts.CI{Issuer: "ci"}},
		})
	}), 1, "a CI system in place of a person")
}

func TestANewKeyIsShownAlone(t *testing.T) {
	const other = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
	forth, _ := compare(t, "trust: [", `trust: [{name: author, key: "`+other+`"}, `)
	require.Len(t, forth, 1)
	require.Len(t, forth[0].Detail, 1)
	assert.Contains(t, forth[0].Detail[0], `+ trust: {"name":"author"`)
}

func TestOrderIsNoEdit(t *testing.T) {
	for _, edit := range [][2]string{{"[A, B]", "[B, A]"}, {"[test, performance]", "[performance, test]"}, {"[runs, waivers]", "[waivers, runs]"}} {
		forth, back := compare(t, edit[0], edit[1])
		assert.Empty(t, append(forth, back...), edit)
	}
}
