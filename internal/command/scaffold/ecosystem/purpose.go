package ecosystem

import (
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"claude-foundation/contracts"
)

// Check is a command and what it shows. Capability is empty if that is unknown.
type Check struct {
	Command    string
	Capability contracts.Capability
}

// tools lists the programs, other than test runners, whose purpose is known.
var tools = []struct {
	shows    contracts.Capability
	programs []string
}{
	{contracts.Browser, []string{"playwright test"}},
	{contracts.StaticAnalysis, []string{
		"go vet", "go build", "staticcheck", "golangci-lint", "eslint", "tsc", "biome", "ruff", "mypy", "pyright", "flake8",
		"pylint", "cargo clippy", "cargo check", "shellcheck",
	}},
	{"security-static", []string{"gosec", "semgrep", "bandit"}},
	{contracts.SupplyChain, []string{"govulncheck", "npm audit", "pnpm audit", "yarn audit", "pip-audit", "cargo audit", "osv-scanner"}},
	{contracts.Performance, []string{"hyperfine", "cargo bench"}},
}

// Checks says what a shell command shows. A chain of known tools is split, so
// that each answers for itself; any other is kept whole, as its steps may
// prepare for one another.
func Checks(files fs.FS, command string) []Check {
	m, _ := readManifest(files, ".")
	var checks []Check
	for _, s := range steps(command) {
		checks = append(checks, Check{s.String(), shownBy(files, s, m)})
	}
	prepares := func(c Check) bool { return c.Capability == "" || builds(c.Command) }
	if !slices.ContainsFunc(checks[:len(checks)-1], prepares) && checks[len(checks)-1].Capability != "" {
		return checks
	}
	whole := Check{Command: command, Capability: checks[len(checks)-1].Capability}
	if slices.ContainsFunc(checks, func(c Check) bool { return c.Capability == contracts.Test }) {
		whole.Capability = contracts.Test
	} else if whole.Capability == "" {
		whole.Capability = namedFor(command)
	}
	return []Check{whole}
}

func builds(command string) bool {
	return strings.Contains(command, "build") || strings.Contains(command, "tsc") && !strings.Contains(command, "--noEmit")
}

func shownBy(files fs.FS, s step, m manifest) contracts.Capability {
	if s.calls("go test") > 0 && slices.ContainsFunc(s.words, func(word string) bool { return word == "-bench" || strings.HasPrefix(word, "-bench=") }) {
		return contracts.Performance
	}
	if _, at := runnerOf(s, m); at > 0 || Tests(files, ".", s.String()).Report != "" {
		return contracts.Test
	}
	for _, tool := range tools {
		if slices.ContainsFunc(tool.programs, func(program string) bool { return s.calls(program) > 0 }) {
			return tool.shows
		}
	}
	return ""
}

// namedFor goes by the words of a script's or a target's name, as in "make lint".
func namedFor(command string) contracts.Capability {
	words := strings.FieldsFunc(strings.ToLower(command), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
	}
	switch {
	case has("test", "tests", "spec", "rspec", "unittest", "pytest", "phpunit", "ctest", "bats", "jest", "vitest", "mocha", "tox"):
		return contracts.Test
	case has("lint", "typecheck", "vet"):
		return contracts.StaticAnalysis
	}
	return ""
}
