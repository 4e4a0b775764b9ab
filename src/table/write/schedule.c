/* Decides when a writer's buckets are compacted, and for which compactions a commit waits. */
#include "table/write/internal.h"

enum { QUIET_COMMITS = 32 };

/* As in Paimon, a batch leaves the small files of an unbucketed table to `sys.compact`. */
static bool compacts_unasked(const silt_writer *writer) {
    const silt_layout *layout = writer->layout;
    if (layout->config.write_only) return false;
    if (layout->has_key) return true;
    return writer->mode == SILT_ADDING && (layout->config.buckets > 0 || writer->keeps_going);
}

silt_status silt_writer_compact(silt_writer *writer, silt_error *err) {
    for (size_t i = 0; compacts_unasked(writer) && i < writer->buckets.count; i++) {
        if (writer->buckets.items[i]->demand) continue; /* the commit sees to it */
        SILT_TRY(silt_bucket_compact(writer->buckets.items[i], writer->layout, false, false,
                                     writer->group->compactions, err));
    }
    return SILT_OK;
}

silt_status silt_writer_demand_compactions(silt_writer *writer, bool input_ends, silt_error *err) {
    const silt_config *config = &writer->layout->config;
    if (!compacts_unasked(writer)) return SILT_OK;
    int64_t period = config->commits_per_full_compaction;
    silt_compaction_demand demand =
        period && (input_ends || writer->commits % period == 0) ? SILT_COMPACT_FULLY
        : input_ends || config->force_compaction ||
                (silt_layout_has_lookups(writer->layout) && config->waits_for_lookup)
            ? SILT_COMPACT_WHAT_IS_DUE
            : SILT_NO_DEMAND;
    SILT_EACH(bucket, &writer->buckets) (*bucket)->demand = SILT_MAX((*bucket)->demand, demand);
    return demand ? SILT_OK : silt_writer_compact(writer, err);
}

silt_status silt_writer_meet_demands(silt_writer *writer, silt_error *err) {
    for (int waits = 0; waits < 2; waits++) { /* start them all before waiting for any */
        SILT_EACH(at, &writer->buckets) {
            silt_bucket *bucket = *at;
            if (!bucket->demand) continue;
            SILT_TRY(silt_bucket_compact(bucket, writer->layout,
                                         bucket->demand == SILT_COMPACT_FULLY, waits,
                                         writer->group->compactions, err));
        }
    }
    return SILT_OK;
}

silt_status silt_writer_request_compaction(silt_writer *writer, const silt_batch *partitions,
                                           bool fully, silt_error *err) {
    SILT_ASSERT(writer->mode == SILT_ADDING);
    SILT_LOCAL(silt_partition_set) chosen = {0};
    SILT_TRY(silt_partition_set_of(writer->layout, partitions, &chosen, err));
    SILT_EACH(entry, &writer->version.buckets.entries) {
        const silt_files *files = entry->value;
        bool is_chosen = false;
        silt_bucket *bucket = NULL;
        if (files->count == 0) continue;
        const silt_file *file = files->items[0];
        SILT_TRY(silt_partition_set_has(&chosen, writer->layout, file->partition, &is_chosen, err));
        if (!is_chosen) continue;
        SILT_TRY(silt_writer_bucket(writer, file->partition, file->bucket, &bucket, err));
        bucket->demand = fully ? SILT_COMPACT_FULLY : SILT_COMPACT_WHAT_IS_DUE;
    }
    return SILT_OK;
}

silt_status silt_writer_adopt_backlog(silt_writer *writer, silt_error *err) {
    SILT_EACH(entry, &writer->version.buckets.entries) {
        const silt_files *files = entry->value;
        silt_bucket *bucket = NULL;
        if (!compacts_unasked(writer) || !silt_files_await_compaction(files, writer->layout) ||
            silt_map_get(&writer->rescaled, files->items[0]->partition)) {
            continue;
        }
        SILT_TRY(silt_writer_bucket(writer, files->items[0]->partition, files->items[0]->bucket,
                                    &bucket, err));
    }
    return SILT_OK;
}

static bool is_at_rest(const silt_writer *writer, const silt_partition *partition) {
    SILT_EACH(entry, &partition->buckets.entries) {
        const silt_bucket *bucket = entry->value;
        if (bucket->compaction || bucket->is_compacted || bucket->missing_file ||
            (compacts_unasked(writer) &&
             silt_files_await_compaction(&bucket->live, writer->layout)))
            return false;
    }
    return true;
}

/* Each commit looks at every bucket that is loaded, and a job may write new partitions for years.
 * A partition stays until it has had its periodic full compaction. */
void silt_writer_shed_partitions(silt_writer *writer) {
    if (!writer->layout->partition.count || writer->commits % QUIET_COMMITS) return;
    int64_t quiet = SILT_MAX(QUIET_COMMITS, writer->layout->config.commits_per_full_compaction);
    SILT_EACH(entry, &writer->partitions.entries) {
        silt_partition *partition = entry->value;
        if (writer->commits - partition->used_at <= quiet || !is_at_rest(writer, partition))
            continue;
        silt_map_clear(&partition->buckets);
        SILT_VEC_CLEAR(&partition->nearest);
    }
    size_t kept = 0;
    SILT_EACH(bucket, &writer->buckets) {
        const silt_partition *partition = silt_map_get(&writer->partitions, (*bucket)->partition);
        if (partition->buckets.entries.count) {
            writer->buckets.items[kept++] = *bucket;
        } else {
            silt_bucket_free(*bucket, writer->layout);
        }
    }
    writer->buckets.count = kept;
}

bool silt_writer_has_changes(silt_writer *writer) {
    bool found = writer->has_rows || writer->mode != SILT_ADDING || silt_writer_owes_tag(writer) ||
                 silt_writer_expiry_is_due(writer);
    SILT_EACH(at, &writer->buckets) {
        const silt_bucket *bucket = *at;
        found =
            found || bucket->is_compacted || bucket->demand ||
            (bucket->compaction ? silt_task_done(bucket->compaction_task)
                                : compacts_unasked(writer) &&
                                      silt_files_await_compaction(&bucket->live, writer->layout));
    }
    return found;
}
