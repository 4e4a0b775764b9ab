#include <zlib.h>

#include "base/crc32.h"
#include "check.h"

TEST(every_length_has_the_sum_of_zlib) {
    uint64_t seed = 1;
    for (size_t size = 0; size < 20000; size += size < 600 ? 1 : 331) {
        size_t skipped = next_random(&seed) % 16;
        SILT_AUTO_FREE char *bytes = silt_alloc(skipped + size, 1);
        for (size_t i = 0; i < skipped + size; i++) bytes[i] = (char)next_random(&seed);
        uint32_t before = size % 3 ? (uint32_t)next_random(&seed) : 0;
        assert_int_equal(silt_crc32(before, (silt_slice){bytes + skipped, size}),
                         crc32_z(before, (const Bytef *)bytes + skipped, size));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_length_has_the_sum_of_zlib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
