package providers

import (
	"slices"
	"strings"

	"claude-foundation/contracts"
)

const scratch = "$" + contracts.ScratchVariable

// hint is the edit that makes one tool write a report.
type hint struct {
	// words all appear in a command that calls the tool.
	words string
	edit  string
}

func toFile(flag, file string) string {
	return "add " + flag + scratch + "/" + file + " to the command, and set report: " + scratch + "/" + file
}

// hintFor guesses the tool from the words of the command.
func hintFor(p *contracts.Provider, otherwise string, hints ...hint) string {
	words := roughWords(p.Command)
	isAbsent := func(word string) bool { return !slices.Contains(words, word) }
	for _, h := range hints {
		if !slices.ContainsFunc(strings.Fields(h.words), isAbsent) {
			return h.edit
		}
	}
	return otherwise
}

// reportHint is the edit that makes the provider's runner write a report of its tests.
func reportHint(p *contracts.Provider) string {
	const (
		maven  = "set report: '" + MavenReports + "'"
		gradle = "set report: '" + GradleReports + "'"
		dotnet = "add --logger trx --results-directory " + scratch + " to the command, " +
			"and set report: " + scratch + "/*.trx"
		otherwise = "make the runner write JUnit XML or TAP, and name that file in report; " +
			"if it already prints one amid other output, set reportFormat"
	)
	return hintFor(p, otherwise,
		hint{"playwright", "set adapter: playwright, and call playwright test directly"},
		hint{"unittest", "run the tests with pytest"},
		hint{"bun test", toFile("--reporter=junit --reporter-outfile=", "junit.xml")},
		hint{"deno test", toFile("--junit-path=", "junit.xml")},
		hint{"bats", "add --tap to bats"},
		hint{"rspec", toFile("--format json --out ", "rspec.json")},
		hint{"dotnet test", dotnet},
		hint{"phpunit", toFile("--log-junit ", "junit.xml")},
		hint{"ctest", toFile("--output-junit ", "junit.xml")},
		hint{"mvn", maven}, hint{"mvnw", maven},
		hint{"gradle", gradle}, hint{"gradlew", gradle},
	)
}

// unmetHint is the edit that gets the results of a runner that could not be met.
func unmetHint(runner string) string {
	report := map[string]string{
		"go":     "add -json to go test, and set reportFormat: go-test",
		"cargo":  "set reportFormat: cargo",
		"pytest": toFile("--junitxml=", "junit.xml"),
		"jest":   toFile("--json --outputFile=", "jest.json"),
		"vitest": toFile("--reporter=json --outputFile=", "vitest.json"),
		"mocha":  toFile("--reporter json --reporter-option output=", "mocha.json"),
	}
	return "call " + runner + " by its name and keep PATH as it is; or " + report[runner]
}

func sarifHint(p *contracts.Provider) string {
	return hintFor(p, "make the scanner write SARIF, and name that file in report",
		hint{"golangci-lint", toFile("--output.sarif.path=", "lint.sarif")},
		hint{"ruff", "add --output-format sarif to ruff"},
		hint{"eslint", "add -f @microsoft/eslint-formatter-sarif to eslint"},
	)
}
