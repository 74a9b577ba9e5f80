package attest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// Statement is what a person says of a provider, in Change Loop's terms.
type Statement struct {
	Status providers.Status
	// Claims limits the statement; empty means all that the provider serves.
	Claims     []string
	Observed   string
	Source     string
	Artifacts  []string
	References []string

	Reviewer string
	// UnresolvedBlockers is nil unless it was stated.
	UnresolvedBlockers *int
	Implementers       []string
	// Provenance are implementers as JSON objects with an "identity".
	Provenance []string
	ScopePaths []string

	Acceptor string
	Criteria []string

	Discovered, Minimum int
	InputMode           contracts.InputMode
	// Details holds the values of [Details] that were given.
	Details map[string]string
}

// Details are the further facts that a statement may carry.
var Details = []struct{ Flag, Usage string }{
	{"decision", `an acceptance's decision: "accept"`},
	{"classification", "how a mutant was caught: behavioral-kill or test-failure"},
	{"foreground-required", "whether the browser had to be in the foreground: yes or no"},
	{"foreground-available", "whether it was: yes or no"},
	{"verified-findings", "how many findings the review verified"},
	{"reviewer-type", "human (the default) or ai"},
	{"reviewer-provider-family", "the maker of the model that reviewed"},
	{"reviewer-model-family", "that model's family"},
	{"reviewer-model", "that model"},
	{"reviewer-session", "the conversation in which it reviewed"},
	{"subject-provider-family", "the maker of the model that did the work"},
	{"subject-model-family", "that model's family"},
	{"subject-model", "that model"},
	{"subject-session", "the conversation in which it did the work"},
}

// needs collects what a statement lacks, to tell it all at once.
type needs []string

func (n *needs) unless(holds bool, what string) {
	if !holds {
		*n = append(*n, what)
	}
}

func stated(text string) bool { return strings.TrimSpace(text) != "" }

// check fails unless a statement has all that evidence recorded by hand needs.
func (s Statement) check(p *contracts.Provider) error {
	var lacks needs
	switch s.Status {
	case providers.Pass:
		s.checkPass(p, &lacks)
	case providers.Fail, providers.Error, providers.Inconclusive:
	default:
		return fmt.Errorf("the status must be pass, fail, error or inconclusive, not %q", s.Status)
	}
	for _, artifact := range s.Artifacts {
		lacks.unless(isFile(artifact), fmt.Sprintf("an --artifact that is a file, which %q is not", artifact))
	}
	for _, reference := range s.References {
		lacks.unless(isAddress(reference) || isFile(reference),
			fmt.Sprintf("a --reference that is a URL or a file, which %q is not", reference))
	}
	for _, provenance := range s.Provenance {
		lacks.unless(identityIn(provenance) != "", `a --subject-provenance that is JSON with an "identity"`)
	}
	if len(lacks) == 0 {
		return nil
	}
	return fmt.Errorf("recording %s for %s needs:\n  %s", s.Status, p.Name, strings.Join(lacks, "\n  "))
}

func (s Statement) checkPass(p *contracts.Provider, lacks *needs) {
	lacks.unless(stated(s.Observed), "--observed, with what was seen")
	lacks.unless(len(s.Artifacts)+len(s.References) > 0, "an --artifact or a --reference, where others can see it")
	for _, file := range s.files() {
		lacks.unless(!strings.Contains(file, ".foundation/prototypes/") && !strings.Contains(file, ".foundation/previews/"),
			"evidence of the work itself, where "+file+" is a mock-up")
	}
	answers := func(c contracts.Capability) bool { return slices.Contains(p.Answers(), c) }
	switch {
	case answers(contracts.Review):
		s.checkReview(lacks)
	case answers(contracts.Acceptance):
		lacks.unless(stated(s.Acceptor), "--acceptor, the person who accepts")
		lacks.unless(s.Details["decision"] == "accept", "--decision accept")
		distinct := slices.Compact(slices.Sorted(slices.Values(s.Criteria)))
		lacks.unless(len(distinct) > 0 && len(distinct) == len(s.Criteria) && stated(distinct[0]),
			"a --criterion for each thing accepted, each given once")
	default:
		lacks.unless(stated(s.source()), "--source, with who or what saw it")
	}
	if answers(contracts.Discovery) {
		lacks.unless(s.Minimum > 0 && s.Discovered >= max(s.Minimum, p.Minimum),
			"--discovered N and --minimum M, with N at or above the floor")
	}
	if answers(contracts.Mutation) {
		lacks.unless(slices.Contains([]string{"behavioral-kill", "test-failure"}, s.Details["classification"]),
			"--classification behavioral-kill or test-failure")
	}
	if answers(contracts.Browser) {
		s.checkBrowser(p, lacks)
	}
}

