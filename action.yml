name: pipelint
description: Check Airflow DAGs, dbt projects and Snowflake definitions without running them.

inputs:
  base:
    description: Report only what is new since this revision. Empty reports everything.
    default: ${{ github.event.pull_request.base.sha }}
  args:
    description: More arguments for `pipelint check`, separated by white space.
    default: ""
  fail-on:
    description: The lowest severity that fails the step, or `never`.
    default: warning
  sarif-file:
    description: Also write SARIF to this file.
    default: ""
  executable:
    description: An installed pipelint to run. Without one the action fetches its release, or else compiles, on Debian or Ubuntu.
    default: ""
  release-sha256:
    description: The checksum that the release's SHA256SUMS must have.
    default: ""

runs:
  using: composite
  steps:
    - name: Fetch the release
      id: release
      if: inputs.executable == ''
      shell: bash
      env:
        PIPELINT_ACTION_REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
        PIPELINT_ACTION_REF: ${{ github.action_ref }}
        PIPELINT_RELEASE_SHA256: ${{ inputs.release-sha256 }}
      run: |
        status=0
        sh "${GITHUB_ACTION_PATH//\\//}/tools/fetch-release.sh" || status=$?
        [ "$status" = 3 ] || exit "$status"
        echo missing=true >> "$GITHUB_OUTPUT"

    - name: Keep compiled objects between runs
      if: steps.release.outputs.missing
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/pipelint-ccache
        key: pipelint-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
        restore-keys: pipelint-${{ runner.os }}-${{ runner.arch }}-

    - name: Build pipelint
      if: steps.release.outputs.missing
      shell: bash
      run: CCACHE_DIR="$RUNNER_TEMP/pipelint-ccache" make -C "$GITHUB_ACTION_PATH" build

    - name: Check
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        ARGS: ${{ inputs.args }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        EXECUTABLE: ${{ inputs.executable }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        read -r -d '' -a arguments <<< "$ARGS" || true
        check=("${EXECUTABLE:-$GITHUB_ACTION_PATH/build/pipelint}" check "${arguments[@]}")
        if [ -n "$BASE" ]; then
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            git fetch --quiet --no-tags --unshallow origin || echo "The history could not be fetched."
          fi
          # GitHub's merge commit is made on the target's tip, which can be newer than the event's base.
          merged=$(git rev-parse --quiet --verify 'HEAD^2' || echo none)
          if [ "$BASE" = "$PULL_REQUEST_BASE" ] && [ "$merged" = "$PULL_REQUEST_HEAD" ]; then
            BASE='HEAD^1'
          fi
          check+=(--base "$BASE")
        fi
        "${check[@]}" --fail-on never --format markdown >> "$GITHUB_STEP_SUMMARY"
        if [ -n "$SARIF_FILE" ]; then
          "${check[@]}" --fail-on never --format sarif --output "$SARIF_FILE"
        fi
        "${check[@]}" --fail-on "$FAIL_ON" --format github
