package gate

import (
	"fmt"
	"slices"
	"strings"

	"claude-foundation/internal/evidence/receipt"
)

// SelfReview reports whether a review is by one of the change's authors, going
// by the reviewer that it names and by the holder of the key that signed it.
func SelfReview(review *receipt.Attestation, signer string, authors []string) (who string, own bool) {
	for _, reviewer := range []string{review.Person, signer} {
		for _, author := range slices.Concat(authors, review.Implementers) {
			if samePerson(reviewer, author) {
				return reviewer, true
			}
		}
	}
	return "", false
}

// samePerson compares a name, an address or "Name <address>" with another. A
// bare handle matches an address that begins with it.
func samePerson(a, b string) bool {
	for _, x := range identities(a) {
		for _, y := range identities(b) {
			if x == y || strings.HasPrefix(x, y+"@") || strings.HasPrefix(y, x+"@") {
				return true
			}
		}
	}
	return false
}

func identities(person string) []string {
	var found []string
	for _, part := range strings.FieldsFunc(strings.ToLower(person), func(r rune) bool { return r == '<' || r == '>' }) {
		part = strings.TrimPrefix(strings.Join(strings.Fields(part), " "), "@")
		if part != "" {
			found = append(found, part)
		}
	}
	return found
}

// unreviewed lists the edits to contracts and documents that a review has not seen.
func (f *Facts) unreviewed(review *receipt.Receipt, claim *Claim) []receipt.Difference {
	if review.Documents != nil {
		var changes []receipt.Difference
		for _, file := range receipt.ChangedDigests(review.Documents, f.Documents) {
			changes = append(changes, receipt.Edited(file))
		}
		return changes
	}
	if claim == nil || claim.Change == "" {
		return nil
	}
	// A review without documents was bound to the providers that a packet brings instead.
	if slices.Contains(review.Claims, receipt.Claim{ID: claim.ID, Digest: claim.Digest, Wiring: claim.Wiring}) {
		return nil
	}
	text := fmt.Sprintf("the packet's providers for claim %s changed", claim.ID)
	return []receipt.Difference{{What: "wiring", Name: string(claim.ID), Text: text}}
}
