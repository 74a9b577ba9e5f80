//go:build unix

package e2e

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
)

const storedFixtures = projectRoot + "/testdata/store"

// storedVerdicts says how each claim of the fixture stands, in a form that leaves the wording free.
func storedVerdicts(s sandbox, subject ...string) string {
	var lines strings.Builder
	answer := s.answer(append([]string{"land", "check"}, subject...)...)
	for _, claim := range answer.Claims {
		for _, row := range claim.Evidence {
			fmt.Fprintln(&lines, claim.ID, row.Capability, row.Status, row.Strength)
		}
	}
	for _, finding := range answer.Findings {
		fmt.Fprintln(&lines, finding.Code, finding.Level)
	}
	return lines.String()
}

// requireSameOrDue lets a result of a run fall due again, since reports may be read otherwise now.
// What people and CI systems have signed, and every waiver, must count as it did.
func requireSameOrDue(t *testing.T, recorded, now string) {
	was, is := strings.Split(recorded, "\n"), strings.Split(now, "\n")
	require.Len(t, is, len(was))
	for i, line := range was {
		claim, _, _ := strings.Cut(line, " ")
		ofRun := slices.Contains([]string{"passes", "fails", "flaky", "migrates"}, claim)
		if !ofRun || !strings.HasSuffix(is[i], " missing absent") {
			require.Equal(t, line, is[i])
		}
	}
}

func requireAllOpen(t *testing.T, records store.Records) {
	keys, err := records.Keys()
	require.NoError(t, err)
	require.NotEmpty(t, keys)
	for _, key := range keys {
		found, err := records.Find(key)
		require.NoError(t, err)
		for _, record := range found {
			sealed, err := trust.Unseal(record)
			require.NoError(t, err)
			// Writing it again gives the bytes that were signed, so no field was lost.
			require.Contains(t, string(record.Envelope), base64.StdEncoding.EncodeToString(sealed.Payload()))
		}
	}
}

// TestStoredFixtures reads stores that earlier builds wrote, as a user who has none of their keys.
func TestStoredFixtures(t *testing.T) {
	t.Parallel()
	fixtures, _ := filepath.Glob(storedFixtures + "/*/verdicts.txt")
	require.NotEmpty(t, fixtures)
	for _, verdicts := range fixtures {
		fixture := filepath.Dir(verdicts)
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			s := newSandbox(t, nil).at("../old")
			require.NoError(t, os.CopyFS(s.dir, os.DirFS(filepath.Join(fixture, "base"))))
			s.sh("git init -q; git add -A; git commit -qm Base; git switch -qc work; git rm -qr .")
			require.NoError(t, os.CopyFS(s.dir, os.DirFS(filepath.Join(fixture, "work"))))
			s.sh("git add -A; git commit -qm Work")
			require.NoError(t, os.CopyFS(s.path(".git/claude-foundation/receipts"), os.DirFS(filepath.Join(fixture, "receipts"))))

			recorded, err := os.ReadFile(verdicts)
			require.NoError(t, err)
			for _, subject := range [][]string{nil, {"--commit", "HEAD"}} {
				requireSameOrDue(t, string(recorded), storedVerdicts(s, subject...))
			}
			s.cf(0, "evidence", "show")
			requireAllOpen(t, store.At(s.path(".git/claude-foundation")).Records())

			// The same files are what that build shared.
			s.sh(`git init -q --bare ../remote.git; git remote add origin ../remote.git; git push -q origin main
				cp -R .git/claude-foundation/receipts ../ref; cd ../ref; git init -q; git add -A; git commit -qm Shared
				git push -q ../remote.git HEAD:refs/claude-foundation/receipts; rm -r ../old/.git/claude-foundation`)
			require.Contains(t, s.cf(0, "evidence", "fetch", "--json"), `"junk": 0`)
			requireSameOrDue(t, string(recorded), storedVerdicts(s))
		})
	}
}

