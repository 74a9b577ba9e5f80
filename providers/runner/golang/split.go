package golang

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"go/version"
	"maps"
	"reflect"
	"slices"
	"strings"

	"claude-foundation/providers/runner"
)

// The flags with which every package must run: they make go write something about all of
// them, stop it early, or put a program or files of the user's between go and the tests.
const wholeFlags = "a bench blockprofile artifacts compiler cover covermode coverpkg coverprofile cpuprofile " +
	"exec failfast fuzz memprofile mutexprofile o outputdir overlay pgo toolexec trace work x"

// The flags with which the sources must be compiled as they are.
const exactFlags = "asan buildmode gcflags linkshared msan race"

// The flags that decide which files make up a package.
const listFlags = "asan mod modfile msan race tags"

// The variables that tell two calls with the same arguments apart.
const namingVariables = "CGO_ENABLED GOAMD64 GOARCH GODEBUG GOEXPERIMENT GOFLAGS GOMAXPROCS GOOS GOWORK"

func (t Test) hasAny(flags string) bool {
	return slices.ContainsFunc(strings.Fields(flags), func(flag string) bool {
		value, given := t.flags[flag]
		return given && value != "false"
	})
}

// CanSplit reports whether each package of the call may be run, or left out, by itself.
func (t Test) CanSplit() bool {
	isFile := func(argument string) bool { return strings.HasSuffix(argument, ".go") }
	return !t.hasAny(wholeFlags) && !slices.ContainsFunc(t.Packages, isFile)
}

// IsSerial reports whether the call limits how many packages run at once.
func (t Test) IsSerial() bool { return t.hasAny("p") }

// Digest identifies the call, less its packages, in any clone. Root is the checkout, and dir is where go starts.
func (t Test) Digest(root, dir string, env runner.Env) string {
	parts := []string{dir, t.Chdir, fmt.Sprint(len(t.Packages) == 0)}
	for _, flag := range slices.Sorted(maps.Keys(t.flags)) {
		parts = append(parts, flag+"="+t.flags[flag])
	}
	parts = append(parts, t.custom...)
	for name := range strings.FieldsSeq(namingVariables) {
		parts = append(parts, env[name])
	}
	return digest(strings.ReplaceAll(strings.Join(parts, "\x00"), root, ""))
}

// UnitName is that of one package in the call with the given digest.
func UnitName(call, importPath string) string { return "go " + importPath + " " + call }

// Only is the call for some of its packages, with more flags.
func (t Test) Only(packages []string, flags ...string) Test {
	args := slices.Clone(t.After)
	if len(t.positions) > 0 {
		for _, i := range slices.Backward(t.positions) {
			args = slices.Delete(args, i, i+1)
		}
		args = slices.Insert(args, t.positions[0], packages...)
	}
	return ParseTest(slices.Concat(t.Before, flags, args), t.goflags)
}

// ListArgs are the arguments with which go lists all that the call builds, for [ReadPackages].
func (t Test) ListArgs() []string {
	args := append(t.subcommand("list"), "-deps", "-test", "-buildvcs=false", "-json="+listedFields)
	for flag := range strings.FieldsSeq(listFlags) {
		if value, given := t.flags[flag]; given {
			args = append(args, "-"+flag+"="+value)
		}
	}
	return append(args, t.Packages...)
}

// OnlyTells reports whether a call of go vet, go build or go list makes nothing that a test could use: it
// only passes or fails, or hands the names of packages to a script.
func OnlyTells(args []string, toPipe bool) bool {
	subcommand, _, end := Subcommand(args)
	for _, argument := range args[end:] {
		if flag, _, _ := cutFlag(argument); flag != "" && !isAmong(flag, listFlags+" v trimpath") {
			return false
		}
	}
	// With a pattern, go build writes a program only if that is all it matches, and then where the observer sees it.
	isPattern := func(argument string) bool { return strings.HasSuffix(argument, "...") }
	onlyCompiles := subcommand == "build" && slices.ContainsFunc(args, isPattern)
	return onlyCompiles || subcommand == "vet" || subcommand == "list" && toPipe
}

// Toolchain is what go env says of the go command.
type Toolchain struct {
	GOVERSION, GOFLAGS, GOOS, GOARCH, GOHOSTOS, GOHOSTARCH string
	// The rest only decide which files make up a package.
	GOROOT, GOMOD, GOWORK, GOMODCACHE, GOEXPERIMENT, GOFIPS140, GOAMD64, GOARM64, CGO_ENABLED string //nolint:revive // go's names
}

// ToolchainArgs are the arguments with which go prints a [Toolchain].
func (t Test) ToolchainArgs() []string {
	args := append(t.subcommand("env"), "-json")
	for field := range reflect.TypeFor[Toolchain]().Fields() {
		args = append(args, field.Name)
	}
	return args
}

// subcommand starts another call of go in the same folder.
func (t Test) subcommand(name string) []string {
	if t.Chdir == "" {
		return []string{name}
	}
	return []string{name, "-C", t.Chdir}
}

// RunsHere is false if go builds for another system, and may run the tests through a program of its own choice.
func (c Toolchain) RunsHere() bool { return c.GOOS == c.GOHOSTOS && c.GOARCH == c.GOHOSTARCH }

// testedVersion is the release of Go on which binding by function has been tested.
const testedVersion = "go1.26"

func (c Toolchain) language() string {
	name, _, _ := strings.Cut(c.GOVERSION, " ")
	return version.Lang(name)
}

// CanRecord reports whether the call's tests may be built so that they record the functions that they enter.
func (t Test) CanRecord(c Toolchain) bool {
	return !t.hasAny(exactFlags) && version.Compare(c.language(), testedVersion) >= 0
}

// vetIsKnown is true if the call's vet is known to learn only one thing from the bodies
// of a package's imports: which functions are like Printf.
func (t Test) vetIsKnown(c Toolchain) bool {
	return t.flags["vet"] == "off" || t.flags["vet"] == "" && c.language() == testedVersion
}

func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return shortSum(sum.Sum(nil))
}

func shortSum(sum []byte) string { return base64.RawURLEncoding.EncodeToString(sum[:15]) }
