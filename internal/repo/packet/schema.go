package packet

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"
)

const metadataFile = ".openspec.yaml"

// Metadata is what a packet's .openspec.yaml says.
type Metadata struct {
	// Schema names an OpenSpec workflow.
	Schema string
	// SkipSpecs declares that the change alters no requirement.
	SkipSpecs bool `yaml:"skip_specs"`
	// RetireCapabilities lets archiving delete a spec that has no requirement left.
	RetireCapabilities bool `yaml:"retire_capabilities"`
}

// schema is the part of a project's own OpenSpec workflow that says where its tasks are.
type schema struct {
	Artifacts []struct{ ID, Generates string }
	Apply     struct{ Tracks string }
}

func (s schema) taskPattern() string {
	for _, artifact := range s.Artifacts {
		if artifact.Generates == s.Apply.Tracks || s.Apply.Tracks == "" && artifact.ID == "tasks" {
			return artifact.Generates
		}
	}
	return ""
}

// trackedTaskFiles lists the files that the packet's workflow keeps its tasks in.
// With none, OpenSpec reads tasks.md.
func (p *Packet) trackedTaskFiles(fsys fs.FS) []string {
	const schemas = "openspec/schemas"
	if _, err := fs.Stat(fsys, schemas); err != nil {
		return nil
	}
	name := cmp.Or(p.Schema,
		readYAML[Metadata](fsys, "openspec/config.yaml").Schema,
		readYAML[Metadata](fsys, "openspec/config.yml").Schema,
		"spec-driven")
	pattern := readYAML[schema](fsys, path.Join(schemas, name, "schema.yaml")).taskPattern()
	folder, err := fs.Sub(fsys, p.Dir)
	if pattern == "" || err != nil {
		return nil
	}
	files, _ := doublestar.Glob(folder, path.Clean(pattern), doublestar.WithFilesOnly())
	for i, file := range files {
		files[i] = path.Join(p.Dir, file)
	}
	slices.Sort(files)
	return files
}

// readYAML reads one of OpenSpec's own files. Like OpenSpec, it takes a damaged one for absent.
func readYAML[T any](fsys fs.FS, name string) T {
	var value, zero T
	text, err := readText(fsys, name)
	if err != nil || yaml.Unmarshal([]byte(text), &value) != nil {
		return zero
	}
	return value
}
