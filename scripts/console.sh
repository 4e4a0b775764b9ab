#!/usr/bin/env bash
# Runs a command in console/, with Node.js and the packages of its lock file on PATH.
#
#   scripts/console.sh COMMAND [ARGUMENT]...
#
# The packages are installed once beside the environments, named by a hash of the lock file, and
# console/node_modules is a link to them.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../console"
# Other machines have no pinned environments, and bring their own Node.js.
[ "$(uname -sm)" != "Linux x86_64" ] || PATH=$(../scripts/env.sh console)/bin:$PATH
cache=${SILT_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/silt}
packages=$cache/envs/console-packages-$(sha256sum <package-lock.json | cut -c1-10)

[ -f "$packages/.complete" ] || (
    mkdir -p "$packages"
    exec 9>"$cache/lock"
    flock 9
    [ ! -f "$packages/.complete" ] || exit 0
    echo "Setting up $packages (once)" >&2
    cp package.json package-lock.json .npmrc "$packages"
    cd "$packages"
    npm ci --loglevel=error --cache "$cache/npm" >&2
    touch .complete
)

if [ "$(readlink node_modules)" != "$packages/node_modules" ]; then
    rm -rf node_modules
    ln -sfn "$packages/node_modules" node_modules
fi
PATH=$packages/node_modules/.bin:$PATH exec "$@"
