package page

import (
	"crypto/sha256"
	_ "embed" // for the style sheet
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/render/plain"
	"claude-foundation/providers"
)

//go:embed page.css
var styleSheet string

const document = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>%s: %s</title>
<style>%s</style>
</head>
<body>
<header class="%s"><h1>%s</h1><p class="tally">%s</p>%s</header>
<nav aria-label="Sections"><ul>%s</ul></nav>
<main>
%s</main>
<footer>Written by claude-foundation. This page is a view, and no evidence itself: the signed receipts are.</footer>
</body>
</html>
`

type section struct {
	id, title string
	body      markup
}

// HTML is the report as one self-contained page.
func HTML(r Report) string {
	edits, errors, notes := r.findings()
	sections := slices.DeleteFunc([]section{
		{"blocks", "What blocks", each(explain.Causes(r.Decision), cause) + each(errors, finding)},
		{"contracts", "Contract changes", each(edits, finding)},
		{"tests", "Tests", tests(r.tests())},
		{"lines", "Changed lines", diffs(r)},
		{"waivers", "Waivers", waivers(r.Waivers)},
		{"negatives", "Blocked negatives", negatives(r.refusals())},
		{"notes", "Notes", each(r.remarks(), remark) + each(notes, finding)},
		{"claims", "Claims", grid(r)},
		{"chain", "From scenario to provider", each(r.Audits, chain)},
		{"receipts", "Receipts", receipts(r.Receipts)},
	}, func(s section) bool { return s.body == "" })
	links := each(sections, func(s section) markup { return h(`<li><a href="#%s">%s</a></li>`, s.id, s.title) })
	body := each(sections, func(s section) markup {
		return h("<section aria-labelledby=\"%s\"><h2 id=\"%s\">%s</h2>\n%s</section>\n", s.id, s.id, s.title, s.body)
	})
	// A browser hashes the style after it has made line ends alike.
	style := strings.ReplaceAll(styleSheet, "\r", "")
	sum, tally := sha256.Sum256([]byte(style)), explain.Tally(r.Decision)
	return string(h(document, base64.StdEncoding.EncodeToString(sum[:]), r.headline(), tally, markup(style),
		explain.ToneOf(explain.Verdict(r.Decision)), r.headline(), tally, facts("scope", r.scope()), links, body))
}

func cause(c explain.Cause) markup {
	body := each(c.Reasons, func(reason string) markup { return h(`<p>%s</p>`, reason) })
	body += pre(c.Changed())
	body += failures(c.Run.Failures)
	if len(c.Run.Failures) == 0 && c.Status.Worse(providers.Inconclusive) {
		body += pre(plain.Tail(c.Run.Log, logLines))
	}
	body += each(c.Run.Skips, func(s providers.Skip) markup { return h(`<p class="quiet">%s</p>`, explain.Skip(s)) })
	return h(`<article class="%s"><h3>%s %s <span class="quiet">%s</span></h3>%s%s</article>`,
		explain.ToneOf(explain.Word(c.Assessment)), badge(explain.Word(c.Assessment)), strings.Join(c.Names, ", "), c.Holds(), body, next(c.Next))
}

func failures(all []providers.Failure) markup {
	return around(`<ul class="failures">%s</ul>`, each(all, func(f providers.Failure) markup {
		place := around(` <code>%s</code>`, explain.PlaceOf(f))
		rerun := around(`<p class="next">Rerun: <code>%s</code></p>`, f.Rerun)
		return h(`<li><strong>%s</strong>%s%s%s</li>`, f.Name, place, pre(explain.MessageOf(f)), rerun)
	}))
}

func next(step string) markup { return around(`<p class="next">Next: <code>%s</code></p>`, step) }

func finding(f contracts.Finding) markup {
	diff := each(f.Detail, func(detail string) markup {
		lines := each(strings.Split(detail, "\n"), func(line string) markup { return h("%s\n", line) })
		switch {
		case strings.HasPrefix(detail, "- "):
			return h(`<del>%s</del>`, lines)
		case strings.HasPrefix(detail, "+ "):
			return h(`<ins>%s</ins>`, lines)
		}
		return lines
	})
	return h(`<article class="%s"><h3>%s %s <span class="quiet">%s</span></h3>%s%s</article>`,
		explain.ToneOf(string(f.Level)), badge(string(f.Level)), f.Message, f.Place, around(`<pre>%s</pre>`, diff), next(f.Next))
}

func remark(f explain.Fact) markup {
	return h(`<article class="%s"><h3>%s %s</h3></article>`, explain.ToneOf(f.Label), badge(f.Label), f.Text)
}

func tests(rows []testRow) markup {
	return table("Tests", testColumns, each(rows, func(t testRow) markup {
		return h(`<tr><th scope="row">%s</th><td>%s</td><td>%s</td><td>%s</td></tr>`, t.what, t.provider, strconv.Itoa(t.Count), t.names())
	}))
}

func waivers(all []gate.Waiver) markup {
	return table("Waivers", []string{"Excuses", "Reason", "By", "Until"}, each(all, func(w gate.Waiver) markup {
		return h(`<tr><th scope="row">%s</th><td>%s%s</td><td>%s</td><td class="whole">%s</td></tr>`,
			w.Subject(), w.Reason, around(`<small>%s</small>`, w.Reference), w.By, w.Expires)
	}))
}

func negatives(all []refusal) markup {
	return around(`<p class="quiet">The capture cannot support these claims. That nothing was observed is no proof that nothing happened.</p>%s`,
		table("Blocked negatives", []string{"Claim", "Effect", "Why it cannot be claimed"}, each(all, func(r refusal) markup {
			return h(`<tr><th scope="row">%s</th><td>%s</td><td>%s</td></tr>`, r.claim, r.effect, r.reason)
		})))
}
