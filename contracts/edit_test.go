package contracts

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

var (
	newClaim  = Claim{ID: "b", Scenario: "It: works", Impact: Low, Capabilities: []Capability{Test}}
	oneWaiver = Waiver{Test: "TestX", Digest: "d", Reason: "r", By: "author", Expires: "2030-01-31"}
	sshKey    = func() string {
		key, _ := ssh.NewPublicKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public())
		return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
	}()
)

func TestAnEditTouchesOnlyItsOwnLines(t *testing.T) {
	add := func(file []byte) ([]byte, error) { return AddClaim(file, newClaim) }
	link := func(file []byte) ([]byte, error) { return LinkScenario(file, "a", "New, one") }
	waive := func(ws ...Waiver) func([]byte) ([]byte, error) {
		return func(file []byte) ([]byte, error) { return SetWaivers(file, ws) }
	}
	unit := &Provider{
		Name:      "unit",
		Execution: Execution{Adapter: TestDiscoveryAdapter, Command: Command{Shell: "go test ./..."}},
		Criteria:  Criteria{Capability: Test, Minimum: 5},
	}
	set := func(file []byte) ([]byte, error) { return SetProviders(file, []*Provider{unit}) }
	const b = "  - id: b\n    scenario: \"It: works\"\n    impact: low\n    capabilities: [test]\n"
	const waiver = "  - test: TestX\n    digest: d\n    reason: r\n    by: author\n    expires: \"2030-01-31\"\n"

	for name, tc := range map[string]struct {
		edit          func([]byte) ([]byte, error)
		before, after string
	}{
		"a new file":    {add, "", "version: 2\nclaims:\n" + b},
		"only comments": {add, "# promises", "# promises\nversion: 2\nclaims:\n" + b},
		"an empty list": {add, "claims: []  # none yet\n", "claims:  # none yet\n" + b},
		"no value":      {add, "claims:\nversion: 2\n", "claims:\n" + b + "version: 2\n"},
		"comments around": {add,
			"claims:\n  - id: a   # first\n    # impact: high\n\n# rules\npolicy: {}\n",
			"claims:\n  - id: a   # first\n    # impact: high\n" + b + "\n# rules\npolicy: {}\n"},
		"spaced entries": {add, "claims:\n  - id: x\n\n  - id: a\n", "claims:\n  - id: x\n\n  - id: a\n\n" + b},
		"after block text": {add,
			"claims:\n  - scenario: |\n      one\n\n      # two\n",
			"claims:\n  - scenario: |\n      one\n\n      # two\n" + b},
		"an unindented list": {add, "claims:\n- id: a", "claims:\n- id: a\n- id: b\n  scenario: \"It: works\"\n  impact: low\n  capabilities: [test]"},
		"JSON with tabs": {add,
			"{\n\t\"claims\": [\n\t\t{\"id\": \"a\\/\"}\n\t]\n}\n",
			"{\n\t\"claims\": [\n\t\t{\"id\": \"a\\/\"},\n\t\t{\n\t\t\t\"id\": \"b\",\n\t\t\t\"scenario\": \"It: works\",\n\t\t\t\"impact\": \"low\",\n\t\t\t\"capabilities\": [\"test\"]\n\t\t}\n\t]\n}\n"},
		"JSON on one line":  {link, `{"claims":[{"scenario":"ก😀","id":"a"}]}`, `{"claims":[{"scenario":"ก😀","id":"a", "scenarios": ["New, one"]}]}`},
		"a first scenario":  {link, "claims:\n  - id: a\n  - id: c\n", "claims:\n  - id: a\n    scenarios: [\"New, one\"]\n  - id: c\n"},
		"a further one":     {link, "claims:\n  - scenarios:\n      - 'it''s' # kept\n    id: a\n", "claims:\n  - scenarios:\n      - 'it''s' # kept\n      - New, one\n    id: a\n"},
		"a lone one":        {link, "claims:\n  - id: a\n    scenarios: Old\n", "claims:\n  - id: a\n    scenarios: [Old, \"New, one\"]\n"},
		"one already there": {link, "claims: [{id: a, scenarios: ['New, one']}]", "claims: [{id: a, scenarios: ['New, one']}]"},
		"a changed key": {set,
			"providers:\n  old: {}\n  # fast\n  unit:\n    minimum: 3  # floor\n    command: go test ./...\n    capability: test\n",
			"providers:\n  # fast\n  unit:\n    minimum: 5  # floor\n    command: go test ./...\n    capability: test\n"},
		"another spelling": {set,
			"providers:\n  unit: {adapter: test-discovery, claims: declared, capability: test, command: go test ./..., minimum: 5}\n",
			"providers:\n  unit: {adapter: test-discovery, claims: declared, capability: test, command: go test ./..., minimum: 5}\n"},
		"a first waiver":  {waive(oneWaiver), "version: 2\n", "version: 2\nwaivers:\n" + waiver},
		"a pruned waiver": {waive(oneWaiver), "waivers:\n  - test: Old\n    by: x\n" + waiver, "waivers:\n" + waiver},
		"a swapped one":   {waive(oneWaiver), "waivers:\n  - test: Old\n# end\n", "waivers:\n" + waiver + "# end\n"},
		"no waiver left":  {waive(), "version: 2\n\nwaivers:\n" + waiver + "# end\n", "version: 2\n# end\n"},
		"none in JSON":    {waive(), "{\n  \"version\": 2,\n  \"waivers\": [{}]\n}", "{\n  \"version\": 2\n}"},
	} {
		t.Run(name, func(t *testing.T) {
			for saving, save := range savings {
				if saving != "plain" && !strings.Contains(tc.before, "\n") {
					continue
				}
				got, err := tc.edit([]byte(save(tc.before)))
				require.NoError(t, err, saving)
				require.Equal(t, save(tc.after), string(got), saving)
			}
		})
	}
}

