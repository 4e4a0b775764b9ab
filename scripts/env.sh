#!/usr/bin/env bash
# Prints the prefix of the environment that env/NAME.yml or env/NAME.debs describes, creating it
# on first use.
#
#   scripts/env.sh NAME
#
# Environments live in $SILT_CACHE_DIR (default ~/.cache/silt), named by a hash of their file, so
# checkouts share them and a changed pin makes a new one.
set -euo pipefail

MICROMAMBA_RELEASE=2.9.0-0
MICROMAMBA_SHA256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${SILT_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/silt}

fail() {
    printf 'error: %s\n  fix: %s\n' "$1" "$2" >&2
    exit 1
}

download_micromamba() {
    local target=$1
    local url=https://github.com/mamba-org/micromamba-releases/releases/download
    url+=/$MICROMAMBA_RELEASE/micromamba-linux-64
    local cure="put micromamba, mamba or conda on PATH"
    echo "Downloading micromamba $MICROMAMBA_RELEASE" >&2
    curl --fail --silent --show-error --location --output "$target.part" "$url" ||
        fail "cannot download $url" "$cure"
    if ! sha256sum --check --status <<<"$MICROMAMBA_SHA256  $target.part"; then
        rm -f "$target.part"
        fail "the download of $url has the wrong checksum" "$cure"
    fi
    chmod +x "$target.part"
    mv "$target.part" "$target"
}

create() {
    local file=$1 prefix=$2 tool
    if ! tool=$(command -v micromamba || command -v mamba || command -v conda); then
        tool=$cache/micromamba-$MICROMAMBA_RELEASE
        [ -x "$tool" ] || download_micromamba "$tool"
    fi
    echo "Setting up $prefix (once)" >&2
    rm -rf "$prefix"
    MAMBA_ROOT_PREFIX=$cache/mamba "$tool" env create --yes --quiet --prefix "$prefix" --file "$file" >&2
    touch "$prefix/.complete"
}

# Needs no root: apt gets package lists of its own, and nothing is installed.
unpack() {
    local file=$1 prefix=$2 packages whole package
    command -v apt-get >/dev/null || fail "$file needs apt-get" "use Debian 12"
    echo "Setting up $prefix (once)" >&2
    rm -rf "$prefix"
    mkdir -p "$prefix"/apt/{lists,archives}/partial
    mapfile -t packages < <(grep -v '^[#+]' "$file")
    mapfile -t whole < <(sed -n 's/^+//p' "$file")
    local apt=(apt-get -qq -o "Dir::State::Lists=$prefix/apt/lists" -o "Dir::Cache=$prefix/apt")
    "${apt[@]}" update >&2 || true # a source that fails may not be one that is needed
    (cd "$prefix/apt/archives" && "${apt[@]}" download "${packages[@]}" >&2) ||
        fail "cannot download the packages of $file" "use Debian 12"
    [ ${#whole[@]} -eq 0 ] || "${apt[@]}" -o Debug::NoLocking=1 install --yes --download-only \
        --no-install-recommends --reinstall "${whole[@]}" >&2 ||
        fail "cannot download the packages of $file" "use Debian 12"
    for package in "$prefix"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$prefix"; done
    rm -rf "$prefix/apt"
    touch "$prefix/.complete"
}

file=$root/env/${1:-}.yml make=create
[ -f "$file" ] || file=${file%.yml}.debs make=unpack
[ $# -eq 1 ] && [ -f "$file" ] ||
    fail "no such environment: ${1:-}" "name one of the files in env/, without its extension"
[ "$(uname -sm)" = "Linux x86_64" ] ||
    fail "the pinned environments are for Linux on x86-64, not $(uname -sm)" \
        "install the packages of env/build.yml yourself and run CMake directly"

prefix=$cache/envs/$1-$(sha256sum <"$file" | cut -c1-10)
if [ ! -f "$prefix/.complete" ]; then
    mkdir -p "$cache/envs"
    exec 9>"$cache/lock"
    flock 9
    [ -f "$prefix/.complete" ] || "$make" "$file" "$prefix"
fi
echo "$prefix"
