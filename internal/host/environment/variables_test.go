//go:build unix

package environment

import (
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
)

func TestEnvironHoldsOnlyWhatIsGranted(t *testing.T) {
	m := newMachine(t, "")
	m.write("repo/node_modules/.bin/tool", "")
	maps.Copy(m.vars, variables{
		"TZ": "UTC", "LC_ALL": "tr_TR", "CI": "no", "STRAY": "1", "GIT_DIR": ".git", "MISE_GITHUB_TOKEN": "t",
		"WANTED": "", "TOKEN": "hunter2", SigningKeyVariable: "the-key",
	})
	v := contracts.Variables{
		Env:     map[string]string{"OUT": "$FOUNDATION_SCRATCH/$HOME", "LANG": "C"},
		EnvFrom: []string{"WANTED", "UNSET", SigningKeyVariable}, Secrets: []string{"TOKEN", SigningKeyVariable},
	}
	assert.Equal(t, variables{
		"CI": "true", "LANG": "C", "GOFLAGS": "-count=1", "HOME": m.home, "PWD": m.path("repo/web"),
		"PATH": m.path("repo/node_modules/.bin") + ":" + m.path("bin"),
		"TZ":   "UTC", "WANTED": "", "TOKEN": "hunter2", "OUT": "/s/$HOME", "FOUNDATION_SCRATCH": "/s",
	}.list(), m.host().Environ(v, m.path("repo"), m.path("repo/web"), false, map[string]string{"FOUNDATION_SCRATCH": "/s"}))
	assert.Subset(t, m.host().Secrets(v), []string{"hunter2", "the-key"})
}

func TestSDKLocationsArePassedOnAndNotBound(t *testing.T) {
	m := newMachine(t, "true")
	recorded := m.describe()
	for _, name := range []string{"ANDROID_HOME", "ANDROID_SDK_ROOT", "MAVEN_USER_HOME", "GRADLE_USER_HOME"} {
		m.vars[name] = "/sdk"
		assert.Contains(t, m.host().Environ(contracts.Variables{}, m.home, ".", false, nil), name+"=/sdk")
	}
	assert.Empty(t, m.changesSince(recorded))
}

func TestCleanEnvironHasNothingFromTheWorkTree(t *testing.T) {
	m := newMachine(t, "")
	m.write("repo/.venv/bin/python", "")
	m.link("alias", "repo")
	m.vars["PATH"] = m.path("repo/.venv/bin") + ":" + m.path("alias/.venv/bin") + ":" + m.path("repository")
	m.vars["VIRTUAL_ENV"] = m.path("repo/.venv")
	got := inherit(m.host().Environ(contracts.Variables{}, m.path("checkout"), ".", true, nil))
	assert.Equal(t, strings.Repeat(m.path("checkout/.venv/bin")+":", 2)+m.path("repository"), got["PATH"])
	assert.NotContains(t, got, "VIRTUAL_ENV")
}

func TestGoFlagsTurnOffTheTestCache(t *testing.T) {
	m := newMachine(t, "")
	m.vars["GOENV"] = m.path("goenv")
	m.write("goenv", "GOFLAGS=-trimpath\n")
	flags := func(env map[string]string) string {
		return inherit(m.host().Environ(contracts.Variables{Env: env}, m.home, ".", false, nil))["GOFLAGS"]
	}
	assert.Equal(t, "-trimpath -count=1", flags(nil))
	assert.Equal(t, "-race -count=1", flags(map[string]string{"GOFLAGS": "-race"}))
	assert.Equal(t, "-count=3", flags(map[string]string{"GOFLAGS": "-count=3"}))
	assert.Empty(t, flags(map[string]string{"GOFLAGS": ""}))

	recorded := m.describe()
	m.write("goenv", "GOFLAGS=-tags=other\nGOPROXY=off\n")
	assert.Equal(t, "variable go env GOFLAGS changed", m.changesSince(recorded))
}

func TestBoundVariables(t *testing.T) {
	m := newMachine(t, "true")
	m.Provider.Variables = contracts.Variables{EnvFrom: []string{"MODE"}, Secrets: []string{"TOKEN"}, Env: map[string]string{"NODE_ENV": "test"}}
	m.vars["MODE"] = "private-value"
	recorded := m.describe()
	stored, err := json.Marshal(recorded)
	require.NoError(t, err)
	assert.NotContains(t, string(stored), "private-value")

	maps.Copy(m.vars, variables{"STRAY": "1", "TOKEN": "new", "NODE_ENV": "other", "TMPDIR": m.home, "PATH": m.home})
	assert.Empty(t, m.changesSince(recorded))
	m.vars["TZ"], m.vars["MODE"] = "", "other"
	assert.Equal(t, "variable MODE changed; variable TZ changed", m.changesSince(recorded))

	m.vars["MODE"], m.Salt = "private-value", "pepper"
	assert.NotEqual(t, recorded.Variables["MODE"], m.describe().Variables["MODE"])
}

func TestLocalInputs(t *testing.T) {
	m := newMachine(t, "true")
	m.Provider.LocalInputs = []string{".env", "certs", "*.local", "!certs/old"}
	recorded := m.describe()
	for _, name := range []string{".env", "certs/a/key", "certs/old/key", "other"} {
		m.write("repo/"+name, "1")
	}
	m.link("repo/dangling.local", "nowhere")
	files, err := m.host().LocalFiles(m.Provider)
	require.NoError(t, err)
	assert.Equal(t, []string{".env", "certs/a/key"}, files)
	assert.Equal(t, "local input .env changed; local input certs/a/key changed", m.changesSince(recorded))

	recorded = m.describe()
	m.write("repo/.env", "2")
	assert.Equal(t, "local input .env changed", m.changesSince(recorded))
	require.NoError(t, os.Remove(m.path("repo/.env")))
	assert.Equal(t, []Difference{{Kind: KindLocalInput, Name: ".env"}}, Diff(recorded, m.describe()))
}

func TestPlatformDifference(t *testing.T) {
	differences := Diff(Environment{OS: "linux", Arch: "amd64"}, Environment{OS: "darwin", Arch: "arm64"})
	require.Len(t, differences, 1)
	assert.Equal(t, "platform linux/amd64 -> darwin/arm64", differences[0].String())
}
