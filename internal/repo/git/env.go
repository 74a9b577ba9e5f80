package git

import (
	"path/filepath"
	"slices"
	"strings"
)

// withTrueHistory keeps replace refs and grafts from putting other content or parents behind an id.
// The setting is there because, before git 2.42, core.useReplaceRefs overrules the variable.
func withTrueHistory(environ []string, gitDir string) []string {
	settings := getenv(environ, "GIT_CONFIG_PARAMETERS") + " 'core.useReplaceRefs=false'"
	return append(environ,
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_CONFIG_PARAMETERS="+strings.TrimSpace(settings),
		"GIT_GRAFT_FILE="+filepath.Join(gitDir, homeName, "no-grafts"), // git warns of one that exists, even if empty
	)
}

// WithoutLocation drops the variables that aim git at one repository, which a
// hook inherits and must not hand on.
func WithoutLocation(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), isLocation)
}

func isLocation(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
		"GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_NO_REPLACE_OBJECTS",
		"GIT_INTERNAL_SUPER_PREFIX":
		return true
	}
	return false
}

// shapesAnswers reports whether a variable can change what git says of a repository.
func shapesAnswers(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "HOME", "XDG_CONFIG_HOME", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM":
		return true
	case "GIT_PREFIX":
		return false
	}
	return isLocation(variable) || strings.HasPrefix(name, "GIT_CONFIG_")
}

// pinLocation makes the location variables that were relative to dir hold from
// any folder, and drops those that change how git reads a path.
func pinLocation(environ []string, dir string, r *Repo) []string {
	var pinned []string
	for _, variable := range environ {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE":
			pinned = append(pinned, "GIT_DIR="+r.GitDir)
			if r.WorkTree != "" {
				pinned = append(pinned, "GIT_WORK_TREE="+r.WorkTree)
			}
		case "GIT_INDEX_FILE":
			pinned = append(pinned, name+"="+resolve(r.root(), value))
		case "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY":
			pinned = append(pinned, name+"="+resolve(dir, value))
		case "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_CONFIG":
		default:
			pinned = append(pinned, variable)
		}
	}
	return pinned
}

func getenv(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if key, value, _ := strings.Cut(variable, "="); key == name {
			return value
		}
	}
	return ""
}
