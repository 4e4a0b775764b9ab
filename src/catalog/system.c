#include "catalog/system.h"

#include <strings.h>

#include "base/suggest.h"
#include "catalog/system/sheet.h"
#include "table/read/travel.h"
#include "table/scan.h"

static const silt_system_table *const tables[] = {
    &silt_snapshots_table, &silt_schemas_table,    &silt_options_table,
    &silt_files_table,     &silt_partitions_table, &silt_buckets_table,
    &silt_manifests_table, &silt_tags_table,       &silt_consumers_table,
};

static silt_status find(const char *name, const silt_system_table **out, silt_error *err) {
    silt_suggestion near = {.typed = name};
    SILT_LOCAL(silt_buf) all = {0};
    for (size_t i = 0; i < SILT_COUNT(tables); i++) {
        *out = tables[i];
        if (strcasecmp(name, tables[i]->name) == 0) return SILT_OK;
        silt_suggestion_offer(&near, tables[i]->name);
        silt_buf_printf(&all, "$%s, ", tables[i]->name);
    }
    silt_suggestion_offer(&near, "audit_log");
    silt_error_format(err, SILT_ENOTFOUND, "Silt has no system table $%s", name);
    if (near.best) {
        silt_error_cure(err, "did you mean $%s?", near.best);
    } else {
        silt_error_cure(err, "use one of %s$audit_log, $ro", silt_buf_text(&all));
    }
    return SILT_ENOTFOUND;
}

static silt_status row_type(const silt_system_table *table, const silt_type **out,
                            silt_error *err) {
    SILT_AUTO_VEC silt_fields fields = {0};
    for (const silt_system_column *column = table->columns; column->name; column++) {
        const silt_type *type = silt_type_array(silt_type_of(SILT_VARCHAR));
        if (strcmp(column->type, silt_type_name(type)) != 0) {
            SILT_TRY(silt_type_parse(column->type, &type, err));
        }
        SILT_PUSH(&fields, (silt_field){.name = column->name, .type = type});
    }
    *out = silt_type_row(fields.items, fields.count);
    return SILT_OK;
}

/* A snapshot that the options travel to comes with its own schema. */
static silt_status load_selected(silt_table *table, const silt_layout **layout, silt_version *out,
                                 silt_error *err) {
    SILT_LOCAL(silt_selection) selection = {0};
    *layout = silt_table_layout(table);
    SILT_TRY(silt_select_snapshots(*layout, &selection, err));
    if (selection.kind != SILT_SELECTS_SNAPSHOT) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "choose one with 'scan.snapshot-id'",
                              "it describes one snapshot, and cannot be read incrementally");
    }
    SILT_TRY(silt_version_load(*layout, &selection.last, out, err));
    int64_t schema_id = selection.last.schema_id;
    if (!selection.travels && schema_id <= (*layout)->schema->id) return SILT_OK;
    return silt_table_layout_at(table, schema_id, layout, err);
}

static silt_status fill(const silt_system_table *system, silt_table *table, silt_sheet *sheet,
                        silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    if (system->of_table) return system->of_table(layout, sheet, err);
    SILT_TRY(silt_layout_check(layout, SILT_FOR_READING, err));
    SILT_LOCAL(silt_version) version = {0};
    silt_status status = SILT_ENOTFOUND;
    for (int tries = 0; status == SILT_ENOTFOUND && tries < SILT_SCAN_TRIES; tries++) {
        status = load_selected(table, &layout, &version, err);
    }
    SILT_TRY(status);
    return system->of_version(layout, &version, sheet, err);
}

silt_status silt_system_table_read(silt_table *table, const char *name, silt_batch **out,
                                   silt_error *err) {
    const silt_system_table *system = NULL;
    const silt_type *row = NULL;
    SILT_TRY(find(name, &system, err));
    SILT_TRY(row_type(system, &row, err));
    SILT_AUTO(silt_batch) rows = silt_batch_new(row, 16);
    SILT_TRY_CTX(fill(system, table, &(silt_sheet){rows, 0}, err), err, "table %s$%s",
                 silt_table_name(table), system->name);
    *out = SILT_TAKE(rows);
    return SILT_OK;
}
