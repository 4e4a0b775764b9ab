#!/usr/bin/env bash
# Checks formatting, layering and the linters' rules; --fix only rewrites the formatting.
#
#   scripts/lint.sh [--fix] [PATH]...
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
fix=false
if [ "${1:-}" = --fix ]; then
    fix=true
    shift
fi
paths=("$@")
[ $# -gt 0 ] || paths=(src include console examples tests tools scripts .ci)

build_prefix=$(scripts/env.sh build)
PATH=$(scripts/env.sh lint)/bin:$PATH

# Runs a command on the files whose paths match a regular expression, if there are any.
on_files() {
    find "${paths[@]}" -type f -regextype posix-extended -regex "$1" -print0 |
        xargs --null --no-run-if-empty "${@:2}"
}

# The console is checked as a whole, if any of its files is named.
on_console() {
    [[ " ${paths[*]}" != *" console"* ]] || scripts/console.sh "$@"
}

if $fix; then
    on_console biome check --write --linter-enabled=false --reporter=summary >/dev/null
    on_files '.*\.(c|cc|h|hh|java)' clang-format -i
    on_files '.*\.py' ruff check --quiet --select I --fix
    on_files '.*\.py' ruff format --quiet
    exit
fi

check_layers() {
    local layers=(base column store format table catalog source job sql api server cli) i higher
    for ((i = 0; i + 1 < ${#layers[@]}; i++)); do
        higher=$(IFS='|' && echo "${layers[*]:i+1}")
        if [ -d "src/${layers[i]}" ] && grep -rnE "#include \"($higher)/" "src/${layers[i]}"; then
            echo "error: src/${layers[i]} includes a higher layer" >&2
            return 1
        fi
    done
}

check_layers
on_files '.*\.(c|cc|h|hh|java)' clang-format --dry-run --Werror
on_files '.*\.sh|\.ci/run' shellcheck
on_files '.*\.py' ruff check --quiet
on_files '.*\.py' ruff format --quiet --check
on_files 'tools/.*\.py' mypy --python-executable "$build_prefix/bin/python" --no-error-summary
on_console tsc
on_console biome ci --error-on-warnings

scripts/build.sh build build.ninja >/dev/null # so that it knows of new files
target=x86_64-conda-linux-gnu
on_files '.*\.(c|cc)' -n 4 -P "${JOBS:-$(nproc)}" clang-tidy --quiet -p build \
    "--extra-arg=--target=$target" "--extra-arg=--gcc-toolchain=$build_prefix" \
    "--extra-arg=--sysroot=$build_prefix/$target/sysroot" \
    "--extra-arg=-isystem$build_prefix/include" --extra-arg=-Wno-error \
    --extra-arg=-fno-caret-diagnostics 2> >(grep -v "Processing file" >&2)
echo "lint: clean"
