/* Growable arrays of any type, and lists of owned strings. The zero value is an empty one.
 *
 *     SILT_AUTO_VEC SILT_VEC(int) ids = {0};
 *     SILT_PUSH(&ids, 7);
 *     SILT_EACH(id, &ids) use(*id);
 */
#pragma once

#include <sys/types.h>

#include "base/buf.h"

#define SILT_VEC(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Frees the array, but not what its items own, when the scope ends. */
#define SILT_AUTO_VEC SILT_AUTO_FREE

SILT_FRESH void *silt_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#define SILT_RESERVE(vec, wanted)                                                                  \
    ((wanted) > (vec)->capacity                                                                    \
         ? (void)((vec)->items = (__typeof__((vec)->items))silt_vec_grow(                          \
                      (void *)(vec)->items, &(vec)->capacity, (wanted), sizeof *(vec)->items))     \
         : (void)0)

#define SILT_PUSH(vec, ...)                                                                        \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_item = __VA_ARGS__;                                       \
        SILT_RESERVE((vec), (vec)->count + 1);                                                     \
        (vec)->items[(vec)->count++] = pushed_item;                                                \
    } while (0)

#define SILT_EACH(item, vec)                                                                       \
    for (__typeof__(*(vec)->items) *item = (vec)->items;                                           \
         item && item < (vec)->items + (vec)->count; item++)

#define SILT_SORT(vec, compare)                                                                    \
    ((vec)->count ? qsort((void *)(vec)->items, (vec)->count, sizeof *(vec)->items, (compare))     \
                  : (void)0)

#define SILT_VEC_CLEAR(vec) (free((void *)(vec)->items), (void)memset((vec), 0, sizeof *(vec)))

typedef SILT_VEC(char *) silt_strings;

void silt_strings_add(silt_strings *strings, const char *text); /* copies */
void silt_strings_add_all(silt_strings *strings, const silt_strings *from);
ssize_t silt_strings_find(const silt_strings *strings, const char *text); /* -1 if absent */
void silt_strings_sort(silt_strings *strings);
void silt_strings_clear(silt_strings *strings);

/* Adds the parts of `text` between separators, trimmed, leaving out empty ones. */
void silt_strings_split(silt_strings *strings, const char *text, char separator);
void silt_strings_join(const silt_strings *strings, const char *separator, silt_buf *out);
