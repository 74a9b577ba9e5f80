version: "2"

run:
  build-tags: [runners]

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, intrange, modernize, nolintlint, revive, testifylint, unconvert, unparam, usestdlibvars]
  settings:
    staticcheck:
      # Naming an embedded field, as in finding.Place.String(), says what is printed.
      checks: [all, -QF1008, -ST1000, -ST1003]
    depguard:
      # Imports run down the layers of docs/architecture.md, never up.
      rules:
        public:
          files: ["**/contracts/**", "**/providers/**", "!$test"]
          deny:
            - {pkg: claude-foundation/internal, desc: public packages stand alone}
        contracts:
          files: ["**/contracts/**", "!$test"]
          deny:
            - {pkg: claude-foundation/providers, desc: contracts imports nothing of ours}
        render:
          files: ["**/internal/render/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
        command:
          files: ["**/internal/command/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
            - pkg: claude-foundation/internal/render
        work:
          files: ["**/internal/work/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
            - pkg: claude-foundation/internal/render
            - pkg: claude-foundation/internal/command
        decide:
          files: ["**/internal/decide/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
            - pkg: claude-foundation/internal/render
            - pkg: claude-foundation/internal/command
            - pkg: claude-foundation/internal/work
        evidence:
          files: ["**/internal/evidence/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
            - pkg: claude-foundation/internal/render
            - pkg: claude-foundation/internal/command
            - pkg: claude-foundation/internal/work
            - pkg: claude-foundation/internal/decide
        repo:
          files: ["**/internal/repo/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
            - pkg: claude-foundation/internal/render
            - pkg: claude-foundation/internal/command
            - pkg: claude-foundation/internal/work
            - pkg: claude-foundation/internal/decide
            - pkg: claude-foundation/internal/evidence
        host:
          files: ["**/internal/host/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
            - pkg: claude-foundation/internal/render
            - pkg: claude-foundation/internal/command
            - pkg: claude-foundation/internal/work
            - pkg: claude-foundation/internal/decide
            - pkg: claude-foundation/internal/evidence
            - pkg: claude-foundation/internal/repo
        effects:
          files: ["**/internal/effects/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
            - pkg: claude-foundation/internal/render
            - pkg: claude-foundation/internal/command
            - pkg: claude-foundation/internal/work
            - pkg: claude-foundation/internal/decide
            - pkg: claude-foundation/internal/evidence
            - pkg: claude-foundation/internal/repo
            - pkg: claude-foundation/internal/host
        files:
          files: ["**/internal/files/**", "!$test"]
          deny:
            - pkg: claude-foundation/internal/cli
            - pkg: claude-foundation/internal/render
            - pkg: claude-foundation/internal/command
            - pkg: claude-foundation/internal/work
            - pkg: claude-foundation/internal/decide
            - pkg: claude-foundation/internal/evidence
            - pkg: claude-foundation/internal/repo
            - pkg: claude-foundation/internal/host
            - pkg: claude-foundation/internal/effects
        pure:
          files: ["**/internal/decide/**", "**/internal/effects/cell/**", "!$test"]
          deny:
            - {pkg: os, desc: decisions do no I/O}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
