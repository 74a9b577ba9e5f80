package gate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// OwnTests is the tests that a change adds or edits, as far as one provider shows them.
type OwnTests struct {
	// Files are the test files that it adds or edits.
	Files []string  `json:"files,omitempty"`
	Tests []OwnTest `json:"tests,omitempty"`
}

// OwnTest is a test that passes, and that the change has added or edited.
type OwnTest struct {
	Name string `json:"name"`
	// FailsOnBase is true if it is known to fail on the base's code.
	FailsOnBase bool `json:"failsOnBase,omitempty"`
}

// tieToWork ties a packet's new claim to the tests of its own change, where a
// standing suite has passed for it and nothing else names its tests.
func tieToWork(s Assessment, claim *Claim, need Need) (_ Assessment, tied []string) {
	own := need.Provider.Own
	isAboutTests := need.Capability.Entry().Rule == contracts.RuleCases && need.Capability != contracts.Discovery
	if !claim.NeedsWork || own == nil || !isAboutTests || s.Status != providers.Pass && !s.PassedHere {
		return s, nil
	}
	if _, named := s.Receipt.Verdict.Claims[claim.ID]; named {
		return s, nil
	}
	if len(own.Files)+len(own.Tests) == 0 {
		if need.Provider.NotYetCompared == "" {
			next := fmt.Sprintf("add a test for it or, if tests cover it already, name them in the `cases` of %s, under %s",
				need.Provider.Definition.Name, claim.ID)
			const reason = "the change adds or edits no test, so nothing shows what is new"
			s.Result = providers.Blocked(providers.Inconclusive, reason, next)
			s.final = true
			s.PassedHere = false
		}
		return s, nil
	}
	if s.PassedHere {
		return s, nil
	}
	tests := slices.DeleteFunc(slices.Clone(own.Tests), func(test OwnTest) bool { return !namesClaim(test.Name, claim) })
	isItsOwn := len(tests) > 0 || claim.IsOnly
	if len(tests) == 0 {
		tests = own.Tests
	}
	failing := slices.IndexFunc(tests, func(test OwnTest) bool { return test.FailsOnBase })
	if isItsOwn && failing >= 0 && len(s.Receipt.Flaky)+len(s.Receipt.Verdict.Excused) == 0 {
		s.Strength, s.Reason = contracts.Strong, tests[failing].Name+" passed, and fails on the base"
	}
	if len(tests) == 0 {
		return s, own.Files[:min(len(own.Files), changesListed)]
	}
	for _, test := range tests[:min(len(tests), changesListed)] {
		tied = append(tied, test.Name)
	}
	return s, tied
}

// namesClaim reports whether a test's name holds a claim's id or its scenario, however it spaces and cases the words.
func namesClaim(test string, claim *Claim) bool {
	plain := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	return slices.ContainsFunc([]string{plain(string(claim.ID)), plain(claim.Scenario)}, func(words string) bool {
		return words != "" && strings.Contains(plain(test), words)
	})
}

// hasOwnTests reports whether a claim may be tied to other tests than the rest of its packet.
func hasOwnTests(claim *Claim) bool {
	return claim.NeedsWork && slices.ContainsFunc(claim.Needs, func(need Need) bool {
		return need.Provider != nil && need.Provider.Own != nil
	})
}
