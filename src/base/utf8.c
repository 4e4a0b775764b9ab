#include "base/utf8.h"

static bool is_continuation(char byte) {
    return ((uint8_t)byte & 0xc0) == 0x80;
}

int32_t silt_utf8_next(silt_slice text, size_t *at) {
    static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)text.data[(*at)++];
    if (lead < 0x80) return lead;
    size_t more = (size_t)(lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    if (more == 0 || lead > 0xf4 || text.size - *at < more) return -1;
    int32_t point = lead & (0x3f >> more);
    for (size_t i = 0; i < more; i++) {
        if (!is_continuation(text.data[*at + i])) return -1;
        point = point << 6 | (text.data[*at + i] & 0x3f);
    }
    if (point < least[more] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return -1;
    *at += more;
    return point;
}

void silt_utf8_add(silt_buf *out, uint32_t code_point) {
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (size_t)(code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    char *bytes = silt_buf_extend(out, more + 1);
    for (size_t i = more; i > 0; i--, code_point >>= 6)
        bytes[i] = (char)(0x80 | (code_point & 0x3f));
    bytes[0] = (char)(lead[more] | code_point);
}

bool silt_is_ascii(silt_slice text) {
    uint64_t seen = 0, word = 0;
    if (text.size < sizeof word) {
        for (size_t at = 0; at < text.size; at++) seen |= (uint8_t)text.data[at];
    } else {
        memcpy(&seen, text.data + text.size - sizeof word, sizeof word);
        for (size_t i = 0; i < text.size / sizeof word; i++) {
            memcpy(&word, text.data + i * sizeof word, sizeof word);
            seen |= word;
        }
    }
    return (seen & 0x8080808080808080U) == 0;
}

bool silt_utf8_is_valid(silt_slice text) {
    if (silt_is_ascii(text)) return true;
    for (size_t at = 0; at < text.size;) {
        uint64_t word = UINT64_MAX;
        if (text.size - at >= 8) memcpy(&word, text.data + at, 8);
        if ((word & 0x8080808080808080U) == 0) {
            at += 8;
        } else if (silt_utf8_next(text, &at) < 0) {
            return false;
        }
    }
    return true;
}

silt_slice silt_utf8_prefix(silt_slice text, size_t count) {
    if (text.size <= count) return text;
    for (size_t at = 0; at < text.size; at++) {
        if (!is_continuation(text.data[at]) && count-- == 0) return (silt_slice){text.data, at};
    }
    return text;
}

size_t silt_utf8_length(silt_slice text) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at++) count += !is_continuation(text.data[at]);
    return count;
}
