#include "format/binary_row.h"
#include "table/read/merge.h"
#include "table/write/draft_internal.h"

silt_status silt_draft_open(silt_writer *owner, const silt_schema *definition, silt_draft **out,
                            silt_error *err) {
    SILT_AUTO(silt_draft) draft = SILT_NEW(silt_draft);
    draft->owner = owner;
    draft->rebuilds = definition != NULL;
    SILT_TRY(silt_table_open_draft(owner->table, definition, &draft->table, err));
    SILT_TRY(silt_writer_new(draft->table, owner->group, &draft->writer, err));
    draft->writer->mode = SILT_DRAFTING;
    /* A key that has a dynamic bucket gets the same here, so that buckets can be compared. */
    SILT_EACH(file, &owner->version.index) {
        if (!definition) silt_index_add(&draft->writer->version.index, file);
    }
    *out = SILT_TAKE(draft);
    return SILT_OK;
}

void silt_draft_free(silt_draft *draft) {
    if (!draft) return;
    silt_writer_free(draft->writer);
    silt_table_free(draft->table);
    silt_files_clear(&draft->saved);
    silt_files_clear(&draft->outdated);
    silt_strings_clear(&draft->saved_manifests);
    silt_strings_clear(&draft->outdated_manifests);
    free(draft);
}

const silt_schema *silt_draft_schema(const silt_draft *draft) {
    return silt_table_schema(draft->table);
}

bool silt_draft_rebuilds(const silt_draft *draft) {
    return draft->rebuilds;
}

silt_status silt_draft_refresh(silt_draft *draft, silt_error *err) {
    SILT_ASSERT(!draft->rebuilds);
    SILT_TRY(silt_writer_flush(draft->writer, err));
    SILT_TRY(silt_table_follow(draft->table, silt_table_schema(draft->owner->table)->id, err));
    return silt_writer_adopt_layout(draft->writer, err);
}

silt_status silt_draft_write(silt_draft *draft, const silt_batch *batch, silt_error *err) {
    return silt_writer_write(draft->writer, batch, err);
}

silt_status silt_draft_settle(silt_draft *draft, silt_error *err) {
    SILT_TRY(silt_writer_flush(draft->writer, err));
    SILT_EACH(bucket, &draft->writer->buckets) silt_bucket_cancel_compaction(*bucket);
    return SILT_OK;
}

silt_status silt_draft_absorb(silt_draft *draft, silt_draft *other, silt_error *err) {
    SILT_TRY(silt_draft_settle(other, err));
    SILT_EACH(bucket, &other->writer->buckets) {
        SILT_AUTO(silt_iter) rows =
            silt_merge_files(&other->writer->shape, &(*bucket)->live, SILT_VISIBLE_ROWS);
        for (;;) {
            SILT_AUTO(silt_batch) batch = NULL;
            SILT_TRY(silt_iter_next(rows, &batch, err));
            if (!batch) break;
            SILT_TRY(silt_draft_write(draft, batch, err));
        }
    }
    return SILT_OK;
}

/* Takes the contents of both lists as what the latest receipt names. */
static void supersede(silt_draft *draft, silt_files *files, silt_strings *manifests) {
    SILT_LOCAL(silt_map) kept = {0};
    SILT_EACH(file, files) silt_map_mark(&kept, (*file)->name);
    SILT_EACH(file, &draft->saved) {
        if (!silt_map_has(&kept, (*file)->name)) silt_files_add(&draft->outdated, *file);
    }
    silt_strings_add_all(&draft->outdated_manifests, &draft->saved_manifests);
    SILT_SWAP(draft->saved, *files);
    SILT_SWAP(draft->saved_manifests, *manifests);
}

silt_status silt_draft_save(silt_draft *draft, json_t **out, silt_error *err) {
    SILT_ASSERT(!draft->rebuilds);
    const silt_layout *layout = draft->writer->layout;
    SILT_TRY(silt_writer_flush(draft->writer, err));
    SILT_LOCAL(silt_files) files = {0};
    SILT_EACH(bucket, &draft->writer->buckets) silt_files_add_all(&files, &(*bucket)->live);
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_LOCAL(silt_staging) written = {0};
    silt_list_ref list = {0};
    silt_entries_add(&entries, false, &files);
    SILT_TRY(silt_manifests_write(layout, &entries, &written, &manifests, err));
    SILT_TRY(silt_manifest_list_write(layout, &manifests, &written, &list, err));
    SILT_TRY(silt_staging_finish(&written, layout, err));
    *out = json_pack("{ss sI}", "list", list.name, "size", (json_int_t)list.size);
    SILT_EACH(bucket, &draft->writer->buckets) silt_bucket_disown(*bucket);
    supersede(draft, &files, &written.names);
    return SILT_OK;
}

