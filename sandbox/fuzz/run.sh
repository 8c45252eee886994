#!/usr/bin/env bash
# Fuzzes the review parser, the agent's path check or the copier's receiver with libFuzzer, on the
# stable toolchain.
#
#   sandbox/fuzz/run.sh review 600
#   sandbox/fuzz/run.sh path 600
#   sandbox/fuzz/run.sh receiver 600
#
# It needs a C++ compiler and libFuzzer.a (Debian: libfuzzer-14-dev; elsewhere set LIBFUZZER).
# The receiver also needs bubblewrap, so that a bug in it cannot harm this machine's files.
# Only the workspace's crates are instrumented, which includes the generic code that they use, such
# as the JSON parser. The corpus, and any input that fails, stay in target/fuzz.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../.."
target=${1:-}
seconds=${2:-600}
if [ ! -f "$here/$target.seeds" ]; then
  echo "usage: $0 review|path|receiver [SECONDS]" >&2
  exit 2
fi
libfuzzer=${LIBFUZZER:-$(find /usr/lib/llvm-*/lib -maxdepth 1 -name libFuzzer.a | tail -n 1)}
build=${CARGO_TARGET_DIR:-$PWD/target}
out=$build/fuzz/$target
mkdir -p "$out/corpus"

package=reseat
if [ "$target" = receiver ]; then
  package=reseat-copier
fi

# A static library exports only the entry points, so little else is compiled.
RUSTC_WORKSPACE_WRAPPER=$here/instrument.sh \
  "${CARGO:-cargo}" rustc --package "$package" --lib --crate-type staticlib -- --cfg fuzzing
c++ -o "$out/fuzzer" "-Wl,--gc-sections,-u,fuzz_$target,--defsym,LLVMFuzzerTestOneInput=fuzz_$target" \
  "$libfuzzer" "$build/debug/lib${package//-/_}.a" -lpthread -ldl

cd "$out"
rm -rf tree
trap 'rm -rf tree' EXIT
format=%s
jail=()
if [ "$target" = receiver ]; then
  # Its seeds are binary, and written with escapes.
  format=%b
  jail=(bwrap --unshare-all --unshare-user --uid 0 --gid 0 --cap-add CAP_DAC_OVERRIDE --die-with-parent
    --ro-bind / / --dev /dev --proc /proc --bind "$out" "$out" --size $((64 << 20)) --tmpfs "$out/tree")
fi
count=0
while IFS= read -r seed; do
  count=$((count + 1))
  # shellcheck disable=SC2059
  printf "$format" "$seed" >"corpus/seed-$count"
done <"$here/$target.seeds"
"${jail[@]}" ./fuzzer corpus -max_total_time="$seconds" -max_len=65536 -timeout=10 -rss_limit_mb=512 -print_final_stats=1
