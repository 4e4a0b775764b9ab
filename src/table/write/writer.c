/* Takes rows in: checks them, finds each one's bucket, and gives it a sequence number there. */
#include <math.h>

#include "base/clock.h"
#include "base/log.h"
#include "format/binary_row.h"
#include "table/write/internal.h"

enum { NEAREST_BUCKETS = 4096 };

silt_status silt_writer_inspect(silt_writer *writer, silt_error *err) {
    const silt_layout *layout = writer->layout;
    SILT_EACH(file, &writer->version.index) {
        if (!file->is_foreign && strcmp(file->type, SILT_HASH_INDEX) == 0) continue;
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "Silt cannot write %s: it would not keep its %s index file %s up to date",
                         silt_table_name(writer->table), file->type, file->name);
    }
    silt_map_clear(&writer->rescaled);
    SILT_EACH(bucket, &writer->version.buckets.entries) {
        SILT_EACH(file, (silt_files *)bucket->value) {
            bool differs = (*file)->total_buckets != layout->config.buckets;
            if (differs && (layout->has_key || layout->config.buckets > 0)) {
                silt_map_put(&writer->rescaled, (*file)->partition, writer);
            }
        }
    }
    return SILT_OK;
}

static silt_status adopt_layout(silt_writer *writer, silt_error *err) {
    writer->layout = silt_table_layout(writer->table);
    silt_shape_clear(&writer->shape);
    silt_shape_of_table(&writer->shape, writer->layout);
    SILT_TRY_CTX(silt_layout_check(writer->layout, SILT_FOR_WRITING, err), err, "table %s",
                 silt_table_name(writer->table));
    return SILT_OK;
}

silt_status silt_writer_open(silt_table *table, silt_write_group *group, silt_writer **out,
                             silt_error *err) {
    SILT_AUTO(silt_writer) writer = SILT_NEW(silt_writer);
    writer->table = table;
    writer->group = group;
    writer->partitions_checked_ms = silt_wall_ms();
    SILT_PUSH(&group->writers, writer);
    silt_uuid(writer->user);
    SILT_TRY(adopt_layout(writer, err));
    SILT_TRY(silt_version_load_latest(writer->layout, &writer->version, NULL, err));
    SILT_TRY(silt_writer_inspect(writer, err));
    silt_options_warn_lost_effects(&writer->layout->options, silt_table_name(table));
    *out = SILT_TAKE(writer);
    return SILT_OK;
}

void silt_writer_free(silt_writer *writer) {
    if (!writer) return;
    SILT_EACH(bucket, &writer->buckets) silt_bucket_free(*bucket, writer->layout);
    SILT_EACH(entry, &writer->partitions.entries) {
        silt_partition *partition = entry->value;
        if (!partition) continue;
        silt_map_clear(&partition->buckets);
        silt_assigner_free(partition->assigner);
        free(partition->nearest.items);
        free(partition);
    }
    SILT_EACH(file, &writer->unpublished_index) silt_index_file_discard(writer->layout, file);
    silt_write_group *group = writer->group;
    SILT_EACH(member, &group->writers) {
        if (*member == writer) *member = group->writers.items[--group->writers.count];
    }
    free(writer->buckets.items);
    silt_map_clear(&writer->partitions);
    silt_map_clear(&writer->rescaled);
    silt_buffer_clear(&writer->filling);
    silt_buffer_clear(&writer->flushing);
    silt_index_clear(&writer->unpublished_index);
    silt_version_clear(&writer->version);
    silt_shape_clear(&writer->shape);
    silt_claim_clear(&writer->claim);
    free(writer);
}

static silt_status find_partition(silt_writer *writer, silt_slice bytes, silt_partition **out,
                                  silt_error *err) {
    if (silt_map_get(&writer->rescaled, bytes)) {
        return silt_fail_cure(
            err, SILT_EINVALID, "rewrite the data with INSERT OVERWRITE, or set 'bucket' back",
            "%s has files that were written for another number of buckets than %ld",
            silt_table_name(writer->table), writer->layout->config.buckets);
    }
    silt_map_entry *entry = silt_map_entry_for(&writer->partitions, bytes);
    if (!entry->value) {
        silt_partition *partition = entry->value = SILT_NEW(silt_partition);
        partition->bytes = entry->key;
    }
    *out = entry->value;
    return SILT_OK;
}

static silt_bucket *load_bucket(silt_writer *writer, silt_partition *partition, int32_t number) {
    silt_map_entry *entry =
        silt_map_entry_for(&partition->buckets, (silt_slice){(const char *)&number, sizeof number});
    if (entry->value) return entry->value;
    silt_bucket *bucket = entry->value = silt_bucket_new(
        partition->bytes, number, silt_version_files(&writer->version, partition->bytes, number));
    if (writer->is_replacing) silt_bucket_start_replacing(bucket, writer->layout);
    SILT_PUSH(&writer->buckets, bucket);
    if (number >= 0 && number < NEAREST_BUCKETS) {
        while (partition->nearest.count <= (size_t)number) SILT_PUSH(&partition->nearest, NULL);
        partition->nearest.items[number] = bucket;
    }
    return bucket;
}

