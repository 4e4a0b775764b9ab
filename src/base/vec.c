#include "base/vec.h"

void *silt_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    *capacity = SILT_MAX(wanted, *capacity + *capacity / 2 + 4);
    return silt_realloc(items, *capacity, item_size);
}

void silt_strings_add(silt_strings *strings, const char *text) {
    SILT_PUSH(strings, silt_strdup(text));
}

void silt_strings_add_all(silt_strings *strings, const silt_strings *from) {
    SILT_EACH(text, from) silt_strings_add(strings, *text);
}

ssize_t silt_strings_find(const silt_strings *strings, const char *text) {
    for (size_t i = 0; i < strings->count; i++) {
        if (strcmp(strings->items[i], text) == 0) return (ssize_t)i;
    }
    return -1;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void silt_strings_sort(silt_strings *strings) {
    SILT_SORT(strings, compare_texts);
}

void silt_strings_clear(silt_strings *strings) {
    SILT_EACH(text, strings) free(*text);
    SILT_VEC_CLEAR(strings);
}

void silt_strings_split(silt_strings *strings, const char *text, char separator) {
    for (;;) {
        const char *end = strchrnul(text, separator);
        silt_slice part = silt_slice_trim((silt_slice){text, (size_t)(end - text)});
        if (part.size) SILT_PUSH(strings, silt_strndup(part.data, part.size));
        if (!*end) return;
        text = end + 1;
    }
}

void silt_strings_join(const silt_strings *strings, const char *separator, silt_buf *out) {
    for (size_t i = 0; i < strings->count; i++) {
        if (i) silt_buf_add_text(out, separator);
        silt_buf_add_text(out, strings->items[i]);
    }
}
