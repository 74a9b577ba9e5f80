package scaffold

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/environment"
	"claude-foundation/providers"
)

// settle adjusts the contracts to what the trial showed. Tests that fail stay
// wired, as that is for the gate to say; a linter that the project has never
// satisfied would only block its first push, so it is left commented out.
func (s *standing) settle(root string, verdicts map[string]providers.Verdict, w *Written) {
	passing := func(e *entry) bool { return verdicts[e.Name].Overall().Status == providers.Pass }
	for _, e := range s.entries {
		verdict, ran := verdicts[e.Name]
		if !ran {
			continue
		}
		if verdict.Tests != nil && verdict.Tests.Passed+verdict.Tests.Failed > 0 && e.Capability != contracts.StaticAnalysis {
			e.found = verdict.Tests.Passed + verdict.Tests.Failed
			e.Minimum = e.found - e.found/10
		}
		if e.wanted = withheld(root, verdict.Skips); len(e.wanted) > 0 {
			w.note("%s skipped tests that mention %s, set in your shell but withheld from providers: uncomment envFrom in %s to pass it on",
				e.Name, strings.Join(e.wanted, ", "), contracts.ExecutionFile)
		}
		if passing(e) {
			continue
		}
		result := verdict.Overall()
		w.note("%s", strings.TrimSuffix(e.Name+" did not pass ("+string(result.Status)+"): "+result.Reason+"; "+result.Next, "; "))
		if e.off = e.Capability == contracts.StaticAnalysis && slices.ContainsFunc(s.entries, passing); e.off {
			w.note("%s is left commented out in %s", e.Name, contracts.ExecutionFile)
		}
	}
}

// withheld lists the variables that skip reasons name, and that the user has but providers do not.
func withheld(root string, skips []providers.Skip) (variables []string) {
	granted := environment.NewHost(os.Environ(), root, "").Environ(contracts.Variables{}, root, root, false, nil)
	for _, skip := range skips {
		for _, word := range strings.FieldsFunc(skip.Reason, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			_, set := os.LookupEnv(word)
			passedOn := slices.ContainsFunc(granted, func(entry string) bool { return strings.HasPrefix(entry, word+"=") })
			if set && !passedOn && len(word) > 1 && word != environment.SigningKeyVariable {
				variables = append(variables, word)
			}
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}

// noteLeftovers warns of what the trial left where "git add -A" would commit it.
func (s *standing) noteLeftovers(root string, w *Written) {
	var left []string
	for _, e := range s.entries {
		for _, pattern := range e.Writes {
			// Only the top is looked at: that is where a run leaves the most, and it needs no walk.
			found, _ := fs.Glob(os.DirFS(root), strings.ReplaceAll(pattern, "**/", ""))
			if len(found) > 0 && !strings.HasSuffix(pattern, ".lock") {
				left = append(left, pattern)
			}
		}
	}
	if slices.Sort(left); len(left) > 0 {
		w.note("Add to .gitignore before you commit, as a run leaves them behind: %s", strings.Join(slices.Compact(left), " "))
	}
}
