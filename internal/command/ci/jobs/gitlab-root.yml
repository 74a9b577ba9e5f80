include:
  - local: .gitlab/claude-foundation.yml

default:
  image: IMAGE

# A branch that has a merge request gets only that request's pipeline.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always
