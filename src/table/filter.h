/* A condition on a table's rows, for choosing files. It only prunes: a scan gives every row for
 * which it holds, and may give others, even outdated versions of them. So whoever reads the scan
 * must apply the condition too.
 *
 * A filter is an immutable tree in an arena, and borrows its values. NULL is the filter that always
 * holds. There is no NOT: each test has its opposite. */
#pragma once

#include "column/column.h"

typedef enum {
    SILT_FILTER_AND,
    SILT_FILTER_OR, /* of no parts: it never holds */
    SILT_FILTER_IS_NULL,
    SILT_FILTER_NOT_NULL,
    /* These hold for no NULL. As in queries, -0 equals 0, and NaN is the greatest number. */
    SILT_FILTER_IN,
    SILT_FILTER_NOT_IN,
    SILT_FILTER_LESS,
    SILT_FILTER_AT_MOST,
    SILT_FILTER_GREATER,
    SILT_FILTER_AT_LEAST,
} silt_filter_kind;

typedef struct silt_filter silt_filter;

struct silt_filter {
    silt_filter_kind kind;
    int32_t field; /* the id of the column that is tested */
    /* Ascending, without NULL or NaN; only IN and NOT_IN have several. The column is compared as
     * their type, to which its cast must keep the order. */
    const silt_column *values;
    const silt_filter *const *parts;
    size_t part_count;
};

static inline bool silt_filter_is_test(const silt_filter *filter) {
    return filter->kind > SILT_FILTER_OR;
}

const silt_filter *silt_filter_never(void);
const silt_filter *silt_filter_test(silt_arena *arena, silt_filter_kind kind, int32_t field,
                                    const silt_column *values);

/* AND or OR, simplified: it may be NULL or silt_filter_never(). */
const silt_filter *silt_filter_join(silt_arena *arena, silt_filter_kind kind,
                                    const silt_filter *const *parts, size_t count);
const silt_filter *silt_filter_pair(silt_arena *arena, silt_filter_kind kind, const silt_filter *a,
                                    const silt_filter *b);

/* The filter with each test replaced by what `replace` gives for it. */
typedef const silt_filter *silt_filter_replacer(void *context, const silt_filter *test);
const silt_filter *silt_filter_replace(silt_arena *arena, const silt_filter *filter,
                                       silt_filter_replacer *replace, void *context);

/* Whether a cast never turns two values around, and whether it also keeps them apart. */
bool silt_cast_keeps_order(const silt_type *from, const silt_type *to);
bool silt_cast_keeps_values(const silt_type *from, const silt_type *to);

/* For types that such a cast relates: whether it leaves the stored values as they are. */
static inline bool silt_type_stores_alike(const silt_type *a, const silt_type *b) {
    return a->storage == b->storage && a->scale == b->scale;
}
