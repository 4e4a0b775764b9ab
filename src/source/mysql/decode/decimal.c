#include "source/mysql/decode/decimal.h"

#include "source/mysql/wire.h"

enum { GROUP_DIGITS = 9 };

static const uint8_t group_bytes[] = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
static const uint32_t group_limits[] = {1,      10,      100,      1000,      10000,
                                        100000, 1000000, 10000000, 100000000, 1000000000};

typedef struct {
    const char *at;
    bool is_negative, is_first;
    int32_t whole_digits, fraction_digits; /* still to be read */
} groups;

static size_t digits_size(int32_t digits) {
    return (size_t)digits / GROUP_DIGITS * 4 + group_bytes[digits % GROUP_DIGITS];
}

size_t silt_mysql_decimal_size(int32_t precision, int32_t scale) {
    return digits_size(precision - scale) + digits_size(scale);
}

static groups groups_of(const char *bytes, int32_t precision, int32_t scale) {
    return (groups){bytes, !((uint8_t)bytes[0] & 0x80), true, precision - scale, scale};
}

/* Both give the number of digits in the next group, or 0 after the last. */

static int32_t count_off(groups *self) {
    int32_t digits = 0;
    if (self->whole_digits) {
        digits = (self->whole_digits - 1) % GROUP_DIGITS + 1;
        self->whole_digits -= digits;
    } else {
        digits = SILT_MIN(self->fraction_digits, GROUP_DIGITS);
        self->fraction_digits -= digits;
    }
    return digits;
}

static int32_t next_group(groups *self, uint32_t *out) {
    int32_t digits = count_off(self);
    if (!digits) return 0;
    size_t size = group_bytes[digits];
    uint64_t group = silt_big_endian(self->at, size), all_bits = (1ULL << (8 * size)) - 1;
    if (self->is_first) group ^= all_bits / 2 + 1;
    *out = (uint32_t)(self->is_negative ? group ^ all_bits : group);
    self->at += size;
    self->is_first = false;
    return digits;
}

silt_mysql_decimal_plan silt_mysql_plan_decimal(int32_t precision, int32_t scale) {
    silt_mysql_decimal_plan plan = {0};
    groups self = {.whole_digits = precision - scale, .fraction_digits = scale};
    uint32_t offset = 0;
    for (int32_t digits; (digits = count_off(&self)); plan.count++) {
        SILT_ASSERT(plan.count < SILT_COUNT(plan.groups));
        uint32_t size = group_bytes[digits];
        plan.groups[plan.count].offset = offset;
        plan.groups[plan.count].shift = 64 - 8 * size;
        plan.groups[plan.count].first_bit = offset ? 0 : 1U << (8 * size - 1);
        plan.groups[plan.count].limit = group_limits[digits];
        offset += size;
    }
    return plan;
}

void silt_mysql_decimal_print(const char *bytes, int32_t precision, int32_t scale, silt_buf *out) {
    groups self = groups_of(bytes, precision, scale);
    char text[2 + UINT8_MAX] = "0"; /* for a number with no whole digits */
    size_t size = 1;
    uint32_t group = 0;
    for (int32_t digits, done = 0; (digits = next_group(&self, &group)); done += digits) {
        if (done == precision - scale) text[size++] = '.';
        size += (size_t)digits;
        for (size_t i = 1; i <= (size_t)digits; i++, group /= 10) {
            text[size - i] = (char)('0' + group % 10);
        }
    }
    if (self.is_negative) silt_buf_add_char(out, '-');
    silt_mysql_add_unpadded((silt_slice){text, size}, out);
}

void silt_mysql_add_unpadded(silt_slice number, silt_buf *out) {
    while (number.size > 1 && number.data[0] == '0' && number.data[1] != '.') {
        number = (silt_slice){number.data + 1, number.size - 1};
    }
    silt_buf_add_slice(out, number);
}
