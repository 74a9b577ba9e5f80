version: 2
claims:
  - {id: passes, scenario: A test passes, impact: high, capabilities: [test]}
  - {id: fails, scenario: A check passed and then failed, impact: low, capabilities: [static-analysis]}
  - {id: flaky, scenario: A test failed and then passed twice, impact: low, capabilities: [test]}
  - {id: reviewed, scenario: Someone has read it, impact: low, capabilities: [review]}
  - {id: remote, scenario: CI has signed for it, impact: low, capabilities: [integration]}
  - {id: waived, scenario: Nothing shows it, impact: low, capabilities: [performance]}
  - id: migrates
    scenario: The migration runs
    impact: low
    capabilities: [security-static]
    effects:
      - {dimension: process, kind: positive, match: ["**/migrate"]}
      - {dimension: network, kind: bounded_negative}
policy:
  trust:
    - name: keeper
      key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJkO7ek4Dohx6v3EQ4PJWniCMg45F0pZk6o6dhJM8Fks
      for: [runs, review, waivers]
waivers:
  - finding: contract-weakened
    digest: dabd14c3130676015380e441ffabe2d3
    reason: it moved elsewhere
    by: keeper
    base: d470c1b1feb2
    expires: "2999-12-31"
    signature: jdPJk2XTOm16HQYEOALFrcygncPE1D6IfrK/yDJj8wEtIC2E7DMm3rD/S+2BHj4XqcAWQwQ2NJ4NF8UlkqGgDg==
  - claim: waived
    capability: performance
    digest: 6b9acf9c2d0f47e1b8d425e5b7f88b61
    reason: the lab is closed
    by: keeper
    expires: "2999-12-31"
    signature: kO9mx0FmNcBGYUnuU5J1OkPCwDDVEE9OLWiQb6u+CT4GmfyTBuInKpfrxorl7cNqgxU9tzDjFfpbDSGubpIfBQ==
