#include "cli/sql/keyboard.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli/cli.h"

#define CHUNK_BYTES (64 * SILT_KIB)

enum { MOMENT_MS = 40 };

static bool is_cut_short(silt_slice rest) {
    uint8_t lead = (uint8_t)rest.data[0];
    return rest.size < (size_t)1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
}

bool silt_keyboard_take(silt_keyboard *keys, wchar_t *out) {
    silt_slice all = silt_buf_slice(&keys->bytes);
    while (keys->next < all.size) {
        if (is_cut_short((silt_slice){all.data + keys->next, all.size - keys->next})) break;
        int32_t c = silt_utf8_next(all, &keys->next);
        bool is_repeated = c == '\n' && keys->follows_return;
        keys->follows_return = c == '\r';
        if (is_repeated) continue;
        *out = c == '\r' ? L'\n' : c < 0 ? 0xFFFD : c;
        return true;
    }
    return false;
}

static bool holds_lines(silt_slice text) {
    text = silt_slice_trim(text);
    return memchr(text.data, '\r', text.size) || memchr(text.data, '\n', text.size);
}

void silt_keyboard_wait(silt_keyboard *keys) {
    struct pollfd wanted = {STDIN_FILENO, POLLIN, 0};
    if (poll(&wanted, 1, MOMENT_MS) <= 0) {
        keys->has_lines = false;
        return;
    }
    if (silt_cli_interrupted()) return;
    char *start = silt_buf_reserve(&keys->bytes, CHUNK_BYTES) - keys->bytes.size;
    keys->bytes.size -= keys->next;
    memmove(start, start + keys->next, keys->bytes.size);
    keys->next = 0;
    ssize_t size = read(STDIN_FILENO, start + keys->bytes.size, CHUNK_BYTES);
    keys->has_ended = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
    keys->is_fresh = silt_cli_interrupted();
    if (size > 0) keys->bytes.size += (size_t)size;
    bool is_long_paste = keys->has_lines && keys->was_full;
    keys->has_lines = is_long_paste || holds_lines(silt_buf_slice(&keys->bytes));
    keys->was_full = size >= (ssize_t)SILT_KIB;
}

void silt_keyboard_discard(silt_keyboard *keys) {
    if (!keys->is_fresh) keys->next = keys->bytes.size;
    keys->is_fresh = false;
}

bool silt_keyboard_is_pasting(const silt_keyboard *keys) {
    size_t at = keys->next;
    while (at < keys->bytes.size && keys->bytes.data[at] == '\t') at++;
    uint8_t after = at < keys->bytes.size ? (uint8_t)keys->bytes.data[at] : 0;
    return keys->has_lines || (after > ' ' && after != ';' && after != 0x7F);
}