// savings are the ways in which editors save one text.
var savings = map[string]func(string) string{
	"plain": func(s string) string { return s },
	"BOM":   func(s string) string { return byteOrderMark + s },
	"CRLF":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":    func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"UTF-16LE": func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		return s
	},
	"UTF-16BE": func(s string) string {
		s, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(s)
		return s
	},
}

func TestEditsThatAreRefused(t *testing.T) {
	_, err := AddClaim([]byte("claims: [{id: b}]"), newClaim)
	require.ErrorContains(t, err, `already a claim "b"`)
	_, err = AddClaim(nil, newClaim, newClaim)
	require.ErrorContains(t, err, `already a claim "b"`)
	_, err = AddClaim(nil, Claim{ID: "c", Scenario: "s", Capabilities: []Capability{"tset"}})
	require.ErrorContains(t, err, `did you mean "test"`)
	_, err = AddClaim([]byte("claims: [\n"), newClaim)
	require.ErrorContains(t, err, "evidence.yaml:1: not valid")
	_, err = LinkScenario([]byte("claims: []"), "a", "title")
	require.ErrorContains(t, err, `no claim "a"`)
	_, err = LinkScenario([]byte("claims:\n  - &a {id: a}\n  - {<<: *a, id: b}\n"), "a", "title")
	require.ErrorContains(t, err, "anchor", "b would gain the scenario too")
	_, err = SetWaivers(nil, []Waiver{{Claim: "a", Capability: Acceptance}})
	require.ErrorContains(t, err, "acceptance cannot be waived")
	_, err = AddTrustedKey(nil, TrustedKey{Name: "reviewer", Key: "ssh-ed25519 nonsense"})
	require.ErrorContains(t, err, "SSH public key")
}

func TestAddWiringTakesItsFileForAnExecutionFile(t *testing.T) {
	wiring := Wiring{Setup: Command{Shell: "make"}}
	file, err := AddWiring([]byte("# Nothing yet.\n"), wiring)
	require.NoError(t, err)
	assert.Equal(t, wiring.Setup, mustLoad(t, files{ExecutionFile: string(file)}).Setup)
	_, err = AddWiring([]byte("providers: [\n"), wiring)
	require.ErrorContains(t, err, "execution.yaml:1: not valid")
}

