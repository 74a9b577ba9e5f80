// Package environment decides what a provider gets from this machine, and
// describes the part of it that can change a result.
//
// A description holds no path and no inherited value. It is the same in a
// terminal and in a hook, and making it again starts no process unless a
// program, a pin file or a version manager's setting has changed.
package environment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"claude-foundation/internal/sorted"
)

// Environment is what a receipt records of the machine that it was made on.
// Whatever is not installed, not set or not there has no entry.
type Environment struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
	// Tools maps a program's name to its version or the digest of its content.
	Tools map[string]string `json:"tools,omitempty"`
	// Variables and LocalInputs map a name to a digest. Those of envFrom and of files need the user's key.
	Variables   map[string]string `json:"variables,omitempty"`
	LocalInputs map[string]string `json:"localInputs,omitempty"`
	// Uncloned has the submodules that are empty folders. The workspace hash is the same with their files.
	Uncloned map[string]string `json:"uncloned,omitempty"`

	// pins are the versions that the subject asks for, by folder and tool; the provider's own folder is "".
	// They are not recorded, since the files that hold them are bound.
	pins map[string]map[string]string
}

// inProject ends the version of a tool that is installed inside the work tree.
const inProject = " (in the project)"

// The kinds of [Difference].
const (
	KindPlatform   = "platform"
	KindTool       = "tool"
	KindVariable   = "variable"
	KindLocalInput = "local input"
	KindSubmodule  = "submodule"
)

// Difference is one reason why a recorded environment is not the present one.
type Difference struct {
	Kind, Name string
	// Was and Now are set for the platform and for tools only.
	Was, Now string
	// Absent marks a tool or variable that was recorded and is not present here,
	// which a bare environment would explain. It cannot explain a missing file,
	// so a local input is never Absent.
	Absent bool
	// Pinned marks a tool that was recorded as the project pins it. An editor's PATH would explain that it differs.
	Pinned bool
	// OtherKey marks a value that may be the same, but was hidden with another key.
	OtherKey bool
}

func (d Difference) String() string {
	switch {
	case d.Kind == KindPlatform:
		return fmt.Sprintf("platform %s -> %s", d.Was, d.Now)
	case d.Kind == KindVariable && d.Absent:
		return fmt.Sprintf("variable %s is no longer set", d.Name)
	case d.OtherKey:
		return fmt.Sprintf("%s %s was recorded with another key, and cannot be compared", d.Kind, d.Name)
	case d.Kind == KindSubmodule:
		return fmt.Sprintf("submodule %s was empty then, and is filled now", d.Name)
	case d.Kind != KindTool:
		return fmt.Sprintf("%s %s changed", d.Kind, d.Name)
	case d.Absent:
		return fmt.Sprintf("%s %s -> not found", d.Name, d.Was)
	case d.Was == "":
		return fmt.Sprintf("%s not found -> %s", d.Name, d.Now)
	}
	return fmt.Sprintf("%s %s -> %s", d.Name, d.Was, d.Now)
}

// Diff lists the differences, in a fixed order. A tool that the project installs
// for itself is compared only where it is installed on both sides, or has come
// to hide another: otherwise the lockfile, which is bound, decides its version.
func Diff(recorded, now Environment) []Difference {
	var all []Difference
	if recorded.OS != now.OS || recorded.Arch != now.Arch {
		all = append(all, Difference{Kind: KindPlatform, Was: recorded.platform(), Now: now.platform()})
	}
	for _, name := range changed(recorded.Tools, now.Tools) {
		was, is := recorded.Tools[name], now.Tools[name]
		wasOwn, isOwn := strings.HasSuffix(was, inProject), strings.HasSuffix(is, inProject)
		if wasOwn && !isOwn || was == "" && isOwn {
			continue
		}
		all = append(all, Difference{
			Kind: KindTool, Name: name, Was: was, Now: is, Absent: is == "", Pinned: wasPinned(name, recorded, now),
		})
	}
	for _, name := range changed(recorded.Variables, now.Variables) {
		was, is := recorded.Variables[name], now.Variables[name]
		all = append(all, Difference{Kind: KindVariable, Name: name, Absent: is == "", OtherKey: keysDiffer(was, is)})
	}
	for _, name := range changed(recorded.LocalInputs, now.LocalInputs) {
		was, is := recorded.LocalInputs[name], now.LocalInputs[name]
		all = append(all, Difference{Kind: KindLocalInput, Name: name, OtherKey: keysDiffer(was, is)})
	}
	for _, name := range changed(recorded.Uncloned, now.Uncloned) {
		// A run that had the files stands for a clone that lacks them.
		if now.Uncloned[name] == "" {
			all = append(all, Difference{Kind: KindSubmodule, Name: name})
		}
	}
	return all
}

func (e Environment) platform() string { return e.OS + "/" + e.Arch }

func changed(a, b map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	return sorted.Set(slices.DeleteFunc(names, func(name string) bool { return a[name] == b[name] }))
}
