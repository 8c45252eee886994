name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  long:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        suite: [upgrade, install, stories, faults, schedules, mutations, dependencies, kubelets]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The upgrade builds the earlier releases.
          fetch-depth: 0
      - uses: ./.github/actions/run-as-root
        with:
          command: .ci/long ${{ matrix.suite }}
