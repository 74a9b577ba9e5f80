# Proves each pull request, merged with its target, and shares the receipts. Written by `claude-foundation ci github`.
#
# It needs, in the repository's settings:
#   secret   CLAUDE_FOUNDATION_KEY       the private key that policy.trust lists as "ci"
#   variable CLAUDE_FOUNDATION_SOURCE    the git address of your copy of the tool, which a job can clone
#   variable CLAUDE_FOUNDATION_VERSION   a tag or branch there
#   "gate" as a required check
#
# Whoever can push a branch can get at the key. Never use pull_request_target, which gives it to forks too.
name: claude-foundation

on:
  pull_request:
  merge_group:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  BASE: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref) }}
  TOOL_SOURCE: ${{ vars.CLAUDE_FOUNDATION_SOURCE }}
  TOOL_VERSION: ${{ vars.CLAUDE_FOUNDATION_VERSION }}

jobs:
  gate:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", cache: false}
      - id: install
        run: |
          git -c advice.detachedHead=false clone --quiet --depth 1 \
            --branch "${TOOL_VERSION:?set CLAUDE_FOUNDATION_VERSION}" \
            "${TOOL_SOURCE:?set CLAUDE_FOUNDATION_SOURCE}" "$RUNNER_TEMP/tool"
          CGO_ENABLED=0 GOTOOLCHAIN=auto go build -C "$RUNNER_TEMP/tool" -trimpath -o bin/ \
            -ldflags "-X claude-foundation/internal/cli.version=$TOOL_VERSION" ./cmd/claude-foundation
          echo "$RUNNER_TEMP/tool/bin" >>"$GITHUB_PATH"
      # Set up your project's toolchain here, if the runner lacks it.
      - run: claude-foundation evidence fetch
      - id: prove
        run: |
          claude-foundation prove --commit HEAD --base "$BASE"
          claude-foundation land check --commit HEAD --base "$BASE"
        env:
          CLAUDE_FOUNDATION_KEY: ${{ secrets.CLAUDE_FOUNDATION_KEY }}
      # A failure is shared too.
      - if: ${{ !cancelled() && steps.prove.outcome != 'skipped' }}
        run: |
          claude-foundation report --commit HEAD --base "$BASE" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
          claude-foundation evidence push --base "$BASE"
