/* What a writer does after a commit, to keep the table's history within bounds. */
#include "base/clock.h"
#include "table/write/expiry.h"
#include "table/write/internal.h"

#define CHECKPOINT_INTERVAL_MS 60000

silt_status silt_writer_save_claim(silt_writer *writer, bool pin, silt_error *err) {
    writer->saved_at_ms = silt_steady_ms();
    SILT_TRY(
        silt_claim_save(writer->layout, &writer->claim, writer->version.snapshot.id, pin, err));
    writer->saved_snapshot = writer->version.snapshot.id;
    return SILT_OK;
}

silt_status silt_writer_keep_up(silt_writer *writer, bool input_ends, silt_error *err) {
    const silt_layout *layout = writer->layout;
    (void)input_ends;
    silt_snapshot_range range = {0};
    if (!layout->config.write_only) {
        SILT_TRY(silt_expiry_plan(layout, silt_retention_of(&layout->config),
                                  writer->version.snapshot.id, &range, err));
    }
    bool is_due = range.end > writer->saved_snapshot ||
                  silt_steady_ms() - writer->saved_at_ms >= CHECKPOINT_INTERVAL_MS;
    if (writer->claim.epoch && is_due) SILT_TRY(silt_writer_save_claim(writer, true, err));
    return silt_expiry_run(layout, &range, err);
}
