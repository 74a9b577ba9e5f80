package suite

import (
	"path"
	"slices"
	"strings"
)

const requirements = "requirements.txt"

// Manifests are the files that make a folder a project of this kind.
func (k Kind) Manifests() []string { return manifests[k] }

var manifests = map[Kind][]string{
	Go:     {"go.mod"},
	Node:   {"package.json"},
	Python: {"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", requirements},
	Cargo:  {"Cargo.toml"},
}

// manifestKind is the kind of project that a file of this name makes, or empty.
func manifestKind(name string) Kind {
	for _, kind := range Kinds {
		if slices.Contains(manifests[kind], name) {
			return kind
		}
	}
	return ""
}

// testKind is the kind of tests that a file of this name may hold, or empty.
func testKind(name string, inTests bool) Kind {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch extension {
	case ".go":
		if strings.HasSuffix(stem, "_test") && stem[0] != '_' && stem[0] != '.' {
			return Go
		}
	case ".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx":
		if inTests || stem == "test" || strings.HasSuffix(stem, ".test") || strings.HasSuffix(stem, ".spec") {
			return Node
		}
	case ".py":
		if IsPythonTest(name) {
			return Python
		}
	case ".rs":
		return Cargo
	}
	return ""
}

// IsPythonTest reports whether pytest collects a file of this name by default.
func IsPythonTest(name string) bool {
	stem, isPython := strings.CutSuffix(name, ".py")
	return isPython && (strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test"))
}

// IsTestFolder reports whether a folder of this name is where tests are kept.
func IsTestFolder(name string) bool {
	return name == "test" || name == "tests" || name == "__tests__" || name == "spec"
}

// IsAside reports whether a folder of this name holds no tests of the project's own.
func IsAside(name string) bool {
	if name == "__tests__" {
		return false
	}
	if name[0] == '.' || name[0] == '_' || strings.Contains(name, "{{") {
		return true
	}
	switch name = strings.ToLower(name); name {
	case "node_modules", "bower_components", "site-packages", "venv", "dist", "deps", "external", "extern",
		"third_party", "third-party", "thirdparty", "3rdparty", "test-data", "test_data", "doc", "docs":
		return true
	}
	// These count as one word of a name too, as in template-react or basic_example.
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		switch strings.TrimSuffix(word, "s") {
		case "example", "sample", "demo", "fixture", "testdata", "template", "starter", "boilerplate",
			"playground", "bench", "benche", "benchmark", "vendor", "vendored":
			return true
		}
	}
	return false
}
