/* Commits that take rows away: overwrites, and revisions of what a scan has read. */
#include "table/write/internal.h"

silt_status silt_writer_overwrite(silt_writer *writer, const silt_batch *partitions,
                                  bool only_written, silt_error *err) {
    SILT_ASSERT(writer->mode == SILT_ADDING && !writer->has_rows);
    SILT_TRY(silt_partition_set_of(writer->layout, partitions, &writer->overwritten, err));
    silt_writer_drop_buckets(writer);
    writer->mode = SILT_OVERWRITING;
    writer->overwrites_only_written = only_written && writer->layout->partition.count;
    writer->seen_snapshot = writer->version.snapshot.id;
    return SILT_OK;
}

silt_status silt_writer_revise(silt_writer *writer, const silt_scan *scan, silt_error *err) {
    SILT_ASSERT(writer->mode == SILT_ADDING && !writer->has_rows);
    silt_writer_drop_buckets(writer);
    SILT_TRY(silt_writer_catch_up(writer, err));
    writer->mode = SILT_REVISING;
    writer->seen_snapshot = silt_scan_snapshot_id(scan);
    SILT_LOCAL(silt_files) files = {0};
    if (!writer->layout->has_key) silt_scan_list_files(scan, &files);
    SILT_EACH(file, &files) {
        silt_bucket *bucket = NULL;
        SILT_TRY(silt_writer_bucket(writer, (*file)->partition, (*file)->bucket, &bucket, err));
        silt_files_add(&bucket->removed, *file);
    }
    return SILT_OK;
}

static silt_status is_overwritten(const silt_writer *writer, silt_slice partition, bool *out,
                                  silt_error *err) {
    if (!writer->overwrites_only_written) {
        return silt_partition_set_has(&writer->overwritten, writer->layout, partition, out, err);
    }
    *out = silt_map_get(&writer->partitions, partition) != NULL;
    return SILT_OK;
}

/* An overwrite may move keys to other buckets of their partition. */
static bool is_revised(const silt_writer *writer, const silt_file *file, silt_commit_kind by) {
    const silt_partition *partition = silt_map_get(&writer->partitions, file->partition);
    silt_slice number = {(const char *)&file->bucket, sizeof file->bucket};
    return partition && (by == SILT_OVERWRITE_COMMIT || silt_map_get(&partition->buckets, number));
}

/* The rows in hand may derive from the table's, so they must not displace newer ones. */
static silt_status check_snapshot(const silt_writer *writer, int64_t id, silt_error *err) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    SILT_LOCAL(silt_entries) entries = {0};
    silt_status status = silt_snapshot_read(writer->layout, id, &snapshot, err);
    if (status == SILT_ENOTFOUND) return silt_writer_conflict(writer, "moved far ahead in", err);
    SILT_TRY(status);
    if (snapshot.kind == SILT_COMPACT_COMMIT) return SILT_OK;
    SILT_TRY(silt_list_entries_read(writer->layout, snapshot.delta, &entries, err));
    SILT_EACH(entry, &entries) {
        bool clashes = is_revised(writer, entry->file, snapshot.kind);
        if (writer->mode == SILT_OVERWRITING) {
            SILT_TRY(is_overwritten(writer, entry->file->partition, &clashes, err));
        }
        if (clashes) return silt_writer_conflict(writer, "changed the same part of", err);
    }
    return SILT_OK;
}

static silt_status check_unchanged(silt_writer *writer, silt_error *err) {
    if (writer->mode == SILT_REVISING && !writer->layout->has_key) {
        SILT_EACH(bucket, &writer->buckets) {
            if (silt_bucket_has_removed_files(*bucket)) continue;
            return silt_writer_conflict(writer, "rewritten the same files of", err);
        }
        return SILT_OK;
    }
    if (!writer->has_rows) return SILT_OK;
    if (writer->seen_snapshot > writer->version.snapshot.id) {
        return silt_writer_conflict(writer, "rolled back", err);
    }
    for (; writer->seen_snapshot < writer->version.snapshot.id; writer->seen_snapshot++) {
        SILT_TRY(check_snapshot(writer, writer->seen_snapshot + 1, err));
    }
    return SILT_OK;
}

silt_status silt_writer_prepare_removals(silt_writer *writer, silt_commit *commit,
                                         silt_error *err) {
    if (writer->mode != SILT_OVERWRITING && writer->mode != SILT_REVISING) return SILT_OK;
    SILT_TRY(check_unchanged(writer, err));
    if (writer->mode == SILT_REVISING) return SILT_OK;
    bool goes = false;
    SILT_EACH(entry, &writer->version.buckets.entries) {
        const silt_files *files = entry->value;
        if (files->count == 0) continue;
        SILT_TRY(is_overwritten(writer, files->items[0]->partition, &goes, err));
        if (goes) silt_entries_add(&commit->entries, true, files);
    }
    SILT_EACH(file, &writer->version.index) {
        SILT_TRY(is_overwritten(writer, file->partition, &goes, err));
        if (!goes) continue;
        silt_index_add(&commit->index_updates, &(silt_index_file){.partition = file->partition,
                                                                  .bucket = file->bucket,
                                                                  .type = file->type,
                                                                  .name = ""});
    }
    return SILT_OK;
}
