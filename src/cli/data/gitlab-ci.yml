pipelint:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    PIPELINT_URL: https://example.com/OWNER/pipelint.git # the repository that you installed pipelint from
    CCACHE_DIR: $CI_PROJECT_DIR/.pipelint-ccache
  cache:
    paths: [.pipelint-ccache]
  before_script:
    - apt-get update && apt-get install -y git make
    - git clone --depth 1 "$PIPELINT_URL" /opt/pipelint && make -C /opt/pipelint build
    - export PATH="/opt/pipelint/build:$PATH"
  script:
    - pipelint check --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --fail-on never --format gitlab --output pipelint.json
    - pipelint check --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  artifacts:
    when: always
    reports:
      codequality: pipelint.json
