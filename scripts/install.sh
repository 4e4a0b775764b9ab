#!/usr/bin/env bash
# Copies build/stage to $DESTDIR$PREFIX, in place of the Silt that is there. --remove only removes.
#
#   scripts/install.sh [--remove]
set -euo pipefail

stage=$(dirname "${BASH_SOURCE[0]}")/../build/stage
manifest=lib/silt/installed-files
prefix=${PREFIX-/usr/local}
[[ $prefix != \~/* ]] || prefix=~/${prefix:2} # not every shell expands PREFIX=~/...
target=${DESTDIR:-}$prefix/

fail() {
    printf 'error: %s\n  fix: %s\n' "$1" "$2" >&2
    exit 1
}

# Only what was installed goes, and those of Silt's own folders that this leaves empty.
remove() (
    cd "$target"
    mapfile -t files < <(grep -vxF "$manifest" "$manifest")
    rm -f -- "${files[@]}"
    rm -- "$manifest"
    for folder in lib/silt lib/cmake/silt include/silt share/doc/silt; do
        [ ! -d "$folder" ] || find "$folder" -type d -empty -delete
    done
)

umask 022
if [ "${1:-}" = --remove ]; then
    [ -f "$target$manifest" ] || fail "Silt is not installed in $target" "name its PREFIX"
else
    mkdir -p "$target"{bin,lib} || true
fi
[ -w "${target}bin" ] && [ -w "${target}lib" ] ||
    fail "cannot write to $target" "use sudo, or another place, as in PREFIX=~/.local"

[ ! -f "$target$manifest" ] || remove
[ "${1:-}" != --remove ] || exit 0

# Files alone, so that the folders which exist keep their owners and modes.
tar -C "$stage" --create --files-from "$stage/$manifest" |
    (cd "$target" && tar --extract --touch --no-same-owner)
echo "Installed ${target}bin/silt"
