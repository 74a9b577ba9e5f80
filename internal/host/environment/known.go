package environment

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// known is what this package knows of a well-known program.
type known struct {
	// versionFlag makes it print its version, and do nothing else. Without one
	// it is identified by its package or its content.
	versionFlag string
	// behind is the toolchain that does its work.
	behind string
}

var wellKnown = []struct {
	names []string
	known
}{
	{[]string{"go", "zig"}, known{versionFlag: "version"}},
	{[]string{"java", "javac"}, known{versionFlag: "-version"}},
	{[]string{"git", "bash", "make", "just", "cmake", "ninja", "gcc", "g++", "clang", "clang++",
		"node", "deno", "bun", "python", "uv", "ruff", "rustc", "rustfmt", "ruby", "perl", "php", "dotnet",
		"shellcheck", "hyperfine", "jq"}, known{versionFlag: "--version"}},
	{[]string{"golangci-lint"}, known{versionFlag: "--version", behind: "go"}},
	{[]string{"gofmt", "gotestsum", "staticcheck", "govulncheck", "gosec", "ginkgo"}, known{behind: "go"}},
	{[]string{"npm", "npx", "yarn", "pnpm", "corepack", "vitest", "jest", "mocha", "tsc", "tsx",
		"eslint", "prettier", "playwright", "stryker"}, known{behind: "node"}},
	{[]string{"pytest", "mypy", "flake8", "pylint", "black", "tox", "poetry", "pip", "pip3"},
		known{versionFlag: "--version", behind: "python3"}},
	{[]string{"cargo"}, known{versionFlag: "--version", behind: "rustc"}},
	{[]string{"mvn"}, known{versionFlag: "--version", behind: "java"}}, // its script is the same in many versions
	{[]string{"mvnw", "gradle", "gradlew"}, known{behind: "java"}},
	{[]string{"bundle", "rake", "rspec", "rubocop"}, known{behind: "ruby"}},
	{[]string{"composer", "phpunit"}, known{behind: "php"}},
}

func lookUp(program string) (k known, ok bool) {
	name := nameOf(program)
	if isPython(name) {
		name = "python"
	}
	for _, group := range wellKnown {
		if slices.Contains(group.names, name) {
			return group.known, true
		}
	}
	return known{}, false
}

// nameOf is the name by which a program is recorded, the same on every system.
func nameOf(program string) string {
	name := path.Base(strings.ReplaceAll(program, `\`, "/"))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// versionPattern includes the commit and date that tell nightly builds apart.
var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d+(\.\d+)+([\w.+-]*\w)?( \([0-9a-f]{7,} [\d-]+\))?`)
})

// summarise makes a declared probe's answer fit a receipt. All of it counts,
// and only a short line with no path in it is shown as it is.
func summarise(answer string) string {
	answer = strings.TrimSpace(answer)
	unfit := func(r rune) bool { return r < ' ' || r > '~' || r == '/' || r == '\\' }
	if answer != "" && len(answer) <= 60 && !strings.ContainsFunc(answer, unfit) {
		return answer
	}
	return strings.TrimSpace(versionPattern().FindString(answer) + " " + digest(answer))
}

// interpreter gives the words of a script's #! line.
func interpreter(script string) []string {
	line, _, _ := strings.Cut(script, "\n")
	if line, ok := strings.CutPrefix(line, "#!"); ok {
		return strings.Fields(line)
	}
	return nil
}
