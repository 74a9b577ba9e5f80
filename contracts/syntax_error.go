package contracts

import (
	"cmp"
	"fmt"
	"sort"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// syntaxError says why a text is no document at all.
type syntaxError struct {
	line          int
	message, next string
}

func (e *syntaxError) Error() string {
	return fmt.Sprintf("line %d: %s; %s", e.line, e.message, e.next)
}

func tooDeep(line int) *syntaxError {
	return &syntaxError{line, fmt.Sprintf("lists and maps nest more than %d deep", MaxDepth), "flatten this value"}
}

// explain adds the likely cause to the YAML parser's message.
func explain(err error, text string) *syntaxError {
	e := &syntaxError{1, strings.TrimPrefix(err.Error(), "yaml: "),
		"check the indentation, brackets and quotes from this line on"}
	if place, cause, found := strings.Cut(e.message, ": "); found {
		if line, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
			e.line, e.message = line, cause
		}
	}
	says := func(words string) bool { return strings.Contains(e.message, words) }
	if says("expected key") || says("expected '-'") || says("unknown anchor") {
		e.line = cmp.Or(firstLineThatFails(text, err), e.line)
	}
	lineOf := func(start string) int {
		before, _, found := strings.Cut("\n"+text, "\n"+start)
		if !found {
			return 0
		}
		return strings.Count(before, "\n") + 1
	}
	conflict := lineOf("<<<<<<< ")
	fence := lineOf("```")
	comment := lineOf("//")
	tab := lineOf("\t")
	switch {
	case conflict > 0:
		return &syntaxError{conflict, "the file has an unresolved merge conflict", "resolve the conflict"}
	case fence > 0:
		return &syntaxError{fence, "the line is a Markdown code fence", "remove the lines that start with ```"}
	case comment > 0:
		return &syntaxError{comment, `"//" starts no comment in YAML or JSON`, `start it with "#", or remove it`}
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		e.next = "check the commas, brackets and quotes from this line on; JSON has no comments"
	case tab > 0:
		return &syntaxError{tab, "the line is indented with a tab, which YAML forbids", "indent with spaces"}
	case strings.Contains(text, "\u00a0"):
		e.next = "replace the file's no-break spaces (U+00A0) with plain ones"
	case says("alphabetic or numeric") || says("unknown anchor"):
		e.next = `put quotes around a value that starts with "*" or "&"`
	case says("mapping values"):
		e.next = `check the indentation, put quotes around a value that holds ": ", and start a title line with "#"`
	}
	e.message = "not valid YAML or JSON: " + e.message
	return e
}

// firstLineThatFails finds the line of a mistake that the parser puts at the start
// of the enclosing block, or nowhere. It is zero if the line is not found.
func firstLineThatFails(text string, failure error) int {
	const longest = 256 << 10 // each step of the search parses the file again
	if len(text) > longest {
		return 0
	}
	lines := strings.SplitAfter(text, "\n")
	i := sort.Search(len(lines), func(i int) bool {
		err := yaml.Unmarshal([]byte(strings.Join(lines[:i+1], "")), new(yaml.Node))
		return err != nil && err.Error() == failure.Error()
	})
	if i == len(lines) {
		return 0
	}
	return i + 1
}
