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
      key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDXVsVW2pMyqA7nspZAgRnU0o6lnjHecpUGEkjtmQQh8
      for: [runs, review, waivers]
waivers:
  - finding: contract-weakened
    digest: dabd14c3130676015380e441ffabe2d3
    reason: it moved elsewhere
    by: keeper
    base: 4e07b8145979
    expires: "2999-12-31"
    signature: er0ZkVoKEFmYwW0mvXvKUsw4EtlxvY+PJNA6d3dunKTfJFnWfPW9WhjIjyuEwcA52NVmlqZDtVcF9xuW/Xj1DA==
  - claim: waived
    capability: performance
    digest: 6b9acf9c2d0f47e1b8d425e5b7f88b61
    reason: the lab is closed
    by: keeper
    expires: "2999-12-31"
    signature: Nu5Fe9/di/zNi1x/yWEfcJHeFSRzcS8UdOz33q2minSjO/BCz5WOEajqYr4KUnaik7ymc3PHSB3mXzwa6p5yCw==
