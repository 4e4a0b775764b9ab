#include "table/write/run_writer.h"

#include "base/clock.h"
#include "base/zone.h"
#include "format/binary_row.h"
#include "table/meta/avro_fields.h"
#include "table/meta/stats.h"
#include "table/read/bounds.h"
#include "table/read/rows.h"

enum { KEY_STATS_LENGTH = 128 };

struct silt_run_writer {
    silt_destination to;
    char *directory;
    silt_files finished;
    /* The open file. */
    silt_file *file;
    silt_output *output;
    silt_file_writer *encoder;
    silt_extremes *extremes; /* for each stored column; until the end, of copied rows only */
    silt_buf last_key;
};

silt_run_writer *silt_run_writer_new(silt_destination destination) {
    silt_run_writer *writer = SILT_NEW(silt_run_writer);
    writer->to = destination;
    return writer;
}

static void release_file(silt_run_writer *writer) {
    silt_file_writer_free(SILT_TAKE(writer->encoder));
    silt_output_free(SILT_TAKE(writer->output));
    silt_file_free(SILT_TAKE(writer->file));
    for (size_t i = 0; writer->extremes && i < writer->to.layout->file_type->field_count; i++) {
        silt_extremes_clear(&writer->extremes[i]);
    }
    free(SILT_TAKE(writer->extremes));
}

void silt_run_writer_free(silt_run_writer *writer) {
    if (!writer) return;
    release_file(writer);
    SILT_EACH(file, &writer->finished) silt_file_discard(writer->to.layout, *file);
    silt_files_clear(&writer->finished);
    silt_buf_clear(&writer->last_key);
    free(writer->directory);
    free(writer);
}

static size_t first_value_column(const silt_layout *layout) {
    return layout->file_type->field_count - layout->schema->row->field_count;
}

/* The same columns in the order of the file. */
static silt_batch *as_stored(const silt_layout *layout, const silt_batch *batch) {
    size_t columns = layout->schema->row->field_count, at = 0;
    silt_batch *stored = silt_batch_shell(layout->file_type, batch->rows);
    if (layout->has_key) {
        SILT_EACH(key, &layout->key) stored->columns[at++] = silt_column_ref(batch->columns[*key]);
        stored->columns[at++] = silt_column_ref(batch->columns[columns]);
        stored->changes = silt_column_ref(batch->changes);
        silt_batch_track_changes(stored);
        stored->columns[at++] = SILT_TAKE(stored->changes);
    }
    for (size_t i = 0; i < columns; i++) stored->columns[at++] = silt_column_ref(batch->columns[i]);
    return stored;
}

static silt_slice serialize_key(silt_run_writer *writer, const silt_batch *batch, size_t row) {
    const silt_columns *key = &writer->to.layout->key;
    writer->last_key.size = 0;
    silt_binary_row_serialize(batch, key->items, key->count, row, &writer->last_key);
    return silt_buf_slice(&writer->last_key);
}

static silt_file *describe(const silt_destination *to, const char *name) {
    silt_file *file = silt_file_new();
    file->name = silt_file_keep(file, silt_slice_of(name)).data;
    file->partition = silt_file_keep(file, to->partition);
    file->bucket = to->bucket;
    file->total_buckets = (int32_t)to->layout->config.buckets;
    file->level = to->level;
    file->origin = to->origin;
    file->schema_id = to->layout->schema->id;
    file->min_sequence = INT64_MAX;
    int64_t now = silt_wall_ms(); /* Paimon stores the local wall clock */
    file->creation_time = now + silt_zone_offset(silt_zone_local(), now / 1000) * 1000LL;
    return file;
}

static silt_status open_file(silt_run_writer *writer, silt_error *err) {
    const silt_layout *layout = writer->to.layout;
    const silt_config *config = &layout->config;
    if (!writer->directory) {
        SILT_TRY(silt_layout_bucket_path(layout, writer->to.partition, writer->to.bucket,
                                         &writer->directory, err));
    }
    SILT_AUTO_VEC silt_columns keys = {0};
    SILT_EACH(key, &layout->key) SILT_PUSH(&keys, first_value_column(layout) + *key);
    silt_encoding encoding = {.format = (silt_file_format)config->file_format,
                              .codec = (silt_codec)config->codec,
                              .zstd_level = (int)config->zstd_level,
                              .block_bytes = config->block_bytes,
                              .instant_zone = config->legacy_instants ? silt_zone_local() : NULL,
                              .repeated = keys.items,
                              .repeated_count = keys.count};
    SILT_AUTO_FREE char *extension = silt_sprintf(".%s", silt_file_format_name(encoding.format));
    SILT_AUTO_FREE char *name = silt_unique_name(
        writer->to.is_changelog ? config->changelog_prefix : config->data_prefix, extension);
    SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", writer->directory, name);
    writer->file = describe(&writer->to, name);
    writer->extremes = SILT_NEW_ARRAY(silt_extremes, layout->file_type->field_count);
    SILT_TRY(layout->store->ops->create(layout->store, path, &writer->output, err));
    return silt_file_writer_open(writer->output, &encoding, layout->file_type, &writer->encoder,
                                 err);
}

