version: 1
setup: go mod download
caches: [.next/cache]
services:
  db:
    external: true
    probe: [psql, --version]
    readiness: tcp://127.0.0.1:5432
  api:
    command: [go, run, ./cmd/api]
    port: auto
    readiness: {url: "http://127.0.0.1:$PORT/health", expectStatus: 204, expectBody: ok, expectHeader: {x-app: api}}
    timeoutMs: 5000
    dependsOn: [db]
    resources: [database]
    repository: root
    env: {MODE: test}
    envFrom: [PGHOST]
    secrets: [PGPASSWORD]
  site:
    staticRoot: public
    port: 8080
    identityHeader: {x-app: site}
    readiness: {command: test -d public}
providers:
  unit:
    capability: test
    command: go test -json ./...
    claims: [profile-update]
    dir: server
    timeoutMs: 60000
    dependsOn: [static-analysis]
    resources: [database]
    services: [db]
    runsOn: {os: linux, arch: amd64}
    env: {SEED: 7, EMPTY: ""}
    envFrom: [PGHOST]
    secrets: [PGPASSWORD]
    inputs: [server/**, "!server/gen/**", "client:schema/*"]
    localInputs: [.env]
    writes: [coverage/**]
    tools: [protoc, {name: psql, probe: psql --version}]
    repository: root
    repositories: [root, client]
    report: $FOUNDATION_SCRATCH/unit.json
    reportFormat: go-test
    artifacts: [coverage/*.html]
    archive: $FOUNDATION_SCRATCH/run.tar.gz
    minimum: 40
    incremental: false
    cases:
      profile-update: ["TestProfileUpdate*"]
    criticalCases: [TestRollback]
    discoveryProvider: unit-discovery
    segments: [go test -json ./...]
    version: "2"
    environment: {database: postgres}
  unit-discovery: {capability: discovery, adapter: external}
  lint: {capability: static-analysis, command: [go, vet, ./...], failOn: error, observe: true, runsOn: {}}
  dependency-supply-chain: {command: govulncheck ./...}
  browser:
    command: npx playwright test
    outputs: [accessibility]
    service: api
    readiness: http://127.0.0.1:3000/
    project: chromium
    inputMode: both
    foregroundRequired: true
    foregroundAvailable: true
    maxAge: 1d12h
  performance:
    command: go test -bench .
    budgets:
      BenchmarkParse: 20ms
      BenchmarkCopy: {min: 100 MB/s, claims: [profile-update]}
  startup: {capability: performance, adapter: benchmark, command: ./tool, runs: 7, maxRegressionPercent: 0}
  sizes: {capability: performance, command: ./sizes, budgets: [{name: bundle, min: 0, max: 1.5 MB, claims: [profile-update]}]}
  reverted: {capability: mutation, adapter: revert, command: go test -json ./..., testFiles: ["**/*_test.go"]}
  planted: {capability: mutation, command: go test ./core/..., mutate: [core, "!core/gen"]}
  stryker: {capability: mutation, command: npx stryker run, threshold: 80.5}
  mutation:
    command: ./mutate
    classification: behavioral-kill
    resultProtocol: foundation-mutation-v2
    requiredMutants: [m1]
    mutantKillers: {m1: TestOwner}
  cross-repo-contract:
    contract: {root: api/schema.json, client: schema/api.json}
  deployment:
    ci:
      issuer: pipeline
      publicKey: |
        -----BEGIN PUBLIC KEY-----
        MCowBQYDK2VwAyEAO2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik=
        -----END PUBLIC KEY-----
  preview: {capability: test, command: ./preview, previewOnly: true}
untested: [legacy]
