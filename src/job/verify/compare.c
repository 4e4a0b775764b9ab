#include "column/cast.h"
#include "job/verify/internal.h"

#define LEDGER_MEMORY (32 * SILT_MIB)

enum { MAX_STRAYS = 1000 };

static void shard_free(silt_shard *shard) {
    if (!shard) return;
    free(shard->name);
    silt_audited_clear(&shard->table);
    silt_projection_clear(&shard->projection);
    silt_row_plan_clear(&shard->plan);
    silt_remarks_clear(&shard->flaws);
    free(shard->doubt);
    free(shard);
}

static void silt_shard_cleanup(silt_shard **shard) {
    shard_free(*shard);
}

static void silt_comparison_clear(silt_comparison *self) {
    SILT_EACH(shard, &self->shards) shard_free(*shard);
    SILT_VEC_CLEAR(&self->shards);
    SILT_EACH(stray, &self->strays) free(stray->name);
    SILT_VEC_CLEAR(&self->strays);
    silt_map_clear(&self->by_name);
    silt_ledger_free(self->ledger);
    silt_roster_clear(&self->roster);
    silt_look_clear(&self->look);
}

/* Which tables of MySQL */

static silt_status add_shard(silt_comparison *self, const char *database, const char *table,
                             silt_error *err) {
    const silt_finding *finding = &self->subject->finding;
    silt_audit *audit = self->verifier->audit;
    SILT_AUTO(silt_shard) shard = SILT_NEW(silt_shard);
    silt_status status = silt_audit_describe(audit, database, table, &shard->table, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    shard->name = silt_stream_name(&shard->table.shape);
    shard->state = silt_table_state_find(&self->look.state, shard->name);
    shard->told = silt_job_stream(self->job, finding->database, finding->table, shard->name);
    shard->plan.stream = (uint32_t)self->shards.count;
    SILT_TRY(silt_shard_match_columns(self, shard, err));
    self->subject->excludes_columns |= shard->projection.excluded.count > 0;
    self->subject->withholds_columns |= shard->state && shard->state->excluded.count;
    const json_t *detail = shard->state ? shard->state->mark.detail : NULL;
    if (detail && !silt_audit_maps_alike(audit, detail)) {
        silt_shard_doubt(shard,
                         "it was synced with Paimon's type mapping, which cannot be verified");
        silt_remarks_clear(&shard->flaws);
        shard->is_foreign = true;
        shard->is_comparable = false;
    }
    silt_map_put(&self->by_name, silt_slice_of(shard->name), shard);
    SILT_PUSH(&self->shards, SILT_TAKE(shard));
    return SILT_OK;
}

/* A shard may have come since the start. The names of those that the flags leave out are noted
 * with a value that is no shard. */
static silt_status add_shards(silt_comparison *self, silt_error *err) {
    SILT_EACH(source, &self->subject->sources)
        SILT_TRY(add_shard(self, source->database, source->table, err));
    if (!self->verifier->target->merges) return SILT_OK;
    SILT_EACH(stream, &self->look.state.streams) {
        const char *name = (*stream)->name;
        SILT_LOCAL(silt_stream) names = {0};
        if (silt_map_has(&self->by_name, name)) continue;
        if (silt_audit_covers(self->verifier->audit, name, &names)) {
            SILT_TRY(add_shard(self, names.database, names.table, err));
        } else {
            silt_map_mark(&self->by_name, name);
        }
    }
    return SILT_OK;
}

/* The lake's side */

static void count_stray(silt_comparison *self, silt_slice name) {
    size_t at = self->strays.count;
    while (at && !silt_slice_equal(silt_slice_of(self->strays.items[at - 1].name), name)) at--;
    if (!at && self->strays.count < MAX_STRAYS)
        SILT_PUSH(&self->strays, (silt_column_count){silt_strndup(name.data, name.size), 0});
    self->strays.items[(at ? at : self->strays.count) - 1].rows++;
}

static silt_shard *shard_of(silt_comparison *self, const silt_column *names, size_t row) {
    if (!names) return self->shards.items[0];
    void *found = silt_map_get(&self->by_name, silt_column_bytes(names, row));
    if (!found) count_stray(self, silt_column_bytes(names, row));
    return found == &self->by_name ? NULL : found;
}

static silt_status post_row(silt_comparison *self, silt_shard *shard, silt_column *const *fields,
                            size_t row, silt_posting_kind side, silt_error *err) {
    silt_digester *digester = self->verifier->digester;
    silt_posting posting = {.kind = (uint8_t)side};
    silt_digest_row(digester, &shard->plan, fields, row, &posting);
    silt_row_sum_add(&shard->sides[side], posting.digest);
    return silt_digest_post(digester, &shard->plan, fields, row, posting, self->ledger, err);
}

static silt_status take_lake_rows(void *context, const silt_batch *rows, silt_error *err) {
    silt_comparison *self = context;
    const silt_column *names = NULL;
    if (self->verifier->target->merges)
        names = rows->columns[silt_type_find_field(rows->schema, SILT_SOURCE_COLUMN)];
    for (size_t row = 0; row < rows->rows; row++) {
        silt_shard *shard = shard_of(self, names, row);
        if (shard && shard->is_comparable)
            SILT_TRY(post_row(self, shard, rows->columns, row, SILT_POST_LAKE, err));
    }
    return SILT_OK;
}

/* MySQL's side */

/* Texts stay as they are: a cast would cut or pad them. */
static silt_status fit(const silt_row_plan *plan, const silt_batch *rows, silt_batch *out,
                       silt_error *err) {
    SILT_EACH(each, &plan->columns) {
        if (each->origin < 0) continue;
        const silt_column *column = rows->columns[each->origin];
        const silt_type *type = plan->row->fields[each->field].type;
        if (type->storage == SILT_BYTES && column->type->storage == SILT_BYTES) {
            out->columns[each->field] = silt_column_ref(column);
        } else {
            SILT_TRY(silt_column_evolve(column, column->type, type, NULL,
                                        &out->columns[each->field], err));
        }
    }
    return SILT_OK;
}

/* An update that keeps its key does not leave the key without a row in between. */
static silt_status post_changes(silt_comparison *self, const silt_shard *shard,
                                const silt_batch *rows, silt_column *const *fields,
                                silt_error *err) {
    silt_posting change = {0}, next = {0};
    silt_digest_row(self->verifier->digester, &shard->plan, fields, 0, &next);
    for (size_t row = 0; row < rows->rows; row++) {
        change = next;
        bool is_last = row + 1 == rows->rows;
        if (!is_last)
            silt_digest_row(self->verifier->digester, &shard->plan, fields, row + 1, &next);
        silt_change kind = silt_batch_change(rows, row);
        bool stays = kind == SILT_UPDATE_BEFORE && !is_last &&
                     memcmp(change.identity, next.identity, sizeof next.identity) == 0;
        change.kind = stays                        ? SILT_POST_REPLACED
                      : silt_change_retracts(kind) ? SILT_POST_REMOVED
                                                   : SILT_POST_ADDED;
        SILT_TRY(silt_ledger_post(self->ledger, &change, NULL, NULL, err));
    }
    return SILT_OK;
}

silt_status silt_shard_post(silt_comparison *comparison, silt_shard *shard, const silt_batch *rows,
                            bool are_changes, silt_error *err) {
    SILT_AUTO(silt_batch) fitted = silt_batch_shell(shard->plan.row, rows->rows);
    SILT_TRY(fit(&shard->plan, rows, fitted, err));
    if (are_changes) return post_changes(comparison, shard, rows, fitted->columns, err);
    for (size_t row = 0; row < rows->rows; row++)
        SILT_TRY(post_row(comparison, shard, fitted->columns, row, SILT_POST_SOURCE, err));
    return SILT_OK;
}

typedef struct {
    silt_comparison *comparison;
    silt_shard *shard;
} reading;

static silt_status take_source_rows(void *context, const silt_batch *rows, silt_error *err) {
    reading *self = context;
    return silt_shard_post(self->comparison, self->shard, rows, false, err);
}

static silt_status read_source(silt_comparison *self, silt_shard *shard, silt_error *err) {
    const silt_projection *projection = &shard->projection;
    silt_status status =
        silt_audit_read(self->verifier->audit, &shard->table, projection->kept.items,
                        projection->kept.count, take_source_rows, &(reading){self, shard}, err);
    if (status != SILT_ECONFLICT) return status;
    silt_shard_doubt(shard, "%s", err->message);
    shard->is_comparable = false;
    self->subject->was_overtaken = true;
    return SILT_OK;
}

/* The lake is read first, so that MySQL is seen at or after the lake's position. */
static silt_status read_both(silt_comparison *self, silt_error *err) {
    bool *is_compared = &self->subject->finding.is_compared;
    SILT_EACH(shard, &self->shards) *is_compared |= (*shard)->is_comparable;
    if (!*is_compared) return SILT_OK;
    size_t columns = silt_scan_row_type(self->look.scan)->field_count;
    SILT_TRY(silt_look_read(&self->look, columns, take_lake_rows, self, err));
    SILT_EACH(shard, &self->shards) {
        if ((*shard)->is_comparable) SILT_TRY(read_source(self, *shard, err));
    }
    return SILT_OK;
}

static silt_status compare(silt_verifier *verifier, silt_subject *subject, silt_error *err) {
    silt_catalog *catalog = verifier->target->catalog;
    const silt_finding *finding = &subject->finding;
    SILT_LOCAL(silt_comparison) self = {
        .verifier = verifier, .subject = subject, .ledger = silt_ledger_new(LEDGER_MEMORY)};
    silt_subject_reset(subject);
    SILT_TRY(silt_look_at(catalog, finding->database, finding->table, &self.look, err));
    SILT_TRY(silt_roster_read(silt_catalog_store(catalog), &self.roster, err));
    self.job = silt_roster_owner(&self.roster, finding->database, finding->table, &self.look.state);
    if (!silt_job_is_alive(self.job)) self.job = NULL;
    SILT_TRY(silt_audit_await_commits(verifier->audit, err));
    SILT_TRY(add_shards(&self, err));
    SILT_TRY(read_both(&self, err));
    if (self.look.table) SILT_TRY(silt_comparison_replay(&self, err));
    return silt_comparison_judge(&self, err);
}

silt_status silt_subject_compare(silt_verifier *verifier, silt_subject *subject, silt_error *err) {
    silt_status status = SILT_ENOTFOUND; /* the lake's snapshot may expire while it is read */
    for (int tries = 0; status == SILT_ENOTFOUND && tries < SILT_SCAN_TRIES; tries++)
        status = compare(verifier, subject, err);
    return status;
}
