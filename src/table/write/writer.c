/* Takes rows in: checks them, finds each one's bucket, and gives it a sequence number there. */
#include <math.h>

#include "base/clock.h"
#include "base/log.h"
#include "format/binary_row.h"
#include "table/guard.h"
#include "table/meta/vectors.h"
#include "table/write/internal.h"

enum { NEAREST_BUCKETS = 4096 };

silt_status silt_writer_inspect(silt_writer *writer, silt_error *err) {
    const silt_layout *layout = writer->layout;
    const silt_schema *last_used = NULL; /* if it was lost, an older one passes for the newest */
    SILT_TRY(
        silt_table_schema_at(writer->table, writer->version.snapshot.schema_id, &last_used, err));
    SILT_EACH(file, &writer->version.index) {
        bool is_known = strcmp(file->type, SILT_HASH_INDEX) == 0 ||
                        strcmp(file->type, SILT_DELETION_INDEX) == 0;
        if (is_known && !file->is_foreign) continue;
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

silt_status silt_writer_adopt_layout(silt_writer *writer, silt_error *err) {
    writer->layout = silt_table_layout(writer->table);
    silt_shape_clear(&writer->shape);
    silt_shape_of_table(&writer->shape, writer->layout);
    SILT_TRY_CTX(silt_layout_check(writer->layout, SILT_FOR_WRITING, err), err, "table %s",
                 silt_table_name(writer->table));
    return SILT_OK;
}

silt_status silt_writer_new(silt_table *table, silt_write_group *group, silt_writer **out,
                            silt_error *err) {
    SILT_AUTO(silt_writer) writer = SILT_NEW(silt_writer);
    writer->table = table;
    writer->group = group;
    writer->partitions_checked_ms = silt_wall_ms();
    SILT_PUSH(&group->writers, writer);
    silt_uuid(writer->user);
    SILT_TRY(silt_writer_adopt_layout(writer, err));
    *out = SILT_TAKE(writer);
    return SILT_OK;
}

silt_status silt_writer_open(silt_table *table, silt_write_group *group, silt_writer **out,
                             silt_error *err) {
    SILT_AUTO(silt_writer) writer = NULL;
    SILT_TRY(silt_writer_new(table, group, &writer, err));
    SILT_TRY(silt_version_load_latest(writer->layout, &writer->version, NULL, err));
    SILT_TRY(silt_writer_inspect(writer, err));
    silt_options_warn_lost_effects(&writer->layout->options, silt_table_name(table));
    *out = SILT_TAKE(writer);
    return SILT_OK;
}

void silt_writer_drop_buckets(silt_writer *writer) {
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
    silt_index_clear(&writer->unpublished_index);
    SILT_VEC_CLEAR(&writer->buckets);
    silt_map_clear(&writer->partitions);
}

void silt_writer_free(silt_writer *writer) {
    if (!writer) return;
    silt_writer_await_expiry(writer);
    silt_writer_drop_buckets(writer);
    silt_write_group *group = writer->group;
    SILT_EACH(member, &group->writers) {
        if (*member == writer) *member = group->writers.items[--group->writers.count];
    }
    silt_partition_set_clear(&writer->overwritten);
    silt_map_clear(&writer->rescaled);
    silt_buffer_clear(&writer->filling);
    silt_buffer_clear(&writer->flushing);
    silt_version_clear(&writer->version);
    silt_shape_clear(&writer->shape);
    silt_claim_clear(&writer->claim);
    silt_notice_free(writer->notice);
    free(writer);
}

static silt_status check_partition(const silt_writer *writer, silt_slice bytes, silt_error *err) {
    const char *name = silt_table_name(writer->table);
    if (writer->mode == SILT_OVERWRITING) {
        bool is_chosen = false;
        SILT_TRY(
            silt_partition_set_has(&writer->overwritten, writer->layout, bytes, &is_chosen, err));
        if (is_chosen) return SILT_OK;
        return silt_fail(err, SILT_EINVALID,
                         "a row lies outside the partitions of %s that are being overwritten",
                         name);
    }
    if (!silt_map_get(&writer->rescaled, bytes)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID,
                          "rewrite the data with INSERT OVERWRITE, or set 'bucket' back",
                          "%s has files that were written for another number of buckets than %ld",
                          name, writer->layout->config.buckets);
}

/* Without a bucket's hash index, its keys would be written again to another bucket. */
static silt_status check_hash_indexes(const silt_writer *writer, silt_slice partition,
                                      silt_error *err) {
    const silt_version *version = &writer->version;
    SILT_AUTO(roaring_bitmap_t) indexed = roaring_bitmap_create();
    SILT_EACH(file, &version->index) {
        if (strcmp(file->type, SILT_HASH_INDEX) != 0) continue;
        if (!silt_slice_equal(file->partition, partition)) continue;
        roaring_bitmap_add(indexed, (uint32_t)file->bucket);
    }
    SILT_EACH(bucket, &version->buckets.entries) {
        const silt_files *files = bucket->value;
        if (!files->count || !silt_slice_equal(files->items[0]->partition, partition)) continue;
        if (roaring_bitmap_contains(indexed, (uint32_t)files->items[0]->bucket)) continue;
        const char *manifest = version->snapshot.index_manifest;
        return silt_fail_cure(err, SILT_ECORRUPT, "rewrite the data with INSERT OVERWRITE",
                              "%s has rows in the dynamic bucket %d, but no hash index of it in %s",
                              silt_table_name(writer->table), files->items[0]->bucket,
                              manifest ? manifest : "its snapshot");
    }
    return SILT_OK;
}

static silt_status find_partition(silt_writer *writer, silt_slice bytes, silt_partition **out,
                                  silt_error *err) {
    *out = silt_map_get(&writer->partitions, bytes);
    if (!*out || writer->mode != SILT_OVERWRITING) SILT_TRY(check_partition(writer, bytes, err));
    if (!*out) {
        silt_map_entry *entry = silt_map_entry_for(&writer->partitions, bytes);
        *out = entry->value = SILT_NEW(silt_partition);
        (*out)->bytes = entry->key;
    }
    (*out)->used_at = writer->commits;
    return SILT_OK;
}

static bool builds_on_nothing(const silt_writer *writer) {
    return writer->mode == SILT_OVERWRITING || writer->mode == SILT_DRAFTING;
}

silt_status silt_writer_files(const silt_writer *writer, silt_slice partition, int32_t bucket,
                              silt_files *out, silt_error *err) {
    if (builds_on_nothing(writer)) return SILT_OK;
    silt_files_add_all(out, silt_version_files(&writer->version, partition, bucket));
    return silt_vectors_attach(writer->layout, &writer->version.index, out, err);
}

static silt_status load_bucket(silt_writer *writer, silt_partition *partition, int32_t number,
                               silt_bucket **out, silt_error *err) {
    silt_slice key = {(const char *)&number, sizeof number};
    *out = silt_map_get(&partition->buckets, key);
    if (*out) return SILT_OK;
    SILT_LOCAL(silt_files) files = {0};
    SILT_TRY(silt_writer_files(writer, partition->bytes, number, &files, err));
    *out = silt_bucket_new(partition->bytes, number, &files);
    silt_map_put(&partition->buckets, key, *out);
    (*out)->is_replacing = builds_on_nothing(writer);
    SILT_PUSH(&writer->buckets, *out);
    if (number >= 0 && number < NEAREST_BUCKETS) {
        while (partition->nearest.count <= (size_t)number) SILT_PUSH(&partition->nearest, NULL);
        partition->nearest.items[number] = *out;
    }
    return SILT_OK;
}

silt_status silt_writer_bucket(silt_writer *writer, silt_slice partition, int32_t number,
                               silt_bucket **out, silt_error *err) {
    silt_partition *found = NULL;
    SILT_TRY(find_partition(writer, partition, &found, err));
    return load_bucket(writer, found, number, out, err);
}

/* Releases of Paimon disagree on where these sort, and equal values must hash alike. */
static bool has_unsortable_float(const silt_column *column) {
    for (size_t row = 0; silt_type_is_float(column->type) && row < column->length; row++) {
        double value = silt_column_float(column, row);
        if (isnan(value) || (value == 0 && signbit(value))) return true;
    }
    return false;
}

static silt_status check_changes(const silt_layout *layout, const silt_batch *batch,
                                 silt_error *err) {
    unsigned seen = 0;
    for (size_t row = 0; batch->changes && row < batch->rows; row++) {
        seen |= 1U << silt_batch_change(batch, row);
    }
    if ((seen & SILT_RETRACTIONS) && !layout->has_key) {
        return silt_fail_cure(err, SILT_EINVALID, "give the table a primary key",
                              "a table without a primary key takes no updates or deletes");
    }
    for (int change = SILT_UPDATE_BEFORE; change <= SILT_DELETE; change += 2) {
        if (!(seen >> change & 1)) continue;
        SILT_TRY(silt_merge_rules_check_retraction(&layout->rules, layout->schema->row,
                                                   &layout->config, change == SILT_DELETE, err));
    }
    return SILT_OK;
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
    return check_changes(layout, batch, err);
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

silt_status silt_writer_enter_partition(silt_writer *writer, silt_slice bytes, silt_partition **out,
                                        silt_error *err) {
    if (*out && silt_slice_equal((*out)->bytes, bytes)) return SILT_OK;
    SILT_TRY(find_partition(writer, bytes, out, err));
    if ((*out)->assigner || !silt_layout_has_dynamic_buckets(writer->layout)) return SILT_OK;
    if (writer->mode != SILT_OVERWRITING) SILT_TRY(check_hash_indexes(writer, bytes, err));
    const silt_index *index =
        writer->mode == SILT_OVERWRITING ? &(const silt_index){0} : &writer->version.index;
    return silt_assigner_load(writer->layout, index, (*out)->bytes, &(*out)->assigner, err);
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
            SILT_TRY(silt_writer_enter_partition(writer, silt_buf_slice(&bytes), &partition, err));
        }
        int32_t number = partition->assigner
                             ? silt_assigner_bucket(partition->assigner, hashes[row])
                             : silt_bucket_of_hash(hashes[row], buckets);
        silt_bucket *bucket =
            (size_t)number < partition->nearest.count ? partition->nearest.items[number] : NULL;
        if (!bucket) SILT_TRY(load_bucket(writer, partition, number, &bucket, err));
        sequences[row] = bucket->next_sequence++;
        SILT_PUSH(&bucket->buffered, (silt_sort_entry){heads ? heads[row] : 0, {source, row}});
    }
    return SILT_OK;
}

silt_status silt_writer_take(silt_writer *writer, const silt_batch *batch, silt_error *err) {
    uint32_t source =
        silt_buffer_add(&writer->filling, &writer->shape, with_sequences(&writer->shape, batch));
    writer->has_rows = true;
    SILT_TRY(route(writer, source, err));
    return silt_write_group_balance(writer, err);
}

silt_status silt_writer_write(silt_writer *writer, const silt_batch *batch, silt_error *err) {
    SILT_ASSERT(batch->rows <= UINT32_MAX);
    const silt_config *config = &writer->layout->config;
    unsigned ignored = config->ignores_deletes         ? SILT_RETRACTIONS
                       : config->ignores_update_before ? 1U << SILT_UPDATE_BEFORE
                                                       : 0;
    SILT_AUTO(silt_batch) kept = ignored ? silt_batch_without(batch, ignored) : NULL;
    if (kept) batch = kept;
    if (batch->rows == 0) return SILT_OK;
    SILT_TRY_CTX(check_rows(writer->layout, batch, err), err, "write to %s",
                 silt_table_name(writer->table));
    if (!writer->has_rows && writer->mode != SILT_DRAFTING)
        SILT_TRY(silt_writer_catch_up(writer, err));
    SILT_AUTO(silt_batch) rows = silt_buffer_arrange(&writer->filling, &writer->shape, batch);
    return silt_writer_take(writer, rows, err);
}

silt_status silt_writer_end_flush(silt_writer *writer, silt_error *err) {
    SILT_EACH(bucket, &writer->buckets) SILT_TRY(silt_bucket_end_flush(*bucket, err));
    silt_buffer_clear(&writer->flushing);
    return SILT_OK;
}

silt_status silt_writer_start_flush(silt_writer *writer, silt_flush_end end, silt_error *err) {
    silt_store *store = writer->layout->store;
    if (!writer->notice) writer->notice = silt_store_give_notice(store, writer->layout->path);
    SILT_TRY(silt_writer_end_flush(writer, err));
    SILT_SWAP(writer->filling, writer->flushing);
    SILT_EACH(bucket, &writer->buckets) {
        silt_bucket_start_flush(*bucket, &writer->shape, &writer->flushing,
                                (*bucket)->buffered.count ? end : SILT_CLOSE_FILE,
                                writer->group->flushes);
    }
    return silt_writer_compact(writer, err);
}

silt_status silt_writer_flush(silt_writer *writer, silt_error *err) {
    SILT_TRY(silt_writer_start_flush(writer, SILT_CLOSE_FILE, err));
    return silt_writer_end_flush(writer, err);
}

silt_status silt_writer_alter(silt_writer *writer, const silt_alteration *alterations, size_t count,
                              silt_error *err) {
    return silt_writer_alter_if(writer, alterations, count, (silt_guard){0}, err);
}

silt_status silt_writer_alter_if(silt_writer *writer, const silt_alteration *alterations,
                                 size_t count, silt_guard guard, silt_error *err) {
    SILT_TRY(silt_writer_flush(writer, err));
    SILT_TRY(silt_table_alter_if(writer->table, alterations, count, guard, err));
    return silt_writer_adopt_layout(writer, err);
}

void silt_writer_discard(silt_writer *writer) {
    silt_writer_drop_buckets(writer);
    silt_buffer_clear(&writer->filling);
    silt_buffer_clear(&writer->flushing);
    writer->has_rows = false;
}
