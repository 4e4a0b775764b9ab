/* Runs targets without libFuzzer.
 *
 *     fuzz_replay TARGET            its seeds and findings, and a few seeded mutations of each
 *     fuzz_replay TARGET FILE...    these inputs alone */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "fuzz.h"

enum { MUTATIONS = 150 };

static char current[1024];

static void name_current(int signal_number) {
    if (write(STDERR_FILENO, current, strlen(current)) > 0) raise(signal_number);
    _exit(1);
}

static void read_file(const char *path, silt_buf *out) {
    FILE *file = fopen(path, "rbe");
    SILT_ASSERT(file);
    for (int c; (c = getc(file)) != EOF;) silt_buf_add_char(out, (char)c);
    (void)fclose(file);
}

static size_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed >> 33;
}

static void mutate(silt_buf *bytes, uint64_t *seed) {
    size_t at = next_random(seed) % bytes->size, from = next_random(seed) % bytes->size;
    size_t size = 1 + next_random(seed) % 8;
    size = SILT_MIN(size, bytes->size - SILT_MAX(at, from));
    switch (next_random(seed) % 5) {
    case 0: ((uint8_t *)bytes->data)[at] ^= (uint8_t)(1U << from % 8); break;
    case 1: memset(bytes->data + at, from % 2 ? 0xff : 0, size); break;
    case 2: memmove(bytes->data + at, bytes->data + from, size); break;
    case 3: bytes->size = at; break;
    default:
        memmove(bytes->data + at, bytes->data + at + size, bytes->size - at - size);
        bytes->size -= size;
    }
}

static void replay(const fuzz_target *target, const char *path, uint64_t mutations) {
    SILT_LOCAL(silt_buf) original = {0};
    read_file(path, &original);
    for (uint64_t round = 0; round <= mutations; round++) {
        snprintf(current, sizeof current, "on %s, mutated with seed %lu\n", path, round);
        SILT_LOCAL(silt_buf) bytes = {0};
        silt_buf_add_slice(&bytes, silt_buf_slice(&original));
        uint64_t seed = round;
        for (uint64_t i = 0; round && i <= round % 3 && bytes.size; i++) mutate(&bytes, &seed);
        fuzz_run(target, silt_buf_slice(&bytes));
    }
}

int main(int argc, char **argv) {
    const fuzz_target *target = argc > 1 ? fuzz_find_target(argv[1]) : NULL;
    if (!target) {
        fputs("usage: fuzz_replay TARGET [FILE]...\n", stderr);
        return 2;
    }
    struct sigaction action = {.sa_handler = name_current,
                               .sa_flags = (int)SA_RESETHAND | SA_NODEFER};
    sigaction(SIGABRT, &action, NULL);
    for (int i = 2; i < argc; i++) replay(target, argv[i], 0);
    if (argc > 2) return 0;

    SILT_AUTO_FREE char *pattern =
        silt_sprintf("%s/tests/fuzz/seeds/%s/*", SILT_SOURCE_DIR, target->name);
    glob_t found;
    SILT_ASSERT(glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) replay(target, found.gl_pathv[i], MUTATIONS);
    printf("%zu inputs, each also mutated with the seeds 1 to %d\n", found.gl_pathc, MUTATIONS);
    globfree(&found);
    return 0;
}
