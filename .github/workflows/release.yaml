name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read
      id-token: write # To sign as this workflow.
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: |
          echo "IMAGE_REPOSITORY=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"
          echo "DOWNLOAD_URL=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME" >>"$GITHUB_ENV"
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends buildah gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user wine wine64
      - uses: ./.github/actions/run-as-root
        with:
          command: .ci/release build && .ci/release check
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: target/dist

  # Linux cannot run the macOS binaries, and Wine is not Windows.
  start:
    needs: build
    strategy:
      matrix:
        include:
          - {os: macos-15, archive: darwin-arm64.tar.gz}
          - {os: macos-15-intel, archive: darwin-amd64.tar.gz}
          - {os: windows-2025, archive: windows-amd64.zip}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - shell: bash
        env:
          ARCHIVE: ${{ matrix.archive }}
        run: |
          case $ARCHIVE in
          *.zip) unzip ./*-"$ARCHIVE" ;;
          *) tar -xzf ./*-"$ARCHIVE" ;;
          esac
          ./reseat manifests | grep '^kind: Deployment'

  publish:
    needs: start
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: target/dist
      - uses: mamba-org/setup-micromamba@v2
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          IMAGE_REPOSITORY=ghcr.io/${GITHUB_REPOSITORY,,} .ci/release publish
          gh release create "$GITHUB_REF_NAME" --verify-tag \
            --notes "See the [changelog]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md)." target/dist/*