static silt_status close_file(silt_run_writer *writer, silt_error *err) {
    silt_file *file = writer->file;
    if (!file || file->rows == 0) {
        release_file(writer);
        return SILT_OK;
    }
    file->max_key = silt_file_keep(file, silt_buf_slice(&writer->last_key));
    const silt_layout *layout = writer->to.layout;
    SILT_TRY(silt_file_normalise_keys(file, layout, err));
    SILT_TRY(writer->encoder->finish(writer->encoder, err));
    silt_extremes *extremes = writer->extremes;
    for (size_t i = 0; i < layout->file_type->field_count; i++) {
        silt_extremes_merge(&extremes[i], &writer->encoder->extremes[i]);
    }
    file->key_stats =
        silt_stats_of(layout->key_type, extremes, NULL, KEY_STATS_LENGTH, &file->arena);
    file->value_stats = silt_stats_of(layout->schema->row, extremes + first_value_column(layout),
                                      layout->stats_lengths, 0, &file->arena);
    SILT_TRY(writer->output->finish(writer->output, err));
    file->size = writer->output->size;
    silt_files_add(&writer->finished, file);
    release_file(writer);
    return SILT_OK;
}

static void count_rows(silt_file *file, const silt_batch *batch) {
    const int64_t *sequences = silt_sequences(batch);
    int64_t least = file->min_sequence, greatest = file->max_sequence, retractions = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        least = SILT_MIN(least, sequences[row]);
        greatest = SILT_MAX(greatest, sequences[row]);
    }
    for (size_t row = 0; batch->changes && row < batch->rows; row++) {
        retractions += silt_change_retracts(SILT_VALUES(int8_t, batch->changes)[row]);
    }
    file->min_sequence = least;
    file->max_sequence = greatest;
    file->retractions += retractions;
    file->rows += (int64_t)batch->rows;
}

silt_status silt_run_writer_add(silt_run_writer *writer, const silt_batch *batch, silt_error *err) {
    if (batch->rows == 0) return SILT_OK;
    const silt_layout *layout = writer->to.layout;
    SILT_AUTO(silt_batch) stored = as_stored(layout, batch);
    if (!writer->file) SILT_TRY(open_file(writer, err));
    if (writer->file->rows == 0) {
        writer->file->min_key = silt_file_keep(writer->file, serialize_key(writer, batch, 0));
    }
    SILT_TRY(writer->encoder->write(writer->encoder, stored, err));
    count_rows(writer->file, batch);
    serialize_key(writer, batch, batch->rows - 1);
    bool is_full = writer->encoder->size(writer->encoder) >= layout->config.target_file_bytes;
    return is_full ? close_file(writer, err) : SILT_OK;
}

static void add_stats(silt_extremes *columns, const silt_type *row, const silt_stats *stats,
                      int64_t rows) {
    size_t width = row->field_count;
    for (size_t i = 0; i < width; i++) {
        SILT_LOCAL(silt_bounds) bounds =
            silt_bounds_of_stats(stats, width, i, row->fields[i].type, rows);
        silt_extremes known = {stats->null_counts && stats->count == width ? stats->null_counts[i]
                                                                           : -1,
                               !bounds.ends && !bounds.lacks_values, bounds.ends};
        silt_extremes_merge(&columns[i], &known);
    }
}

static void count_copied(silt_run_writer *writer, const silt_file *from, int64_t first_sequence) {
    const silt_layout *layout = writer->to.layout;
    silt_file *file = writer->file;
    if (file->rows == 0) file->min_key = silt_file_keep(file, from->min_key);
    writer->last_key.size = 0;
    silt_buf_add_slice(&writer->last_key, from->max_key);
    int64_t least = layout->has_key ? from->min_sequence : first_sequence;
    int64_t greatest = layout->has_key ? from->max_sequence : first_sequence + from->rows - 1;
    file->min_sequence = SILT_MIN(file->min_sequence, least);
    file->max_sequence = SILT_MAX(file->max_sequence, greatest);
    file->retractions += from->retractions;
    file->rows += from->rows;
    add_stats(writer->extremes, layout->key_type, &from->key_stats, from->rows);
    add_stats(writer->extremes + first_value_column(layout), layout->schema->row,
              &from->value_stats, from->rows);
}

/* What the manifest tells of that. The file itself tells the rest. */
static bool may_copy(const silt_run_writer *writer, const silt_file *file) {
    const silt_layout *layout = writer->to.layout;
    int64_t held = writer->encoder ? writer->encoder->size(writer->encoder) : 0;
    return file->schema_id == layout->schema->id && silt_block_is_large(file->rows, file->size) &&
           file->size <= layout->config.target_file_bytes - held && !file->deleted_rows &&
           file->retractions != SILT_ABSENT && !file->stats_columns.items &&
           !file->written_columns.items;
}

silt_status silt_run_writer_copy(silt_run_writer *writer, const silt_file *file,
                                 int64_t first_sequence, bool *is_copied, silt_error *err) {
    *is_copied = false;
    if (!may_copy(writer, file)) return SILT_OK;
    if (!writer->file) SILT_TRY(open_file(writer, err));
    if (!writer->encoder->copy) return SILT_OK;
    SILT_AUTO(silt_input) input = NULL;
    SILT_TRY(silt_file_open(writer->to.layout, file, &input, err));
    SILT_TRY(writer->encoder->copy(writer->encoder, input, file->rows, is_copied, err));
    if (*is_copied) count_copied(writer, file, first_sequence);
    return SILT_OK;
}

silt_status silt_run_writer_pause(silt_run_writer *writer, silt_error *err) {
    silt_file_writer *encoder = writer->encoder;
    if (!encoder) return SILT_OK;
    return encoder->end_block ? encoder->end_block(encoder, err) : close_file(writer, err);
}

silt_status silt_run_writer_finish(silt_run_writer *writer, silt_files *out, silt_error *err) {
    SILT_TRY(close_file(writer, err));
    if (writer->finished.count == 0) return SILT_OK;
    silt_store *store = writer->to.layout->store;
    SILT_TRY(store->ops->sync(store, writer->directory, err));
    silt_files_add_all(out, &writer->finished);
    silt_files_clear(&writer->finished);
    return SILT_OK;
}
