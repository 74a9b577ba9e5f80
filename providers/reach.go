package providers

import (
	"cmp"
	"path"
	"strings"
)

// Reach has the folders whose tests a run took up, sorted, by the name of the runner that was met.
// A runner that found no test has an empty list.
type Reach map[string][]string

// ByReport stands in a [Reach] for the run's own report, whose paths may be from the root or from the command's folder.
const ByReport = "report"

// reach is what an observation shows of a command that ran in dir.
func (o Observation) reach(dir string) Reach {
	reach := Reach{}
	for _, runner := range o.Runners {
		folders := reach[runner.Name]
		for _, name := range runner.Reached {
			// Go and Cargo name packages as well as files.
			isFolder := runner.Name == "go" && !strings.HasSuffix(name, "_test.go") ||
				runner.Name == "cargo" && !strings.HasSuffix(name, ".rs")
			if !isFolder {
				name = path.Dir(name)
			}
			folders = append(folders, name)
		}
		reach[runner.Name] = folders
	}
	for _, group := range o.Groups {
		if file := cmp.Or(group.File, group.Scope); o.Source == "" && strings.Contains(file, "/") && !path.IsAbs(file) {
			folder := path.Dir(file)
			if !strings.HasPrefix(file, dir+"/") {
				folder = path.Join(dir, folder)
			}
			reach[ByReport] = append(reach[ByReport], folder)
		}
	}
	for runner, folders := range reach {
		reach[runner] = sortedSet(folders)
	}
	if len(reach) == 0 {
		return nil
	}
	return reach
}
