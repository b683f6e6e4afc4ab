# Pushing the tag v<version> builds every target, tests each on its own system, and makes a release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      matrix:
        target: [linux-x86_64, linux-arm64, macos-arm64, macos-x86_64, windows-x86_64]
    steps:
      - run: apt-get update && apt-get install -y git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag names this version
        run: grep -F "project(pipelint VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: git config --global safe.directory "$PWD"
      - run: make wheels TARGETS=${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: built-${{ matrix.target }}
          path: |
            dist/*.whl
            dist/*.tar.gz
            dist/*.zip

  reference:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: tools/setup.sh build test
      - name: The native build passes every case
        run: |
          cmake -S . -B build -G Ninja -DPIPELINT_TESTS=ON
          cmake --build build --target pipelint test_cases
          build/tests/test_cases
      - run: python3 -m tools.conformance.ports --record answers.json build/pipelint
      - uses: actions/upload-artifact@v4
        with:
          name: answers
          path: answers.json

  test:
    needs: [build, reference]
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x86_64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: macos-arm64, runner: macos-15 }
          - { target: macos-x86_64, runner: macos-15-intel }
          - { target: windows-x86_64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: built-${{ matrix.target }}
          path: dist
      - uses: actions/download-artifact@v4
        with:
          name: answers
      - name: Install the wheel
        run: |
          python -m pip install pytest dist/*.whl
          python -c 'import shutil; print("PIPELINT=" + shutil.which("pipelint"))' >> "$GITHUB_ENV"
      - name: Every case gives the answer that it gives on Linux
        run: |
          python -m tools.conformance.ports --compare answers.json "$PIPELINT"
          python -m tools.conformance.ports --compare answers.json --crlf "$PIPELINT"
      - name: Paths, files, git and the editor
        run: python -m pytest tests/e2e/test_ports.py

  release:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          pattern: built-*
          merge-multiple: true
          path: dist
      - name: Package the extensions, and list the checksums
        run: make extensions
      - name: Attach the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          pin=$(sha256sum < dist/SHA256SUMS | cut -d ' ' -f 1)
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes "The checksum of SHA256SUMS is $pin."

  # The package index must first be told to trust this workflow and environment; see docs/releasing.md.
  publish:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: built-*
          merge-multiple: true
          path: built
      - run: mkdir dist && mv built/*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
