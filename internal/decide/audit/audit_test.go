package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/dev/sampletest"
	"claude-foundation/internal/repo/packet"
)

const rootWiring = "version: 1\nproviders:\n  unit: {capability: test, command: make test, minimum: 3}\n"

// change is a packet's files; claims are the items of evidence.yaml's list.
type change struct{ dir, claims, providers, tasks, spec string }

func claim(id, scenario, impact, capabilities string) string {
	return fmt.Sprintf("- {id: %s, scenario: %q, impact: %s, capabilities: [%s]}\n", id, scenario, impact, capabilities)
}

func (c change) load(t testing.TB) *packet.Packet {
	t.Helper()
	if c.dir == "" {
		c.dir = packet.Folder + "/demo"
	}
	files := fstest.MapFS{
		"evidence.yaml":            {Data: []byte("version: 2\nclaims:\n" + claim("standing", "Tests pass", "low", "test"))},
		"execution.yaml":           {Data: []byte(rootWiring)},
		c.dir + "/evidence.yaml":   {Data: []byte("version: 2\nclaims:\n" + c.claims)},
		c.dir + "/tasks.md":        {Data: []byte(c.tasks)},
		c.dir + "/specs/a/spec.md": {Data: []byte(c.spec)},
	}
	if c.providers != "" {
		files[c.dir+"/execution.yaml"] = &fstest.MapFile{Data: []byte("version: 1\nproviders: {" + c.providers + "}")}
	}
	root, findings := contracts.Load(files, ".", "", nil)
	require.Empty(t, findings)
	p, findings := packet.Load(files, packet.RefOf(c.dir), root)
	require.Empty(t, findings.At(contracts.Error))
	return p
}

func codes(findings contracts.Findings) (list []string) {
	for _, f := range findings {
		list = append(list, f.Code)
	}
	return list
}

func TestWholeChain(t *testing.T) {
	p := change{claims: claim("a", "Owner edits", "low", "test, review, release-health"), tasks: "- [x] T1 Do [claims:a]", spec: "#### Scenario: Owner edits"}.load(t)
	r := Packet(p, contracts.Policy{})
	assert.Empty(t, r.Findings)
	assert.True(t, r.Passes(true))
	assert.Equal(t, Summary{Scenarios: 1, Claims: 1, Tasks: 1, LinkedTasks: 1, LinkedClaims: 1, ConfiguredProviders: 1}, r.Summary)
	assert.Equal(t, []contracts.ClaimID{"a"}, r.Scenarios[0].ClaimIDs)
	assert.Equal(t, []string{"T1"}, r.Claims[0].TaskIDs)
	assert.Equal(t, []ProviderRef{{Name: "unit"}}, r.Claims[0].Needs[0].Providers)
	assert.Equal(t, []contracts.ClaimID{"a"}, r.Providers[0].ClaimIDs)
	encoded, err := json.Marshal(r)
	require.NoError(t, err)
	assert.NotContains(t, string(encoded), "null")

	assert.Equal(t, Pass, Standing(p.Contract.Root, contracts.Policy{}).Status)
	demanding := contracts.Policy{Require: map[contracts.Impact][]contracts.Capability{contracts.Low: {contracts.Browser}}}
	assert.Equal(t, []string{"claim-without-provider"}, codes(Standing(p.Contract.Root, demanding).Findings))
	assert.False(t, Report{}.Passes(false))
}

func TestFindings(t *testing.T) {
	const task = "- [x] T1 Do [claims:a]\n"
	a := func(impact, capabilities string) string { return claim("a", "It works", impact, capabilities) }
	for want, c := range map[string]change{
		"scenario-without-claim":           {claims: a("low", "test"), tasks: task, spec: "#### Scenario: Else"},
		"unknown-task-claim":               {claims: a("low", "test"), tasks: "- [x] T1 Do [claims:a,b]"},
		"claim-without-provider":           {claims: a("low", "performance"), tasks: task},
		"task-without-claim":               {claims: a("low", "test"), tasks: task + "- [ ] 1.2 Plain"},
		"claim-without-task":               {claims: a("low", "test")},
		"high-impact-without-cases":        {claims: a("high", "test"), tasks: task},
		"shared-command":                   {claims: a("low", "test, resilience"), tasks: task, providers: "resilience: {command: make test, timeoutMs: 5}"},
		"security-negative-path-missing":   {claims: a("low", "security-static"), tasks: task, providers: "security-static: {command: x}"},
		"migration-recovery-claim-missing": {claims: a("low", "data-migration"), tasks: task, providers: "data-migration: {command: x}"},
	} {
		r := Packet(c.load(t), contracts.Policy{})
		require.Equal(t, []string{want}, codes(r.Findings))
		f := r.Findings[0]
		assert.True(t, f.Path != "" && f.Line > 0 && f.Next != "" && f.Change == "demo", "%+v", f)
		assert.False(t, r.Passes(true), want)
		assert.Equal(t, f.Level == contracts.Warning, r.Passes(false), want)
	}
	mended := change{
		claims: claim("a", "Rollback is rejected", "low", "test, data-migration, security-static"), tasks: task,
		providers: "security-static: {command: x}, data-migration: {command: make test, cases: {a: [TestRollback]}}",
	}
	assert.Empty(t, Packet(mended.load(t), contracts.Policy{}).Findings)
}

