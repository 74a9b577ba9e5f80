package tree

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// maxAlternatives bounds what the braces of one pattern may expand to.
const maxAlternatives = 4096

const special = `\*?[]{}`

// Literal returns the pattern that matches exactly path.
func Literal(path string) string {
	var pattern []byte
	for _, c := range []byte(path) {
		if strings.IndexByte(special, c) >= 0 {
			pattern = append(pattern, '\\')
		}
		pattern = append(pattern, c)
	}
	return string(pattern)
}

// Patterns are doublestar patterns, read once to be matched with many paths.
type Patterns struct{ root matcher }

// NewPatterns reads some patterns. A malformed one matches nothing.
func NewPatterns(patterns ...string) Patterns {
	var root matcher
	for _, pattern := range patterns {
		m, _ := compileOne(pattern)
		root.join(m)
	}
	return Patterns{root}
}

// Match reports whether one of the patterns matches path or a folder above it.
func (p Patterns) Match(path string) bool {
	for m := p.root; !m.none(); {
		name, below, inFolder := strings.Cut(path, "/")
		if !inFolder {
			return m.takes(name)
		}
		m, path = m.enter(name), below
	}
	return false
}

// Match is [Patterns.Match] for one pattern and one path.
func Match(pattern, path string) bool { return NewPatterns(pattern).Match(path) }

// step matches one name of a path. The steps after it match the names below.
type step struct {
	rest    string // the pattern from this step on
	text    string
	literal bool
	next    *step
}

func (s *step) isGlobstar() bool { return !s.literal && s.text == "**" }

func (s *step) matches(name string) bool {
	if s.literal {
		return s.text == name
	}
	return doublestar.MatchUnvalidated(s.text, name)
}

// matcher is what is left of some patterns on entering a folder. Matching name
// by name tells when a folder is wholly in or wholly out.
type matcher struct {
	all   bool
	steps []*step
}

func (m matcher) none() bool { return !m.all && len(m.steps) == 0 }

func (m matcher) enter(name string) matcher {
	if m.all {
		return m
	}
	var inner matcher
	for _, s := range m.steps {
		switch {
		case s.isGlobstar():
			inner.add(s)
		case !s.matches(name):
		case s.next == nil:
			return matcher{all: true}
		default:
			inner.add(s.next)
		}
	}
	return inner
}

// takes is enter(name).all, without the cost of working out the rest.
func (m matcher) takes(name string) bool {
	return m.all || slices.ContainsFunc(m.steps, func(s *step) bool { return s.next == nil && s.matches(name) })
}

// join makes m match what another matcher does, too.
func (m *matcher) join(other matcher) {
	m.all = m.all || other.all
	m.steps = append(m.steps, other.steps...)
}

func (m *matcher) add(s *step) {
	if slices.Contains(m.steps, s) {
		return
	}
	m.steps = append(m.steps, s)
	if s.isGlobstar() {
		m.add(s.next) // it may stand for no folder at all
	}
}

func compile(patterns []string) (matcher, error) {
	var m matcher
	for _, pattern := range patterns {
		one, err := compileOne(pattern)
		if err != nil {
			return matcher{}, err
		}
		m.join(one)
	}
	if m.all {
		m.steps = nil
	}
	return m, nil
}

// compiled has each pattern's matcher, since all providers share most of theirs.
var compiled sync.Map

func compileOne(pattern string) (m matcher, _ error) {
	if known, ok := compiled.Load(pattern); ok {
		return known.(matcher), nil
	}
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return m, fmt.Errorf("malformed pattern %q", pattern)
	}
	alternatives := expandBraces(pattern, nil)
	if len(alternatives) > maxAlternatives {
		return m, fmt.Errorf("pattern %q has more than %d alternatives", pattern, maxAlternatives)
	}
	for _, alternative := range alternatives {
		if first := chain(alternative); first != nil {
			m.add(first)
		} else if alternative != "" {
			m.all = true
		}
	}
	compiled.Store(pattern, m)
	return m, nil
}

// chain returns the first step of a pattern without braces, or nil if it takes the root.
func chain(pattern string) *step {
	var first *step
	for _, text := range slices.Backward(splitOutside(pattern, '/')) {
		if text == "" || text == "." || text == "**" && first == nil {
			continue
		}
		s := &step{rest: text, text: text, next: first}
		if first != nil {
			s.rest += "/" + first.rest
		}
		if name := unescape(text); Literal(name) == text {
			s.text, s.literal = name, true
		}
		first = s
	}
	return first
}

func unescape(text string) string {
	var name []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		name = append(name, text[i])
	}
	return string(name)
}

// expandBraces appends the alternatives of a pattern, which may differ in depth, to found.
func expandBraces(pattern string, found []string) []string {
	open := indexOutside(pattern, '{')
	if open < 0 || len(found) > maxAlternatives {
		return append(found, pattern)
	}
	length := indexOutside(pattern[open+1:], '}')
	if length < 0 {
		return append(found, pattern)
	}
	for _, choice := range splitOutside(pattern[open+1:][:length], ',') {
		found = expandBraces(pattern[:open]+choice+pattern[open+length+2:], found)
	}
	return found
}

func splitOutside(pattern string, separator byte) []string {
	var parts []string
	for i := indexOutside(pattern, separator); i >= 0; i = indexOutside(pattern, separator) {
		parts = append(parts, pattern[:i])
		pattern = pattern[i+1:]
	}
	return append(parts, pattern)
}

// indexOutside finds the first wanted byte that is not escaped, in a class or in braces.
func indexOutside(pattern string, wanted byte) int {
	depth, inClass := 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case inClass:
			inClass = c != ']'
		case c == wanted && depth == 0:
			return i
		case c == '[':
			inClass = true
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return -1
}
