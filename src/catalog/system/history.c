/* The system tables that show the table's JSON files. */
#include <math.h>

#include "base/calendar.h"
#include "catalog/system/sheet.h"

static void add_member(silt_sheet *sheet, const silt_snapshot *snapshot, const char *key) {
    silt_sheet_int(sheet, silt_json_int(snapshot->json, key, SILT_ABSENT));
}

static silt_status list_ids(const silt_layout *layout, const char *kind, silt_ids *out,
                            silt_error *err) {
    SILT_AUTO_FREE char *directory = silt_layout_path(layout, "%s", kind);
    SILT_AUTO_FREE char *prefix = silt_sprintf("%s-", kind);
    return silt_store_list_ids(layout->store, directory, prefix, out, err);
}

static silt_status read_snapshots(const silt_layout *layout, silt_sheet *sheet, silt_error *err) {
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(list_ids(layout, "snapshot", &ids, err));
    SILT_EACH(id, &ids) {
        SILT_LOCAL(silt_snapshot) snapshot = {0};
        silt_status status = silt_snapshot_read(layout, *id, &snapshot, err);
        if (status == SILT_ENOTFOUND) continue; /* it has just expired */
        SILT_TRY(status);
        silt_sheet_int(sheet, snapshot.id);
        silt_sheet_int(sheet, snapshot.schema_id);
        silt_sheet_text(sheet, snapshot.user);
        silt_sheet_int(sheet, snapshot.identifier);
        silt_sheet_text(sheet, silt_commit_kind_name(snapshot.kind));
        silt_sheet_instant(sheet, snapshot.time_ms);
        silt_sheet_text(sheet, snapshot.base.name);
        silt_sheet_text(sheet, snapshot.delta.name);
        silt_sheet_text(sheet, snapshot.changelog.name);
        add_member(sheet, &snapshot, "totalRecordCount");
        add_member(sheet, &snapshot, "deltaRecordCount");
        add_member(sheet, &snapshot, "changelogRecordCount");
        /* Flink's first watermark is the least number, and not an absent one. */
        const json_t *watermark = json_object_get(snapshot.json, "watermark");
        if (json_is_integer(watermark)) {
            silt_column_add_int(silt_sheet_next(sheet), json_integer_value(watermark));
        } else {
            silt_sheet_int(sheet, SILT_ABSENT);
        }
        add_member(sheet, &snapshot, "nextRowId");
        silt_sheet_text(sheet, silt_json_text(snapshot.json, "operation"));
    }
    return SILT_OK;
}

static const silt_system_column snapshot_columns[] = {
    {"snapshot_id", "BIGINT NOT NULL"},
    {"schema_id", "BIGINT NOT NULL"},
    {"commit_user", "STRING NOT NULL"},
    {"commit_identifier", "BIGINT NOT NULL"},
    {"commit_kind", "STRING NOT NULL"},
    {"commit_time", "TIMESTAMP(3) NOT NULL"},
    {"base_manifest_list", "STRING NOT NULL"},
    {"delta_manifest_list", "STRING NOT NULL"},
    {"changelog_manifest_list", "STRING"},
    {"total_record_count", "BIGINT"},
    {"delta_record_count", "BIGINT"},
    {"changelog_record_count", "BIGINT"},
    {"watermark", "BIGINT"},
    {"next_row_id", "BIGINT"},
    {"operation", "STRING"},
    {0},
};

const silt_system_table silt_snapshots_table = {"snapshots", snapshot_columns,
                                                .of_table = read_snapshots};

static void add_json(silt_sheet *sheet, json_t *taken) {
    SILT_AUTO(json_t) json = taken;
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(json, JSON_COMPACT, &text);
    silt_sheet_text(sheet, silt_buf_text(&text));
}

static silt_status read_schemas(const silt_layout *layout, silt_sheet *sheet, silt_error *err) {
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(list_ids(layout, "schema", &ids, err));
    SILT_EACH(id, &ids) {
        const silt_schema *schema = NULL;
        SILT_TRY(silt_table_schema_at(layout->table, *id, &schema, err));
        silt_sheet_int(sheet, schema->id);
        add_json(sheet, silt_schema_fields_json(schema->row));
        add_json(sheet, silt_json_of_strings(&schema->partition_keys));
        add_json(sheet, silt_json_of_strings(&schema->primary_keys));
        add_json(sheet, silt_json_of_options(&schema->options));
        silt_sheet_text(sheet, schema->comment);
        silt_sheet_instant(sheet, schema->time_ms);
    }
    return SILT_OK;
}

static const silt_system_column schema_columns[] = {
    {"schema_id", "BIGINT NOT NULL"},         {"fields", "STRING NOT NULL"},
    {"partition_keys", "STRING NOT NULL"},    {"primary_keys", "STRING NOT NULL"},
    {"options", "STRING NOT NULL"},           {"comment", "STRING"},
    {"update_time", "TIMESTAMP(3) NOT NULL"}, {0},
};

