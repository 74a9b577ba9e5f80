version: 1
setup: "true"
providers:
  unit: {capability: test, claims: [passes], command: [sh, suite.sh], inputs: [app.txt], cases: {passes: [app works]}, runsOn: {}}
  lint: {capability: static-analysis, command: test ! -e "$HOME/jinx", runsOn: {}}
  wobbly: {capability: test, claims: [flaky], command: [sh, wobbly.sh], dependsOn: [unit], runsOn: {}}
  migration: {capability: security-static, command: cp seen.json capture.json, archive: capture.json, runsOn: {}}
  pipeline: {capability: integration, ci: {issuer: pipeline, publicKey: "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA6PO1SVF7KqhxBHRlpiwANNnRj+R7pi1zTDMlfpejSoM=\n-----END PUBLIC KEY-----\n"}}
