version: 1
setup: go mod download
providers:
  tests:
    capability: test
    command: go test -json ./...
    minimum: 600
    cases:
      no-wrong-pass: [TestModel, TestTheLatestResultDecidesWithNoClock, TestScript/workspace-stale, TestScript/disturbed, TestScript/environment, TestScript/results]
      no-needless-run: [TestModel, TestScript/workspace-fresh, TestScript/inputs, TestScript/push, TestRaceRunsEachContentOnce]
      one-identity: [TestWorkIsWhatGitWouldCommit, TestAgreesWithGitHoweverItIsSetUp, TestEditsThatGitStatusMisses]
      reports-decide: [TestScript/reports, TestScript/capabilities, TestACutReportNeverPassesWithFewerTests]
      pushes-are-gated: [TestScript/hook-push, TestScript/hook-install, TestScript/hook-receive]
      forgery-is-rejected: [TestAReceiptThatShouldNotCountIsRejected, TestScript/trust, TestScript/verify-ci]
      no-quiet-weakening: [TestScript/ratchet, TestScript/waive, TestScript/review, TestTighteningIsFreeAndUndoingItIsNot]
      lands-what-was-proven: [TestScript/land, TestScript/land-race, TestScript/share]
      absence-is-not-safety: [TestScript/effects, TestWorseCapturesNeverMakeStrongerCells, TestABlockedNegativeIsNeverACell]
      nothing-lost: [TestCrash, TestDamage, TestStoredFixtures, TestScript/processes]
      secrets-stay-secret: [TestScript/secrets]
      mistakes-are-explained: [TestAllMistakesAreReportedAtOnce, TestFilesReadTheSameHoweverSaved]
      changes-are-traced: [TestScript/in-force, TestScript/packet-forms, TestScript/wire]
      warm-runs-are-cheap: [TestCostOfASnapshot]
      the-manual-is-true: [TestWalkthroughsRunAsWritten, TestEveryCommandInTheManualParses, TestEveryContractInTheManualLoads]
  vet:
    capability: static-analysis
    command: go vet ./...
  mutation:
    mutate: [internal/decide]
    command: go test ./internal/decide/...
