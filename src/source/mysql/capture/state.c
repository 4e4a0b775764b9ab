#include "source/mysql/capture/state.h"

#include "source/mysql/capture/cascade.h"

enum { STATE_VERSION = 1 };

#define OTHER_TARGET_CURE "sync into another table or warehouse, or remove this table to start anew"

json_t *silt_capture_save_position(const silt_mysql_position *position,
                                   const silt_mysql_position *replay_from) {
    json_t *earlier = silt_mysql_is_before(replay_from, position)
                          ? silt_capture_save_position(replay_from, replay_from)
                          : NULL;
    return json_pack("{ss sI sI so*}", "file", position->file, "offset",
                     (json_int_t)position->offset, "file_time", (json_int_t)position->file_time,
                     "replay_from", earlier);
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
        "{ss si ss so so so* so*}", "source", "mysql", "version", STATE_VERSION, "server",
        capture->server.uuid, "mapping", save_mapping(capture, table->definition), "schema",
        silt_mysql_table_to_json(table->definition), "cascades", silt_cascades_save(table),
        "misses_cascades", table->misses_cascades ? json_true() : NULL);
}

static const char *text_of(const json_t *object, const char *key) {
    const char *text = silt_json_text(object, key);
    return text ? text : "";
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
    if (strcmp(text_of(detail, "server"), capture->server.uuid) != 0) {
        return silt_fail_cure(err, SILT_EINVALID, OTHER_TARGET_CURE,
                              "it is a copy from another MySQL server: that one's server_uuid is "
                              "%s, and this one's is %s",
                              text_of(detail, "server"), capture->server.uuid);
    }
    return SILT_OK;
}

static silt_status read_position(const json_t *json, silt_mysql_position *out, silt_error *err) {
    SILT_TRY(silt_mysql_position_at(silt_slice_of(text_of(json, "file")),
                                    (uint64_t)silt_json_int(json, "offset", 0), out, err));
    out->file_time = (uint32_t)silt_json_int(json, "file_time", 0);
    return SILT_OK;
}

silt_status silt_capture_restore(silt_capture *capture, const silt_stream_mark *mark,
                                 silt_error *err) {
    silt_tracked *table = capture->tables.items[mark->stream];
    const json_t *earlier = json_object_get(mark->position, "replay_from");
    SILT_TRY(read_position(mark->position, &table->from, err));
    SILT_TRY(read_position(earlier ? earlier : mark->position, &table->replay_from, err));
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
