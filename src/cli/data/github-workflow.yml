name: pipelint
on: pull_request
permissions:
  contents: read
jobs:
  pipelint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/pipelint@main # the repository that you installed pipelint from
