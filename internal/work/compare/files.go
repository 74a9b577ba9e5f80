package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/providers"
)

// testChanges are the changes to a provider's tests, fixtures and snapshots, and to its runner's settings and scripts.
type testChanges struct {
	provider *contracts.Provider
	files    []tree.Change
	// onlyAdds is true if they add tests or fixtures, and can do nothing to the tests that were there.
	onlyAdds bool
}

// settingsFiles affect other tests by being there.
var settingsFiles = []string{
	"**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,noxfile.py}",
	"**/{jest,vitest,vite,playwright}.{config,workspace,projects}.*",
	"**/{jest,vitest,test,tests}[.-]setup.*",
	"**/{setupTests,setup-tests,setupJest,setup-jest,globalSetup,global-setup}.*",
	"**/{.mocharc.*,.rspec,node.config.json}",
	"**/__mocks__/**",
}

// scriptFiles may be what a provider's command starts its runner with.
const scriptFiles = "*.{sh,bash,ps1,cmd,bat,mk}"

// taskFiles has the file that each task runner reads.
var taskFiles = map[string]string{
	"make": "{Makefile,makefile,GNUmakefile,*.mk}", "just": "{justfile,Justfile}", "task": "Taskfile.{yml,yaml}",
}

func (c *Comparer) findTestChanges(p *contracts.Provider, changes []tree.Change) testChanges {
	found := testChanges{provider: p, onlyAdds: true}
	words := shell.Words(p.Command)
	for _, change := range changes {
		var affectsOthers bool
		switch file := change.Path; {
		case !change.Before.Mode.IsFile() && !change.After.Mode.IsFile():
			continue
		case isShared(file) && !providers.IsTestFile(p, file):
			if _, differs := withTestSettings(file, c.Plan.Tree, c.base, words); !differs {
				continue
			}
			affectsOthers = true
		case matchesAny(settingsFiles, file) || isScript(file, words):
			affectsOthers = true
		case providers.IsTestFile(p, file) || strings.HasSuffix(file, ".snap") || strings.HasSuffix(file, ".snapshot"):
			affectsOthers = !found.onlyAdds || !c.addsToFile(change) // One such file spares reading the rest.
		default:
			continue
		}
		found.files = append(found.files, change)
		found.onlyAdds = found.onlyAdds && !affectsOthers
	}
	return found
}

func matchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) })
}

// isScript reports whether a command with these words runs a file as its script.
func isScript(file string, words []string) bool {
	name := path.Base(file)
	isShell := doublestar.MatchUnvalidated(scriptFiles, name)
	return isShell && strings.Contains(name, "test") || slices.ContainsFunc(words, func(word string) bool {
		if pattern, isTaskRunner := taskFiles[word]; isTaskRunner {
			return doublestar.MatchUnvalidated(pattern, name)
		}
		return path.Base(word) == name && (isShell || strings.Contains(name, "test"))
	})
}

// addsToFile is [onlyAddsTests] for a change. What cannot be read may hold anything, unless it is new.
func (c *Comparer) addsToFile(change tree.Change) bool {
	if change.Kind != tree.Added && change.Kind != tree.Edited {
		return false
	}
	key := []string{"adds", change.Path, change.Before.ID.String(), change.After.ID.String()}
	adds, err := remembered(c.Finder.Memo, key, func() (bool, error) {
		after, err := c.Plan.Tree.ReadFile(change.Path)
		if err != nil || change.Kind == tree.Added {
			return onlyAddsTests(change.Path, "", string(after)), err
		}
		before, err := c.base.ReadFile(change.Path)
		return len(before) > 0 && onlyAddsTests(change.Path, string(before), string(after)), err
	})
	if err != nil {
		return change.Kind == tree.Added
	}
	return adds
}

// combine gives the code of one tree with the tests of the other.
func (c testChanges) combine(code, tests *tree.Tree) (*tree.Tree, error) {
	var whole []string
	merged := map[string][]byte{}
	for _, change := range c.files {
		file := change.Path
		if isShared(file) && change.Kind == tree.Edited && !providers.IsTestFile(c.provider, file) {
			merged[file], _ = withTestSettings(file, code, tests, shell.Words(c.provider.Command))
		} else {
			whole = append(whole, file)
		}
	}
	combined, err := code.With(tests, whole)
	if err != nil {
		return nil, err
	}
	return combined.WithContent(merged)
}
