package contracts

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

const oneClaim = "claims: [{id: a, scenario: s, impact: low, capabilities: [test]}]\n"

func TestLoadNormalises(t *testing.T) {
	c, findings := Load(everything(t).fs(), ".", "", nil)
	require.Empty(t, findings)

	unit := c.Provider("unit")
	assert.Equal(t, TestDiscoveryAdapter, unit.Adapter)
	assert.Equal(t, []string{"lint"}, unit.DependsOn)
	assert.Equal(t, map[string]string{"SEED": "7", "EMPTY": ""}, unit.Env)
	assert.Equal(t, Place{ExecutionFile, 26}, unit.Place)
	assert.Same(t, c, unit.Contract)
	assert.Nil(t, c.Provider("unit-discovery"))
	assert.Nil(t, c.Provider("preview"))

	assert.Equal(t, ExternalAdapter, c.Provider("review").Adapter)
	assert.Equal(t, ExternalAdapter, c.Provider("deployment").Adapter)
	assert.Equal(t, ContractDigestAdapter, c.Provider("cross-repo-contract").Adapter)
	assert.Equal(t, 7*24*time.Hour, c.Provider("dependency-supply-chain").MaxAge)
	assert.Equal(t, 36*time.Hour, c.Provider("browser").MaxAge)
	assert.Equal(t, []string{"api"}, c.Provider("browser").Services)
	assert.Equal(t, &Platform{}, c.Provider("lint").RunsOn)
	assert.Equal(t, []Budget{
		{Name: "BenchmarkCopy", Min: &Quantity{100, "MB/s"}, Claims: []ClaimID{"profile-update"}},
		{Name: "BenchmarkParse", Max: &Quantity{20, "ms"}},
	}, c.Provider("performance").Budgets)

	assert.Equal(t, AnyPort, c.Service("api").Port)
	assert.Equal(t, sshKey, c.Policy.Trust[0].Key)
	assert.Equal(t, "2030-01-31", c.Waivers[0].Expires)
	assert.Equal(t, map[string]Repository{"root": {Path: "."}, "client": {Path: "../client", ReadOnly: true}}, c.Repositories)
}

func TestSpellingsOfOneProvider(t *testing.T) {
	want := definitions(t, mustLoad(t, files{ExecutionFile: `providers: {test: {command: [run, "a/😀"], minimum: 3, inputs: [src]}}`}))
	for name, f := range map[string]files{
		"JSON":               {ExecutionFile: "{\n\t\"providers\": {\"test\": {\"command\": [\"run\", \"a\\/\\ud83d\\ude00\"], \"minimum\": 3.0, \"inputs\": [\"./src/\"]}}\n}"},
		"defaults":           {ExecutionFile: `providers: {test: {adapter: Test-Discovery, capability: test, claims: declared, reportFormat: auto, dir: ., command: [run, "a/😀"], minimum: "3", inputs: "root:src"}}`},
		"nulls":              {ExecutionFile: `{"setup": null, "providers": {"test": {"command": ["run", "a/😀"], "report": null, "minimum": 3, "inputs": ["src"], "runsOn": null}}}`},
		"a merge":            {ExecutionFile: "---\nx-base: &base {minimum: 1, inputs: [src]}\nproviders: {test: {minimum: 3, <<: *base, command: [run, a/😀]}}\n---\n"},
		"discovery's floor":  {ExecutionFile: `providers: {test: {command: [run, "a/😀"], inputs: [src]}, discovery: {adapter: external, minimum: 3}}`},
		"embedded, replaced": {EvidenceFile: "providers: {test: {command: old, timeoutMs: 1}}", ExecutionFile: `providers: {test: {command: [run, "a/😀"], minimum: 3, inputs: [src]}}`},
	} {
		assert.Equal(t, want, definitions(t, mustLoad(t, f)), name)
	}
}

func TestFilesReadTheSameHoweverSaved(t *testing.T) {
	want := mustLoad(t, everything(t))
	for saving, save := range savings {
		saved := everything(t)
		for name, text := range saved {
			saved[name] = save(text)
		}
		got := mustLoad(t, saved)
		assert.Equal(t, want.Claims, got.Claims, saving)
		assert.Equal(t, definitions(t, want), definitions(t, got), saving)
	}
}