func TestAddTrustedKeyKeepsOneEntryPerKey(t *testing.T) {
	file, err := AddTrustedKey([]byte("policy:\n  cleanCheckout: true\n"), TrustedKey{Name: "author", Key: sshKey + " laptop"})
	require.NoError(t, err)
	file, err = AddTrustedKey(file, TrustedKey{Name: "reviewer", Key: sshKey, For: []Role{RoleRuns, RoleReview}})
	require.NoError(t, err)
	policy := mustLoad(t, files{EvidenceFile: string(file)}).Policy
	assert.Equal(t, new(true), policy.CleanCheckout)
	assert.Equal(t, []TrustedKey{{Name: "reviewer", Key: sshKey, For: []Role{RoleRuns, RoleReview}}}, policy.Trust)
}

func TestEveryProviderKeyRoundTrips(t *testing.T) {
	loaded := mustLoad(t, everything(t))
	for _, start := range []string{"", "{}", "{\n    \"providers\": {\"review\": {\"maxAge\": \"1d\"}}\n}\n"} {
		file, err := AddProviders([]byte(start), loaded.Providers[:3])
		require.NoError(t, err)
		file, err = AddProviders(file, loaded.Providers[3:])
		require.NoError(t, err)
		file, err = AddClaim(file, loaded.Claims...)
		require.NoError(t, err)
		assert.Equal(t, start != "", json.Valid(file))

		copied := everything(t)
		copied[EvidenceFile] = string(file)
		copied[ExecutionFile], _, _ = strings.Cut(copied[ExecutionFile], "\nproviders:")
		again := mustLoad(t, copied)
		assert.Equal(t, definitions(t, loaded), definitions(t, again))
		assert.JSONEq(t, asJSON(t, loaded.Claims), asJSON(t, again.Claims))
	}
}

func TestAnyTextSurvivesAnEdit(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"null", "~", "no", "1e3", "0x1F", "- a", "a #b", "a: b", "<<", "*a", "!a", "---", "a\n", " a", "2030-01-01", "a\u2028b", "'", "\"\\", "a,]", "-", "?", "|"})
	words := rapid.OneOf(awkward, rapid.String()).Filter(func(s string) bool { return strings.TrimSpace(s) != "" && !strings.Contains(s, "\x00") })
	rapid.Check(t, func(t *rapid.T) {
		file := []byte(rapid.SampledFrom([]string{"", "{}", `{"version":2}`, "version: 2\nproviders: {}\nwaivers: [] # none\n", "  version: 2"}).Draw(t, "start"))
		for range 3 {
			p := &Provider{
				Name:      "test",
				Execution: Execution{Adapter: TestDiscoveryAdapter, Variables: Variables{Env: map[string]string{"A": words.Draw(t, "value")}}},
				Criteria:  Criteria{Capability: Test},
			}
			if p.Command.Argv = rapid.SliceOfN(words, 0, 4).Draw(t, "argv"); len(p.Command.Argv) == 0 {
				p.Command = Command{Shell: words.Draw(t, "shell")}
			}
			w := oneWaiver
			w.Reason = words.Draw(t, "reason")

			var err error
			file, err = SetProviders(file, []*Provider{p})
			require.NoError(t, err)
			file, err = SetWaivers(file, []Waiver{w})
			require.NoError(t, err)

			c := mustLoad(t, files{EvidenceFile: string(file)})
			require.Equal(t, asJSON(t, p), asJSON(t, c.Provider("test")))
			require.Equal(t, asJSON(t, []Waiver{w}), asJSON(t, c.Waivers))
		}
	})
}

func FuzzAddClaim(f *testing.F) {
	for _, seed := range []string{"", "{}", "claims:\n- a: |\n   b\n", "claims: [a, {b: 'c'}, ] # d", "x: &a [1]\nclaims: *a\n", "? claims\n", "null\n---\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if edited, err := AddClaim(file, newClaim); err == nil {
			c, _ := Load(files{EvidenceFile: string(edited)}.fs(), ".", "", nil)
			_, found := c.Claim(newClaim.ID)
			require.True(t, found, "%q", edited)
		}
	})
}

// Ten times the claims should take about ten times as long.
func BenchmarkAddClaim(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint("claims=", count), func(b *testing.B) {
			claims := slices.Repeat([]Claim{newClaim}, count)
			for i := range claims {
				claims[i].ID = ClaimID(fmt.Sprint("claim-", i))
			}
			for b.Loop() {
				file, err := AddClaim(nil, claims[:count/2]...)
				require.NoError(b, err)
				_, err = AddClaim(file, claims[count/2:]...)
				require.NoError(b, err)
			}
		})
	}
}
