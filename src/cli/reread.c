#include "base/log.h"
#include "cli/sync.h"
#include "job/request.h"
#include "job/state.h"
#include "table/writer.h"

/* Either name may hold dots, so each dot is tried. */
static silt_status find_table(silt_catalog *catalog, const char *name, char **out_database,
                              const char **out_table, silt_error *err) {
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        SILT_AUTO_FREE char *database = silt_strndup(name, (size_t)(dot - name));
        bool exists = false;
        silt_status status = silt_catalog_has_table(catalog, database, dot + 1, &exists, err);
        if (status != SILT_EINVALID) SILT_TRY(status); /* a part may be no name at all */
        if (!exists) continue;
        *out_database = SILT_TAKE(database);
        *out_table = dot + 1;
        return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ENOTFOUND, "write DATABASE.TABLE, as 'silt status' lists it",
                          "the warehouse has no table %s", name);
}

static silt_status check_synced(silt_table *table, const char *source, silt_error *err) {
    SILT_LOCAL(silt_ownership) ownership = {0};
    SILT_LOCAL(silt_table_state) state = {0};
    SILT_TRY(silt_table_ownership(table, &ownership, err));
    SILT_TRY(silt_table_state_parse(ownership.state, &state, err));
    if (source ? silt_table_state_find(&state, source) != NULL : state.streams.count > 0)
        return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "'silt status' lists the tables and their sources",
                          "no sync has copied %s into %s", source ? source : "anything",
                          silt_table_name(table));
}

silt_status silt_cli_reread(int argc, char **argv, silt_error *err) {
    const char *operands[2] = {0}, *source = NULL;
    SILT_LOCAL(silt_options) options = {0};
    const silt_flag flags[] = {
        {"source", 0, "DATABASE.TABLE", "Of merged tables, only this one", .value = &source},
        SILT_CATALOG_FLAG(options),
    };
    silt_usage usage = {
        .usage = "reread WAREHOUSE DATABASE.TABLE [OPTION]...",
        .about =
            "Has the sync of a table in the lake read it again from MySQL, or allows a re-read\n"
            "that is waiting. A sync that is not running does so when it next starts.",
        .flags = flags,
        .flag_count = SILT_COUNT(flags),
        .operands = operands,
        .operand_count = SILT_COUNT(operands),
    };
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    SILT_AUTO(silt_catalog) catalog = NULL;
    SILT_AUTO(silt_table) table = NULL;
    SILT_AUTO_FREE char *database = NULL;
    const char *name = NULL;
    SILT_TRY(silt_catalog_open(operands[0], &options, &catalog, err));
    SILT_TRY(find_table(catalog, operands[1], &database, &name, err));
    SILT_TRY(silt_catalog_open_table(catalog, database, name, NULL, &table, err));
    SILT_TRY(check_synced(table, source, err));
    SILT_TRY(silt_request_make(silt_catalog_store(catalog), database, name, source, err));
    silt_log(SILT_LOG_INFO, "the sync of %s will read it again", operands[1]);
    return SILT_OK;
}
