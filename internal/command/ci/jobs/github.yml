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
