#include "job/look.h"

#include "table/write/claim.h"

void silt_look_clear(silt_look *look) {
    silt_table_state_clear(&look->state);
    silt_snapshot_clear(&look->snapshot);
    silt_scan_free(look->scan);
    silt_table_free(look->table);
    *look = (silt_look){0};
}

static silt_status read_latest(silt_look *look, silt_error *err) {
    const silt_layout *layout = silt_table_layout(look->table);
    SILT_TRY(silt_scan_prepare(look->table, SILT_VIEW_FOR_UPDATE, &look->scan, err));
    int64_t id = silt_scan_snapshot_id(look->scan);
    if (id) SILT_TRY(silt_snapshot_read(layout, id, &look->snapshot, err));
    SILT_LOCAL(silt_claim) claim = {0};
    SILT_TRY(silt_claim_read(layout, &look->snapshot, &claim, err));
    look->is_claimed = claim.epoch != 0;
    return silt_table_state_parse(claim.state, &look->state, err);
}

silt_status silt_look_at(silt_catalog *catalog, const char *database, const char *table,
                         silt_look *out, silt_error *err) {
    silt_status status = SILT_ENOTFOUND;
    for (int tries = 0; status == SILT_ENOTFOUND && tries < SILT_SCAN_TRIES; tries++) {
        bool exists = false;
        silt_look_clear(out);
        SILT_TRY(silt_catalog_has_table(catalog, database, table, &exists, err));
        if (!exists) return SILT_OK;
        status = silt_catalog_open_table(catalog, database, table, NULL, &out->table, err);
        if (status == SILT_OK) status = read_latest(out, err);
    }
    return status;
}

silt_status silt_look_read(silt_look *look, size_t column_count, silt_look_fn *take, void *context,
                           silt_error *err) {
    SILT_TRY(silt_scan_plan(look->scan, NULL, err));
    for (size_t split = 0; split < silt_scan_split_count(look->scan); split++) {
        SILT_AUTO(silt_iter) rows = NULL;
        SILT_TRY(silt_scan_read(look->scan, split, NULL, column_count, &rows, err));
        for (;;) {
            SILT_AUTO(silt_batch) batch = NULL;
            SILT_TRY(silt_iter_next(rows, &batch, err));
            if (!batch) break;
            SILT_TRY(take(context, batch, err));
        }
    }
    return SILT_OK;
}