var fixtureProject = map[string]string{
	"evidence.yaml": `version: 2
claims:
  - {id: passes, scenario: A test passes, impact: high, capabilities: [test]}
  - {id: fails, scenario: A check passed and then failed, impact: low, capabilities: [static-analysis]}
  - {id: flaky, scenario: A test failed and then passed twice, impact: low, capabilities: [test]}
  - {id: reviewed, scenario: Someone has read it, impact: low, capabilities: [review]}
  - {id: remote, scenario: CI has signed for it, impact: low, capabilities: [integration]}
  - {id: waived, scenario: Nothing shows it, impact: low, capabilities: [performance]}
  - {id: dropped, scenario: It is no longer promised, impact: low, capabilities: [review]}
  - id: migrates
    scenario: The migration runs
    impact: low
    capabilities: [security-static]
    effects:
      - {dimension: process, kind: positive, match: ["**/migrate"]}
      - {dimension: network, kind: bounded_negative}
`,
	"execution.yaml": `version: 1
setup: "true"
providers:
  unit: {capability: test, claims: [passes], command: [sh, suite.sh], inputs: [app.txt], cases: {passes: [app works]}, runsOn: {}}
  lint: {capability: static-analysis, command: test ! -e "$HOME/jinx", runsOn: {}}
  wobbly: {capability: test, claims: [flaky], command: [sh, wobbly.sh], dependsOn: [unit], runsOn: {}}
  migration: {capability: security-static, command: cp seen.json capture.json, archive: capture.json, runsOn: {}}
  pipeline: {capability: integration, ci: {issuer: pipeline, publicKey: PUBLIC-KEY}}
`,
	"wobbly.sh": "echo 1..1\ntest -e \"$HOME/jinx\" && echo 'not ok 1 - wobbles' || echo 'ok 1 - wobbles'\n",
	"seen.json": `{
  "observation_health": {
    "schema": "assay.runner.observation_health.v0", "run_id": "one", "platform": "linux", "kernel_layer": "complete",
    "ringbuf_drops": 0, "cgroup_correlation": "clean", "policy_layer": "absent", "sdk_layer": "absent", "notes": [],
    "network_protocol_coverage": "connect_only"
  },
  "capability_surface": {
    "schema": "assay.runner.capability_surface.v0", "run_id": "one", "filesystem_paths": [],
    "network_endpoints": [], "process_execs": ["/srv/bin/migrate"], "mcp_tools": [], "policy_decisions": []
  }
}
`,
}

// TestWriteStoredFixture adds a store by this build, in the folder that FOUNDATION_NEW_FIXTURE names.
// Its private keys are made here, and go with the test's temporary folder.
func TestWriteStoredFixture(t *testing.T) {
	name := os.Getenv("FOUNDATION_NEW_FIXTURE")
	if name == "" {
		t.Skip("FOUNDATION_NEW_FIXTURE is not set")
	}
	fixture, err := filepath.Abs(filepath.Join(storedFixtures, name))
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(fixture, 0o755), "a fixture is never rewritten")
	public, private, _ := ed25519.GenerateKey(nil)
	der, _ := x509.MarshalPKIXPublicKey(public)
	publicKey := fmt.Sprintf("%q", pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))

	s := newSandbox(t, fixtureProject).with("FIXTURE=" + fixture)
	s.write("execution.yaml", strings.Replace(s.read("execution.yaml"), "PUBLIC-KEY", publicKey, 1))
	s.sh(`claude-foundation evidence trust --add --name keeper --for runs,review,waivers
		git commit -qam Base; git switch -qc work
		sed -i.old /dropped/d evidence.yaml; rm evidence.yaml.old; echo better >app.txt
		claude-foundation change waive --finding contract-weakened --reason 'it moved elsewhere' --expires 2999-12-31
		claude-foundation change waive --claim waived --capability performance --reason 'the lab is closed' --expires 2999-12-31
		git commit -qam Work
		claude-foundation prove --commit HEAD --provider unit --provider lint --provider migration || true
		touch "$HOME/jinx"; claude-foundation prove --force --provider lint --provider wobbly || true
		rm "$HOME/jinx"; claude-foundation prove --provider wobbly
		claude-foundation evidence record review pass --reviewer reviewer@example.com --unresolved-blockers 0 --observed read --reference https://example.com/1`)

	// Encoding a map sorts its keys, which is the form that is signed.
	payload, _ := json.Marshal(map[string]any{
		"version": 1, "issuer": "pipeline", "provider": "pipeline", "status": "pass", "runUrl": "https://example.com/runs/1",
		"workspaceHash": strings.TrimSpace(s.cf(0, "hash")), "artifacts": []any{map[string]string{"name": "log", "sha256": strings.Repeat("0", 64)}},
	})
	s.write("../envelope.json", fmt.Sprintf(`{"version":1,"payload":%s,"signature":%q}`, payload, base64.StdEncoding.EncodeToString(ed25519.Sign(private, payload))))
	s.cf(0, "evidence", "verify-ci", "pipeline", "../envelope.json")

	s.write("../verdicts.txt", storedVerdicts(s))
	s.sh(`cp -R ../verdicts.txt .git/claude-foundation/receipts "$FIXTURE"
		git archive --prefix=base/ main | tar -xC "$FIXTURE"; git archive --prefix=work/ work | tar -xC "$FIXTURE"`)
}
