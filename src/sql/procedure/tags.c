/* The procedures that make and remove what holds snapshots: tags and consumers. */
#include "sql/procedure/procedure.h"
#include "table/history.h"

static silt_status put_tag(const silt_invocation *call, silt_table *table,
                           const silt_snapshot *snapshot, silt_error *err) {
    silt_invocation_blame(call, "tag");
    return silt_history_create_tag(table, silt_invocation_argument(call, "tag")->text, snapshot,
                                   silt_invocation_argument(call, "time_retained")->number, err);
}

static silt_status create_tag(silt_invocation *call, silt_error *err) {
    const silt_argument *id = silt_invocation_argument(call, "snapshot_id");
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    SILT_TRY(silt_invocation_open(call, NULL, &table, err));
    silt_invocation_blame(call, "snapshot_id");
    SILT_TRY(silt_history_snapshot(table, id->text ? id->number : 0, &snapshot, err));
    SILT_TRY(put_tag(call, table, &snapshot, err));
    silt_invocation_give_success(call);
    return SILT_OK;
}

const silt_procedure silt_create_tag_procedure = {
    "create_tag",
    create_tag,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"tag", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"snapshot_id", SILT_TAKES_COUNT, SILT_SKIPPABLE},
     {"time_retained", SILT_TAKES_DURATION, SILT_OPTIONAL}},
};

static silt_batch *describe_tag(const char *name, const silt_snapshot *snapshot) {
    const silt_type *text = silt_type_of(SILT_VARCHAR), *number = silt_type_of(SILT_BIGINT);
    const silt_field fields[] = {{.name = "tagName", .type = text},
                                 {.name = "snapshot", .type = number},
                                 {.name = "commit_time", .type = number},
                                 {.name = "watermark", .type = text}};
    const json_t *watermark = json_object_get(snapshot->json, "watermark");
    SILT_AUTO_FREE char *spelt = json_is_integer(watermark)
                                     ? silt_sprintf("%lld", json_integer_value(watermark))
                                     : silt_strdup("null");
    silt_batch *row = silt_batch_new(silt_type_row(fields, SILT_COUNT(fields)), 1);
    silt_column_add_bytes(row->columns[0], silt_slice_of(name));
    silt_column_add_int(row->columns[1], snapshot->id);
    silt_column_add_int(row->columns[2], snapshot->time_ms);
    silt_column_add_bytes(row->columns[3], silt_slice_of(spelt));
    silt_batch_end_row(row, SILT_INSERT);
    return row;
}

static silt_status create_tag_from_timestamp(silt_invocation *call, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    SILT_TRY(silt_invocation_open(call, NULL, &table, err));
    silt_invocation_blame(call, "timestamp");
    SILT_TRY(silt_history_first_since(table, silt_invocation_argument(call, "timestamp")->number,
                                      &snapshot, err));
    SILT_TRY(put_tag(call, table, &snapshot, err));
    silt_execution_give(call->x,
                        describe_tag(silt_invocation_argument(call, "tag")->text, &snapshot));
    return SILT_OK;
}

const silt_procedure silt_create_tag_from_timestamp_procedure = {
    "create_tag_from_timestamp",
    create_tag_from_timestamp,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"tag", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"timestamp", SILT_TAKES_INTEGER, SILT_REQUIRED},
     {"time_retained", SILT_TAKES_DURATION, SILT_OPTIONAL}},
};

static silt_status delete_tag(silt_invocation *call, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_invocation_open(call, NULL, &table, err));
    silt_strings_split(&names, silt_invocation_argument(call, "tag")->text, ',');
    silt_invocation_blame(call, "tag");
    SILT_TRY(silt_history_delete_tags(table, &names, err));
    silt_invocation_give_success(call);
    return SILT_OK;
}

const silt_procedure silt_delete_tag_procedure = {
    "delete_tag",
    delete_tag,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED}, {"tag", SILT_TAKES_TEXT, SILT_REQUIRED}},
};

static silt_status expire_tags(silt_invocation *call, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_strings) expired = {0};
    SILT_TRY(silt_invocation_open(call, NULL, &table, err));
    SILT_TRY(silt_history_expire_tags(table, silt_invocation_argument(call, "older_than")->number,
                                      &expired, err));
    silt_invocation_give_texts(call, "expired_tags", &expired, "No expired tags.");
    return SILT_OK;
}

const silt_procedure silt_expire_tags_procedure = {
    "expire_tags",
    expire_tags,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED}, {"older_than", SILT_TAKES_TIME, SILT_OPTIONAL}},
};

static silt_status reset_consumer(silt_invocation *call, silt_error *err) {
    const char *name = silt_invocation_argument(call, "consumer_id")->text;
    const silt_argument *next = silt_invocation_argument(call, "next_snapshot_id");
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(silt_invocation_open(call, NULL, &table, err));
    SILT_TRY(next->text ? silt_history_move_consumer(table, name, next->number, err)
                        : silt_history_delete_consumer(table, name, err));
    silt_invocation_give_success(call);
    return SILT_OK;
}

const silt_procedure silt_reset_consumer_procedure = {
    "reset_consumer",
    reset_consumer,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"consumer_id", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"next_snapshot_id", SILT_TAKES_COUNT, SILT_OPTIONAL}},
};