const silt_system_table silt_schemas_table = {"schemas", schema_columns, .of_table = read_schemas};

static silt_status read_options(const silt_layout *layout, silt_sheet *sheet, silt_error *err) {
    (void)err;
    SILT_EACH(option, &layout->schema->options) {
        silt_sheet_text(sheet, option->key);
        silt_sheet_text(sheet, option->value);
    }
    return SILT_OK;
}

static const silt_system_column option_columns[] = {
    {"key", "STRING NOT NULL"},
    {"value", "STRING NOT NULL"},
    {0},
};

const silt_system_table silt_options_table = {"options", option_columns, .of_table = read_options};

/* [year, month, day, hour, minute, second, nanosecond], less the zeros at its end. */
static int64_t wall_time_of(const json_t *list) {
    static const int64_t limits[] = {9999, 12, 31, 23, 59, 59, SILT_SECOND_NANOS - 1};
    int64_t parts[SILT_COUNT(limits)];
    for (size_t i = 0; i < SILT_COUNT(limits); i++) {
        parts[i] = json_integer_value(json_array_get(list, i));
        if (parts[i] < 0 || parts[i] > limits[i]) return SILT_ABSENT;
    }
    silt_date date = {parts[0], (int)parts[1], (int)parts[2]};
    if (!silt_date_is_valid(date)) return SILT_ABSENT;
    int64_t minutes = (silt_date_to_days(date) * 24 + parts[3]) * 60 + parts[4];
    return (minutes * 60 + parts[5]) * 1000 + parts[6] / 1000000;
}

/* Java's Duration.toString, such as PT26H0.5S. */
static void add_duration(silt_sheet *sheet, const json_t *seconds) {
    if (!json_is_number(seconds) || fabs(json_number_value(seconds)) > 9e15) {
        silt_sheet_text(sheet, NULL);
        return;
    }
    int64_t ms = llround(json_number_value(seconds) * 1000);
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_add_text(&text, "PT");
    if (ms / 3600000) silt_buf_printf(&text, "%ldH", ms / 3600000);
    if (ms / 60000 % 60) silt_buf_printf(&text, "%ldM", ms / 60000 % 60);
    if (ms % 60000 || !ms) silt_buf_printf(&text, "%gS", (double)(ms % 60000) / 1000);
    silt_sheet_text(sheet, silt_buf_text(&text));
}

static int compare_tag_names(const void *a, const void *b) {
    return strcmp(((const silt_tag *)a)->name, ((const silt_tag *)b)->name);
}

static silt_status read_tags(const silt_layout *layout, silt_sheet *sheet, silt_error *err) {
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_TRY(silt_tags_read(layout, &tags, err));
    SILT_SORT(&tags, compare_tag_names);
    SILT_EACH(tag, &tags) {
        const silt_snapshot *snapshot = &tag->snapshot;
        silt_sheet_text(sheet, tag->name);
        silt_sheet_int(sheet, snapshot->id);
        silt_sheet_int(sheet, snapshot->schema_id);
        silt_sheet_instant(sheet, snapshot->time_ms);
        add_member(sheet, snapshot, "totalRecordCount");
        silt_sheet_wall_time(sheet, wall_time_of(json_object_get(snapshot->json, "tagCreateTime")));
        add_duration(sheet, json_object_get(snapshot->json, "tagTimeRetained"));
    }
    return SILT_OK;
}

static const silt_system_column tag_columns[] = {
    {"tag_name", "STRING NOT NULL"},  {"snapshot_id", "BIGINT NOT NULL"},
    {"schema_id", "BIGINT NOT NULL"}, {"commit_time", "TIMESTAMP(3) NOT NULL"},
    {"record_count", "BIGINT"},       {"create_time", "TIMESTAMP(3)"},
    {"time_retained", "STRING"},      {0},
};

const silt_system_table silt_tags_table = {"tags", tag_columns, .of_table = read_tags};

static silt_status read_consumers(const silt_layout *layout, silt_sheet *sheet, silt_error *err) {
    SILT_LOCAL(silt_consumers) consumers = {0};
    SILT_TRY(silt_consumers_read(layout, &consumers, err));
    SILT_EACH(consumer, &consumers) {
        silt_sheet_text(sheet, consumer->name);
        silt_sheet_int(sheet, consumer->next_snapshot);
    }
    return SILT_OK;
}

static const silt_system_column consumer_columns[] = {
    {"consumer_id", "STRING NOT NULL"},
    {"next_snapshot_id", "BIGINT NOT NULL"},
    {0},
};

const silt_system_table silt_consumers_table = {"consumers", consumer_columns,
                                                .of_table = read_consumers};
