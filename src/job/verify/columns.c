#include "column/cast.h"
#include "job/evolve.h"
#include "job/verify/internal.h"

#define NO_NAME "(?!)"

/* The lake keeps a column that MySQL has narrowed, and text holds shards' differing types. */
static bool holds(const silt_type *ours, const silt_type *theirs, bool merges) {
    if (ours->storage == SILT_BYTES && theirs->storage == SILT_BYTES)
        return silt_type_is_text(ours) == silt_type_is_text(theirs);
    return silt_type_same_values(ours, theirs) || (merges && silt_type_is_text(ours)) ||
           silt_stream_type_grows_to(theirs, ours);
}

static silt_leeway leeway_for(const silt_audited *table, size_t column, const silt_type *ours) {
    const silt_type *theirs = table->shape.row->fields[column].type;
    if (silt_type_is_text(ours) && !silt_type_is_text(theirs))
        return theirs->kind == SILT_FLOAT ? SILT_ANY_PRECISION : SILT_ANY_SCALE;
    if (silt_audited_is_spatial(table, column)) return SILT_ANY_JSON;
    return table->hides_negative_zero && silt_type_is_float(ours) ? SILT_ANY_ZERO : SILT_NO_LEEWAY;
}

static void match_field(const silt_target *target, silt_shard *shard, size_t field) {
    const silt_projection *projection = &shard->projection;
    const silt_field *ours = &shard->plan.row->fields[field];
    SILT_AUTO_FREE char *subject = silt_sprintf("column %s", ours->name);
    ssize_t column = silt_row_find(projection->shape.row, ours->name);
    if (column >= (ssize_t)projection->kept.count) return; /* Silt's own */
    if (column < 0 && target->merges) {
        SILT_PUSH(&shard->plan.columns, (silt_compared_column){field, -1, SILT_NO_LEEWAY});
        return;
    }
    if (column < 0) {
        bool is_excluded = silt_strings_find(&projection->excluded, ours->name) >= 0;
        silt_remarks_add(&shard->flaws, SILT_DIFFERENT, subject,
                         is_excluded ? "in the lake, though it is excluded" : "only in the lake");
        return;
    }
    const silt_type *our_type = silt_type_with_nullable(ours->type, true);
    const silt_type *their_type =
        silt_type_with_nullable(projection->shape.row->fields[column].type, true);
    if (!holds(our_type, their_type, target->merges)) {
        silt_remarks_add(&shard->flaws, SILT_DIFFERENT, subject,
                         "%s in the lake, but MySQL's values need %s", silt_type_name(our_type),
                         silt_type_name(their_type));
        return;
    }
    size_t origin = projection->kept.items[column];
    SILT_PUSH(&shard->plan.columns,
              (silt_compared_column){field, (ssize_t)origin,
                                     leeway_for(&shard->table, origin, our_type)});
}

static bool match_key(silt_shard *shard) {
    const silt_stream *shape = &shard->table.shape;
    SILT_EACH(name, &shape->key) {
        ssize_t origin = silt_type_find_field(shape->row, *name);
        for (size_t i = 0; i < shard->plan.columns.count; i++) {
            if (shard->plan.columns.items[i].origin == origin) SILT_PUSH(&shard->plan.key, i);
        }
    }
    return shard->plan.key.count == shape->key.count;
}

silt_status silt_shard_match_columns(const silt_comparison *comparison, silt_shard *shard,
                                     silt_error *err) {
    /* What the sync has withheld is no difference, whatever the flags say now. */
    silt_target target = *comparison->verifier->target;
    if (!target.excluded_columns) target.excluded_columns = NO_NAME;
    const silt_strings none = {0};
    SILT_TRY(silt_projection_make(&target, &shard->table.shape,
                                  shard->state ? &shard->state->excluded : &none, &none,
                                  &shard->projection, err));
    if (!comparison->look.table) return SILT_OK;
    silt_projection_adopt_key(&shard->projection, silt_table_schema(comparison->look.table));

    const silt_type *ours = shard->plan.row = silt_scan_row_type(comparison->look.scan);
    const silt_type *theirs = shard->projection.shape.row;
    for (size_t i = 0; i < ours->field_count; i++) match_field(&target, shard, i);
    for (size_t i = 0; i < theirs->field_count; i++) {
        if (silt_row_find(ours, theirs->fields[i].name) >= 0) continue;
        SILT_AUTO_FREE char *subject = silt_sprintf("column %s", theirs->fields[i].name);
        silt_remarks_add(&shard->flaws, SILT_DIFFERENT, subject, "missing from the lake");
    }
    ssize_t source = silt_type_find_field(ours, SILT_SOURCE_COLUMN);
    bool tells_shards = source >= 0 && silt_type_is_text(ours->fields[source].type);
    shard->is_comparable = match_key(shard) && (!target.merges || tells_shards);
    return SILT_OK;
}