func (s Statement) checkReview(lacks *needs) {
	lacks.unless(stated(s.Reviewer), "--reviewer, with who reviewed it")
	lacks.unless(s.UnresolvedBlockers != nil && *s.UnresolvedBlockers == 0,
		"--unresolved-blockers 0; with a blocker open, record a fail")
	kind := cmp.Or(s.Details["reviewer-type"], "human")
	lacks.unless(kind == "human" || kind == "ai", "--reviewer-type human or ai")
	if kind != "ai" {
		return
	}
	flags := []string{"reviewer-provider-family", "reviewer-model-family", "reviewer-model", "reviewer-session"}
	for _, flag := range flags {
		lacks.unless(stated(s.Details[flag]), "--"+flag+", for a review by a model")
	}
	session := s.Details["reviewer-session"]
	lacks.unless(session == "" || session != s.Details["subject-session"],
		"a --reviewer-session other than the one that did the work")
}

func (s Statement) checkBrowser(p *contracts.Provider, lacks *needs) {
	modes := []contracts.InputMode{
		contracts.BrowserAutomation, contracts.DOMEvent, contracts.OSInput, contracts.BothInputs,
	}
	lacks.unless(slices.Contains(modes, s.InputMode) && s.InputMode == cmp.Or(p.InputMode, s.InputMode),
		"--input-mode "+string(cmp.Or(p.InputMode, "browser-automation, dom-event, os-input or both")))
	required, available := s.Details["foreground-required"] == "yes", s.Details["foreground-available"] == "yes"
	if s.InputMode == contracts.OSInput || s.InputMode == contracts.BothInputs || required {
		lacks.unless(required && available, "--foreground-required yes and --foreground-available yes")
	}
}

func (s Statement) source() string { return cmp.Or(s.Source, s.Reviewer, s.Acceptor) }

func (s Statement) attestation() *receipt.Attestation {
	a := &receipt.Attestation{
		Observed:     s.Observed,
		Source:       s.source(),
		Person:       cmp.Or(s.Reviewer, s.Acceptor),
		Criteria:     s.Criteria,
		References:   slices.DeleteFunc(slices.Clone(s.References), isFile),
		Implementers: slices.Clone(s.Implementers),
		Details:      maps.Clone(s.Details),
	}
	for _, provenance := range s.Provenance {
		a.Implementers = append(a.Implementers, identityIn(provenance))
	}
	return a
}

// files are kept with the receipt. A path would mean nothing on another machine.
func (s Statement) files() []string {
	return slices.DeleteFunc(slices.Concat(s.Artifacts, s.References), func(name string) bool { return !isFile(name) })
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func isAddress(reference string) bool {
	address, err := url.Parse(reference)
	if err != nil || strings.ContainsAny(reference, " \t") {
		return false
	}
	return address.Scheme == "urn" || address.Scheme != "" && address.Host != ""
}

func identityIn(provenance string) string {
	var who struct{ Identity, Actor string }
	_ = json.Unmarshal([]byte(provenance), &who)
	return cmp.Or(who.Identity, who.Actor)
}
