pipelint:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH # the widget needs a report from the target branch too
  variables:
    GIT_DEPTH: "0"
    PIPELINT_URL: https://example.com/OWNER/pipelint.git # the repository that you installed pipelint from
    PIPELINT_REF: main # a release's tag saves the build
    CCACHE_DIR: $CI_PROJECT_DIR/.pipelint-ccache
  cache:
    paths: [.pipelint-ccache]
  before_script:
    - apt-get update && apt-get install -y git make python3
    - git clone --depth 1 --branch "$PIPELINT_REF" "$PIPELINT_URL" /opt/pipelint
    - /opt/pipelint/tools/fetch-release.sh || { [ $? = 3 ] || exit 1; make -C /opt/pipelint build; }
    - export PATH="/opt/pipelint/build:$PATH"
  script:
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD}}"
    - pipelint check --base "$base" --fail-on never --format gitlab --output pipelint.json
    - pipelint check --base "$base"
  artifacts:
    when: always
    reports:
      codequality: pipelint.json
