package page

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/render/plain"
	"claude-foundation/providers"
)

const (
	logLines = 30
	// imageBudget keeps the page small enough to attach and to open.
	imageBudget = 16 << 20
)

// receipts shows the worst first, which also gives their screenshots the first call on the budget.
func receipts(all []check.Shown) markup {
	g := gallery{left: imageBudget}
	sorted := slices.SortedStableFunc(slices.Values(all), func(a, b check.Shown) int { return explain.WorstFirst(a.Status, b.Status) })
	return each(sorted, func(s check.Shown) markup {
		body, brief, images := facts("facts", explain.Facts(s)), "no receipt", markup("")
		if r := s.Receipt; r != nil {
			brief = explain.Join(" in ", explain.Tests(r.Verdict.Tests), explain.Milliseconds(r.DurationMs))
			if r.Execution == receipt.Manual {
				brief = "recorded"
			}
			if s.Status == providers.Stale || s.Status == providers.Missing {
				brief = "its last receipt, which does not count here: " + brief
			}
			var others []explain.Fact
			for _, artifact := range r.Artifacts {
				image, why := g.embed(artifact, s.Files[artifact.Name])
				if images += image; image == "" {
					others = append(others, explain.Fact{Label: "file", Text: explain.Join(": ", artifact.Name, why)})
				}
			}
			body = facts("facts", append(explain.Facts(s), others...)) + failures(r.Verdict.Failures) + around(`<div class="gallery">%s</div>`, images)
			if s.Status.Worse(providers.Stale) {
				body += around(`<p class="quiet">The end of the log</p>%s`, pre(plain.Tail(s.Files[receipt.LogName], logLines)))
			}
		}
		summary := h(`%s <strong id="%s">%s</strong> <span class="quiet">%s</span>`, badge(string(s.Status)), anchor(s.Provider), s.Provider, brief)
		return fold(s.Status.Worse(providers.Stale) || images != "", summary, body)
	})
}

// gallery embeds screenshots while its budget lasts.
type gallery struct{ left int64 }

// embed gives an artifact as a figure or, for an image that is left out, the reason.
// SVG is a document and no mere picture, so it is never embedded.
func (g *gallery) embed(a receipt.Artifact, file string) (figure markup, whyNot string) {
	if !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(a.Name))) {
		return "", ""
	}
	info, err := os.Stat(file)
	if err != nil {
		return "", "it is not on this machine"
	}
	if info.Size() > g.left {
		return "", "the page has no room for it"
	}
	data, _ := os.ReadFile(file)
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != string(a.SHA256) {
		return "", "it is not the file that the receipt names"
	}
	kind := http.DetectContentType(data)
	if !strings.HasPrefix(kind, "image/") {
		return "", "it is no image"
	}
	g.left -= info.Size()
	return h(`<figure><img alt="Screenshot" src="data:%s;base64,%s"><figcaption>%s</figcaption></figure>`,
		kind, markup(base64.StdEncoding.EncodeToString(data)), a.Name), ""
}