/* The draft's index of dynamic buckets is not saved: the keys in its files tell it. */
static silt_status place_keys(silt_writer *writer, silt_file *file, silt_error *err) {
    const silt_columns *key = &writer->layout->bucket_key;
    silt_partition *partition = NULL;
    SILT_TRY(silt_writer_enter_partition(writer, file->partition, &partition, err));
    SILT_LOCAL(silt_shape) shape;
    silt_shape_of_columns(&shape, writer->layout, key->items, key->count, true);
    SILT_AUTO_VEC silt_columns columns = {0};
    for (size_t i = 0; i < key->count; i++) SILT_PUSH(&columns, i);
    SILT_AUTO(silt_iter) rows = silt_rows_open(&shape, &file, 1, (silt_row_range){0});
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, err));
        if (!batch) return SILT_OK;
        SILT_AUTO_FREE int32_t *hashes = SILT_NEW_ARRAY(int32_t, batch->rows);
        silt_binary_row_hash(batch, columns.items, columns.count, hashes);
        for (size_t row = 0; row < batch->rows; row++) {
            silt_assigner_place(partition->assigner, hashes[row], file->bucket);
        }
    }
}

static silt_status take_back(silt_writer *writer, silt_file *file, silt_error *err) {
    const silt_layout *layout = writer->layout;
    if (file->total_buckets != layout->config.buckets) {
        return silt_fail(err, SILT_ENOTFOUND, "the number of buckets has changed");
    }
    SILT_AUTO_FREE char *path = NULL;
    silt_file_info info;
    silt_bucket *bucket = NULL;
    SILT_TRY(silt_file_path(layout, file, &path, err));
    SILT_TRY(layout->store->ops->stat(layout->store, path, &info, err));
    SILT_TRY(silt_writer_bucket(writer, file->partition, file->bucket, &bucket, err));
    silt_files_add(&bucket->live, file);
    bucket->next_sequence = SILT_MAX(bucket->next_sequence, file->max_sequence + 1);
    return silt_layout_has_dynamic_buckets(layout) ? place_keys(writer, file, err) : SILT_OK;
}

silt_status silt_draft_restore(silt_draft *draft, const json_t *receipt, silt_error *err) {
    const silt_layout *layout = draft->writer->layout;
    silt_list_ref list = {silt_json_text(receipt, "list"), silt_json_int(receipt, "size", -1)};
    if (!list.name || strchr(list.name, '/')) {
        return silt_fail(err, SILT_ECORRUPT, "the record of an unfinished copy is damaged");
    }
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_TRY(silt_manifest_list_read(layout, list, &manifests, err));
    silt_strings_add(&draft->saved_manifests, list.name);
    SILT_EACH(manifest, &manifests) {
        SILT_TRY(silt_manifest_read(layout, manifest, &entries, err));
        silt_strings_add(&draft->saved_manifests, manifest->name);
    }
    SILT_EACH(entry, &entries) {
        SILT_TRY(take_back(draft->writer, entry->file, err));
        silt_files_add(&draft->saved, entry->file);
    }
    return SILT_OK;
}

void silt_draft_abandon(silt_draft *draft) {
    SILT_LOCAL(silt_files) no_files = {0};
    SILT_LOCAL(silt_strings) no_manifests = {0};
    silt_writer_free(SILT_TAKE(draft->writer));
    supersede(draft, &no_files, &no_manifests);
}

void silt_draft_tidy(silt_draft *draft) {
    const silt_layout *layout = silt_table_layout(draft->table);
    /* A compaction that was under way at the last save only reads files that the save has. */
    SILT_EACH(name, &draft->outdated_manifests) {
        SILT_AUTO_FREE char *path = silt_layout_path(layout, "manifest/%s", *name);
        silt_store_discard(layout->store, path);
    }
    silt_strings_clear(&draft->outdated_manifests);
    silt_files_discard(layout, &draft->outdated);
}
