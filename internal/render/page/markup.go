package page

import (
	"fmt"
	"html"
	"strings"

	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/render/plain"
)

// markup is HTML that is safe already. It stands in for html/template, whose use
// of reflection makes the linker keep every method in a binary that each push starts.
type markup string

// h fills in a fragment, escaping every argument that is not markup. Arguments
// may stand between tags and in quoted attributes, but not in a URL or a style.
func h(fragment markup, args ...any) markup {
	filled := make([]any, len(args))
	for i, arg := range args {
		if _, safe := arg.(markup); safe {
			filled[i] = arg
		} else {
			filled[i] = html.EscapeString(plain.Line(fmt.Sprint(arg)))
		}
	}
	return markup(fmt.Sprintf(string(fragment), filled...))
}

func each[T any](items []T, show func(T) markup) markup {
	var b strings.Builder
	for _, item := range items {
		b.WriteString(string(show(item)))
	}
	return markup(b.String())
}

// around wraps content in a fragment, unless there is none.
func around[T ~string](fragment markup, content T) markup {
	if content == "" {
		return ""
	}
	return h(fragment, content)
}

// badge shows a word of judgement in its tone.
func badge(word string) markup {
	return h(`<span class="badge %s">%s</span>`, explain.ToneOf(word), word)
}

// pre shows lines as they were written. It wraps, so nothing needs scrolling to.
func pre(lines []string) markup {
	return around(`<pre>%s</pre>`, each(lines, func(line string) markup { return h("%s\n", line) }))
}

// table can be scrolled by keyboard where it is wider than the window.
func table(name string, columns []string, rows markup) markup {
	if rows == "" {
		return ""
	}
	head := each(columns, func(column string) markup { return h(`<th scope="col">%s</th>`, column) })
	return h(`<div class="scroll" role="group" tabindex="0" aria-label="%s"><table><thead><tr>%s</tr></thead><tbody>%s</tbody></table></div>`, name, head, rows)
}

func facts(class string, all []explain.Fact) markup {
	return h(`<dl class="%s">%s</dl>`, class, each(all, func(f explain.Fact) markup {
		text := h("%s", f.Text)
		if f.Label == "reference" && (strings.HasPrefix(f.Text, "https://") || strings.HasPrefix(f.Text, "http://")) {
			text = h(`<a href="%s" rel="noreferrer">%s</a>`, f.Text, f.Text)
		}
		return h(`<div><dt>%s</dt><dd>%s</dd></div>`, f.Label, text)
	}))
}

// fold is a part that the reader can open and close.
func fold(open bool, summary, body markup) markup {
	if open {
		return h(`<details open><summary>%s</summary>%s</details>`, summary, body)
	}
	return h(`<details><summary>%s</summary>%s</details>`, summary, body)
}