static inline silt_bucket *find_bucket(silt_writer *writer, silt_partition *partition,
                                       int32_t number) {
    silt_bucket *bucket =
        (size_t)number < partition->nearest.count ? partition->nearest.items[number] : NULL;
    return bucket ? bucket : load_bucket(writer, partition, number);
}

silt_status silt_writer_bucket(silt_writer *writer, silt_slice partition, int32_t number,
                               silt_bucket **out, silt_error *err) {
    silt_partition *found = NULL;
    SILT_TRY(find_partition(writer, partition, &found, err));
    *out = find_bucket(writer, found, number);
    return SILT_OK;
}

/* Releases of Paimon disagree on where these sort, and equal values must hash alike. */
static bool has_unsortable_float(const silt_column *column) {
    for (size_t row = 0; silt_type_is_float(column->type) && row < column->length; row++) {
        double value = silt_column_float(column, row);
        if (isnan(value) || (value == 0 && signbit(value))) return true;
    }
    return false;
}

static silt_status check_rows(const silt_layout *layout, const silt_batch *batch, silt_error *err) {
    const silt_type *row = layout->schema->row;
    SILT_ASSERT(batch->schema->field_count == row->field_count);
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_column *column = batch->columns[i];
        const silt_field *field = &row->fields[i];
        SILT_ASSERT(column->length == batch->rows &&
                    column->type->storage == field->type->storage &&
                    column->type->scale == field->type->scale);
        if (column->null_count && !field->type->nullable) {
            return silt_fail_cure(
                err, SILT_EINVALID, "give the column a value, or leave such rows out",
                "the column '%s' is NOT NULL, but a row has NULL in it", field->name);
        }
        if (silt_columns_find(&layout->key, i) >= 0 && has_unsortable_float(column)) {
            return silt_fail_cure(err, SILT_EINVALID, "use another type for the key",
                                  "the key column '%s' cannot hold NaN or -0.0", field->name);
        }
    }
    for (size_t i = 0; !layout->has_key && batch->changes && i < batch->rows; i++) {
        if (!silt_change_retracts(SILT_VALUES(int8_t, batch->changes)[i])) continue;
        return silt_fail_cure(err, SILT_EINVALID, "give the table a primary key",
                              "a table without a primary key takes no updates or deletes");
    }
    return SILT_OK;
}

/* The batch with the table's own types, by which rows are hashed, and room for sequence numbers. */
static silt_batch *with_sequences(const silt_shape *shape, const silt_batch *batch) {
    silt_batch *shaped = silt_batch_shell(shape->type, batch->rows);
    size_t count = shape->columns.count;
    shaped->changes = silt_column_ref(batch->changes);
    for (size_t i = 0; i < count; i++) {
        const silt_column *column = batch->columns[i];
        const silt_type *type = shape->type->fields[i].type;
        if (silt_type_is_timestamp(type) && column->type->precision != type->precision) {
            shaped->columns[i] = silt_column_new(type, batch->rows);
            silt_column_add_range(shaped->columns[i], column, 0, batch->rows);
        } else {
            shaped->columns[i] = silt_column_ref(column);
        }
    }
    shaped->columns[count] = silt_column_new(shape->type->fields[count].type, batch->rows);
    shaped->columns[count]->length = batch->rows;
    return shaped;
}

static silt_status enter_partition(silt_writer *writer, silt_slice bytes, silt_partition **out,
                                   silt_error *err) {
    if (*out && silt_slice_equal((*out)->bytes, bytes)) return SILT_OK;
    SILT_TRY(find_partition(writer, bytes, out, err));
    if ((*out)->assigner || !silt_layout_has_dynamic_buckets(writer->layout)) return SILT_OK;
    return silt_assigner_load(writer->layout, &writer->version.index, (*out)->bytes,
                              &(*out)->assigner, err);
}

