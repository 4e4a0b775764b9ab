#include "source/mysql/capture/state.h"

#include "source/mysql/capture/cascade.h"

enum { STATE_VERSION = 1 };

#define OTHER_TARGET_CURE "sync into another table or warehouse, or remove this table to start anew"

static json_t *save_place(const silt_capture *capture, const silt_mysql_position *position) {
    bool is_in_readers_file = position->sequence == capture->position.sequence;
    return json_pack(
        "{ss sI sI}", "file", position->file, "offset", (json_int_t)position->offset, "file_time",
        (json_int_t)(is_in_readers_file ? capture->position.file_time : position->file_time));
}

json_t *silt_capture_save_position(const silt_capture *capture, const silt_mysql_position *position,
                                   const silt_mysql_position *replay_from) {
    json_t *json = save_place(capture, position);
    json_object_set_new(json, "server", json_string(capture->server.name));
    if (position == &capture->position) silt_lineage_save(&capture->lineage, position, json);
    if (!silt_mysql_is_before(replay_from, position)) return json;
    json_t *earlier = save_place(capture, replay_from);
    SILT_LOCAL(silt_buf) next = {0};
    if (replay_from->next.source[0]) silt_gtid_print(&replay_from->next, &next);
    if (next.size) json_object_set_new(earlier, "next", json_string(silt_buf_text(&next)));
    json_object_set_new(json, "replay_from", earlier);
    return json;
}

/* All that decides which value a row gets, so that no table mixes two ways. */
static json_t *save_mapping(const silt_capture *capture, const silt_mysql_table *definition) {
    const char *zone = NULL;
    SILT_EACH(column, &definition->columns) {
        if (column->kind == SILT_MYSQL_TIMESTAMP) zone = silt_zone_name(capture->mapping.zone);
    }
    return json_pack("{si ss*}", "flags", (int)capture->mapping.flags, "zone", zone);
}

json_t *silt_capture_save_detail(const silt_capture *capture, const silt_tracked *table) {
    return json_pack(
        "{ss si ss so* so so so* so*}", "source", "mysql", "version", STATE_VERSION, "server",
        capture->server.name, "origins",
        capture->server.has_gtids ? silt_json_of_strings(&capture->server.origins) : NULL,
        "mapping", save_mapping(capture, table->definition), "schema",
        silt_mysql_table_to_json(table->definition), "cascades", silt_cascades_save(table),
        "misses_cascades", table->misses_cascades ? json_true() : NULL);
}

static const char *text_of(const json_t *object, const char *key) {
    const char *text = silt_json_text(object, key);
    return text ? text : "";
}

/* Whether either has transactions of the other, or both have some of a third. */
static bool is_related(const silt_mysql_server *server, const json_t *detail) {
    const json_t *origins = json_object_get(detail, "origins");
    for (size_t i = 0; i < json_array_size(origins); i++) {
        const char *origin = json_string_value(json_array_get(origins, i));
        if (origin && silt_strings_find(&server->origins, origin) >= 0) return true;
    }
    const char *former = text_of(detail, "server");
    return strcmp(former, server->name) == 0 || silt_strings_find(&server->origins, former) >= 0;
}

silt_status silt_capture_check_detail(const silt_capture *capture, const json_t *detail,
                                      silt_error *err) {
    if (strcmp(text_of(detail, "source"), "mysql") != 0) {
        return silt_fail_cure(err, SILT_EINVALID, OTHER_TARGET_CURE,
                              "it is fed by a source other than MySQL");
    }
    if (silt_json_int(detail, "version", 0) != STATE_VERSION) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "upgrade Silt",
                              "its MySQL position was saved by a newer version of Silt");
    }
    if (is_related(&capture->server, detail)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "check the address; or " OTHER_TARGET_CURE,
                          "it is a copy from another MySQL server, %s, and this one, %s, %s",
                          text_of(detail, "server"), capture->server.name,
                          json_object_get(detail, "origins")
                              ? "has no history in common with it"
                              : "cannot take over, as that one's gtid_mode was not ON");
}

static silt_status read_position(const json_t *json, silt_mysql_position *out, silt_error *err) {
    SILT_TRY(silt_mysql_position_at(silt_slice_of(text_of(json, "file")),
                                    (uint64_t)silt_json_int(json, "offset", 0), out, err));
    out->file_time = (uint32_t)silt_json_int(json, "file_time", 0);
    return silt_gtid_parse(text_of(json, "next"), &out->next, err);
}

silt_status silt_capture_restore(silt_capture *capture, const silt_stream_mark *mark,
                                 silt_error *err) {
    silt_tracked *table = capture->tables.items[mark->stream];
    const json_t *earlier = json_object_get(mark->position, "replay_from");
    SILT_TRY(read_position(mark->position, &table->from, err));
    SILT_TRY(read_position(earlier ? earlier : mark->position, &table->replay_from, err));
    const json_t *named = json_object_get(mark->position, "server") ? mark->position : mark->detail;
    table->is_from_elsewhere = strcmp(text_of(named, "server"), capture->server.name) != 0;
    table->is_overrun = mark->is_overrun;
    table->stored_position = json_incref(mark->position);
    silt_mysql_table *definition = NULL;
    SILT_TRY(silt_mysql_table_of_json(json_object_get(mark->detail, "schema"), &definition, err));
    silt_cascades_restore(capture, table, json_object_get(mark->detail, "cascades"));
    table->misses_cascades = json_is_true(json_object_get(mark->detail, "misses_cascades"));
    capture->may_owe_rereads |= table->misses_cascades;
    silt_capture_define(capture, table, definition);
    silt_capture_set_phase(capture, table, mark->progress ? SILT_COPYING : SILT_LIVE);
    table->progress = json_incref(mark->progress);
    table->is_mapped_otherwise = !json_equal(json_object_get(mark->detail, "mapping"),
                                             json_object_get(table->detail, "mapping"));
    return SILT_OK;
}

silt_status silt_capture_restore_lineage(silt_capture *capture, silt_error *err) {
    const silt_tracked *earliest = NULL;
    SILT_EACH(table, &capture->tables) {
        if ((*table)->phase > SILT_WAITING &&
            (!earliest || silt_mysql_is_before(&(*table)->from, &earliest->from)))
            earliest = *table;
    }
    if (!earliest || earliest->is_from_elsewhere) return SILT_OK;
    SILT_TRY(silt_lineage_restore(earliest->stored_position, &capture->lineage, err));
    capture->lineage.known_from = earliest->from;
    return SILT_OK;
}
