package page

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// saying is a blocked report with one text in every place that a user can fill.
func saying(text string, claims int) Report {
	failures := []providers.Failure{{Name: text, Message: text}}
	standing := gate.Assessment{
		Result:  providers.Blocked(providers.Fail, text, text),
		Receipt: &receipt.Receipt{Verdict: providers.Verdict{Failures: failures}, Attestation: &receipt.Attestation{Observed: text, References: []string{text}}},
	}
	r := Report{
		Audits:   []audit.Report{{ChangeID: text, Scenarios: []audit.Scenario{{Name: text}}}},
		Receipts: []check.Shown{{Provider: text, Status: providers.Fail, Receipt: standing.Receipt}},
	}
	r.Change, r.Target = text, text
	for i := range claims {
		name := fmt.Sprint(text, i)
		r.Providers = append(r.Providers, gate.ProviderState{Name: name, Assessment: standing, Failures: failures})
		r.Claims = append(r.Claims, gate.ClaimState{ID: contracts.ClaimID(name), Scenario: text, Status: providers.Fail, Evidence: []gate.Row{
			{Capability: contracts.Test, Provider: name, ProviderLabel: name, Assessment: standing},
		}})
		r.Waivers = append(r.Waivers, gate.Waiver{Waiver: contracts.Waiver{Test: text, Reason: text, By: text}})
		for _, code := range []string{gate.CodeWeakened, "other"} {
			r.Findings = append(r.Findings, contracts.Finding{Level: contracts.Error, Code: code, Message: text, Detail: []string{"- " + text}, Next: text})
		}
	}
	return r
}

var tags = regexp.MustCompile(`<[/a-z!][a-z0-9]*`)

func rendered(t require.TestingT, markdown string) string {
	var out bytes.Buffer
	require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown), &out))
	return out.String()
}

func TestUsersTextAddsNoElement(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<img src=x>", "</pre>", `"`, "'", "```", "`", "\n", "\n\n# a", "|", `\`, "*", "_", "~~", "[a](b)", "![a](b)", "&lt;",
		"www.example.com", " https://example.com", "author@example.com", "1. ", "- ", "    ", "javascript:", "%s",
	})
	plainHTML, plainMarkdown := tags.FindAllString(HTML(saying("x", 1)), -1), tags.FindAllString(rendered(t, Markdown(saying("x", 1))), -1)
	rapid.Check(t, func(t *rapid.T) {
		r := saying(strings.Join(rapid.SliceOfN(pieces, 1, 5).Draw(t, "text"), "")+"x", 1)
		require.Equal(t, plainHTML, tags.FindAllString(HTML(r), -1))
		require.Equal(t, plainMarkdown, tags.FindAllString(rendered(t, Markdown(r)), -1))
	})
}

func TestLiteralReadsAsItself(t *testing.T) {
	for _, text := range []string{`a|b \| *c* <d> &amp; $e$`, "1. one", "- two", "@team fixes #12 :tada:", "画像 2.5s"} {
		shown := html.UnescapeString(rendered(t, literal(text)))
		assert.Equal(t, "<p>"+text+"</p>\n", strings.ReplaceAll(shown, "\u2060", ""))
		assert.NotRegexp(t, `@team|#12|:tada`, shown)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	markdown := Markdown(saying(strings.Repeat("long ", 100), 300))
	assert.Less(t, len(markdown), 65536)
	assert.Contains(t, markdown, "more, which the HTML report has")
}

func TestOnlyTheImageThatAReceiptNamesIsEmbedded(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	for _, c := range []struct {
		name, signed, stored, why string
		room                      int64
	}{
		{"a.PNG", png, png, "", 8},
		{"a.png", png, png, "the page has no room for it", 7},
		{"a.png", png, png + "!", "it is not the file that the receipt names", 99},
		{"a.png", "<svg/>", "<svg/>", "it is no image", 99},
	} {
		file, sum := filepath.Join(t.TempDir(), "artifact"), sha256.Sum256([]byte(c.signed))
		require.NoError(t, os.WriteFile(file, []byte(c.stored), 0o600))
		figure, why := (&gallery{c.room}).embed(receipt.Artifact{Name: c.name, SHA256: receipt.Digest(hex.EncodeToString(sum[:]))}, file)
		assert.Equal(t, c.why, why)
		assert.Equal(t, c.why == "", strings.Contains(string(figure), "data:image/png;base64,"))
	}
}
