#include "check.h"

#include <ftw.h>
#include <stdio.h>

#include "base/vec.h"

silt_error err;

void check_failed(silt_status status, const char *file, int line) {
    fail_msg("%s:%d: unexpected status %d: %s", file, line, status, status ? err.message : "");
    abort();
}

uint64_t next_random(uint64_t *seed) {
    uint64_t value = *seed += 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

static silt_strings scratch;

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void) {
    SILT_EACH(path, &scratch) nftw(*path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    silt_strings_clear(&scratch);
}

const char *scratch_directory(void) {
    if (scratch.count == 0) atexit(remove_scratch);
    const char *parent = getenv("TMPDIR");
    char *path = silt_sprintf("%s/silt-test-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(path));
    SILT_PUSH(&scratch, path);
    return path;
}

const char *golden_directory(void) {
    const char *directory = getenv("SILT_GOLDEN_DIR");
    if (!directory) skip();
    return directory;
}
