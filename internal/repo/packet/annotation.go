package packet

import (
	"regexp"
	"strings"
	"sync"

	"claude-foundation/contracts"
)

// taskToken finds, leftmost first, a comment, an annotation (whose brackets may
// nest once or twice, as in app/[[...slug]]/x), a "verify:" with the code span
// after it, or another code span, inside which nothing is special.
var taskToken = sync.OnceValue(func() *regexp.Regexp {
	const (
		names = `claims?|paths|repo|kind|depends|resources|key|model|input-schema|output-schema`
		value = `(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*`
		span  = "``.+?``|`[^`]+`"
	)
	return regexp.MustCompile(`(?i)<!--(?:[^<]|<[^!])*?-->` +
		"|`?" + `\[\s*(` + names + `)\s*:(` + value + `)\]` + "`?" +
		`|([*_]*\bverify[*_]*\s*:[*_]*)\s*(` + span + `)?|` + span)
})

// read fills in the task from its text.
func (t *Task) read(paragraphs []string) {
	seen := map[contracts.ClaimID]bool{}
	for i, paragraph := range paragraphs {
		description := t.readParagraph(paragraph, seen)
		if i == 0 {
			t.Title = strings.Trim(description, " —–-:(")
		}
	}
}

// readParagraph returns the words before "verify:", less annotations.
func (t *Task) readParagraph(paragraph string, seen map[contracts.ClaimID]bool) string {
	var plain strings.Builder
	var span string
	copied, verifyAt, afterLabel := 0, -1, 0
	for _, match := range taskToken().FindAllStringSubmatchIndex(paragraph, -1) {
		group := func(n int) string { return paragraph[max(match[2*n], 0):max(match[2*n+1], 0)] }
		plain.WriteString(paragraph[copied:match[0]])
		copied = match[1]
		switch {
		case group(1) != "":
			t.annotate(group(1), group(2), seen)
		case group(3) != "":
			verifyAt = plain.Len()
			afterLabel = verifyAt + len(group(3))
			span = group(4)
			fallthrough
		case !strings.HasPrefix(group(0), "<!--"):
			plain.WriteString(group(0))
		}
	}
	words := plain.String() + paragraph[copied:]
	if verifyAt >= 0 {
		t.verify(span, strings.TrimSpace(words[afterLabel:]))
		words = words[:verifyAt]
	}
	return strings.Join(strings.Fields(words), " ")
}

func (t *Task) annotate(name, value string, seen map[contracts.ClaimID]bool) {
	switch strings.ToLower(name) {
	case "claims", "claim":
		for item := range strings.SplitSeq(value, ",") {
			if id := contracts.ClaimID(strings.Trim(item, " \t`")); id != "" && !seen[id] {
				t.Claims = append(t.Claims, id)
				seen[id] = true
			}
		}
	case "repo":
		if id := strings.TrimSpace(value); id != contracts.RootRepository {
			t.Repository = id
		}
	}
}

// verify takes what follows "verify:", and the code span that it starts with, if any.
func (t *Task) verify(span, all string) {
	fence := span[:len(span)-len(strings.TrimLeft(span, "`"))]
	command := strings.TrimSpace(strings.TrimSuffix(span[len(fence):], fence))
	switch {
	case t.Verify != "" || strings.EqualFold(strings.Trim(all, "`."), "existing"):
	case command != "" && strings.Trim(strings.TrimPrefix(all, span), " \t.;,)—–-。") == "":
		t.Verify, t.VerifyProse = command, ""
	default:
		t.VerifyProse = all
	}
}
