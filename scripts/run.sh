#!/usr/bin/env bash
# Runs a command with the programs of one environment first on PATH.
#
#   scripts/run.sh NAME COMMAND [ARGUMENT]...
set -euo pipefail

prefix=$("$(dirname "${BASH_SOURCE[0]}")/env.sh" "$1")
shift
PATH=$prefix/bin:$PATH PYTHONNOUSERSITE=1 exec "$@"
