#!/bin/sh
# coverage.sh BUILD PROGRAM...: joins the profiles in BUILD and prints the line coverage of dissect/.
# $LLVM is the release that built the programs.
set -eu
build=$1
shift
"llvm-profdata-$LLVM" merge -o "$build/all.profdata" "$build"/profiles/*.profraw
objects=$(printf -- '-object=%s ' "$@")
# shellcheck disable=SC2086
"llvm-cov-$LLVM" report -instr-profile="$build/all.profdata" "$1" $objects dissect >"$build/report.txt"
# shellcheck disable=SC2086
"llvm-cov-$LLVM" show -instr-profile="$build/all.profdata" "$1" $objects dissect >"$build/lines.txt"
echo "By file: $build/report.txt. By line: $build/lines.txt."
awk '$1 == "TOTAL" { print "dissect/: " $10 " of " $8 " lines" }' "$build/report.txt"
