package ecosystem

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// manifest is what matters here of a package.json.
type manifest struct {
	Name           string
	PackageManager string
	Scripts        map[string]string
	// Workspaces is a list of patterns, or an object with one under "packages".
	Workspaces json.RawMessage

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
}

func readManifest(files fs.FS, dir string) (m manifest, err error) {
	name := path.Join(dir, "package.json")
	// A field of an unexpected type is left empty; npm is as lenient.
	var mistyped *json.UnmarshalTypeError
	if err := json.Unmarshal([]byte(read(files, name)), &m); err != nil && !errors.As(err, &mistyped) {
		return m, fmt.Errorf("%s is not JSON: %w", name, err)
	}
	return m, nil
}

func (m manifest) version(dependency string) string {
	return cmp.Or(m.DevDependencies[dependency], m.Dependencies[dependency], m.PeerDependencies[dependency], m.OptionalDependencies[dependency])
}

func (m manifest) needs(dependency string) bool { return m.version(dependency) != "" }

// below reports whether the dependency is known to be older than a major version.
func (m manifest) below(dependency string, major int) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(m.version(dependency), "^~=v"), ".")
	found, err := strconv.Atoi(first)
	return err == nil && found < major
}

// memberPatterns lists the workspace's packages, as patterns from its root.
func (d *detector) memberPatterns(dir string, m manifest) ([]string, error) {
	var listed struct{ Packages []string }
	if err := yaml.Unmarshal([]byte(d.text(dir, "pnpm-workspace.yaml")), &listed); err != nil {
		return nil, fmt.Errorf("%s: %w", path.Join(dir, "pnpm-workspace.yaml"), err)
	}
	if listed.Packages != nil || m.Workspaces == nil || json.Unmarshal(m.Workspaces, &listed.Packages) == nil {
		return listed.Packages, nil
	}
	if err := json.Unmarshal(m.Workspaces, &listed); err != nil {
		return nil, fmt.Errorf("workspaces in %s: %w", path.Join(dir, "package.json"), err)
	}
	return listed.Packages, nil
}

// packageManager returns its name, and the command that installs what the lockfile says, or fails.
func (d *detector) packageManager(dir string, m manifest) (name, install string) {
	declared, _, _ := strings.Cut(m.PackageManager, "@")
	switch {
	case d.has(dir, "pnpm-lock.yaml"):
		return "pnpm", "pnpm install --frozen-lockfile"
	case declared == "pnpm" || d.has(dir, "pnpm-workspace.yaml"):
		return "pnpm", "pnpm install --no-lockfile"
	case d.has(dir, "yarn.lock") && d.has(dir, ".yarnrc.yml"):
		return "yarn", "yarn install --immutable"
	case d.has(dir, "yarn.lock") && declared != "npm":
		return "yarn", "yarn install --frozen-lockfile"
	case d.has(dir, "package-lock.json", "npm-shrinkwrap.json"):
		return "npm", "npm ci --no-audit --no-fund"
	}
	return "npm", "npm install --no-package-lock --no-audit --no-fund"
}
