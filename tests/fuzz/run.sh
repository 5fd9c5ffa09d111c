#!/bin/sh
# run.sh FUZZER FOLDER [libFuzzer's options]: runs each target, with its corpus and log in FOLDER.
# FUZZ_TARGETS picks targets, and FUZZ_JOBS says how many run at once.
set -eu
export UBSAN_OPTIONS=print_stacktrace=1

if [ "$1" = --one ]; then
    target=$2 fuzzer=$3 folder=$4
    shift 4
    mkdir -p "$folder/$target"
    if "$fuzzer" --target="$target" --seeds="$folder/$target" -artifact_prefix="$folder/$target-" \
        -max_len=16384 -timeout=120 -rss_limit_mb=4096 "$@" "$folder/$target" >"$folder/$target.log" 2>&1; then
        echo "ok $target: $(grep '^Done' "$folder/$target.log")"
    else
        echo "FAILED $target: see $folder/$target.log"
        grep -v -e '^#[0-9]' -e NEW_FUNC -e ^INFO -e ^Base64 "$folder/$target.log" | head -n 40 >&2
    fi
    exit
fi

mkdir -p "$2"
targets=${FUZZ_TARGETS:-$("$1" --list)}
# shellcheck disable=SC2086
printf '%s\n' $targets | xargs -P "${FUZZ_JOBS:-$(nproc)}" -I {} sh "$0" --one {} "$@" | tee "$2/results"
passed=$(grep -c '^ok' "$2/results" || true)
failed=$(($(echo "$targets" | wc -w) - passed))
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" != 0 ]
