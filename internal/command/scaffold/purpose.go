package scaffold

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// check is a command and what it shows. Capability is empty if that is unknown.
type check struct {
	Command    string
	Capability contracts.Capability
}

// purposes lists the programs whose purpose is known. The first row that fits a command decides.
var purposes = []struct {
	shows    contracts.Capability
	programs []string
}{
	{contracts.Browser, []string{"playwright test"}},
	{contracts.Performance, []string{"hyperfine", "cargo bench", "-bench"}},
	{contracts.Test, []string{
		"go test", "--test", "jest", "vitest", "mocha", "ava", "tap", "tape", "pytest", "cargo test",
		"npm test", "pnpm test", "yarn test",
	}},
	{contracts.StaticAnalysis, []string{
		"go vet", "go build", "staticcheck", "golangci-lint", "eslint", "tsc", "biome", "ruff", "mypy", "pyright", "flake8",
		"pylint", "cargo clippy", "cargo check", "shellcheck",
	}},
	{"security-static", []string{"gosec", "semgrep", "bandit"}},
	{contracts.SupplyChain, []string{
		"govulncheck", "npm audit", "pnpm audit", "yarn audit", "pip-audit", "cargo audit", "osv-scanner",
	}},
}

// checksIn says what a shell command shows. A chain of known tools is split, so that
// each answers for itself; any other is kept whole, as its steps may prepare for one another.
func checksIn(command string) []check {
	var checks []check
	for _, step := range stepsOf(command) {
		checks = append(checks, check{step, shownBy(step)})
	}
	last := checks[len(checks)-1]
	prepares := func(c check) bool {
		emits := calls(c.Command, "tsc") && !calls(c.Command, "--noEmit")
		return c.Capability == "" || strings.Contains(c.Command, "build") || emits
	}
	switch {
	case last.Capability != "" && !slices.ContainsFunc(checks[:len(checks)-1], prepares):
		return checks
	case slices.ContainsFunc(checks, func(c check) bool { return c.Capability == contracts.Test }):
		return []check{{command, contracts.Test}}
	case last.Capability == "":
		return []check{{command, namedFor(command)}}
	}
	return []check{{command, last.Capability}}
}

// stepsOf splits "a && b".
func stepsOf(command string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return []string{command}
	}
	chain, isChain := file.Stmts[0].Cmd.(*syntax.BinaryCmd)
	if !isChain || chain.Op != syntax.AndStmt || file.Stmts[0].Background {
		return []string{command}
	}
	first, rest := command[:chain.OpPos.Offset()], command[chain.Y.Pos().Offset():]
	return append(stepsOf(strings.TrimSpace(first)), rest)
}

func shownBy(step string) contracts.Capability {
	if calls(step, "install", "add", "cd", "rm", "echo") {
		return ""
	}
	for _, purpose := range purposes {
		if calls(step, purpose.programs...) {
			return purpose.shows
		}
	}
	return ""
}

// calls reports whether a command has any of the programs, each with its subcommand, among its words.
func calls(command string, programs ...string) bool {
	spaced := " " + strings.NewReplacer("=", " ", "bin/", " ", "./", " ").Replace(command) + " "
	return slices.ContainsFunc(programs, func(program string) bool { return strings.Contains(spaced, " "+program+" ") })
}

// namedFor goes by the words of a script's or a target's name, as in "make lint".
func namedFor(command string) contracts.Capability {
	endsWord := func(r rune) bool { return !unicode.IsLetter(r) }
	words := strings.Join(strings.FieldsFunc(strings.ToLower(command), endsWord), " ")
	switch {
	case calls(words, "test", "tests", "spec", "rspec", "unittest", "phpunit", "ctest", "bats", "tox"):
		return contracts.Test
	case calls(words, "lint", "typecheck", "vet"):
		return contracts.StaticAnalysis
	}
	return ""
}

// buildReports is where Maven or Gradle writes its reports, if the command calls one of them.
func buildReports(command string) string {
	switch {
	case calls(command, "mvn", "mvnw"):
		return providers.MavenReports
	case calls(command, "gradle", "gradlew"):
		return providers.GradleReports
	}
	return ""
}
