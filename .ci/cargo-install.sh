#!/usr/bin/env bash
# Both ways to `cargo install` give a binary that works outside the checkout.
# The one from git has what is committed. Debug builds, because they are quicker.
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
# In a shared target folder, cargo would install the build above again, whatever is committed.
step install git --git "file://$PWD" --target-dir "$root/target" reseat
