package contracts

import (
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// reader reads the values of one file. It reports a mistake and reads on, so
// that all of them are shown at once.
type reader struct {
	path     string
	findings *Findings
	// key is the one whose value is being read.
	key string
}

func (r *reader) place(n *yaml.Node) Place {
	if n == nil {
		return Place{Path: r.path}
	}
	return Place{Path: r.path, Line: n.Line}
}

func (r *reader) report(level Level, n *yaml.Node, code, message, next string) {
	*r.findings = append(*r.findings, Finding{Level: level, Code: code, Message: message, Next: next, Place: r.place(n)})
}

func (r *reader) fail(n *yaml.Node, code, message, next string) {
	r.report(Error, n, code, message, next)
}

// invalid reports what is wrong with the current key's value.
func (r *reader) invalid(n *yaml.Node, problem, next string) {
	r.fail(n, "invalid-value", quote(r.key)+" "+problem, next)
}

// mustBe reports that the current key's value is not what is wanted.
func (r *reader) mustBe(n *yaml.Node, wanted, next string) {
	found := quote(n.Value)
	switch {
	case n.Kind == yaml.MappingNode:
		found = "a map"
	case n.Kind == yaml.SequenceNode:
		found = "a list"
	case isNull(n):
		found = "empty"
	}
	r.invalid(n, "must be "+wanted+", but is "+found, next)
}

// expect reports whether a node is of this kind, and adds a finding if it is not.
func (r *reader) expect(n *yaml.Node, kind yaml.Kind, wanted string) bool {
	if strings.Contains(n.Value, "\x00") {
		r.invalid(n, "holds a NUL character", "remove it")
		return false
	}
	if n.Kind == kind && !isNull(n) {
		return true
	}
	next := "write " + wanted + " here"
	if kind == yaml.ScalarNode && n.Kind == yaml.MappingNode {
		next += `; text that holds ": " needs quotes`
	}
	r.mustBe(n, wanted, next)
	return false
}

// suggest offers the nearest known name as the next step. It stops searching
// once there are more findings than anyone reads, which keeps loading linear.
func (r *reader) suggest(word string, known []string, otherwise string) string {
	if len(*r.findings) < 100 {
		if name, ok := Nearest(word, known); ok {
			return "did you mean " + quote(name) + "?"
		}
	}
	return otherwise
}

// quote shows a user's text safely, and no more of it than helps.
func quote(text string) string {
	const most = 120
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strconv.Quote(text)
}
