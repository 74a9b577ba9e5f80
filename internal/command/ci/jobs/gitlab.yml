# Proves each branch, merged with its target, and shares the receipts. Written by `claude-foundation ci gitlab`.
#
# It needs, in the project's settings:
#   variable CLAUDE_FOUNDATION_KEY_BASE64  the private key that policy.trust lists as "ci"; masked, not protected,
#                                          and for the environment claude-foundation alone
#   variable CLAUDE_FOUNDATION_SOURCE      the git address of your copy of the tool, which a job can clone
#   variable CLAUDE_FOUNDATION_VERSION     a tag or branch there
#   "Allow Git push requests to the repository", among the job token's permissions
#   "Pipelines must succeed", among the merge checks
#
# Whoever can push a branch can get at the key. Run a fork's pipeline here only once you have read its code.
.claude-foundation:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH

claude-foundation-install:
  extends: .claude-foundation
  image: golang:1.26
  inherit: {default: [tags]}
  needs: []
  variables: {GIT_STRATEGY: none}
  script:
    - |
      source=$(mktemp -d)
      git -c advice.detachedHead=false clone --quiet --depth 1 \
        --branch "${CLAUDE_FOUNDATION_VERSION:?}" "${CLAUDE_FOUNDATION_SOURCE:?}" "$source"
      CGO_ENABLED=0 GOTOOLCHAIN=auto go build -C "$source" -trimpath -o "$CI_PROJECT_DIR/.claude-foundation-bin/" \
        -ldflags "-X claude-foundation/internal/cli.version=$CLAUDE_FOUNDATION_VERSION" ./cmd/claude-foundation
  artifacts:
    paths: [.claude-foundation-bin/]
    expire_in: 30 days

# It runs in the default image, which needs your project's toolchain and git 2.38 or later.
claude-foundation-gate:
  extends: .claude-foundation
  needs: [claude-foundation-install]
  environment: {name: claude-foundation, action: verify}
  variables: {GIT_DEPTH: "0"}
  script:
    - export PATH="$CI_PROJECT_DIR/.claude-foundation-bin:$PATH"
    - target=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
    - git fetch --quiet origin "+refs/heads/$target:refs/remotes/origin/$target"
    - git -c user.name=ci -c user.email=ci@localhost merge --quiet --no-edit "origin/$target"
    - claude-foundation evidence fetch --base "origin/$target"
    - CLAUDE_FOUNDATION_KEY=$(printf %s "${CLAUDE_FOUNDATION_KEY_BASE64:?}" | base64 -d)
    - export CLAUDE_FOUNDATION_KEY
    - claude-foundation prove --commit HEAD --base "origin/$target"
    - claude-foundation land check --commit HEAD --base "origin/$target"
  # A failure is shared too.
  after_script:
    - export PATH="$CI_PROJECT_DIR/.claude-foundation-bin:$PATH"
    - claude-foundation evidence push --base "origin/${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
