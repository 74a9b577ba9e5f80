package page

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"claude-foundation/contracts"
	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/render/plain"
)

const (
	// sectionBudget keeps all the sections within the 65,536 characters of a comment on GitHub.
	sectionBudget = 7000
	mostFenced    = 40
	mostInMessage = 10
	mostInLine    = 300
)

// Markdown is the report as a summary for a pull request.
func Markdown(r Report) string {
	var scope, causes, waivers, negatives, remarks []string
	for _, f := range r.scope() {
		scope = append(scope, f.Label+": "+literal(f.Text))
	}
	for _, c := range explain.Causes(r.Decision) {
		causes = append(causes, causeBlock(c))
	}
	for _, w := range r.Waivers {
		waivers = append(waivers, "- "+literal(explain.Waiver(w))+"\n")
	}
	for _, n := range r.refusals() {
		negatives = append(negatives, fmt.Sprintf("- %s (%s): %s\n", literal(n.claim), literal(n.effect), literal(n.reason)))
	}
	for _, f := range r.remarks() {
		remarks = append(remarks, "**"+f.Label+"** "+literal(f.Text)+"\n\n")
	}
	edits, errors, notes := r.findings()
	return fmt.Sprintf("## %s: %s\n\n%s\n\n", r.headline(), literal(explain.Tally(r.Decision)), strings.Join(scope, " · ")) +
		part("What blocks", "", append(causes, findingBlocks(errors)...)) +
		part("Contract changes", "", findingBlocks(edits)) +
		testRows(r) +
		part("Changed lines", "", diffBlocks(r)) +
		part("Waivers", "", waivers) +
		part("Blocked negatives", "", negatives) +
		part("Notes", "", append(remarks, findingBlocks(notes)...)) +
		claimRows(r) + receiptRows(r)
}

// part is a section with as many of its items as fit, and a count of the rest.
func part(title, head string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	text := "### " + title + "\n\n" + head
	for i, item := range items {
		if len(text)+len(item) > sectionBudget {
			text += fmt.Sprintf("\n… and %d more, which the HTML report has.", len(items)-i)
			break
		}
		text += item
	}
	return strings.TrimRight(text, "\n") + "\n\n"
}

func causeBlock(c explain.Cause) string {
	lines := slices.Concat(c.Reasons, c.Changed())
	for _, f := range c.Run.Failures {
		lines = append(lines, explain.Heading(f))
		for _, line := range explain.Details(f, mostInMessage) {
			lines = append(lines, "    "+line)
		}
	}
	for _, skip := range c.Run.Skips {
		lines = append(lines, explain.Skip(skip))
	}
	title := c.Title()
	if len(c.Claims) > 0 {
		title += " (" + c.Holds() + ")"
	}
	return "**" + literal(explain.Word(c.Assessment)) + "** " + literal(title) + "\n\n" + fenced("text", lines, c.Next)
}

func findingBlocks(findings contracts.Findings) []string {
	blocks := make([]string, len(findings))
	for i, f := range findings {
		blocks[i] = "**" + string(f.Level) + "** " + literal(explain.Join(": ", fmt.Sprint(f.Place), f.Message)) + "\n\n" + fenced("diff", f.Detail, f.Next)
	}
	return blocks
}

func claimRows(r Report) string {
	claims, capabilities := r.grid()
	columns := []string{"Claim", "Status", "Impact"}
	for _, capability := range capabilities {
		columns = append(columns, string(capability))
	}
	rows := make([]string, len(claims))
	for i, claim := range claims {
		cells := []string{claim.Label(), explain.ClaimWord(claim), string(claim.Impact)}
		for _, capability := range capabilities {
			var words []string
			for _, row := range evidenceOf(claim, capability) {
				words = append(words, explain.Word(row.Assessment))
			}
			cells = append(cells, strings.Join(words, ", "))
		}
		rows[i] = tableRow(cells...)
	}
	return part("Claims", tableHead(columns...), rows)
}

func testRows(r Report) string {
	var rows []string
	for _, t := range r.tests() {
		rows = append(rows, tableRow(t.what, t.provider, strconv.Itoa(t.Count), t.names()))
	}
	return part("Tests", tableHead(testColumns...), rows)
}

func receiptRows(r Report) string {
	rows := make([]string, len(r.Providers))
	for i, p := range r.Providers {
		var tests, took string
		if p.Receipt != nil {
			tests, took = explain.Tests(p.Tests), explain.Milliseconds(p.DurationMs)
		}
		rows[i] = tableRow(p.Label(), explain.Word(p.Assessment), tests, took, p.ReceiptID.Short())
	}
	return part("Receipts", tableHead("Provider", "Status", "Tests", "Took", "Receipt"), rows)
}

func tableHead(columns ...string) string {
	return tableRow(columns...) + "|" + strings.Repeat("---|", len(columns)) + "\n"
}

func tableRow(cells ...string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = literal(cell)
	}
	return "| " + strings.Join(escaped, " | ") + " |\n"
}

// literal makes one line of text read as itself. A word joiner, which cannot be
// seen, keeps a forge from making mentions, links and emoji of it afterwards.
func literal(text string) string {
	var b strings.Builder
	runes := []rune(strings.TrimSpace(shortened(text)))
	for i, r := range runes {
		inWord := i+1 < len(runes) && runes[i+1] != ' '
		switch {
		case r == '|':
			b.WriteString("&#124;")
		case strings.ContainsRune("\\`*_[]<>&~$#", r), i == 0 && strings.ContainsRune("+-=", r),
			strings.ContainsRune(".)", r) && !inWord && i > 0 && !slices.ContainsFunc(runes[:i], func(r rune) bool { return !unicode.IsDigit(r) }):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
		if inWord && (r == '@' || r == '#' || r == ':' && !unicode.IsDigit(runes[i+1]) || strings.EqualFold(string(runes[max(i-2, 0):i+1]), "www")) {
			b.WriteString("&#8288;")
		}
	}
	return b.String()
}

func shortened(text string) string {
	if text = plain.Line(text); len(text) > mostInLine {
		return strings.ToValidUTF8(text[:mostInLine], "") + "…"
	}
	return text
}

// fenced is a code block that nothing inside it can close. The next step ends it, whole.
func fenced(language string, lines []string, next string) string {
	var body string
	for i, line := range lines {
		if i == mostFenced || len(body) > sectionBudget/3 {
			body += fmt.Sprintf("… and %d more lines\n", len(lines)-i)
			break
		}
		body += shortened(line) + "\n"
	}
	if next != "" {
		body += "next: " + plain.Line(next) + "\n"
	}
	if body == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + language + "\n" + body + fence + "\n\n"
}
