name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          echo "RUSTUP_TOOLCHAIN=$version" >>"$GITHUB_ENV"
      - uses: mamba-org/setup-micromamba@v2
      # As root, for the real kubelets and the loop devices.
      - name: Run .ci/run
        run: |
          sudo modprobe br_netfilter
          sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" bash .ci/run
