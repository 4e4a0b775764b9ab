/* The entry for libFuzzer:  fuzz_search --target=NAME [LIBFUZZER'S FLAGS] DIRECTORY... */
#include <stdio.h>

#include "fuzz.h"

static const fuzz_target *target;

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    for (int i = 1; i < *argc; i++) {
        const char *argument = (*argv)[i];
        if (silt_starts_with(argument, "--target="))
            target = fuzz_find_target(strchr(argument, '=') + 1);
    }
    if (target) return 0;
    fputs("error: --target=NAME must name a folder of tests/fuzz/seeds\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_run(target, (silt_slice){(const char *)data, size});
    return 0;
}
