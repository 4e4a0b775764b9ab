/* The procedures that free space: of old snapshots, of old partitions, and of orphan files. */
#include "base/calendar.h"
#include "base/clock.h"
#include "sql/procedure/procedure.h"
#include "table/history.h"
#include "table/layout.h"

static int64_t number_or(const silt_invocation *call, const char *name, int64_t otherwise) {
    const silt_argument *argument = silt_invocation_argument(call, name);
    return argument->text ? argument->number : otherwise;
}

static silt_status expire_snapshots(silt_invocation *call, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(silt_invocation_open(call, NULL, &table, err));
    silt_retention usual = silt_retention_of(table);
    silt_retention retention = {.min_count = number_or(call, "retain_min", usual.min_count),
                                .max_count = number_or(call, "retain_max", usual.max_count),
                                .before_ms = number_or(call, "older_than", usual.before_ms),
                                .limit = number_or(call, "max_deletes", usual.limit)};
    /* A number that was asked for outranks one that nobody chose. */
    if (!silt_invocation_argument(call, "retain_min")->text &&
        !silt_options_get(&silt_table_layout(table)->options, "snapshot.num-retained.min")) {
        retention.min_count = SILT_MAX(1, SILT_MIN(retention.min_count, retention.max_count));
    }
    if (retention.max_count < retention.min_count) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "give both; they default to 'snapshot.num-retained.max' and "
                              "'snapshot.num-retained.min'",
                              "retain_max (%ld) must not be less than retain_min (%ld)",
                              retention.max_count, retention.min_count);
    }
    int64_t count = 0;
    SILT_TRY(silt_history_expire_snapshots(table, retention, &count, err));
    silt_invocation_give_counts(call, &count, 1);
    return SILT_OK;
}

const silt_procedure silt_expire_snapshots_procedure = {
    "expire_snapshots",
    expire_snapshots,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"retain_max", SILT_TAKES_COUNT, SILT_OPTIONAL},
     {"retain_min", SILT_TAKES_COUNT, SILT_OPTIONAL},
     {"older_than", SILT_TAKES_TIME, SILT_OPTIONAL},
     {"max_deletes", SILT_TAKES_COUNT, SILT_OPTIONAL},
     {"options", SILT_TAKES_TEXT, SILT_OPTIONAL}},
};

static silt_status expire_partitions(silt_invocation *call, silt_error *err) {
    static const struct {
        const char *argument, *option;
    } stand_ins[] = {
        {"expiration_time", "partition.expiration-time"},
        {"timestamp_formatter", "partition.timestamp-formatter"},
        {"timestamp_pattern", "partition.timestamp-pattern"},
        {"expire_strategy", "partition.expiration-strategy"},
        {"max_expires", "partition.expiration-max-num"},
    };
    SILT_LOCAL(silt_options) overrides = {0};
    for (size_t i = 0; i < SILT_COUNT(stand_ins); i++) {
        const char *text = silt_invocation_argument(call, stand_ins[i].argument)->text;
        if (text) silt_options_set(&overrides, stand_ins[i].option, text);
    }
    SILT_AUTO(silt_table) table = NULL;
    SILT_LOCAL(silt_strings) expired = {0};
    SILT_TRY(silt_invocation_open(call, &overrides, &table, err));
    SILT_TRY(silt_history_expire_partitions(table, &expired, err));
    silt_invocation_give_texts(call, "expired_partitions", &expired, "No expired partitions.");
    return SILT_OK;
}

const silt_procedure silt_expire_partitions_procedure = {
    "expire_partitions",
    expire_partitions,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"expiration_time", SILT_TAKES_DURATION, SILT_OPTIONAL},
     {"timestamp_formatter", SILT_TAKES_TEXT, SILT_OPTIONAL},
     {"timestamp_pattern", SILT_TAKES_TEXT, SILT_OPTIONAL},
     {"expire_strategy", SILT_TAKES_TEXT, SILT_OPTIONAL},
     {"max_expires", SILT_TAKES_COUNT, SILT_OPTIONAL},
     {"options", SILT_TAKES_TEXT, SILT_OPTIONAL}},
};

static silt_status list_tables(const silt_invocation *call, silt_table_path path, silt_strings *out,
                               silt_error *err) {
    if (strcmp(path.table, "*") != 0) {
        silt_strings_add(out, path.table);
        return SILT_OK;
    }
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(
        silt_session_find_database(call->x->session, path.catalog, path.database, &catalog, err));
    return silt_named_catalog_tables(catalog, path.database, out, err);
}

/* `mode` and `parallelism` say where Flink does the work, and change nothing that it does. */
static silt_status remove_orphan_files(silt_invocation *call, silt_error *err) {
    const char *mode = silt_invocation_argument(call, "mode")->text;
    if (mode && !silt_slice_is_word(silt_slice_of(mode), "local") &&
        !silt_slice_is_word(silt_slice_of(mode), "distributed")) {
        silt_invocation_blame(call, "mode");
        return silt_fail(err, SILT_EINVALID, "'%s' is neither 'local' nor 'distributed'", mode);
    }
    int64_t older_than_ms =
        number_or(call, "older_than", silt_wall_ms() - SILT_DAY_SECONDS * INT64_C(1000));
    silt_table_path path = silt_invocation_table_path(call);
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(list_tables(call, path, &names, err));
    silt_orphan_count count = {0};
    SILT_EACH(name, &names) {
        SILT_AUTO(silt_table) table = NULL;
        path.table = *name;
        SILT_TRY(silt_interrupter_check(&call->x->session->interrupter, err));
        SILT_TRY(silt_session_open_table(call->x->session, path, &table, err));
        SILT_TRY(silt_history_remove_orphans(table, older_than_ms, number_or(call, "dry_run", 0),
                                             &count, err));
    }
    silt_invocation_give_counts(call, (int64_t[]){count.files, count.bytes}, 2);
    return SILT_OK;
}

const silt_procedure silt_remove_orphan_files_procedure = {
    "remove_orphan_files",
    remove_orphan_files,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"older_than", SILT_TAKES_TIME, SILT_OPTIONAL},
     {"dry_run", SILT_TAKES_BOOLEAN, SILT_OPTIONAL},
     {"parallelism", SILT_TAKES_COUNT, SILT_OPTIONAL},
     {"mode", SILT_TAKES_TEXT, SILT_OPTIONAL}},
};
