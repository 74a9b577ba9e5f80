version: 1
setup: go mod download
providers:
  # After an edit, only the packages whose tests it can affect run again.
  tests:
    capability: test
    command: go test $(go list ./... | grep -vE '/internal/(dev|host|repo/footprint|work/setup)')
    claims:
      - no-wrong-pass
      - one-identity
      - reports-decide
      - forgery-is-rejected
      - no-quiet-weakening
      - absence-is-not-safety
      - mistakes-are-explained
      - warm-runs-are-cheap
    cases:
      no-wrong-pass: [TestTheLatestResultDecidesWithNoClock]
      one-identity: [TestWorkIsWhatGitWouldCommit, TestAgreesWithGitHoweverItIsSetUp, TestEditsThatGitStatusMisses]
      reports-decide: [TestACutReportNeverPassesWithFewerTests]
      forgery-is-rejected: [TestAReceiptThatShouldNotCountIsRejected]
      no-quiet-weakening: [TestTighteningIsFreeAndUndoingItIsNot]
      absence-is-not-safety: [TestWorseCapturesNeverMakeStrongerCells, TestABlockedNegativeIsNeverACell]
      mistakes-are-explained: [TestAllMistakesAreReportedAtOnce, TestFilesReadTheSameHoweverSaved]
      warm-runs-are-cheap: [TestCostOfASnapshot]
  # These tests start an observer of their own, and Linux allows only one. So they run unobserved, after any edit.
  system-tests:
    capability: test
    command: go test -parallel 4 ./internal/dev/... ./internal/host/... ./internal/repo/footprint ./internal/work/setup
    claims:
      - no-wrong-pass
      - no-needless-run
      - reports-decide
      - pushes-are-gated
      - forgery-is-rejected
      - no-quiet-weakening
      - lands-what-was-proven
      - absence-is-not-safety
      - nothing-lost
      - secrets-stay-secret
      - changes-are-traced
      - the-manual-is-true
    cases:
      no-wrong-pass: [TestModel, TestScript/workspace-stale, TestScript/disturbed, TestScript/environment, TestScript/results]
      no-needless-run: [TestModel, TestScript/workspace-fresh, TestScript/inputs, TestScript/push, TestRaceRunsEachContentOnce]
      reports-decide: [TestScript/reports, TestScript/capabilities]
      pushes-are-gated: [TestScript/hook-push, TestScript/hook-install, TestScript/hook-receive]
      forgery-is-rejected: [TestScript/trust, TestScript/verify-ci]
      no-quiet-weakening: [TestScript/ratchet, TestScript/waive, TestScript/review]
      lands-what-was-proven: [TestScript/land, TestScript/land-race, TestScript/share]
      absence-is-not-safety: [TestScript/effects]
      nothing-lost: [TestCrash, TestDamage, TestStoredFixtures, TestScript/processes]
      secrets-stay-secret: [TestScript/secrets]
      changes-are-traced: [TestScript/in-force, TestScript/packet-forms, TestScript/wire]
      the-manual-is-true: [TestWalkthroughsRunAsWritten, TestEveryCommandInTheManualParses, TestEveryContractInTheManualLoads]
  vet:
    capability: static-analysis
    command: go vet ./...
  mutation:
    mutate: [internal/decide]
    command: go test ./internal/decide/...
