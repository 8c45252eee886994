#!/usr/bin/env bash
# Both ways to `cargo install` give a binary that works outside the checkout.
# The one from git has what is committed. Debug builds, to share the compiled dependencies.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

install() {
  cargo install --quiet --locked --debug --root "$root/$1" "${@:2}"
  check_installed "$root/$1/bin/reseat"
}

step install path --path .
step install git --git "file://$PWD" reseat
