#!/bin/sh
# Installs the Debian or Ubuntu packages for a job: build (the default), test, or ci.
# GCC and Node.js must be newer than most releases have, and are left to you: see docs/building.md.
set -eu

packages="build-essential pkg-config libbrotli-dev libdeflate-dev libncurses-dev libpcap-dev libpng-dev
    libnghttp2-dev libnghttp3-dev libsnappy-dev libssl-dev libxxhash-dev libyajl-dev libzstd-dev zlib1g-dev"
testing="libcmocka-dev python3 tmux ncurses-term openssl parallel sqlite3 zstd zsh groff-base time tshark chromium"
case ${1:-build} in
build) ;;
test) packages="$packages $testing" ;;
ci) packages="$packages $testing clang-22 clang-format-22 clang-tidy-22 libclang-rt-22-dev llvm-22 git" ;;
*) echo "usage: $0 [build|test|ci]" >&2 && exit 2 ;;
esac

is_installed() {
    dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
}

missing=
for package in $packages; do
    is_installed "$package" || missing="$missing $package"
done
is_installed libllhttp-dev || is_installed node-llhttp || needs_llhttp=yes
[ -n "$missing${needs_llhttp:-}" ] || exit 0

[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
$as_root apt-get update
if [ -n "${needs_llhttp:-}" ]; then
    # Older releases have llhttp only as C sources in a package for Node.
    apt-cache show libllhttp-dev 2>/dev/null | grep -q . && llhttp=libllhttp-dev || llhttp=node-llhttp
    missing="$missing $llhttp"
fi
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
