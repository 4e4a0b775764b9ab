#include "table/write/flush.h"

static bool ascends(const silt_buffer *buffer, const silt_keys *keys, size_t rows) {
    size_t before = buffer->batches.count;
    if (before && silt_keys_compare(&buffer->keys.items[before - 1],
                                    buffer->batches.items[before - 1]->rows - 1, keys, 0) >= 0) {
        return false;
    }
    size_t row = 1;
    while (row < rows && silt_keys_compare(keys, row - 1, keys, row) < 0) row++;
    return row == rows;
}

uint32_t silt_buffer_add(silt_buffer *buffer, const silt_shape *shape, silt_batch *batch) {
    silt_keys keys = {0};
    if (shape->key.count) {
        silt_keys_build(batch, shape->key.items, shape->key.count, &keys);
        buffer->out_of_order = buffer->out_of_order || !ascends(buffer, &keys, batch->rows);
    }
    SILT_PUSH(&buffer->batches, batch);
    SILT_PUSH(&buffer->keys, keys);
    buffer->rows += batch->rows;
    /* Each row also has a head, an entry, and a spare entry for sorting. */
    buffer->bytes += silt_batch_memory(batch) + batch->rows * (8 + 2 * sizeof(silt_sort_entry)) +
                     (keys.whole ? silt_column_memory(keys.whole) : 0);
    return (uint32_t)buffer->batches.count - 1;
}

/* A flush gathers its rows from all over the buffer. Once that has outgrown the cache, it pays to
 * sort each batch while it is still there, so that rows which follow each other lie together. */
#define CACHED_BYTES (8 * SILT_MIB)

silt_batch *silt_buffer_arrange(const silt_buffer *buffer, const silt_shape *shape,
                                const silt_batch *batch) {
    if (!buffer->out_of_order || buffer->bytes < CACHED_BYTES ||
        batch->rows < SILT_BATCH_ROWS / 4) {
        return silt_batch_share(batch);
    }
    SILT_LOCAL(silt_keys) keys;
    silt_keys_build(batch, shape->key.items, shape->key.count, &keys);
    SILT_AUTO_FREE silt_sort_entry *entries = silt_realloc(NULL, batch->rows, sizeof *entries);
    SILT_AUTO_FREE uint32_t *rows = silt_realloc(NULL, batch->rows, sizeof *rows);
    for (uint32_t i = 0; i < batch->rows; i++)
        entries[i] = (silt_sort_entry){keys.heads[i], {0, i}};
    silt_sort_by_key(entries, batch->rows, &keys);
    for (size_t i = 0; i < batch->rows; i++) rows[i] = entries[i].at.row;
    return silt_batch_take(batch, rows, batch->rows);
}

void silt_buffer_clear(silt_buffer *buffer) {
    SILT_EACH(batch, &buffer->batches) silt_batch_free((silt_batch *)*batch);
    SILT_EACH(keys, &buffer->keys) silt_keys_clear(keys);
    free(buffer->batches.items);
    free(buffer->keys.items);
    *buffer = (silt_buffer){0};
}

static bool same_key(const silt_keys *keys, const silt_sort_entry *a, const silt_sort_entry *b) {
    return a->head == b->head &&
           (!keys->whole ||
            silt_keys_compare(&keys[a->at.source], a->at.row, &keys[b->at.source], b->at.row) == 0);
}

static silt_status log_rows(silt_flush *flush, const silt_row_ref *rows, size_t count,
                            silt_error *err) {
    const silt_buffer *buffer = flush->buffer;
    for (size_t start = 0; start < count; start += SILT_BATCH_ROWS) {
        SILT_AUTO(silt_batch) batch =
            silt_batch_gather(buffer->batches.items, buffer->batches.count, rows + start,
                              SILT_MIN(count - start, SILT_BATCH_ROWS));
        SILT_TRY(silt_run_writer_add(flush->open_changelog, batch, err));
    }
    return SILT_OK;
}

