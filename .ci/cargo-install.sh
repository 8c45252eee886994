#!/usr/bin/env bash
# Both ways to `cargo install` give a binary that does the whole demo from outside the checkout.
# The one from git has what is committed. Debug builds, to share the compiled dependencies.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

install() {
  cargo install --quiet --locked --debug --target-dir "${CARGO_TARGET_DIR:-target}" --root "$root/$1" "${@:2}"
  (cd "$root" && "$1/bin/reseat" manifests >"$1.yaml" && grep -q '^kind: Deployment' "$1.yaml")
  cargo demo --reseat "$root/$1/bin/reseat" >"$root/demo.log" 2>&1 || { cat "$root/demo.log" && return 1; }
  echo "cargo install ${*:2}: the demo passes"
}

install path --path .
install git --git "file://$PWD"
