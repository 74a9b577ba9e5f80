package judge

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

func TestWhatHoldsForEveryCapability(t *testing.T) {
	lint := &contracts.Provider{
		Execution: contracts.Execution{Adapter: contracts.CommandAdapter},
		Criteria:  contracts.Criteria{Capability: contracts.StaticAnalysis},
	}
	passed, failed := []providers.Observation{{}}, []providers.Observation{{Exit: 1}}
	file := []string{"a.go"}
	for name, c := range map[string]struct {
		seen receipt.Seen
		want providers.Status
		says string
	}{
		"nothing was seen":             {receipt.Seen{}, providers.Error, "stopped"},
		"a pass":                       {receipt.Seen{Steps: passed}, providers.Pass, ""},
		"setup failed":                 {receipt.Seen{NotStarted: "setup failed"}, providers.Error, "setup failed"},
		"a pass of edited files":       {receipt.Seen{Steps: passed, Edited: file}, providers.Inconclusive, "a.go changed during"},
		"a failure of edited files":    {receipt.Seen{Steps: failed, Edited: file}, providers.Inconclusive, "a.go changed during"},
		"a pass of another work tree":  {receipt.Seen{Steps: passed, WorkTreeUse: "it read"}, providers.Inconclusive, "work tree"},
		"a pass that rewrote a file":   {receipt.Seen{Steps: passed, Rewritten: file}, providers.Inconclusive, "git tracks"},
		"a failure that rewrote one":   {receipt.Seen{Steps: failed, Rewritten: file}, providers.Fail, "exited"},
		"a pass that left a file":      {receipt.Seen{Steps: passed, Left: file}, providers.Inconclusive, `writes: ["a.go"]`},
		"a flaky pass":                 {receipt.Seen{Steps: passed, Flaky: []string{"wobbles"}}, providers.Pass, "flaky: wobbles"},
		"a failure for want of a file": {receipt.Seen{Steps: failed, Lacked: file}, providers.Fail, "commit it"},
		"one for want of a .env":       {receipt.Seen{Steps: failed, Lacked: []string{".env"}}, providers.Fail, "it: give the provider"},
	} {
		result := Ask(Question{Job: providers.Job{Provider: lint}}, c.seen).Verdict.Overall()
		assert.Equal(t, c.want, result.Status, name)
		assert.Contains(t, result.Reason+"; "+result.Next, c.says, name)
	}
}

func TestOnlyARunThatPassedIsFinal(t *testing.T) {
	p := &contracts.Provider{Criteria: contracts.Criteria{Capability: contracts.Test}}
	final := func(passed bool, now providers.Status) bool {
		return Receipt(p, &receipt.Run{Passed: passed}, Answer{Verdict: providers.Uniform(p, providers.Result{Status: now})}).Final
	}
	assert.True(t, final(true, providers.Fail))
	assert.False(t, final(false, providers.Fail))
	assert.False(t, final(true, providers.Error), "the criteria ask for a step that the run lacks")
}

func TestManyFilesAreNamedByTheirFolders(t *testing.T) {
	var files []string
	for n := range 20 {
		files = append(files, fmt.Sprintf("out/%d/page.html", n))
	}
	assert.Equal(t, `["out"]`, patternsFor(files))
	assert.Equal(t, `["out/0/page.html"]`, patternsFor(files[:1]))
}
