#!/usr/bin/env bash
# Removes one guard from a scratch copy of the source, and checks that a test notices.
#
#   sandbox/mutations/run.sh fresh-read -p reseat-simulator
#   sandbox/mutations/run.sh retain-first --test cluster replace
#
# The first argument names a patch in this folder, and the rest go to `cargo test`. The exit status
# is 0 if a test failed, 1 if none did, and 2 if the tests fail without the patch, the patch does not
# apply, or the copy does not build.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
cargo=${CARGO:-cargo}

if [ $# = 0 ] || [ ! -f "$here/$1.patch" ]; then
  echo "usage: $0 GUARD [ARGUMENTS OF CARGO TEST]; the guards are:" >&2
  basename -s .patch "$here"/*.patch >&2
  exit 2
fi
guard=$1
shift

# The copy keeps its place and its own target folder, so that only what changed is built again.
copy=$root/target/mutated
mkdir -p "$copy"
cd "$copy"
git init --quiet
find . -mindepth 1 -maxdepth 1 ! -name target ! -name .git -exec rm -r {} +
tar -C "$root" --exclude=./target --exclude=./.git -c . | tar -x
touch src/lib.rs crates/*/src/lib.rs sandbox/simulator/src/lib.rs
export CARGO_TARGET_DIR=$copy/target
log=$copy/test.log

# A test that fails anyway would count as catching every mutant.
baseline=$copy/target/baseline-$({ printf '%s\0' "$@" && find . -path ./target -prune -o -path ./.git -prune -o -type f -print0 | sort -z | xargs -0 cat; } | sha256sum | cut -c1-16)
if [ ! -e "$baseline" ]; then
  if ! "$cargo" test "$@"; then
    echo "$guard: the tests fail even with the guard in place" >&2
    exit 2
  fi
  touch "$baseline"
fi

git apply "$here/$guard.patch" || exit 2
status=0
"$cargo" test "$@" 2>&1 | tee "$log" || status=$?
if [ "$status" = 0 ]; then
  echo "$guard: MISSED, every test passed"
  exit 1
fi
if ! grep -q '^test result: FAILED' "$log"; then
  echo "$guard: the tests did not run" >&2
  exit 2
fi
echo "$guard: caught by"
sed -n 's/^test \(.*\) \.\.\. FAILED$/  \1/p' "$log"
