#include "table/write/internal.h"

/* Rows that arrive in key order go to disk in pieces of this size, while they are still in cache.
 */
#define STREAMING_BYTES (4 * SILT_MIB)

enum { COMMITTERS = 16, EXPIRERS = 4 };

silt_write_group *silt_write_group_new(size_t memory_bytes) {
    silt_write_group *group = SILT_NEW(silt_write_group);
    size_t cores = silt_cpu_count();
    group->memory = memory_bytes;
    group->flushes = silt_pool_new("silt-flush", SILT_MIN(cores, 8));
    group->compactions = silt_pool_new("silt-compact", SILT_MIN(cores, 4));
    group->expiries = silt_pool_new("silt-expire", EXPIRERS);
    return group;
}

void silt_write_group_set_meter(silt_write_group *group, silt_meter *meter) {
    group->meter = meter;
}

void silt_write_group_free(silt_write_group *group) {
    if (!group) return;
    SILT_ASSERT(group->writers.count == 0);
    silt_pool_free(group->flushes);
    silt_pool_free(group->compactions);
    silt_pool_free(group->expiries);
    free(group->writers.items);
    free(group);
}

/* An open block is memory and an open file is a descriptor, so only a few buckets keep them. */
static silt_flush_end choose_end(const silt_writer *writer) {
    size_t buckets = 0;
    SILT_EACH(bucket, &writer->buckets) buckets += (*bucket)->buffered.count > 0;
    if (writer->filling.out_of_order || buckets > 64 || writer->filling.bytes < STREAMING_BYTES) {
        return SILT_CLOSE_FILE;
    }
    size_t block = (size_t)writer->layout->config.block_bytes;
    return buckets <= writer->group->memory / 2 / block ? SILT_KEEP_BLOCK : SILT_KEEP_FILE;
}

static silt_status flush(silt_writer *writer, silt_error *err) {
    return silt_writer_start_flush(writer, choose_end(writer), err);
}

/* Rows go on arriving during a flush, in the last third of the memory. */
static size_t flush_bytes(size_t memory) {
    return memory / 3 * 2;
}

silt_status silt_write_group_balance(silt_writer *writer, silt_error *err) {
    silt_write_group *group = writer->group;
    size_t own = writer->filling.bytes, filling = 0, held = 0;
    if (group->is_committing) { /* and writes its rows again, after another writer's */
        bool is_full = own >= group->memory / 2 / COMMITTERS;
        return is_full ? silt_writer_start_flush(writer, SILT_CLOSE_FILE, err) : SILT_OK;
    }
    silt_writer *fullest = writer;
    SILT_EACH(other, &group->writers) {
        filling += (*other)->filling.bytes;
        held += (*other)->filling.bytes + (*other)->flushing.bytes;
        if ((*other)->filling.bytes > fullest->filling.bytes) fullest = *other;
    }
    SILT_EACH(other, &group->writers) {
        if (held <= group->memory) break;
        held -= (*other)->flushing.bytes;
        if ((*other)->flushing.bytes) SILT_TRY(silt_writer_end_flush(*other, err));
    }
    size_t allowed = (size_t)writer->layout->config.write_buffer_bytes;
    if (own + writer->flushing.bytes > allowed) SILT_TRY(silt_writer_end_flush(writer, err));
    if (own >= flush_bytes(allowed) || (own >= STREAMING_BYTES && !writer->filling.out_of_order &&
                                        choose_end(writer) == SILT_KEEP_BLOCK)) {
        return flush(writer, err);
    }
    return filling >= flush_bytes(group->memory) ? flush(fullest, err) : SILT_OK;
}

static silt_status commit_one(void *argument, silt_error *err) {
    const silt_joint_commit *commit = argument;
    return silt_writer_commit(commit->writer, commit->request, err);
}

silt_status silt_write_group_commit(silt_write_group *group, silt_joint_commit *commits,
                                    size_t count, silt_error *err) {
    if (count == 1) return commits->status = commit_one(commits, err);
    SILT_AUTO(silt_pool) pool = silt_pool_new("silt-commit", COMMITTERS);
    SILT_AUTO_FREE silt_task **tasks = SILT_NEW_ARRAY(silt_task *, count);
    silt_status first = SILT_OK;
    silt_error later;
    group->is_committing = true;
    for (size_t i = 0; i < count; i++) tasks[i] = silt_pool_submit(pool, commit_one, &commits[i]);
    for (size_t i = 0; i < count; i++) {
        commits[i].status = silt_task_wait(tasks[i], first == SILT_OK ? err : &later);
        if (first == SILT_OK) first = commits[i].status;
    }
    group->is_committing = false;
    return first;
}