static silt_status close_files(silt_flush *flush, silt_error *err) {
    SILT_TRY(silt_run_writer_finish(flush->open_changelog, &flush->changelog, err));
    return silt_run_writer_finish(flush->open, &flush->files, err);
}

static silt_status write_entries(silt_flush *flush, silt_error *err) {
    const silt_buffer *buffer = flush->buffer;
    const silt_sort_entry *entries = flush->entries.items;
    size_t count = flush->entries.count;
    size_t most_groups =
        SILT_MIN(SILT_BATCH_BYTES / (buffer->bytes / buffer->rows) + 1, SILT_BATCH_ROWS);
    bool has_key = flush->shape->key.count > 0;
    SILT_AUTO_VEC SILT_VEC(silt_row_ref) rows = {0};
    SILT_AUTO_FREE uint32_t *ends = silt_realloc(NULL, most_groups, sizeof *ends);
    for (size_t next = 0; next < count;) {
        size_t group = 0;
        for (rows.count = 0; next < count && group < most_groups; next++) {
            SILT_PUSH(&rows, entries[next].at);
            bool goes_on = has_key && next + 1 < count &&
                           same_key(buffer->keys.items, &entries[next], &entries[next + 1]);
            if (!goes_on) ends[group++] = (uint32_t)rows.count;
        }
        silt_groups groups = {
            buffer->batches.items, NULL, buffer->batches.count, rows.items, ends, group, false};
        if (flush->makes_changelog) SILT_TRY(log_rows(flush, rows.items, rows.count, err));
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_combine(flush->shape, &groups, SILT_KEEP_RETRACTIONS, &batch, err));
        SILT_TRY(silt_run_writer_add(flush->open, batch, err));
    }
    return SILT_OK;
}

static void copy_key(const silt_flush *flush, size_t entry, silt_buf *out) {
    silt_row_ref at = flush->entries.items[entry].at;
    out->size = 0;
    silt_keys_copy(&flush->buffer->keys.items[at.source], at.row, out);
}

/* Sorts, and ends the open file unless these keys come after all of its own. */
static silt_status sort_entries(silt_flush *flush, silt_error *err) {
    silt_sort_by_key(flush->entries.items, flush->entries.count, flush->buffer->keys.items);
    SILT_LOCAL(silt_buf) first = {0};
    copy_key(flush, 0, &first);
    if (silt_slice_compare(silt_buf_slice(&first), silt_buf_slice(&flush->last_key)) <= 0) {
        SILT_TRY(close_files(flush, err));
    }
    copy_key(flush, flush->entries.count - 1, &flush->last_key);
    return SILT_OK;
}

silt_status silt_flush_run(void *argument, silt_error *err) {
    silt_flush *flush = argument;
    if (!flush->open) {
        silt_destination to = flush->to;
        flush->open = silt_run_writer_new(to);
        to.is_changelog = true;
        flush->open_changelog = silt_run_writer_new(to);
    }
    if (flush->entries.count) {
        if (flush->shape->key.count) SILT_TRY(sort_entries(flush, err));
        SILT_TRY(write_entries(flush, err));
    }
    SILT_VEC_CLEAR(&flush->entries);
    if (flush->end == SILT_KEEP_BLOCK) return SILT_OK;
    if (flush->end == SILT_KEEP_FILE) {
        SILT_TRY(silt_run_writer_pause(flush->open_changelog, err));
        return silt_run_writer_pause(flush->open, err);
    }
    SILT_TRY(close_files(flush, err));
    silt_run_writer_free(SILT_TAKE(flush->open));
    silt_run_writer_free(SILT_TAKE(flush->open_changelog));
    return SILT_OK;
}

void silt_flush_clear(silt_flush *flush) {
    silt_run_writer_free(flush->open);
    silt_run_writer_free(flush->open_changelog);
    silt_files_discard(flush->to.layout, &flush->files);
    silt_files_discard(flush->to.layout, &flush->changelog);
    free(flush->entries.items);
    silt_buf_clear(&flush->last_key);
    *flush = (silt_flush){0};
}
