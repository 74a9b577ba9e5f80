package scaffold

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/unrun"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/providers"
)

const (
	oneClaim    = "# Ours.\nversion: 2\nclaims:\n  - {id: a, scenario: It works, impact: low, capabilities: [test]}\n"
	oneProvider = "# Ours.\nversion: 1\nproviders:\n  lint: {capability: static-analysis, command: lint}\n"
)

var goModule = []string{"go.mod", "module demo", "a_test.go", "package demo"}

func loadRoot(t *testing.T, root string) *contracts.Contract {
	t.Helper()
	c, findings := contracts.Load(os.DirFS(root), ".", "", nil)
	require.Empty(t, findings)
	return c
}

// wiredIn lists the claims' ids, and then the providers' commands.
func wiredIn(t *testing.T, root string) (all []string) {
	t.Helper()
	c := loadRoot(t, root)
	for _, claim := range c.Claims {
		all = append(all, string(claim.ID))
	}
	for _, p := range c.Providers {
		all = append(all, strings.TrimSpace(p.Dir+" "+p.Command.String()))
	}
	return all
}

func TestInitAddsWhatIsMissing(t *testing.T) {
	fresh := []string{"tests-pass", "static-checks-pass", "go test ./...", "go vet ./..."}
	for name, c := range map[string]struct{ files, want []string }{
		"neither":          {nil, fresh},
		"both empty":       {[]string{"evidence.yaml", "", "execution.yaml", "# Ours."}, fresh},
		"no claim yet":     {[]string{"evidence.yaml", "# Ours.\nversion: 2\nclaims: []\n"}, fresh},
		"only claims":      {[]string{"evidence.yaml", oneClaim}, []string{"a", "go test ./..."}},
		"only providers":   {[]string{"execution.yaml", oneProvider}, []string{"static-checks-pass", "lint"}},
		"an unwired claim": {[]string{"evidence.yaml", oneClaim, "execution.yaml", oneProvider}, []string{"a", "go test ./...", "lint"}},
	} {
		root := project(t, append(c.files, goModule...)...)
		before := snapshot(t, root)
		_, err := Init(root, os.DirFS(root), func() (Trial, error) { return Trial{}, errors.New("interrupted") })
		if name != "only providers" { // there is nothing new to try
			require.ErrorContains(t, err, "interrupted", name)
			assert.Equal(t, before, snapshot(t, root), name)
			_, err = Init(root, os.DirFS(root), nil)
		}
		require.NoError(t, err, name)
		assert.Equal(t, c.want, wiredIn(t, root), name)
		after := snapshot(t, root)
		for file, text := range before {
			assert.Equal(t, strings.Count(text, "# Ours."), strings.Count(after[file], "# Ours."), name)
		}
		_, err = Init(root, os.DirFS(root), nil)
		require.ErrorContains(t, err, "written already", name)
		assert.Equal(t, after, snapshot(t, root), name)
	}
}

func TestInitLeavesALineToFillIn(t *testing.T) {
	root := project(t, "main.zig", "")
	w, err := Init(root, os.DirFS(root), func() (Trial, error) { return Trial{}, errors.New("nothing is there to try") })
	require.NoError(t, err)
	assert.Contains(t, w.Notes[0], lineToFillIn)
	text := snapshot(t, root)["execution.yaml"]
	write(t, root, "execution.yaml", strings.Replace(text, "# test:", "test:", 1))
	assert.Equal(t, []string{"tests-pass", "YOUR TEST COMMAND"}, wiredIn(t, root))

	write(t, root, "execution.yaml", text)
	write(t, root, "Makefile", "test:\n\tzig test main.zig\n")
	_, err = Init(root, os.DirFS(root), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"tests-pass", "make test"}, wiredIn(t, root))
}

func TestInitFollowsTheTrial(t *testing.T) {
	web := []string{"web/package.json", `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "29"}}`}
	makefile := []string{"Makefile", "test: lint\n"}
	for name, c := range map[string]struct {
		files []string
		// outcomes are by command; any other passes two tests.
		outcomes map[string]string
		want     []string
		note     string
	}{
		"a failing linter": {nil, map[string]string{"go vet ./...": "broken"}, []string{"tests-pass", "go test ./..."}, "go-vet is left out"},
		"failing tests": {
			makefile, map[string]string{"make test": "failing"},
			[]string{"tests-pass", "static-checks-pass", "go vet ./...", "make test"}, "test did not pass",
		},
		"a Makefile that runs none": {
			makefile, map[string]string{"make test": "broken"},
			[]string{"tests-pass", "static-checks-pass", "go test ./...", "go vet ./..."}, "in the place of `make test`",
		},
		"a package that was missed": {
			web, nil, []string{"tests-pass", "static-checks-pass", "go test ./...", "go vet ./...", "web npm test"}, "",
		},
		"a package whose setup breaks all": {
			append(web, makefile...), map[string]string{"setup": "broken"},
			[]string{"tests-pass", "static-checks-pass", "go vet ./...", "make test"}, "test-web is left out",
		},
		"no count": {
			nil, map[string]string{"go test ./...": "uncounted"},
			[]string{"test-command-passes", "static-checks-pass", "go test ./...", "go vet ./..."}, "only its exit code",
		},
	} {
		root := project(t, append(c.files, goModule...)...)
		w, err := Init(root, os.DirFS(root), func() (Trial, error) { return trialOf(loadRoot(t, root), c.outcomes), nil })
		require.NoError(t, err, name)
		assert.Equal(t, c.want, wiredIn(t, root), name)
		assert.Contains(t, strings.Join(w.Notes, "\n"), c.note, name)
	}
}

func trialOf(c *contracts.Contract, outcomes map[string]string) Trial {
	t := Trial{Verdicts: map[string]providers.Verdict{}}
	for _, p := range c.Providers {
		outcome := outcomes[p.Command.Shell]
		if !c.Setup.IsZero() {
			outcome += outcomes["setup"]
		}
		v := providers.Uniform(p, providers.Result{Status: providers.Pass})
		switch outcome {
		case "":
			v.Tests = &providers.Counts{Passed: 2}
		case "failing":
			v = providers.Uniform(p, providers.Blocked(providers.Fail, "1 test failed", ""))
			v.Tests = &providers.Counts{Failed: 1}
		case "broken":
			v = providers.Uniform(p, providers.Blocked(providers.Fail, "exit 2", ""))
		}
		t.Verdicts[p.Name] = v
	}
	if c.Provider("test-web") == nil {
		t.Gaps = []unrun.Gap{{Kind: suite.Node, Manifest: "web/package.json"}}
	}
	return t
}

func TestInitNamesAVariableThatSkippedTestsWant(t *testing.T) {
	t.Setenv("DEMO_DATABASE", "set")
	root := project(t, goModule...)
	_, err := Init(root, os.DirFS(root), func() (Trial, error) {
		trial := trialOf(loadRoot(t, root), nil)
		tests := trial.Verdicts["go-test"]
		tests.Skips = []providers.Skip{{Reason: "needs $DEMO_DATABASE, DEMO_UNSET or psql on PATH"}}
		trial.Verdicts["go-test"] = tests
		return trial, nil
	})
	require.NoError(t, err)
	assert.Contains(t, snapshot(t, root)["execution.yaml"], "# envFrom: [DEMO_DATABASE]")
}
