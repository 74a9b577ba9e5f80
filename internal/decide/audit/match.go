package audit

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/packet"
)

// exactForm ignores only letter case, spacing and Unicode's equivalent spellings.
func exactForm(title string) string {
	folded := strings.ToLower(title)
	if len(title) != utf8.RuneCountInString(title) { // ASCII, the usual case, needs no tables
		folded = norm.NFKC.String(cases.Fold().String(norm.NFKC.String(title)))
	}
	return strings.Join(strings.Fields(folded), " ")
}

// words drops the punctuation of an exact form. Marks stay: in Thai or Hindi
// they are the vowels.
func words(exact string) []string {
	return strings.FieldsFunc(exact, func(r rune) bool {
		isMark := unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !isMark
	})
}

// looseForm also ignores where words break, which Thai and Japanese do not
// mark, except between digits: 1.5 is not 15.
func looseForm(exact string) string {
	var loose []byte
	isDigit := func(b byte) bool { return '0' <= b && b <= '9' }
	for _, word := range words(exact) {
		if len(loose) > 0 && isDigit(loose[len(loose)-1]) && isDigit(word[0]) {
			loose = append(loose, ' ')
		}
		loose = append(loose, word...)
	}
	return string(loose)
}

// matches are the positions of the claims that one scenario matches.
type matches struct {
	key    string
	claims []int
}

// match pairs each scenario with the claims that bear its title. Punctuation
// counts only where it is all that tells two of the scenarios apart, as in
// "x > 0" and "x < 0", or all that a title has.
func match(scenarios []packet.Scenario, claims []contracts.Claim) []matches {
	if len(scenarios) == 0 {
		return nil
	}
	byExact, byLoose := claimIndex{}, claimIndex{}
	for i, claim := range claims {
		for _, title := range append([]string{string(claim.ID), claim.Scenario}, claim.Scenarios...) {
			exact := exactForm(title)
			byExact.add(exact, i)
			byLoose.add(looseForm(exact), i)
		}
	}
	exact, loose := make([]string, len(scenarios)), make([]string, len(scenarios))
	spelling, ambiguous := map[string]string{}, map[string]bool{"": true}
	for i, scenario := range scenarios {
		exact[i] = exactForm(scenario.Title)
		loose[i] = looseForm(exact[i])
		if other, seen := spelling[loose[i]]; seen && other != exact[i] {
			ambiguous[loose[i]] = true
		}
		spelling[loose[i]] = exact[i]
	}
	found := make([]matches, len(scenarios))
	for i := range scenarios {
		if ambiguous[loose[i]] {
			found[i] = matches{exact[i], byExact[exact[i]]}
		} else {
			found[i] = matches{strings.Join(words(exact[i]), " "), byLoose[loose[i]]}
		}
	}
	return found
}

// claimIndex lists, for a piece of text, the positions of the claims that have it.
type claimIndex map[string][]int

// add takes claims in order, and keeps each once.
func (x claimIndex) add(key string, claim int) {
	if known := x[key]; key != "" && (len(known) == 0 || known[len(known)-1] != claim) {
		x[key] = append(known, claim)
	}
}
