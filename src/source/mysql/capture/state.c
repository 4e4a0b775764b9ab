#include "source/mysql/capture/state.h"

enum { STATE_VERSION = 1 };

#define OTHER_TARGET_CURE "sync into another table or warehouse, or remove this table to start anew"

json_t *silt_capture_save_position(const silt_capture *capture) {
    const silt_mysql_position *position = &capture->position;
    return json_pack("{ss sI sI}", "file", position->file, "offset", (json_int_t)position->offset,
                     "file_time", (json_int_t)position->file_time);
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
    return json_pack("{ss si ss ss ss so so}", "source", "mysql", "version", STATE_VERSION,
                     "server", capture->server.uuid, "database", table->database, "table",
                     table->table, "mapping", save_mapping(capture, table->definition), "schema",
                     silt_mysql_table_to_json(table->definition));
}

static const char *text_of(const json_t *object, const char *key) {
    const char *text = silt_json_text(object, key);
    return text ? text : "";
}

silt_status silt_capture_check_detail(const silt_capture *capture, const silt_stream *stream,
                                      const json_t *detail, silt_error *err) {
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
    const char *database = text_of(detail, "database"), *name = text_of(detail, "table");
    if (strcmp(database, stream->database) == 0 && strcmp(name, stream->table) == 0) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, OTHER_TARGET_CURE,
                          "it is a copy of %s.%s, not of %s.%s", database, name, stream->database,
                          stream->table);
}

silt_status silt_capture_restore(silt_capture *capture, silt_tracked *table, const json_t *position,
                                 const json_t *detail, silt_error *err) {
    SILT_TRY(silt_mysql_position_at(silt_slice_of(text_of(position, "file")),
                                    (uint64_t)silt_json_int(position, "offset", 0), &table->from,
                                    err));
    table->from.file_time = (uint32_t)silt_json_int(position, "file_time", 0);
    silt_mysql_table *definition = NULL;
    SILT_TRY(silt_mysql_table_of_json(json_object_get(detail, "schema"), &definition, err));
    silt_capture_define(capture, table, definition);
    if (json_equal(json_object_get(detail, "mapping"), json_object_get(table->detail, "mapping"))) {
        silt_capture_set_phase(capture, table, SILT_LIVE);
    } else {
        silt_capture_invalidate(capture, table, "the type mapping or the time zone has changed");
    }
    return SILT_OK;
}
