# What claude-foundation promises. execution.yaml names the tests that show each claim.
version: 2
policy:
  strength: {high: strong}
  forbidWaivers: [high]
claims:
  - id: no-wrong-pass
    scenario: Work lands only when exactly its files, tools and claims have passed
    impact: high
    capabilities: [test]
  - id: no-needless-run
    scenario: What is fresh is never run again, across commits, folders and processes
    impact: high
    capabilities: [test]
  - id: one-identity
    scenario: A work tree has the hash of the commit that git would make of it
    impact: high
    capabilities: [test]
  - id: reports-decide
    scenario: A report that shows a failure, or too little, blocks whatever the exit code
    impact: high
    capabilities: [test]
  - id: pushes-are-gated
    scenario: The hooks judge each pushed commit by its own tree
    impact: high
    capabilities: [test]
  - id: forgery-is-rejected
    scenario: A receipt that is edited, copied or signed by an unlisted key does not count
    impact: high
    capabilities: [test]
  - id: no-quiet-weakening
    scenario: A change cannot weaken the standing contracts, or review itself, unseen
    impact: high
    capabilities: [test]
  - id: lands-what-was-proven
    scenario: The target moves only to a tree that was proven, and loses no commit
    impact: high
    capabilities: [test]
  - id: absence-is-not-safety
    scenario: A negative claim about side effects passes only on a whole capture with no blind spot
    impact: high
    capabilities: [test]
  - id: nothing-lost
    scenario: A crash, a full disk or a new release loses no receipt, and leaves no process behind
    impact: high
    capabilities: [test]
  - id: secrets-stay-secret
    scenario: A secret reaches no receipt, log or page
    impact: high
    capabilities: [test]
  - id: mistakes-are-explained
    scenario: A mistake in a contract is told with its file, line and next step
    impact: medium
    capabilities: [test]
  - id: changes-are-traced
    scenario: The audit follows a change from scenario to provider, in Change Loop's packets too
    impact: medium
    capabilities: [test]
  - id: warm-runs-are-cheap
    scenario: With nothing changed, reading the work tree starts no process
    impact: medium
    capabilities: [test]
  - id: the-manual-is-true
    scenario: The manual's examples run as written
    impact: medium
    capabilities: [test]
  - id: decisions-are-checked
    scenario: The table tests notice a fault in the changed lines of a pure decision
    impact: medium
    capabilities: [mutation]
  - id: vet-finds-nothing
    scenario: The code passes go vet
    impact: low
    capabilities: [static-analysis]
