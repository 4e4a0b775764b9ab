#include "source/mysql/capture/lineage.h"

void silt_lineage_clear(silt_lineage *lineage) {
    silt_gtids_clear(&lineage->executed);
    *lineage = (silt_lineage){0};
}

void silt_lineage_end_transaction(silt_lineage *lineage) {
    if (!lineage->is_open) return;
    lineage->is_open = false;
    lineage->follows_anonymous = !lineage->current.gtid.source[0];
    if (lineage->follows_anonymous) return;
    silt_gtids_add(&lineage->executed, &lineage->current.gtid);
    if (lineage->current.time) lineage->witness = lineage->current;
}

silt_status silt_lineage_note(silt_lineage *lineage, const silt_mysql_server *server,
                              const silt_binlog_event *event, silt_error *err) {
    if (silt_binlog_opens_transaction(event->type)) {
        silt_lineage_end_transaction(lineage);
        lineage->is_open = true;
        lineage->current.time = 0;
        return silt_binlog_read_gtid(event, &lineage->current.gtid, err);
    }
    if (event->type == SILT_BINLOG_TABLE_MAP && !lineage->current.time)
        lineage->current.time = event->time;
    if (!silt_binlog_lists_gtids(event->type)) return SILT_OK;
    if (!lineage->is_known) {
        /* The list leaves out what a restored backup came with. */
        silt_gtids_add_all(&lineage->executed, &server->purged);
        lineage->follows_anonymous = !server->has_gtids;
        lineage->is_known = true;
    }
    return silt_binlog_add_listed_gtids(event, &lineage->executed, err);
}

silt_status silt_lineage_open(silt_lineage *lineage, const silt_mysql_server *server,
                              silt_binlog *binlog, const silt_mysql_position *start,
                              int64_t heartbeat_ms, silt_error *err) {
    silt_lineage_clear(lineage);
    silt_mysql_position file = *start;
    file.offset = SILT_BINLOG_FIRST_OFFSET;
    SILT_TRY(silt_binlog_open(binlog, &file, heartbeat_ms, err));
    const silt_mysql_position *reached = silt_binlog_position(binlog);
    while (silt_mysql_is_before(reached, start)) {
        silt_binlog_event event;
        SILT_TRY(silt_binlog_next(binlog, &event, err));
        /* The position is not in the file, which opening it will say. */
        if (event.type == SILT_BINLOG_HEARTBEAT) break;
        SILT_TRY(silt_lineage_note(lineage, server, &event, err));
    }
    silt_lineage_end_transaction(lineage);
    lineage->known_from = *start;
    return silt_binlog_open(binlog, start, heartbeat_ms, err);
}

void silt_lineage_save(const silt_lineage *lineage, const silt_mysql_position *position,
                       json_t *out) {
    if (!lineage->is_known || lineage->follows_anonymous || !lineage->executed.count ||
        silt_mysql_is_before(position, &lineage->known_from)) {
        return;
    }
    SILT_LOCAL(silt_buf) text = {0};
    silt_gtids_print(&lineage->executed, &text);
    json_object_set_new(out, "gtids", json_string(silt_buf_text(&text)));
    if (!lineage->witness.time) return;
    text.size = 0;
    silt_gtid_print(&lineage->witness.gtid, &text);
    json_object_set_new(out, "witness", json_string(silt_buf_text(&text)));
    json_object_set_new(out, "witness_time", json_integer(lineage->witness.time));
}

silt_status silt_lineage_restore(const json_t *position, silt_lineage *out, silt_error *err) {
    silt_lineage_clear(out);
    const char *gtids = silt_json_text(position, "gtids"),
               *witness = silt_json_text(position, "witness");
    if (!gtids) return SILT_OK;
    out->is_known = true;
    SILT_TRY(silt_gtids_parse(gtids, &out->executed, err));
    if (!witness) return SILT_OK;
    out->witness.time = (uint32_t)silt_json_int(position, "witness_time", 0);
    return silt_gtid_parse(witness, &out->witness.gtid, err);
}
