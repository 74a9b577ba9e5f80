package runner

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// These functions detect a runner that started without this tool's reporter. The observer
// sees which files each process runs and opens, and they say which of those mean that a
// runner has started, and which that the reporter was loaded, in that process or one related to it.

// Unreported ends the name of an empty file, by which a wrapper says that it lets a call pass on purpose.
const Unreported = ".unreported"

var (
	goBinary    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/go-build\d+/b\d+/[^/]+\.test$`) })
	cargoBinary = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/deps/[^/]+-[0-9a-f]{16}$`) })
)

// StartedByRunning names the runner that running a program starts, or is empty.
func StartedByRunning(program string) string {
	folder, name := path.Split(program)
	switch {
	case name == "pytest" || name == "py.test":
		return "pytest"
	case strings.HasSuffix(folder, "node_modules/.bin/") && (name == "jest" || name == "vitest" || name == "mocha"):
		return name
	case goBinary().MatchString(program):
		return "go"
	case cargoBinary().MatchString(program):
		return "cargo"
	}
	return ""
}

// StartedByOpening names the runner whose main module a file is, or is empty.
// Python tries the compiled module first, which a type checker does not.
func StartedByOpening(file string) string {
	if strings.Contains(file, "/pytest/__pycache__/__main__.") || strings.Contains(file, "/pytest/__main__.cpython-") {
		return "pytest"
	}
	return ""
}

// MetByOpening reports whether a file is a runner's events, or its plug-in.
func MetByOpening(file string) bool {
	if !IsAdded(file) {
		return false
	}
	switch stem, _, _ := strings.Cut(path.Base(file), "."); stem {
	case "foundation_pytest", "jest", "vitest", "mocha":
		return true
	}
	return strings.HasSuffix(file, ".jsonl") || strings.HasSuffix(file, Unreported)
}

// IsCommonFile reports whether a file outside the checkout is one that units use in common without
// depending on each other: a device, a runner's own file, a test's own temporary folder, or an entry of
// a cache that is keyed by content.
func IsCommonFile(file string) bool {
	for _, folder := range []string{"/dev/", "/proc/", "/sys/"} {
		if strings.HasPrefix(file, folder) {
			return !strings.HasPrefix(file, "/dev/shm/")
		}
	}
	parts := []string{
		Marker, "/go-build/", "/go/telemetry/", "/pkg/mod/", "/node-compile-cache/", "/__pycache__", "/pytest-of-",
	}
	for _, part := range parts {
		if strings.Contains(file, part) {
			return true
		}
	}
	return false
}