static silt_status route(silt_writer *writer, uint32_t source, silt_error *err) {
    const silt_layout *layout = writer->layout;
    const silt_batch *batch = writer->filling.batches.items[source];
    const uint64_t *heads = writer->filling.keys.items[source].heads;
    int64_t *sequences = batch->columns[writer->shape.columns.count]->values;
    int32_t buckets = (int32_t)layout->config.buckets;
    SILT_AUTO_FREE int32_t *hashes = SILT_NEW_ARRAY(int32_t, batch->rows);
    if (buckets != 1 && layout->bucket_key.count) {
        silt_binary_row_hash(batch, layout->bucket_key.items, layout->bucket_key.count, hashes);
    }
    SILT_LOCAL(silt_buf) bytes = {0};
    silt_partition *partition = NULL;
    for (uint32_t row = 0; row < batch->rows; row++) {
        if (row == 0 || layout->partition.count) {
            bytes.size = 0;
            silt_binary_row_serialize(batch, layout->partition.items, layout->partition.count, row,
                                      &bytes);
            SILT_TRY(enter_partition(writer, silt_buf_slice(&bytes), &partition, err));
        }
        int32_t number = partition->assigner
                             ? silt_assigner_bucket(partition->assigner, hashes[row])
                             : silt_bucket_of_hash(hashes[row], buckets);
        silt_bucket *bucket = find_bucket(writer, partition, number);
        sequences[row] = bucket->next_sequence++;
        SILT_PUSH(&bucket->buffered, (silt_sort_entry){heads ? heads[row] : 0, {source, row}});
    }
    return SILT_OK;
}

silt_status silt_writer_take(silt_writer *writer, const silt_batch *batch, silt_error *err) {
    uint32_t source =
        silt_buffer_add(&writer->filling, &writer->shape, with_sequences(&writer->shape, batch));
    SILT_TRY(route(writer, source, err));
    return silt_write_group_balance(writer, err);
}

silt_status silt_writer_write(silt_writer *writer, const silt_batch *batch, silt_error *err) {
    if (batch->rows == 0) return SILT_OK;
    SILT_ASSERT(batch->rows <= UINT32_MAX);
    SILT_TRY_CTX(check_rows(writer->layout, batch, err), err, "write to %s",
                 silt_table_name(writer->table));
    if (!writer->has_rows) SILT_TRY(silt_writer_catch_up(writer, err));
    writer->has_rows = true;
    return silt_writer_take(writer, batch, err);
}

silt_status silt_writer_compact(silt_writer *writer, silt_compaction_effort effort,
                                silt_error *err) {
    /* Start them all before waiting for any. */
    for (int pass = effort != SILT_COMPACT_WHAT_IS_DUE; pass < 2; pass++) {
        SILT_EACH(bucket, &writer->buckets) {
            SILT_TRY(silt_bucket_compact(*bucket, writer->layout,
                                         pass ? effort : SILT_COMPACT_IN_BACKGROUND,
                                         writer->group->compactions, err));
        }
    }
    return SILT_OK;
}

silt_status silt_writer_end_flush(silt_writer *writer, silt_error *err) {
    SILT_EACH(bucket, &writer->buckets) SILT_TRY(silt_bucket_end_flush(*bucket, err));
    silt_buffer_clear(&writer->flushing);
    return SILT_OK;
}

silt_status silt_writer_start_flush(silt_writer *writer, silt_flush_end end, silt_error *err) {
    SILT_TRY(silt_writer_end_flush(writer, err));
    SILT_SWAP(writer->filling, writer->flushing);
    SILT_EACH(bucket, &writer->buckets) {
        silt_bucket_start_flush(*bucket, &writer->shape, &writer->flushing,
                                (*bucket)->buffered.count ? end : SILT_CLOSE_FILE,
                                writer->group->flushes);
    }
    return silt_writer_compact(writer, SILT_COMPACT_IN_BACKGROUND, err);
}

silt_status silt_writer_flush(silt_writer *writer, silt_error *err) {
    SILT_TRY(silt_writer_start_flush(writer, SILT_CLOSE_FILE, err));
    return silt_writer_end_flush(writer, err);
}

silt_status silt_writer_alter(silt_writer *writer, const silt_alteration *alterations, size_t count,
                              silt_error *err) {
    SILT_TRY(silt_writer_flush(writer, err));
    SILT_TRY(silt_table_alter(writer->table, alterations, count, err));
    return adopt_layout(writer, err);
}

silt_status silt_writer_replace(silt_writer *writer, silt_error *err) {
    if (!writer->layout->has_key) {
        return silt_fail(err, SILT_EINVALID,
                         "%s has no primary key, so its rows cannot be replaced",
                         silt_table_name(writer->table));
    }
    SILT_EACH(bucket, &writer->buckets) silt_bucket_start_replacing(*bucket, writer->layout);
    silt_buffer_clear(&writer->filling);
    silt_buffer_clear(&writer->flushing);
    writer->is_replacing = true;
    return SILT_OK;
}

bool silt_writer_has_changes(silt_writer *writer) {
    bool found = writer->has_rows || writer->is_replacing;
    SILT_EACH(at, &writer->buckets) {
        const silt_bucket *bucket = *at;
        found = found || bucket->is_compacted ||
                (bucket->compaction && silt_task_done(bucket->compaction_task));
    }
    return found;
}
