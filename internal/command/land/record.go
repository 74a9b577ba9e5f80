package land

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"claude-foundation/internal/decide/gate"
)

// record is the page that stays with an archived packet.
func record(d gate.Decision) []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, "# Receipts for %s\n\n", markdownText(d.Change))
	fmt.Fprintf(&page, "The gate allowed this change on the workspace `%s`.\n", d.Workspace)
	page.WriteString("This page is for people, and is no evidence itself.\n\n")
	page.WriteString("| claim | capability | provider | status | strength | receipt | signer |\n")
	page.WriteString("|---|---|---|---|---|---|---|\n")
	for _, claim := range d.Claims {
		if claim.Change != d.Change {
			continue
		}
		for _, row := range claim.Evidence {
			cells := []string{
				string(claim.ID), string(row.Capability), row.Provider, string(row.Status), string(row.Strength),
				row.ReceiptID.Short(), row.Signer,
			}
			for _, cell := range cells {
				fmt.Fprintf(&page, "| %s ", cmp.Or(markdownText(cell), "-"))
			}
			page.WriteString("|\n")
		}
	}
	if len(d.Waivers) > 0 {
		page.WriteString("\n## Waivers\n\n")
	}
	for _, w := range d.Waivers {
		line := fmt.Sprintf("%s, by %s until %s: %s", w.Subject(), w.By, w.Expires, w.Reason)
		fmt.Fprintf(&page, "- %s\n", markdownText(line))
	}
	return page.Bytes()
}

// markdownText keeps users' text on one line, and from being read as markup.
func markdownText(text string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if strings.ContainsRune("\\`*_[]<>|&~", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
