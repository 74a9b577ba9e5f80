package providers

import (
	"strings"
	"sync"

	"claude-foundation/providers/report"
)

// Runners join the parts of a name in different ways; here all of them are one.
var separators = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, separator := range []string{".py::", " > ", " › ", "::", "/", `\`, ".", "#", "_", "$"} {
		pairs = append(pairs, separator, " ")
	}
	return strings.NewReplacer(pairs...)
})

// spelling is a test's whole name, with the places where a shorter name for it may start and end.
type spelling struct {
	text string
	// scopeStarts and scopeEnd lie in the file or package; the others, in the suites and title.
	scopeStarts []int
	scopeEnd    int
	starts      []int
	ends        []int
}

func spell(c report.Case) spelling {
	var s spelling
	var text strings.Builder
	for part := range strings.FieldsFuncSeq(c.Scope, func(r rune) bool { return r == '/' || r == '\\' || r == '.' }) {
		s.scopeStarts = append(s.scopeStarts, text.Len())
		text.WriteString(separators().Replace(part))
		s.scopeEnd = text.Len()
		text.WriteByte(' ')
	}
	for i, part := range c.Path {
		if i > 0 {
			text.WriteByte(' ')
		}
		s.starts = append(s.starts, text.Len())
		if parameters := strings.IndexAny(part, "[({"); parameters > 0 && !strings.Contains(part[:parameters], " ") {
			s.ends = append(s.ends, text.Len()+len(separators().Replace(part[:parameters])))
		}
		text.WriteString(separators().Replace(part))
		s.ends = append(s.ends, text.Len())
	}
	s.text = text.String()
	return s
}

// namePattern selects tests by any run of the parts of their names, with * for any text.
type namePattern struct {
	text string
	// literals are the stretches between the stars.
	literals []string
	// path is true if the pattern could be the name of a file or a package.
	path bool
}

func newNamePattern(text string) namePattern {
	normal := separators().Replace(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "./"), ".py"))
	return namePattern{text, strings.Split(normal, "*"), strings.ContainsAny(text, "./")}
}

// selects reports whether the pattern names the test, or a suite, parent or file that holds it.
func (p namePattern) selects(s spelling) bool {
	if !strings.Contains(s.text, p.literals[0]) {
		return false
	}
	for _, end := range s.ends {
		if p.endsAt(s, end) {
			return true
		}
	}
	for _, start := range s.scopeStarts {
		if p.path && len(p.literals) == 1 && s.text[start:s.scopeEnd] == p.literals[0] {
			return true
		}
	}
	return false
}

// names reports whether the pattern names this very test, with no star.
func (p namePattern) names(s spelling) bool { return len(p.literals) == 1 && p.endsAt(s, len(s.text)) }

func (p namePattern) endsAt(s spelling, end int) bool {
	for _, start := range s.starts {
		if start <= end && fits(p.literals, s.text[start:end]) {
			return true
		}
	}
	// A star never reaches into the scope, or *login* would take every test of a project in a folder of that name.
	for _, start := range s.scopeStarts {
		if start+len(p.literals[0]) > s.scopeEnd && fits(p.literals, s.text[start:end]) {
			return true
		}
	}
	return false
}

// fits reports whether text is the literals in order, with anything between them.
func fits(literals []string, text string) bool {
	last := len(literals) - 1
	text, found := strings.CutPrefix(text, literals[0])
	if !found || last == 0 {
		return found && text == ""
	}
	for _, literal := range literals[1:last] {
		_, text, found = strings.Cut(text, literal)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(text, literals[last])
}

// holdsID is Change Loop's rule: the id stands in the title, and is not part of a longer word.
func holdsID(title, id string) bool {
	inWord := func(i int) bool {
		if i < 0 || i >= len(title) {
			return false
		}
		c := title[i]
		return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	for from := 0; id != ""; from++ {
		at := strings.Index(title[from:], id)
		if at < 0 {
			break
		}
		from += at
		if !inWord(from-1) && !inWord(from+len(id)) {
			return true
		}
	}
	return false
}
