package runner

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Env is a process's variables, by name.
type Env map[string]string

// ParseEnv reads NAME=value entries.
func ParseEnv(entries []string) Env {
	env := make(Env, len(entries))
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if name != "" {
			env[name] = value
		}
	}
	return env
}

// List gives sorted NAME=value entries.
func (e Env) List() []string {
	entries := make([]string, 0, len(e))
	for name, value := range e {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}

// Prepend puts a folder first in a list such as PATH, and nowhere else in it.
func (e Env) Prepend(name, folder string) {
	others := slices.DeleteFunc(filepath.SplitList(e[name]), func(entry string) bool { return entry == folder })
	e.setList(name, append([]string{folder}, others...))
}

// Unmet is a copy in which no runner is met: it lacks [FolderVariable], and what was added to PATH and its like.
func (e Env) Unmet() Env {
	env := maps.Clone(e)
	delete(env, FolderVariable)
	env.DropPreload()
	for name, value := range env {
		if strings.HasSuffix(name, "PATH") && IsAdded(value) {
			env.setList(name, slices.DeleteFunc(filepath.SplitList(value), IsAdded))
		}
	}
	return env
}

// NodeOptions is the variable through which Node preloads the script that meets its runners.
const NodeOptions = "NODE_OPTIONS"

// DropPreload takes that script out of [NodeOptions].
func (e Env) DropPreload() {
	const opening = `--require="`
	options := e[NodeOptions]
	marker := strings.Index(options, Marker)
	if marker < 0 {
		return
	}
	start := strings.LastIndex(options[:marker], opening)
	_, after, closed := strings.Cut(options[marker:], `"`)
	if start < 0 || !closed {
		return
	}
	e[NodeOptions] = strings.TrimSpace(options[:start] + strings.TrimPrefix(after, " "))
	if e[NodeOptions] == "" {
		delete(e, NodeOptions)
	}
}

// IsAdded reports whether an entry of a list is there only to meet runners.
func IsAdded(entry string) bool { return strings.Contains(entry, Marker) }

func (e Env) setList(name string, entries []string) {
	if len(entries) == 0 {
		delete(e, name)
		return
	}
	e[name] = strings.Join(entries, string(os.PathListSeparator))
}
