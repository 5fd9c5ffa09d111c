#!/bin/bash
# Installs from the tarball and from a git clone, outside the checkout, and uses what was installed.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

use_installed() (
    prefix=$1
    samples=$prefix/share/doc/spritecap/samples
    export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    cd "$work"
    spritecap --version | grep -x "spritecap $(pkg-config --modversion spritecap)"
    spritecap "$samples/village-0x08.pcap" | grep palette-swap
    spritecap diff "$samples/village-0x01.pcap" "$samples/village-0x08.pcap" --same-pixels | grep PASSED
    # shellcheck disable=SC2046
    cc -std=c11 -Wall -Wextra -Werror -o example "$samples/library_example.c" $(pkg-config --cflags --libs spritecap)
    ./example | grep sprite.unknown-layer
    test -z "$(nm -g --defined-only "$prefix/lib/libspritecap.a" | grep ' [A-Z] ' | grep -v ' spritecap_')"
)

rm -f build/spritecap-*.tar.gz build/spritecap_*.deb # those of another version
make -s dist
tar xzf build/spritecap-*.tar.gz -C "$work"
make -s -C "$work"/spritecap-*/ install PREFIX="$work/from-tarball" >/dev/null
use_installed "$work/from-tarball"
make -s -C "$work"/spritecap-*/ uninstall PREFIX="$work/from-tarball"
test -z "$(find "$work/from-tarball" -type f)"

if [ -e .git ]; then
    git clone -q . "$work/clone"
    make -s -C "$work/clone" install PREFIX="$work/from-git" >/dev/null
    use_installed "$work/from-git"
fi

make -s deb >/dev/null
dpkg-deb -x build/spritecap_*.deb "$work/from-deb"
dpkg-deb -f build/spritecap_*.deb Depends | grep libpcap
"$work/from-deb/usr/bin/spritecap" validate samples/village-0x01.pcap
echo "The tarball, the clone and the package install and work."
