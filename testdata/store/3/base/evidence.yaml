version: 2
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
policy:
  trust:
    - name: keeper
      key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJkO7ek4Dohx6v3EQ4PJWniCMg45F0pZk6o6dhJM8Fks
      for: [runs, review, waivers]
