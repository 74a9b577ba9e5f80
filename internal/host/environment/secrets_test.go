//go:build unix

package environment

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"claude-foundation/contracts"
)

func (m *machine) secrets() []string { return m.host().Secrets(m.Provider.Variables, m.Provider) }

func TestEnvFileValuesAreMaskedHoweverTheyAreWritten(t *testing.T) {
	inUTF16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("A=v4lue-123\r\n")
	require.NoError(t, err)
	for text, want := range map[string]string{
		"A=v4lue-123":                            "v4lue-123",
		"\ufeffexport A = v4lue-123 # note\r\n":  "v4lue-123",
		inUTF16:                                  "v4lue-123",
		"A: v4lue-123":                           "v4lue-123",
		"# A=v4lue-123":                          "v4lue-123",
		"A=`v4lue-123`":                          "v4lue-123",
		"what is this\nB=caf\xe9\nA=v4lue-123":   "v4lue-123",
		"B=\"left open\nA=\"v4lue-123\"":         "v4lue-123",
		"A=v4lue#123":                            "v4lue#123",
		"A=two (odd) words":                      "two (odd) words",
		`A='v4lue #$123' # note`:                 "v4lue #$123",
		`A="v4\"lue\n123"`:                       "v4\"lue\n123",
		`A='it'\''s-123'`:                        "it's-123",
		"A=\"first-line\nsecond-line\"":          "first-line\nsecond-line",
		"B=v4\nA=${B}lue-123":                    "v4lue-123",
		"URL=postgres://app:p%40ss1@db/app":      "p@ss1",
		"DSN=Server=db;Password=v4lue;Pooling=1": "v4lue",
		"PGPASSWORD=tr0ub":                       "tr0ub",
		"PIN=1234":                               "PIN=1234",
	} {
		m := newMachine(t, "true")
		m.write("repo/.env", text)
		assert.Contains(t, m.secrets(), want, text)
	}
}

func TestLocalInputsOfSettingsAreKnownByContent(t *testing.T) {
	m := newMachine(t, "true")
	m.Provider.LocalInputs = []string{"local"}
	m.write("repo/local/keys.sh", "#!/bin/sh\nexport A=from-a-script\n")
	m.write("repo/local/.npmrc", "//registry.example.com/:_authToken=from-npmrc\n")
	m.write("repo/local/data.py", "def f():\n    a=from-some-code\n")
	assert.Equal(t, []string{"from-a-script", "from-npmrc"}, m.secrets())
}

func TestValuesThatReportsHoldAreNotMasked(t *testing.T) {
	m := newMachine(t, "true")
	m.write("repo/suite.js", "test('rejects a short password in billing-api')")
	m.write("repo/invoices/empty", "")
	for _, args := range []string{"init -q", "add ."} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir = m.path("repo")
		require.NoError(t, git.Run())
	}
	m.write("repo/.env", "A=1\nB=true\nC=test\nD=30000\nE=production\nF=2030-01-31\nG=\nH="+m.home+
		"\nAPP=billing-api\nPART=invoices\nDB_PASSWORD=password\nOTHER=not-in-the-repository\n")
	m.vars["MODE"], m.vars["TOKEN"] = "false", "test"
	m.Provider.Variables = contracts.Variables{EnvFrom: []string{"MODE"}, Secrets: []string{"TOKEN"}}
	assert.Equal(t, []string{"TOKEN=test", "not-in-the-repository"}, m.secrets())
}

func TestOnlyItsOwnerCanConfirmAValueFromItsDigest(t *testing.T) {
	owner, guesser := newMachine(t, "true"), newMachine(t, "true")
	for _, m := range []*machine{owner, guesser} {
		m.Provider.EnvFrom, m.Provider.LocalInputs = []string{"PIN"}, []string{".env"}
		m.vars["PIN"], m.vars["TZ"] = "1234", "UTC"
		m.write("repo/.env", "PIN=1234")
	}
	recorded := owner.describe()
	assert.Empty(t, owner.changesSince(recorded))
	assert.Equal(t, "variable PIN was recorded with another key, and cannot be compared; "+
		"local input .env was recorded with another key, and cannot be compared", guesser.changesSince(recorded))
	_, guess, _ := strings.Cut(guesser.describe().Variables["PIN"], ":")
	assert.NotContains(t, recorded.Variables["PIN"], guess)

	info, err := os.Stat(owner.path(".config/claude-foundation/digest-key"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())

	owner.vars[SigningKeyVariable], guesser.vars[SigningKeyVariable] = "the key of CI", "the key of CI"
	assert.Empty(t, guesser.changesSince(owner.describe()))
}
