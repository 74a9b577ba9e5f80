package audit

import (
	"strings"

	"claude-foundation/contracts"
)

// paraphrases finds the claim that says what a title says in other words. It
// compares runs of three characters, which needs no word breaks or stemming.
type paraphrases struct {
	claims    []contracts.Claim
	byTrigram claimIndex
}

// indexParaphrases leaves out the claims that are worded as some scenario is:
// a similar title is that scenario's sibling, and needs its own claim.
func indexParaphrases(claims []contracts.Claim, scenarios []Scenario) paraphrases {
	titles := map[string]bool{}
	for _, scenario := range scenarios {
		titles[looseForm(exactForm(scenario.Name))] = true
	}
	p := paraphrases{claims, claimIndex{}}
	for i, claim := range claims {
		if !titles[looseForm(exactForm(claim.Scenario))] {
			for trigram := range trigrams(string(claim.ID) + " " + claim.Scenario) {
				p.byTrigram.add(trigram, i)
			}
		}
	}
	return p
}

// nearest is the claim that holds most of the title, if that is half or more.
func (p paraphrases) nearest(title string) (id contracts.ClaimID) {
	wanted, shared := trigrams(title), make([]int, len(p.claims))
	for trigram := range wanted {
		for _, i := range p.byTrigram[trigram] {
			shared[i]++
		}
	}
	best := 0
	for i, count := range shared {
		if count > best && 2*count >= len(wanted) {
			best, id = count, p.claims[i].ID
		}
	}
	return id
}

func trigrams(text string) map[string]bool {
	runes := []rune(" " + strings.Join(words(exactForm(text)), " ") + " ")
	set := map[string]bool{}
	for i := 3; i <= len(runes); i++ {
		set[string(runes[i-3:i])] = true
	}
	return set
}
