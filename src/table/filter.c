#include "table/filter.h"

#include "column/cast.h"

const silt_filter *silt_filter_never(void) {
    static const silt_filter never = {.kind = SILT_FILTER_OR};
    return &never;
}

const silt_filter *silt_filter_test(silt_arena *arena, silt_filter_kind kind, int32_t field,
                                    const silt_column *values) {
    silt_filter *test = SILT_ARENA_NEW(arena, silt_filter, 1);
    *test = (silt_filter){.kind = kind, .field = field, .values = values};
    return test;
}

const silt_filter *silt_filter_join(silt_arena *arena, silt_filter_kind kind,
                                    const silt_filter *const *parts, size_t count) {
    const silt_filter *neutral = kind == SILT_FILTER_AND ? NULL : silt_filter_never();
    const silt_filter *decisive = kind == SILT_FILTER_AND ? silt_filter_never() : NULL;
    const silt_filter *last = neutral;
    size_t needed = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i] == decisive) return decisive;
        if (parts[i] == neutral) continue;
        last = parts[i];
        needed++;
    }
    if (needed < 2) return last;
    const silt_filter **kept = SILT_ARENA_NEW(arena, const silt_filter *, needed);
    silt_filter *joined = SILT_ARENA_NEW(arena, silt_filter, 1);
    *joined = (silt_filter){.kind = kind, .parts = kept};
    for (size_t i = 0; i < count; i++) {
        if (parts[i] != neutral) kept[joined->part_count++] = parts[i];
    }
    return joined;
}

const silt_filter *silt_filter_pair(silt_arena *arena, silt_filter_kind kind, const silt_filter *a,
                                    const silt_filter *b) {
    return silt_filter_join(arena, kind, (const silt_filter *[]){a, b}, 2);
}

const silt_filter *silt_filter_replace(silt_arena *arena, const silt_filter *filter,
                                       silt_filter_replacer *replace, void *context) {
    if (!filter) return NULL;
    if (silt_filter_is_test(filter)) return replace(context, filter);
    SILT_AUTO_VEC SILT_VEC(const silt_filter *) parts = {0};
    bool changed = false;
    for (size_t i = 0; i < filter->part_count; i++) {
        SILT_PUSH(&parts, silt_filter_replace(arena, filter->parts[i], replace, context));
        changed |= parts.items[i] != filter->parts[i];
    }
    return changed ? silt_filter_join(arena, filter->kind, parts.items, parts.count) : filter;
}

bool silt_cast_keeps_values(const silt_type *from, const silt_type *to) {
    if (silt_type_is_nested(from)) return false;
    if (silt_type_is_text(from)) return silt_type_is_text(to);
    if (silt_type_is_binary(from)) return silt_type_is_binary(to);
    if (to->kind == SILT_DECIMAL) {
        return silt_type_is_integer(from) ||
               (from->kind == SILT_DECIMAL && from->scale <= to->scale);
    }
    return silt_type_widens_to(from, to) || (from->kind == SILT_DATE && to->kind == SILT_TIMESTAMP);
}

bool silt_cast_keeps_order(const silt_type *from, const silt_type *to) {
    /* BIGINT to FLOAT is left out: its rounding depends on whether it goes by way of DOUBLE. */
    if (silt_type_is_integer(from) && silt_type_is_float(to)) {
        return from->kind != SILT_BIGINT || to->kind == SILT_DOUBLE;
    }
    return silt_cast_keeps_values(from, to) ||
           (from->kind == SILT_TIMESTAMP && to->kind == SILT_DATE);
}
