/* Finds compactions that have lost values. Java compacts with the schema that its job started with,
 * and leaves out of the new files whatever was added to the table since. */
#include "table/write/internal.h"

typedef struct {
    int64_t read, written; /* the newest schemas of a bucket's rewritten files, or -1 */
} schema_pair;

typedef silt_map schema_pairs; /* by bucket */

static void schema_pairs_clear(schema_pairs *pairs) {
    SILT_EACH(entry, &pairs->entries) free(entry->value);
    silt_map_clear(pairs);
}

/* A file that only moves to another level is both removed and added. */
static void pair_schemas(const silt_entries *entries, schema_pairs *out) {
    SILT_LOCAL(silt_map) removed = {0};
    SILT_LOCAL(silt_map) added = {0};
    SILT_LOCAL(silt_buf) id = {0};
    SILT_EACH(entry, entries)
        silt_map_mark(entry->is_removal ? &removed : &added, entry->file->name);
    SILT_EACH(entry, entries) {
        const silt_file *file = entry->file;
        if (silt_map_has(entry->is_removal ? &added : &removed, file->name)) continue;
        silt_map_entry *bucket =
            silt_map_entry_for(out, silt_bucket_id(file->partition, file->bucket, &id));
        schema_pair *pair = bucket->value;
        if (!pair) {
            bucket->value = pair = SILT_NEW(schema_pair);
            *pair = (schema_pair){-1, -1};
        }
        int64_t *newest = entry->is_removal ? &pair->read : &pair->written;
        *newest = SILT_MAX(*newest, file->schema_id);
    }
}

static bool has_field(const silt_type *row, const silt_field *wanted) {
    const silt_type *type = silt_type_with_nullable(wanted->type, true);
    for (size_t i = 0; i < row->field_count; i++) {
        if (row->fields[i].id == wanted->id)
            return silt_type_with_nullable(row->fields[i].type, true) == type;
    }
    return false;
}

static silt_status loses_values(silt_table *table, schema_pair pair, bool *out, silt_error *err) {
    if (pair.written < 0 || pair.written >= pair.read) return SILT_OK;
    const silt_layout *read = NULL, *written = NULL;
    SILT_TRY(silt_table_layout_at(table, pair.read, &read, err));
    SILT_TRY(silt_table_layout_at(table, pair.written, &written, err));
    *out = !silt_layout_has_same_key(read, written);
    for (size_t i = 0; i < read->schema->row->field_count; i++)
        *out |= !has_field(written->schema->row, &read->schema->row->fields[i]);
    return SILT_OK;
}

static silt_status inspect(silt_writer *writer, int64_t id, silt_error *err) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    SILT_TRY(silt_snapshot_read(writer->layout, id, &snapshot, err));
    if (snapshot.kind != SILT_COMPACT_COMMIT) return SILT_OK;
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_LOCAL(schema_pairs) pairs = {0};
    SILT_TRY(silt_list_entries_read(writer->layout, snapshot.delta, &entries, err));
    pair_schemas(&entries, &pairs);
    SILT_EACH(bucket, &pairs.entries) {
        const schema_pair *pair = bucket->value;
        bool loses = false;
        SILT_TRY(loses_values(writer->table, *pair, &loses, err));
        if (loses) writer->loss = (silt_loss){id, pair->written};
    }
    return SILT_OK;
}

silt_status silt_writer_look_for_loss(silt_writer *writer, int64_t after,
                                      const silt_snapshot *latest, silt_error *err) {
    if (*writer->claim.slot || latest->schema_id == 0) return SILT_OK;
    for (int64_t id = latest->id; id > SILT_MAX(after, writer->inspected_snapshot); id--) {
        silt_status status = inspect(writer, id, err);
        if (status == SILT_ENOTFOUND) break; /* it has expired, and so have the earlier ones */
        SILT_TRY(status);
    }
    writer->inspected_snapshot = latest->id;
    return SILT_OK;
}

silt_loss silt_writer_take_loss(silt_writer *writer) {
    silt_loss loss = writer->loss;
    writer->loss = (silt_loss){0};
    return loss;
}
