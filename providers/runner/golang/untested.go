package golang

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Untested is a named package that has no tests. Go test only compiles and vets it.
type Untested struct {
	*Listed
	// Checked covers all that decides whether that succeeds. It is empty if that is not known.
	Checked string
}

// Untested lists those of a call. Outlines must have every local package.
func (l List) Untested(t Test, toolchain Toolchain, outlines map[*Listed]Outline) (all []Untested) {
	for _, p := range l.Named {
		if p.hasTests() {
			continue
		}
		u := l.unit(p, t, toolchain, outlines)
		parts := []string{u.build, u.checked()}
		for _, imported := range u.local {
			parts = append(parts, cmp.Or(outlines[imported].Shape, outlines[imported].Source))
		}
		untested := Untested{Listed: p}
		if u.Unbounded() == "" {
			untested.Checked = digest(parts...)
		}
		all = append(all, untested)
	}
	return all
}

// Lines are what go test -json prints of the package, if it compiles and passes vet.
func (u Untested) Lines() (lines []jsontext.Value) {
	type line struct {
		Time            time.Time
		Action, Package string
		Output          string `json:",omitempty"`
	}
	text := "?   \t" + u.ImportPath + "\t[no test files]\n"
	for _, l := range []line{{Action: "start"}, {Action: "output", Output: text}, {Action: "skip"}} {
		l.Time, l.Package = time.Now(), u.ImportPath
		encoded, _ := json.Marshal(l) // An import path is always valid text.
		lines = append(lines, encoded)
	}
	return lines
}
