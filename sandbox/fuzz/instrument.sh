#!/usr/bin/env bash
# Cargo runs rustc through this for each crate of the workspace. It adds libFuzzer's coverage counters.
exec "$@" -C opt-level=2 -C debug-assertions -C passes=sancov-module \
  -C llvm-args=-sanitizer-coverage-level=4 \
  -C llvm-args=-sanitizer-coverage-inline-8bit-counters \
  -C llvm-args=-sanitizer-coverage-pc-table \
  -C llvm-args=-sanitizer-coverage-trace-compares
