#include "base/log.h"
#include "job/sink/internal.h"

/* A job that is still running would undo every repair, so each outdated schema gets only one. */
silt_status silt_sink_repair_loss(silt_sink *sink, silt_error *err) {
    static const char reason[] = "another writer's compaction has lost values";
    if (!sink->inlets.count) return SILT_OK; /* until the source is back */
    silt_loss loss = silt_writer_take_loss(sink->writer);
    if (!loss.snapshot_id) return SILT_OK;
    bool recurs = sink->loss.snapshot_id && sink->loss.schema_id == loss.schema_id;
    sink->loss = loss;
    if (!recurs) {
        silt_log(SILT_LOG_WARN,
                 "snapshot %ld of %s was compacted with the outdated schema %ld: restart the job "
                 "that compacts it",
                 loss.snapshot_id, sink->name, loss.schema_id);
    }
    bool has_given_up = false;
    SILT_EACH(inlet, &sink->inlets) {
        /* A copy that is under way puts the rows right. */
        if ((*inlet)->is_void || (*inlet)->draft || (*inlet)->phase == SILT_STREAM_GONE) continue;
        if (!recurs && !silt_inlet_appends(*inlet)) {
            silt_inlet_give_up(*inlet, reason, false);
            has_given_up = true;
        } else if (!(*inlet)->reason) {
            silt_event astray = {.kind = SILT_EVENT_ASTRAY, .reason = (char *)reason};
            SILT_TRY(silt_inlet_take(*inlet, &astray, err));
        }
    }
    return has_given_up ? silt_sink_commit(sink, err) : SILT_OK;
}
