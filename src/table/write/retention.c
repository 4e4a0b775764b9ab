/* Expires a writer's snapshots. A job does that beside its commits, as another process could, and
 * for many commits at a time. */
#include "base/clock.h"
#include "table/history/internal.h"
#include "table/write/internal.h"

#define EXPIRE_EVERY_MS 1000

static silt_status expire(const silt_layout *layout, const silt_version *latest,
                          silt_snapshot_range range, silt_error *err) {
    SILT_TRY(silt_expiry_run(layout, latest, &range, err));
    return silt_changelogs_expire(layout, latest, err);
}

typedef struct {
    const silt_writer *writer; /* only for its table's name */
    const silt_layout *layout;
    silt_version latest;
    silt_snapshot_range range;
} errand;

static silt_status run_errand(void *argument, silt_error *err) {
    SILT_AUTO_FREE errand *self = argument;
    silt_status status = expire(self->layout, &self->latest, self->range, err);
    silt_writer_warn_unless_done(self->writer, "expire snapshots", status, err);
    silt_version_clear(&self->latest);
    return SILT_OK;
}

void silt_writer_await_expiry(silt_writer *writer) {
    silt_error ignored;
    if (writer->expiry.task) (void)!silt_task_wait(SILT_TAKE(writer->expiry.task), &ignored);
}

/* Commits wait only if they would otherwise outrun expiry for good. */
bool silt_writer_expiry_is_due(const silt_writer *writer) {
    if (!writer->expiry.is_owed) return false;
    if (writer->expiry.task && !silt_task_done(writer->expiry.task)) {
        return writer->version.snapshot.id - writer->expiry.snapshot >=
               writer->layout->config.expire_limit;
    }
    return silt_steady_ms() >= writer->expiry.next_ms;
}

silt_status silt_writer_expire(silt_writer *writer, const silt_version *latest, bool at_once,
                               silt_error *err) {
    const silt_layout *layout = writer->layout;
    at_once |= !writer->keeps_going;
    writer->expiry.is_owed = true;
    if (!at_once && !silt_writer_expiry_is_due(writer))
        return silt_writer_keep_up_claim(writer, 0, err);
    silt_writer_await_expiry(writer);
    writer->expiry.is_owed = false;
    writer->expiry.snapshot = latest->snapshot.id;

    silt_retention retention = silt_retention_of(writer->table);
    silt_snapshot_range range = {0};
    SILT_TRY(silt_expiry_plan(layout, retention, latest->snapshot.id, &range, err));
    bool is_pressed = retention.max_count < INT32_MAX || range.end - range.first >= retention.limit;
    writer->expiry.next_ms = silt_steady_ms() + (is_pressed ? 0 : EXPIRE_EVERY_MS);
    SILT_TRY(silt_writer_keep_up_claim(writer, range.end, err));
    silt_writer_warn_unless_done(writer, "expire consumers", silt_consumers_expire(layout, err),
                                 err);
    if (at_once) return expire(layout, latest, range, err);
    if (range.end <= range.first && !silt_changelogs_outlive(&layout->config)) return SILT_OK;
    errand *next = SILT_NEW(errand);
    *next = (errand){.writer = writer, .layout = layout, .range = range};
    silt_version_copy(&next->latest, latest);
    writer->expiry.task = silt_pool_submit(writer->group->expiries, run_errand, next);
    return SILT_OK;
}
