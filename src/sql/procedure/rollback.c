/* The procedures that take a table back to an earlier snapshot. */
#include "sql/procedure/procedure.h"
#include "table/history.h"

static silt_status roll_back(const silt_invocation *call, silt_table *table,
                             const silt_snapshot *target, silt_error *err) {
    int64_t previous_id = 0;
    SILT_TRY(silt_history_roll_back(table, target, &previous_id, err));
    const silt_field fields[] = {
        {.name = "previous_snapshot_id", .type = silt_type_of(SILT_BIGINT)},
        {.name = "current_snapshot_id", .type = silt_type_of(SILT_BIGINT)}};
    silt_batch *row = silt_batch_new(silt_type_row(fields, SILT_COUNT(fields)), 1);
    silt_column_add_int(row->columns[0], previous_id);
    silt_column_add_int(row->columns[1], target->id);
    silt_batch_end_row(row, SILT_INSERT);
    silt_execution_give(call->x, row);
    return SILT_OK;
}

static silt_status rollback_to(silt_invocation *call, silt_error *err) {
    const char *tag = silt_invocation_argument(call, "tag")->text;
    const silt_argument *id = silt_invocation_argument(call, "snapshot_id");
    if (!tag == !id->text)
        return silt_fail(err, SILT_EINVALID, "sys.rollback_to needs either `tag` or `snapshot_id`");
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_snapshot) target = {0};
    SILT_TRY(silt_invocation_open(call, NULL, &table, err));
    silt_invocation_blame(call, tag ? "tag" : "snapshot_id");
    SILT_TRY(tag ? silt_history_tag(table, tag, &target, err)
                 : silt_history_snapshot(table, id->number, &target, err));
    return roll_back(call, table, &target, err);
}

const silt_procedure silt_rollback_to_procedure = {
    "rollback_to",
    rollback_to,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"tag", SILT_TAKES_TEXT, SILT_SKIPPABLE},
     {"snapshot_id", SILT_TAKES_COUNT, SILT_OPTIONAL}},
};

static silt_status rollback_to_timestamp(silt_invocation *call, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_snapshot) target = {0};
    SILT_TRY(silt_invocation_open(call, NULL, &table, err));
    silt_invocation_blame(call, "timestamp");
    SILT_TRY(silt_history_last_until(table, silt_invocation_argument(call, "timestamp")->number,
                                     &target, err));
    return roll_back(call, table, &target, err);
}

const silt_procedure silt_rollback_to_timestamp_procedure = {
    "rollback_to_timestamp",
    rollback_to_timestamp,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED}, {"timestamp", SILT_TAKES_INTEGER, SILT_REQUIRED}},
};
