/* What a writer does after a commit, to keep the table's history within bounds. */
#include "base/clock.h"
#include "base/log.h"
#include "table/history/internal.h"
#include "table/write/internal.h"

#define CHECKPOINT_INTERVAL_MS 60000

silt_status silt_writer_save_claim(silt_writer *writer, bool pin, silt_error *err) {
    writer->saved_at_ms = silt_steady_ms();
    SILT_TRY(silt_claim_save(writer->layout, &writer->claim, &writer->version.snapshot, pin, err));
    writer->saved_snapshot = writer->version.snapshot.id;
    return SILT_OK;
}

void silt_writer_warn_unless_done(const silt_writer *writer, const char *chore, silt_status status,
                                  const silt_error *err) {
    if (status == SILT_OK) return;
    silt_log(SILT_LOG_WARN, "cannot %s of %s: %s%s%s", chore, silt_table_name(writer->table),
             err->message, *err->cure ? "; " : "", err->cure);
}

bool silt_writer_owes_tag(const silt_writer *writer) {
    return writer->keeps_going && writer->tag_due_ms && silt_wall_ms() >= writer->tag_due_ms;
}

static void keep_up_tags(silt_writer *writer, silt_error *err) {
    const silt_layout *layout = writer->layout;
    silt_status status = silt_tag_periods(layout, &writer->version.snapshot, writer->user,
                                          writer->commits, &writer->tag_due_ms, err);
    silt_writer_warn_unless_done(writer, "create tags", status, err);
    if (!layout->config.tags_expire) return;
    SILT_LOCAL(silt_strings) expired = {0};
    status = silt_history_expire_tags(writer->table, SILT_UNSET, &expired, err);
    silt_writer_warn_unless_done(writer, "expire tags", status, err);
}

static silt_status verify_claim(const void *writer, const silt_snapshot *parent, silt_error *err) {
    return silt_writer_verify_claim(writer, parent, err);
}

/* To the writer this is like another's commit, which it catches up with before its next rows. */
static silt_status expire_partitions(silt_writer *writer, bool input_ends, silt_version *after,
                                     silt_error *err) {
    const silt_config *config = &writer->layout->config;
    if (config->partition_retention_ms == SILT_UNSET || !writer->layout->partition.count)
        return SILT_OK;
    int64_t now_ms = silt_wall_ms();
    bool is_due = llabs(now_ms - writer->partitions_checked_ms) >= config->partition_check_ms;
    if (!is_due && !(input_ends && config->expires_partitions_at_end)) return SILT_OK;
    writer->partitions_checked_ms = now_ms;
    const silt_claim *claim = &writer->claim;
    SILT_AUTO(json_t) properties =
        claim->epoch ? silt_claim_properties(claim->slot, claim->epoch, claim->state) : NULL;
    silt_committer committer = {writer->user, writer->commits, properties, verify_claim, writer};
    SILT_LOCAL(silt_strings) expired = {0};
    return silt_partitions_expire(writer->layout, &committer, after, &expired, err);
}

silt_status silt_writer_keep_up_claim(silt_writer *writer, int64_t needed_from, silt_error *err) {
    int64_t interval_ms = CHECKPOINT_INTERVAL_MS;
    int64_t consumers_last_ms = writer->layout->config.consumer_retention_ms;
    if (consumers_last_ms != SILT_UNSET) interval_ms = SILT_MIN(interval_ms, consumers_last_ms / 2);
    bool is_due = needed_from > writer->saved_snapshot ||
                  silt_steady_ms() - writer->saved_at_ms >= interval_ms;
    return writer->claim.epoch && is_due ? silt_writer_save_claim(writer, true, err) : SILT_OK;
}

silt_status silt_writer_keep_up(silt_writer *writer, bool input_ends, silt_error *err) {
    const silt_layout *layout = writer->layout;
    const silt_version *latest = &writer->version;
    if (input_ends && !writer->keeps_going) {
        silt_writer_warn_unless_done(writer, "tag this batch",
                                     silt_tag_batch(layout, &latest->snapshot, err), err);
    }
    writer->tag_due_ms = 0;
    if (layout->config.write_only) return silt_writer_keep_up_claim(writer, 0, err);

    keep_up_tags(writer, err);
    SILT_LOCAL(silt_version) after = {0};
    silt_status status = expire_partitions(writer, input_ends, &after, err);
    silt_writer_warn_unless_done(writer, "expire partitions", status, err);
    if (status == SILT_OK && after.snapshot.id) latest = &after;
    return silt_writer_expire(writer, latest, input_ends, err);
}
