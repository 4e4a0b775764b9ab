#include "source/mysql/decode/mariadb.h"

#include <zlib.h>

#include "source/mysql/wire.h"

enum { WORDS = 8, METHOD_ZLIB = 8, HEADER_IS_RAW = 8, HEADER_SIZE_BYTES = 7 };

#define MAX_VALUE_BYTES (1024 * SILT_MIB) /* the largest packet */

void silt_mariadb_print_uuid(silt_slice value, silt_buf *out) {
    char bytes[16] = {0};
    memcpy(bytes, value.data, SILT_MIN(value.size, sizeof bytes));
    static const size_t starts[] = {0, 4, 6, 8, 10, 16};
    for (size_t i = 0; i + 1 < SILT_COUNT(starts); i++) {
        if (i) silt_buf_add_char(out, '-');
        silt_buf_add_hex(out, (silt_slice){bytes + starts[i], starts[i + 1] - starts[i]});
    }
}

static void print_dotted(const uint8_t *bytes, silt_buf *out) {
    silt_buf_printf(out, "%u.%u.%u.%u", bytes[0], bytes[1], bytes[2], bytes[3]);
}

/* Unlike inet_ntop, the server writes :: even for a single zero. */
void silt_mariadb_print_inet(silt_slice value, size_t size, silt_buf *out) {
    uint8_t bytes[2 * WORDS] = {0};
    memcpy(bytes, value.data, SILT_MIN(value.size, sizeof bytes));
    if (size == 4) {
        print_dotted(bytes, out);
        return;
    }
    unsigned words[WORDS];
    size_t gap = WORDS, gap_size = 0;
    for (size_t i = 0, run = 0; i < WORDS; i++) {
        words[i] = (unsigned)bytes[2 * i] << 8 | bytes[2 * i + 1];
        run = words[i] ? 0 : run + 1;
        if (run <= gap_size) continue;
        gap_size = run;
        gap = i + 1 - run;
    }
    if (gap == 0 && (gap_size == 6 || (gap_size == 5 && words[5] == 0xffff))) {
        silt_buf_add_text(out, gap_size == 6 ? "::" : "::ffff:");
        print_dotted(bytes + 12, out);
        return;
    }
    for (size_t i = 0; i < WORDS; i++) {
        if (i == gap) silt_buf_add_text(out, "::");
        if (i < gap || i >= gap + gap_size)
            silt_buf_printf(out, i && i != gap + gap_size ? ":%x" : "%x", words[i]);
    }
}

/* An empty value is empty. Any other starts with a byte that is 0 if the rest is plain, and else
 * tells the method, whether zlib's wrapper is left out, and how many bytes the size takes. */
bool silt_mariadb_inflate(silt_slice value, silt_buf *out) {
    silt_wire wire = silt_wire_of(value);
    uint64_t header = silt_wire_int(&wire, 1);
    if (header >> 4 == 0) {
        silt_buf_add_slice(out, silt_wire_rest(&wire));
        return true;
    }
    silt_slice digits = silt_wire_bytes(&wire, header & HEADER_SIZE_BYTES);
    uint64_t size = silt_big_endian(digits.data, digits.size);
    if (header >> 4 != METHOD_ZLIB || wire.failed || size > MAX_VALUE_BYTES ||
        !silt_wire_can_inflate(silt_wire_rest(&wire), size))
        return false;
    z_stream stream = {.next_in = (Bytef *)wire.at,
                       .avail_in = (uInt)silt_wire_rest(&wire).size,
                       .next_out = (Bytef *)silt_buf_extend(out, size),
                       .avail_out = (uInt)size};
    if (inflateInit2(&stream, header & HEADER_IS_RAW ? -MAX_WBITS : MAX_WBITS) != Z_OK)
        return false;
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return is_whole;
}
