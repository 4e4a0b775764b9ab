#!/usr/bin/env bash
# Builds the fuzz targets with libFuzzer, ASan and UBSan, and runs them one after the other.
#
#   FUZZ_TARGETS  names of folders in tests/fuzz/seeds (default: all)
#   FUZZ_SECONDS  for each (default: 300)
#
# The corpus of a target grows from run to run in build/fuzz/corpus, beside its log and findings.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
out=build/fuzz
scripts/build.sh $out fuzz_search
PATH=$(scripts/env.sh fuzz)/bin:$PATH # for its symbolizer
export UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=quarantine_size_mb=32:malloc_context_size=5

# A target's dictionary is the words in the strings of the code that it tests, and some extremes.
declare -A sources=(
    [mysql_ddl]=src/source/mysql/schema
    [flink_sql]="src/sql/syntax src/sql/plan src/sql/function/table.c"
    [job_state]="src/job/state.c src/source/mysql/capture/state.c src/source/mysql/schema/table.c"
    [table_json]="src/table/option_list.c src/table/schema_json.c src/table/meta/snapshot.c"
    [gateway]=src/api/wire
)

write_dictionary() {
    local paths
    read -ra paths <<<"${sources[$1]:-src/column/type_name.c}"
    printf '"%s"\n' '\x0a~~\x0a' -1 65536 2147483647 -2147483648 4294967296 1e308 \
        9223372036854775807 -9223372036854775808 '\xff' '\xed\xa0\x80' '\xf0\x9f\x98\x80'
    grep -rhv '^#include' "${paths[@]}" | grep -oE '"[^"]*"' | grep -E '^"([^ ]*|[^a-z]*)"$' |
        grep -oE '[A-Za-z][A-Za-z0-9_.-]{1,50}' | sort -u | sed 's/.*/"&"/'
}

failed=0 TIMEFORMAT='%0U+%0S'
for target in ${FUZZ_TARGETS:-$(ls tests/fuzz/seeds)}; do
    mkdir -p "$out/corpus/$target" "$out/findings"
    log=$out/corpus/$target.log
    write_dictionary "$target" >"$out/corpus/$target.dict"
    if cpu=$({ time $out/bin/fuzz_search "--target=$target" "-max_total_time=${FUZZ_SECONDS:-300}" \
        -max_len=4096 -timeout=25 -detect_leaks=0 -rss_limit_mb=2048 -malloc_limit_mb=300 \
        "-dict=$out/corpus/$target.dict" "-artifact_prefix=$out/findings/$target-" \
        "$out/corpus/$target" "tests/fuzz/seeds/$target" >"$log" 2>&1; } 2>&1); then
        sed -nE "s/^#([0-9]+)\s+DONE +cov: ([0-9]+).*/$target: \1 runs, \2 edges, $((cpu)) CPU seconds/p" "$log"
    else
        grep -v '^#[0-9]' "$log" | tail -n 60 >&2
        echo "error: $target has a finding; see $log" >&2
        echo "  fix: mend the cause, and copy the input into tests/fuzz/seeds/$target" >&2
        failed=1
    fi
done
exit $failed
