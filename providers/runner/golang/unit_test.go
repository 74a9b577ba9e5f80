package golang

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/providers/runner"
)

const libSource = `package lib

const Limit = 1

var first, second = note(Early), note(nil)

func note(func() int) int { return 0 }

func Early() int { return 2 }

func Idle() int { return 3 }

func Used() int { return 4 }

func Logf(format string, args ...any) { _ = 5 }

func Named() int { return 6 }
`

// scene is a package app, whose tests import lib, and enter only its function Used.
type scene struct {
	lib, tests string
	fetched    bool
}

func (s scene) unit(t *testing.T) *Unit {
	listed := `{"ImportPath": "m/lib", "Name": "lib", "Dir": "/m/lib", "Match": ["./..."], "GoFiles": ["lib.go"]}
{"ImportPath": "other", "Name": "other", "Dir": "/cache/other", "Module": {"Path": "other", "Version": "v1.0.0", "Dir": "/cache/other"}}
{"ImportPath": "m/app", "Name": "app", "Dir": "/m/app", "Match": ["./..."], "TestGoFiles": ["app_test.go"]}
{"ImportPath": "m/app [m/app.test]", "Name": "app", "ForTest": "m/app", "Imports": ["m/lib", "other"]}
{"ImportPath": "m/app.test", "Name": "main", "Imports": ["m/app [m/app.test]"]}`
	if !s.fetched {
		listed = strings.Replace(listed, `, "other"]`, "]", 1)
	}
	test := ParseTest([]string{"test", "./..."}, "")
	packages, err := ReadPackages([]byte(listed))
	require.NoError(t, err)
	list, err := NewList(packages, test)
	require.NoError(t, err)
	content := map[string][]byte{"/m/lib/lib.go": []byte(s.lib), "/m/app/app_test.go": []byte("package app\n" + s.tests)}
	outlines := map[*Listed]Outline{}
	for _, p := range list.Local {
		outlines[p], _ = NewOutline(p, content, list.MayRecord(p))
	}
	units := list.Units(test, Toolchain{GOVERSION: testedVersion + ".0"}, outlines)
	require.Len(t, units, 1)
	return units[0]
}

func (s scene) pass(t *testing.T) runner.Pass {
	u := s.unit(t)
	var record []byte
	if u.Records() {
		lib := u.local[slices.IndexFunc(u.local, func(p *Listed) bool { return path.Base(p.Dir) == "lib" })]
		record = make([]byte, u.RecordSize())
		record[0] = 1
		record[1+slices.IndexFunc(u.outlines[lib].Functions, func(f Function) bool { return f.Name == "Used" })] = 1
	}
	note := u.NewNote(record)
	note.Output = []jsontext.Value{[]byte(`{}`)}
	encoded, err := json.Marshal(note)
	require.NoError(t, err)
	return runner.Pass{Note: encoded}
}

func TestWhichEditsBindAUnit(t *testing.T) {
	plain := scene{lib: libSource}
	with := func(from, to string) scene { return scene{lib: strings.Replace(libSource, from, to, 1)} }
	for name, c := range map[string]struct {
		before    scene
		old, new  string
		ranItself bool
		binds     bool
	}{
		"nothing":                         {plain, "", "", false, false},
		"a body that it never entered":    {plain, "return 3", "return 30", false, false},
		"lines above a body it entered":   {plain, "return 3", "\nreturn 3", false, false},
		"a body that it entered":          {plain, "return 4", "return 40", false, true},
		"a constant":                      {plain, "Limit = 1", "Limit = 10", false, true},
		"a signature":                     {plain, "Idle() int", "Idle() uint", false, true},
		"a new function":                  {plain, "func Idle", "func init() {}\nfunc Idle", false, true},
		"the order of initial values":     {plain, "return 2", "return second", false, true},
		"what vet may take for Printf":    {plain, "_ = 5", "_ = 50", false, true},
		"a new literal that vet may take": {plain, "return 3", "_ = func(...any) {}; return 3", false, true},
		"a directive in a body":           {plain, "return 3", "\n//go:linkname a b\nreturn 3", false, true},
		"a body that cannot be parsed":    {plain, "return 3", "return (", false, true},
		"any body, if it ran itself":      {plain, "return 3", "return 30", true, true},

		"lines, with another module's code":      {scene{lib: libSource, fetched: true}, "return 3", "\nreturn 3", false, true},
		"a body, with another module's code":     {scene{lib: libSource, fetched: true}, "return 6", "\nreturn 60", false, false},
		"any body, if it counts allocations":     {scene{lib: libSource, tests: "var n = testing.AllocsPerRun"}, "return 3", "return 30", false, true},
		"any body, if its tests read lines":      {scene{lib: libSource, tests: "var f = runtime.CallersFrames"}, "return 3", "return 30", false, true},
		"any body, if it entered a line reader":  {with("return 4", "runtime.FuncForPC(0).FileLine(0); return 4"), "return 3", "return 30", false, true},
		"lines, if its tests read the stack":     {scene{lib: libSource, tests: "var f = runtime.Caller"}, "return 3", "\nreturn 3", false, true},
		"a body, if its tests read the stack":    {scene{lib: libSource, tests: "var f = runtime.Caller"}, "return 3", "return 30", false, false},
		"lines, if it entered a stack reader":    {with("return 4", "debug.Stack(); return 4"), "return 3", "\nreturn 3", false, true},
		"a body, if it entered a stack reader":   {with("return 4", "debug.Stack(); return 4"), "return 3", "return 30", false, false},
		"a body, beside an idle line reader":     {with("return 6", "runtime.FuncForPC(0).FileLine(0); return 6"), "return 3", "\nreturn 30", false, false},
		"any body, beside code that counts them": {with("return 6", "testing.AllocsPerRun(); return 6"), "return 3", "return 30", false, true},
		"a body, beside an idle wrapper of that": {with("Named() int {", "AllocsPerRun() int {"), "return 3", "return 30", false, false},
		"any body, beside a linker's directive":  {with("const", "//go:linkname a b\nconst"), "return 3", "return 30", false, true},
		"any body, beside a Printf interface":    {with("const", "type L interface{ Logf(string, ...any) }\nconst"), "return 3", "return 30", false, true},
	} {
		pass := c.before.pass(t)
		pass.RanItself = c.ranItself
		after := c.before
		after.lib = strings.Replace(after.lib, c.old, c.new, 1)
		reuse, why := after.unit(t).Reuse([]runner.Pass{pass})
		assert.Equal(t, c.binds, reuse == nil, name)
		assert.Equal(t, c.binds, why != "", name)
	}
}

func TestOnlyKeepsTheFlagsOfACall(t *testing.T) {
	test := ParseTest(strings.Fields("-C sub test -v -run A ./a ./b -tags x -custom c"), "")
	assert.Equal(t, "-C sub test -count=1 -json -exec=e -run A m/b -tags x -custom c", strings.Join(test.Only([]string{"m/b"}, "-exec=e").Args(), " "))
	assert.Equal(t, "-tags=x ./a ./b", strings.Join(test.ListArgs()[7:], " "))
}

func TestSomeCallsRunWhole(t *testing.T) {
	for args, splits := range map[string]bool{
		"./...": true, "-race -v -json ./...": true, "-cover=false": true,
		"-cover ./...": false, "-coverprofile c.out": false, "-failfast": false, "-exec wine": false, "a_test.go": false,
	} {
		assert.Equal(t, splits, ParseTest(strings.Fields("test "+args), "").CanSplit(), args)
	}
}