func TestAbsentFiles(t *testing.T) {
	c, findings := Load(files{ExecutionFile: "providers: {test: {command: x, cases: {a: [T]}}}"}.fs(), ".", "", nil)
	assert.False(t, c.Exists)
	assert.Empty(t, findings)
	assert.NotNil(t, c.Provider("test"))
	assert.True(t, mustLoad(t, files{EvidenceFile: ""}).Exists)

	for _, name := range []string{"evidence.yml", "Evidence.yaml", "evidence.yaml.txt", "execution.yml"} {
		_, findings := Load(files{name: oneClaim}.fs(), ".", "", nil)
		require.Len(t, findings.At(Error), 1, name)
		assert.Equal(t, name, findings[0].Path)
	}
}

func TestAPacketFallsBackOnTheRoot(t *testing.T) {
	f := files{
		EvidenceFile:         "version: 2",
		ExecutionFile:        "setup: make\nservices: {db: {external: true, readiness: 'tcp://db:1'}}\nproviders: {lint: {capability: static-analysis, command: x}, test: {command: y, cases: {a: [T]}}}",
		"p/" + EvidenceFile:  oneClaim,
		"p/" + ExecutionFile: "providers: {e2e: {capability: integration, command: z, service: db, dependsOn: [static-analysis, test]}}",
	}
	root, findings := Load(f.fs(), ".", "", nil)
	require.Len(t, findings, 1)
	assert.Equal(t, Warning, findings[0].Level, "a root provider may name a packet's claim")

	packet, findings := Load(f.fs(), "p", "p", root)
	require.Empty(t, findings)
	assert.Equal(t, []string{"lint", "test"}, packet.Provider("e2e").DependsOn)
	assert.Equal(t, []*Provider{root.Provider("test")}, packet.Serving(packet.Claims[0], Discovery))
	assert.True(t, packet.Setup.IsZero())

	f["p/"+EvidenceFile] += "policy: {cleanCheckout: true}\nproviders: {test: {command: y, cases: {aa: [T]}}}"
	packet, findings = Load(f.fs(), "p", "p", root)
	assert.Equal(t, []string{"p/evidence.yaml:2 misplaced-key", "p/evidence.yaml:3 unknown-claim"}, summary(findings.At(Error)))
	assert.Nil(t, packet.Policy.CleanCheckout)
}

func TestServingIsTheSameWithAndWithoutItsIndex(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wiring := []byte("providers:")
		for i := range rapid.IntRange(0, 6).Draw(t, "providers") {
			wiring = fmt.Appendf(wiring, "\n  p%d: {command: x, capability: %s, claims: %s}", i,
				rapid.SampledFrom([]string{"test", "integration"}).Draw(t, "capability"),
				rapid.SampledFrom([]string{"declared", "[a]", "[b]", "[b, a, b]"}).Draw(t, "claims"))
		}
		loaded := mustLoad(t, files{ExecutionFile: string(wiring)})
		rewired := *loaded
		rewired.Providers = loaded.Providers[len(loaded.Providers)/2:]
		for _, c := range []*Contract{loaded, &rewired} {
			for _, id := range []ClaimID{"a", "b", "c"} {
				byHand := &Contract{Providers: c.Providers}
				require.Equal(t, byHand.Serving(Claim{ID: id}, Discovery), c.Serving(Claim{ID: id}, Discovery))
			}
		}
	})
}

func TestRepositories(t *testing.T) {
	f := files{
		".gitmodules":                "[submodule \"libs/Core\"]\n\tpath = libs/core\n",
		"openspec/repositories.yaml": `{"version": 1, "repositories": [{"id": "api", "path": "api"}, {"id": "web", "path": "web", "dependsOn": ["api"]}]}`,
		"p/" + RepositoriesFile:      "repositories: [libs-core, {id: api, mode: read}]",
		"p/" + EvidenceFile:          "providers: {test: {command: x, repository: api}}",
	}
	c, findings := Load(f.fs(), "p", "p", nil)
	require.Empty(t, findings)
	assert.Equal(t, map[string]Repository{"root": {Path: "."}, "api": {Path: "api", ReadOnly: true}, "libs-core": {Path: "libs/core"}}, c.Repositories)

	f["p/"+RepositoriesFile] = "repositories:\n- web\n- {id: far, path: ../far}"
	_, findings = Load(f.fs(), "p", "p", nil)
	assert.Equal(t, []string{"p/evidence.yaml:1 unknown-repository", "p/repositories.yaml:2 unknown-repository", "p/repositories.yaml:3 invalid-value"}, summary(findings))

	assert.Nil(t, mustLoad(t, files{EvidenceFile: oneClaim, RepositoriesFile: "[never read"}).Repositories)
}

