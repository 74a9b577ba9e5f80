package cell

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/contracts"
)

// answer is yes, no or maybe. For two answers, min is "and", max is "or".
type answer int

const (
	no answer = iota
	maybe
	yes
)

func answerOf(truth bool) answer {
	if truth {
		return yes
	}
	return no
}

func (a answer) not() answer { return yes - a }

type (
	pattern  func(value string) answer
	patterns []pattern
)

func compile(dimension contracts.Dimension, texts []string, root string) (patterns, error) {
	root = filepath.ToSlash(root)
	var compiled patterns
	for _, text := range texts {
		var p pattern
		var err error
		switch {
		case dimension == contracts.Network:
			p, err = endpointPattern(text, root)
		case dimension == contracts.Process && !strings.Contains(text, "/"):
			p, err = namePattern(text)
		default:
			p, err = pathPattern(text, root)
		}
		if err != nil {
			return nil, fmt.Errorf("pattern %q: %w", text, err)
		}
		compiled = append(compiled, p)
	}
	return compiled, nil
}

func (ps patterns) match(values ...string) answer {
	best := no
	for _, p := range ps {
		for _, value := range values {
			best = max(best, p(value))
		}
	}
	return best
}

// selects reports whether the event goes by a name that matches. No patterns select everything.
func (ps patterns) selects(event Event) answer {
	if len(ps) == 0 {
		return yes
	}
	return max(ps.match(event.Value), ps.match(event.Aliases...))
}

// permits is stricter for files: a link inside a permitted folder does not permit its target.
func (ps patterns) permits(event Event) answer {
	if event.Dimension == contracts.Filesystem {
		return ps.match(event.Value)
	}
	return max(ps.match(event.Value), ps.match(event.Aliases...))
}

const globCharacters = `\*?[]{}`

// pathPattern reads a doublestar pattern. A plain name covers what is under it.
func pathPattern(text, root string) (pattern, error) {
	if err := validate(text); err != nil {
		return nil, err
	}
	glob := text
	if strings.HasSuffix(text, "/") || !strings.ContainsAny(text, globCharacters) {
		glob += "/**"
	}
	if !path.IsAbs(text) && !strings.HasPrefix(text, "**/") {
		glob = escape(root) + "/" + glob
	}
	glob = path.Clean(glob)
	return func(value string) answer {
		if !path.IsAbs(value) {
			value = root + "/" + value
		}
		return answerOf(doublestar.MatchUnvalidated(glob, path.Clean(value)))
	}, nil
}

// namePattern matches a program in any folder.
func namePattern(text string) (pattern, error) {
	return func(value string) answer {
		return answerOf(doublestar.MatchUnvalidated(text, path.Base(value)))
	}, validate(text)
}

func validate(glob string) error {
	if glob == "" || strings.ContainsAny(glob[:1], "~$!") {
		return errors.New("it is empty or starts with ~, $ or !, which are not expanded; write the path out")
	}
	if !doublestar.ValidatePattern(glob) {
		return doublestar.ErrBadPattern
	}
	return nil
}

func escape(literal string) string {
	var escaped []byte
	for _, b := range []byte(literal) {
		if strings.IndexByte(globCharacters, b) >= 0 {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, b)
	}
	return string(escaped)
}