func TestMatching(t *testing.T) {
	matched := func(scenario string, titles ...string) (got []bool) {
		spec := "#### Scenario: " + strings.Join(titles, "\n#### Scenario: ")
		for _, s := range Packet(change{claims: claim("by-its-id", scenario, "low", "test"), spec: spec}.load(t), contracts.Policy{}).Scenarios {
			got = append(got, len(s.ClaimIDs) > 0)
		}
		return got
	}
	for _, same := range [][2]string{
		{"Other", "By its ID!"}, {"Owner can’t log-in", "`owner` can't LOGIN."}, {"Straße", "STRASSE"}, {"café", "cafe\u0301"},
		{"ログイン、成功", "ﾛｸﾞｲﾝ 成功"}, {"ทำงานได้", "ทํางาน ได้"}, {"🎉", "🎉"},
	} {
		assert.Equal(t, []bool{true}, matched(same[0], same[1]), same)
	}
	for _, different := range [][2]string{{"ป่า", "ป้า"}, {"เข้าสู่ระบบ", "ออกจากระบบ"}, {"かき", "かぎ"}, {"1.5 s", "15 s"}, {"🎉", "🔥"}, {"?", ""}} {
		assert.Equal(t, []bool{false}, matched(different[0], different[1]), different)
	}
	assert.Equal(t, []bool{true, false}, matched("x > 0", "X > 0", "x < 0"))
}

func TestNearMatchIsOnlySuggested(t *testing.T) {
	r := Packet(change{
		claims: claim("a", "The owner of a profile can update it from the settings page", "low", "test") + claim("b", "Guest can read posts", "low", "test"),
		spec:   "#### Scenario: Owner updates the profile\n#### Scenario: Guest can read posts\n#### Scenario: Guest can read tags\n#### Scenario: Disk is full",
	}.load(t), contracts.Policy{})
	var near []contracts.ClaimID
	for _, s := range r.Scenarios {
		near = append(near, s.Near)
	}
	assert.Equal(t, []contracts.ClaimID{"a", "", "", ""}, near)
	assert.Equal(t, 3, r.Summary.Errors)
}

func TestBlockingDigestsNameTheSubject(t *testing.T) {
	digests := func(c change) (list []string) {
		c.claims = claim("a", "It works", "low", "performance")
		p := c.load(t)
		assert.Subset(t, Packet(p, contracts.Policy{}).Findings, Blocking(p))
		for _, f := range Blocking(p) {
			list = append(list, f.Digest)
		}
		require.Len(t, list, 2)
		return list
	}
	const tasks, spec = "- [x] T1 Do [claims:b]", "#### Scenario: One"
	first := digests(change{tasks: tasks, spec: spec})
	assert.Equal(t, first, digests(change{dir: packet.ArchiveFolder + "/2026-01-01-demo", tasks: "\n" + tasks, spec: "\n" + spec}))
	for _, other := range []change{{tasks: "- [x] T1 Do [claims:c]", spec: "#### Scenario: Two"}, {dir: packet.Folder + "/other", tasks: tasks, spec: spec}} {
		for _, digest := range digests(other) {
			assert.NotContains(t, first, digest)
		}
	}
}

func TestSamplePackets(t *testing.T) {
	samples := sampletest.Dir(t)
	for id, want := range map[string]struct{ tasks, scenarios, unclaimed, loadErrors int }{
		"dag-cycle-diagnostics": {3, 0, 0, 0}, "land-branch-warning": {3, 4, 0, 0}, "copy-root-read-refresh": {2, 3, 3, 0},
		"expose-seeded-review-assurance-waivers": {3, 3, 3, 1}, "guard-heredoc-data": {1, 3, 0, 0},
		"a-recorded-accept-target-edits-decision-clears-the-target-edit-s": {2, 2, 0, 0},
	} {
		p, findings := packet.Load(os.DirFS(filepath.Join(samples, "packets")), packet.RefOf(id), nil)
		r := Packet(p, contracts.Policy{})
		assert.Len(t, findings.At(contracts.Error), want.loadErrors, id)
		assert.Equal(t, []int{want.tasks, want.scenarios, want.unclaimed}, []int{r.Summary.LinkedTasks, r.Summary.Scenarios, r.Summary.Errors}, id)
	}
}

func BenchmarkBlocking(b *testing.B) {
	for _, size := range []int{500, 5000} {
		for name, title := range map[string]string{"matched": "The owner edits field %d", "unmatched": "An owner can edit field %d"} {
			var claims, tasks, spec strings.Builder
			for i := range size {
				claims.WriteString(claim(fmt.Sprint("c", i), fmt.Sprint("The owner edits field ", i), "low", "test"))
				fmt.Fprintf(&tasks, "- [x] T%d Do [claims:c%d]\n", i, i)
				fmt.Fprintf(&spec, "#### Scenario: "+title+"\n", i)
			}
			p := change{claims: claims.String(), tasks: tasks.String(), spec: spec.String()}.load(b)
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					Blocking(p)
				}
			})
		}
	}
}
