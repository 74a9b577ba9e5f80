// Package golang meets go test, through a wrapper for the go command.
//
// The wrapper runs go test with -json. [Printer] turns that stream back into the
// output that the user's flags ask for, and [Results] into events.
package golang

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/providers/runner"
)

// Hook puts a wrapper for go on PATH.
func Hook() runner.Hook { return runner.Hook{Programs: []string{"go"}} }

// Test is one call of go test.
type Test struct {
	// Chdir is the value of -C.
	Chdir string
	// Packages are as written. With none, go tests its own folder, and shows the output of passing tests.
	Packages []string
	// Before and After are the arguments on each side of the place where flags can be added.
	Before, After []string
	// flags has each flag that go knows, from GOFLAGS or the arguments.
	flags map[string]string
	// verbosity has the indexes in After of -v and -json, which would undo the added -json.
	verbosity []int
	// custom are the flags that it passes on to the test binary.
	custom []string
	// positions has the indexes in After of the packages.
	positions []int
	goflags   string
}

// The flags of go test and go build, by whether they take a value.
const (
	switches = "a artifacts asan benchmem buildvcs c cover failfast fullpath h help i json linkshared modcacherw msan n " +
		"race short trimpath v work x"
	valued = "C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode coverpkg " +
		"coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list " +
		"memprofile memprofilerate mod modfile mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo " +
		"pkgdir run shuffle skip tags timeout toolexec trace vet"
)

func isAmong(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

// Subcommand splits go's arguments where the subcommand's own flags may start. A -C flag has to stay before them.
func Subcommand(args []string) (name, chdir string, end int) {
	for end < len(args) {
		flag, value, hasValue := cutFlag(args[end])
		switch {
		case flag == "C" && hasValue:
			chdir = value
		case flag == "C" && end+1 < len(args):
			end++
			chdir = args[end]
		case name == "":
			name = args[end]
		default:
			return name, chdir, end
		}
		end++
	}
	return name, chdir, end
}

// cutFlag gives no name for an argument that is no flag.
func cutFlag(argument string) (name, value string, hasValue bool) {
	if !strings.HasPrefix(argument, "-") {
		return "", "", false
	}
	return strings.Cut(strings.TrimPrefix(strings.TrimLeft(argument, "-"), "test."), "=")
}

// ParseTest reads the arguments of a call of go test.
func ParseTest(args []string, goflags string) Test {
	_, chdir, end := Subcommand(args)
	t := Test{Chdir: chdir, Before: args[:end], After: args[end:], flags: map[string]string{}, goflags: goflags}
	t.parse(strings.Fields(goflags))
	t.Packages, t.positions, t.verbosity, t.custom = nil, nil, nil, nil
	t.parse(t.After)
	return t
}

func (t *Test) parse(args []string) {
	for i := 0; i < len(args); i++ {
		name, value, hasValue := cutFlag(args[i])
		if name == "v" || name == "json" {
			t.verbosity = append(t.verbosity, i)
		}
		switch {
		case name == "args" || args[i] == "--":
			t.custom = append(t.custom, args[i+1:]...)
			return
		case name == "" && len(t.custom) == 0:
			t.Packages = append(t.Packages, args[i])
			t.positions = append(t.positions, i)
		case !isAmong(name, switches) && !isAmong(name, valued):
			t.custom = append(t.custom, args[i])
		case hasValue:
			t.flags[name] = value
		case isAmong(name, switches):
			t.flags[name] = "true"
		case i+1 < len(args):
			i++
			t.flags[name] = args[i]
		}
	}
}

// Has reports whether a flag that takes no value is on.
func (t Test) Has(flag string) bool {
	on, _ := strconv.ParseBool(t.flags[flag])
	return on
}

// Value is that of a flag, or empty if it is not given.
func (t Test) Value(flag string) string { return t.flags[flag] }

// CanMeet is false for a call that runs no test, or whose output cannot be made again from JSON.
func (t Test) CanMeet() bool {
	if t.Has("c") || t.Has("n") || t.Has("h") || t.Has("help") || t.flags["list"] != "" {
		return false
	}
	return t.Has("json") || t.flags["bench"] == "" && t.flags["fuzz"] == "" && t.flags["v"] != "test2json"
}

// Args are the arguments for the real go. They turn off its test cache, which
// misses much of what a test depends on, and hides a test's reads from the observer.
func (t Test) Args() []string {
	var added []string
	if _, counted := t.flags["count"]; !counted {
		added = append(added, "-count=1")
	}
	after := slices.Clone(t.After)
	if t.CanMeet() && !t.Has("json") {
		added = append(added, "-json")
		for _, i := range slices.Backward(t.verbosity) {
			after = slices.Delete(after, i, i+1)
		}
	}
	return slices.Concat(t.Before, added, after)
}

// Rerun is the command that runs one test of a package, built as this call builds it.
func (t Test) Rerun(pkg string, path []string) string {
	words := slices.Clone(t.Before)
	for _, flag := range []string{"race", "short"} {
		if t.Has(flag) {
			words = append(words, "-"+flag)
		}
	}
	if tags := t.flags["tags"]; tags != "" {
		words = append(words, "-tags", tags)
	}
	words = append(words, "-run", runPattern(path))
	if pkg == looseFiles {
		return runner.Command(slices.Concat([]string{"go"}, words, t.Packages, t.custom)...)
	}
	return runner.Command(slices.Concat([]string{"go"}, words, []string{pkg}, t.custom)...)
}

// looseFiles is go's name for the package made of the files that its arguments list.
const looseFiles = "command-line-arguments"

func runPattern(path []string) string {
	parts := make([]string, len(path))
	for i, part := range path {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}
