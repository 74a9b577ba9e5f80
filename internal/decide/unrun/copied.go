package unrun

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/ecosystem"
	"claude-foundation/internal/repo/suite"
)

// CodeCopied marks a provider whose command has drifted from the script that it was copied from.
const CodeCopied = "script-not-followed"

// IsCopy reports whether a provider has the form that the first release of
// init gave to a test script of package.json, which it often spelt out.
func IsCopy(p *contracts.Provider) bool {
	named := p.Name == "test" || strings.HasPrefix(p.Name, "test-")
	return named && p.Repository == "" && strings.HasPrefix(p.Report, "$"+contracts.ScratchVariable+"/report")
}

// Copied compares such a provider's command with the script as it is now. A difference
// blocks if the change makes it, since the edited script would never run. Base may be nil.
func Copied(p *contracts.Provider, subject, base fs.FS) contracts.Findings {
	dir := path.Clean(p.Dir)
	now := difference(p, subject, dir)
	if len(now) == 0 {
		return nil
	}
	manifest := path.Join(dir, "package.json")
	f := contracts.Finding{
		Level: contracts.Warning, Code: CodeCopied, Place: p.Place,
		Message: fmt.Sprintf("provider %q runs a copy of the test script, and %s now differs from it in: %s",
			p.Name, manifest, strings.Join(now, " ")),
	}
	if c := ecosystem.TestsOf(subject, suite.Node, dir); c != nil {
		f.Next = "set `command: " + c.Command.Shell + "`, and remove its report"
		if c.Report != "" {
			f.Next = "set `command: " + c.Command.Shell + "` and `report: " + c.Report + "`"
		}
	}
	if base != nil && suite.Text(base, manifest) != "" && !slices.Equal(now, difference(p, base, dir)) {
		digest := receipt.Sum("copied/1", p.Name, now)[:32]
		f.Level, f.Digest = contracts.Error, string(digest)
		f.Next = strings.TrimPrefix(f.Next+"; or "+gate.WaiveFinding(digest), "; or ")
	}
	return contracts.Findings{f}
}

// difference lists the words that only the command has, or only the script that is nearest to it.
func difference(p *contracts.Provider, files fs.FS, dir string) (least []string) {
	manifest, _ := suite.ReadPackage(files, dir)
	copied := wordsOf(p.Command.String(), manifest.Scripts)
	if !slices.ContainsFunc(copied, isRunner) {
		return nil // It is the provider of another ecosystem.
	}
	for _, name := range []string{"test", "test:unit", "unit"} {
		if manifest.Scripts[name] == "" || strings.HasPrefix(manifest.Scripts[name], "echo ") {
			continue
		}
		script := wordsOf("npm run "+name, manifest.Scripts)
		var differing []string
		for _, word := range slices.Concat(copied, script) {
			if !slices.Contains(copied, word) || !slices.Contains(script, word) {
				differing = append(differing, word)
			}
		}
		if len(differing) == 0 {
			return nil
		}
		if least == nil || len(differing) < len(least) {
			least = differing
		}
	}
	return least
}

// isRunner is true of the names by which that release knew a JavaScript runner.
func isRunner(word string) bool {
	runners := strings.Fields("jest react-scripts craco vitest mocha _mocha ts-mocha --test tape tap ava")
	return slices.Contains(runners, strings.TrimSuffix(path.Base(word), ".js"))
}

// What init added to a copy, or dropped from it: options with a value, and single words.
var (
	reportOptions = strings.Fields(`--reporter -R --reporter-option --reporter-options --outputFile --test-reporter
		--test-reporter-destination`)
	glue = strings.Fields(`npm pnpm yarn run run-script -s --silent -- sh -c export >
		--json --tap --verbose --watch --watchAll`)
)

// wordsOf gives the distinct words of a command and of the scripts that it calls, less those about reports.
func wordsOf(command string, scripts map[string]string) []string {
	found, entered := map[string]bool{}, map[string]bool{}
	var read func(text string)
	read = func(text string) {
		words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n&;()'\"\\", r) })
		calling := false
		for i := 0; i < len(words); i++ {
			word := words[i]
			option, _, joined := strings.Cut(word, "=")
			switch {
			case slices.Contains(reportOptions, option):
				if !joined || word == option+"=" {
					i++
				}
			case slices.Contains(glue, option) || strings.Contains(word, contracts.ScratchVariable):
				calling = calling || word == "npm" || word == "pnpm" || word == "yarn"
			case calling && scripts[word] != "":
				calling = false
				if !entered[word] {
					entered[word] = true
					read(scripts["pre"+word] + " && " + scripts[word])
				}
			default:
				calling = false
				found[word] = true
			}
		}
	}
	read(command)
	return slices.Sorted(maps.Keys(found))
}