func TestTheGuidesExampleLoads(t *testing.T) {
	guide, err := os.ReadFile("../docs/contracts.md")
	require.NoError(t, err)
	f := files{}
	for _, block := range strings.Split(withLineFeeds(string(guide)), "```yaml\n# ")[1:] {
		block, _, _ = strings.Cut(block, "```")
		name, text, _ := strings.Cut(block, "\n")
		f[name] += text
	}
	c, findings := Load(f.fs(), ".", "", nil)
	assert.Empty(t, findings)
	assert.NotEmpty(t, c.Serving(c.Claims[0], Test))
}

func TestCommandString(t *testing.T) {
	assert.Equal(t, "a | b", Command{Shell: "a | b\n"}.String())
	assert.Equal(t, `go test -run=X ./... 'a b' '' '$HOME' $'\x1b'`, Command{Argv: []string{"go", "test", "-run=X", "./...", "a b", "", "$HOME", "\x1b"}}.String())
	assert.Equal(t, `'A=b'`, Command{Argv: []string{"A=b"}}.String())
}

func TestNearest(t *testing.T) {
	known := []string{"minimum", "env", "envFrom", "report", "reportFormat", "timeoutMs", "id", "command"}
	for word, want := range map[string]string{
		"minimun": "minimum", "minimumTests": "minimum", "MINIMUM": "minimum", "evn": "env", "env_from": "envFrom", "reportFromat": "reportFormat",
		"timeout": "timeoutMs", "testCommand": "command", "description": "", "notes": "", "x": "", "": "", "ทดสอบ": "",
	} {
		got, ok := Nearest(word, known)
		assert.Equal(t, want, got, word)
		assert.Equal(t, want != "", ok, word)
	}
}

// BenchmarkLoad sets Load beside the YAML library's parse of the same text.
func BenchmarkLoad(b *testing.B) {
	for _, size := range []struct{ claims, providers int }{{3, 2}, {200, 200}, {5000, 200}, {20000, 800}} {
		var evidence, execution strings.Builder
		for i := range size.claims {
			fmt.Fprintf(&evidence, "  - id: c%d\n    scenario: Behaviour %[1]d holds\n    impact: low\n    capabilities: [test]\n", i)
		}
		for i := range size.providers {
			fmt.Fprintf(&execution, "  p%d:\n    capability: test\n    command: go test ./p%[1]d\n    inputs: [p%[1]d/**]\n    minimum: 3\n    claims: [c%[1]d]\n", i)
		}
		f := files{EvidenceFile: "claims:\n" + evidence.String(), ExecutionFile: "providers:\n" + execution.String()}
		mustLoad(b, f)
		fsys, name := f.fs(), fmt.Sprintf("claims=%d,providers=%d/", size.claims, size.providers)
		b.Run(name+"load", func(b *testing.B) {
			for b.Loop() {
				Load(fsys, ".", "", nil)
			}
		})
		b.Run(name+"parse", func(b *testing.B) {
			for b.Loop() {
				for _, text := range f {
					require.NoError(b, yaml.Unmarshal([]byte(text), new(yaml.Node)))
				}
			}
		})
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(everything(f)[EvidenceFile], everything(f)[ExecutionFile])
	f.Add(`{"claims": [{"id": "\ud83d\ude00"}, null, []]}`, "x-a: &a {b: c}\nproviders: {test: {<<: *a}, b: ~}\nservices: {c: }")
	f.Fuzz(func(t *testing.T, evidence, execution string) {
		c, findings := Load(files{EvidenceFile: evidence, ExecutionFile: execution}.fs(), ".", "", nil)
		require.True(t, c.Exists)
		for _, finding := range findings {
			require.NotContains(t, []string{finding.Path, finding.Code, finding.Message, finding.Next}, "")
		}
	})
}
