#include "base/clock.h"
#include "base/log.h"
#include "job/verify/internal.h"

enum {
    POLL_MS = 50,
    FIRST_PAUSE_MS = 100,
    MAX_PAUSE_MS = 1000,
    TRIES_UNDER_DDL = 5,
    /* A table that was behind may turn out to differ once it has caught up. */
    REPAIR_ROUNDS = 2,
};

static void silt_verifier_clear(silt_verifier *self) {
    SILT_EACH(each, &self->subjects) {
        silt_subject *subject = *each;
        silt_subject_reset(subject);
        SILT_EACH(source, &subject->sources) {
            free(source->database);
            free(source->table);
        }
        free(subject->sources.items);
        free(subject->finding.database);
        free(subject->finding.table);
        free(subject);
    }
    SILT_VEC_CLEAR(&self->subjects);
    silt_digester_free(self->digester);
    silt_audit_free(self->audit);
}

/* Which tables */

static silt_map_entry *entry_for(silt_map *by_name, const char *database, const char *table) {
    SILT_LOCAL(silt_buf) key = {0};
    silt_buf_add(&key, database, strlen(database) + 1);
    silt_buf_add_text(&key, table);
    return silt_map_entry_for(by_name, silt_buf_slice(&key));
}

static silt_status add_source(silt_verifier *self, silt_map *by_name, const silt_stream *stream,
                              silt_error *err) {
    SILT_AUTO_FREE char *database = NULL;
    SILT_AUTO_FREE char *table = NULL;
    silt_target_locate(self->target, stream, &database, &table);
    silt_map_entry *entry = entry_for(by_name, database, table);
    if (entry->value && !self->target->merges) {
        return silt_fail_cure(err, SILT_EINVALID, "give the flags that 'silt sync' was given",
                              "several tables would go to the lake's %s.%s, which takes --into",
                              database, table);
    }
    if (!entry->value) {
        silt_subject *added = entry->value = SILT_NEW(silt_subject);
        added->finding = (silt_finding){.database = SILT_TAKE(database), .table = SILT_TAKE(table)};
        SILT_PUSH(&self->subjects, added);
    }
    silt_subject *subject = entry->value;
    SILT_PUSH(&subject->sources,
              (silt_source_name){silt_strdup(stream->database), silt_strdup(stream->table)});
    return SILT_OK;
}

/* A table that MySQL lacks is ours if it was synced from one that the flags would send there. */
static silt_status consider_extra(silt_verifier *self, silt_map *by_name, const char *database,
                                  const char *table, silt_error *err) {
    SILT_LOCAL(silt_look) look = {0};
    SILT_LOCAL(silt_stream) source = {0};
    silt_error ignored; /* it may be anyone's */
    if (entry_for(by_name, database, table)->value ||
        silt_look_at(self->target->catalog, database, table, &look, &ignored) != SILT_OK ||
        look.state.streams.count != 1 ||
        !silt_audit_covers(self->audit, look.state.streams.items[0]->name, &source)) {
        return SILT_OK;
    }
    SILT_AUTO_FREE char *home_database = NULL;
    SILT_AUTO_FREE char *home_table = NULL;
    silt_target_locate(self->target, &source, &home_database, &home_table);
    bool is_at_home = strcmp(home_database, database) == 0 && strcmp(home_table, table) == 0;
    return is_at_home ? add_source(self, by_name, &source, err) : SILT_OK;
}

static silt_status add_extras(silt_verifier *self, silt_map *by_name, silt_error *err) {
    silt_catalog *catalog = self->target->catalog;
    const char *only = self->target->database              ? self->target->database
                       : self->config->database_is_pattern ? NULL
                                                           : self->config->database;
    SILT_LOCAL(silt_strings) databases = {0};
    SILT_TRY(silt_catalog_list_databases(catalog, &databases, err));
    SILT_EACH(database, &databases) {
        SILT_LOCAL(silt_strings) tables = {0};
        if (only && strcasecmp(only, *database) != 0) continue;
        SILT_TRY(silt_catalog_list_tables(catalog, *database, &tables, err));
        SILT_EACH(table, &tables) SILT_TRY(consider_extra(self, by_name, *database, *table, err));
    }
    return SILT_OK;
}

static int compare_names(const void *a, const void *b) {
    const silt_finding *x = &(*(silt_subject *const *)a)->finding,
                       *y = &(*(silt_subject *const *)b)->finding;
    int order = strcmp(x->database, y->database);
    return order ? order : strverscmp(x->table, y->table);
}

static silt_status list_subjects(silt_verifier *self, silt_error *err) {
    SILT_LOCAL(silt_map) by_name = {0};
    size_t count = 0;
    const silt_stream *tables = silt_audit_tables(self->audit, &count);
    for (size_t i = 0; i < count; i++) SILT_TRY(add_source(self, &by_name, &tables[i], err));
    if (!self->target->merges) SILT_TRY(add_extras(self, &by_name, err));
    SILT_SORT(&self->subjects, compare_names);
    return SILT_OK;
}

/* One table */

static bool pause_for(silt_verifier *self, int64_t duration_ms) {
    duration_ms = SILT_MIN(duration_ms, self->patience_ms);
    if (duration_ms <= 0) return false;
    silt_sleep_ms(duration_ms);
    self->patience_ms -= duration_ms;
    return true;
}

static silt_status await_copies(silt_verifier *self, const silt_subject *subject, silt_error *err) {
    for (int polls = 1;; polls++) {
        bool is_busy = false;
        SILT_TRY(silt_subject_is_busy(self, subject, &is_busy, err));
        if (!is_busy || !pause_for(self, POLL_MS)) return SILT_OK;
        if (polls * POLL_MS == 2 * MAX_PAUSE_MS)
            silt_log(SILT_LOG_INFO, "waiting for the sync to copy %s.%s", subject->finding.database,
                     subject->finding.table);
    }
}

static silt_status has_caught_up(const silt_verifier *self, const silt_subject *subject, bool *out,
                                 silt_error *err) {
    silt_catalog *catalog = self->target->catalog;
    SILT_LOCAL(silt_look) look = {0};
    SILT_LOCAL(silt_roster) roster = {0};
    SILT_TRY(silt_look_at(catalog, subject->finding.database, subject->finding.table, &look, err));
    SILT_TRY(silt_roster_read(silt_catalog_store(catalog), &roster, err));
    *out = true;
    SILT_EACH(source, &subject->lagging) {
        const silt_stream_state *state = silt_table_state_find(&look.state, *source);
        *out &=
            state && !state->mark.progress &&
            silt_audit_is_passed(self->audit, silt_roster_position(&roster, &look.state, state));
    }
    return SILT_OK;
}

/* Changes that are on their way excuse a row only if those from before the start do arrive. */
static silt_status await_changes(silt_verifier *self, silt_subject *subject, silt_error *err) {
    silt_finding *finding = &subject->finding;
    if (finding->verdict != SILT_EQUAL || !subject->lagging.count) return SILT_OK;
    do {
        bool is_there = false;
        SILT_TRY(has_caught_up(self, subject, &is_there, err));
        if (is_there) return SILT_OK;
    } while (pause_for(self, POLL_MS));
    finding->verdict = SILT_BEHIND;
    SILT_SWAP(finding->rows[SILT_BEHIND], finding->rows[SILT_EQUAL]);
    silt_remarks_add(&finding->remarks, SILT_BEHIND, NULL,
                     "its sync has not reached the position that MySQL had at the start; --wait "
                     "gives it longer");
    return SILT_OK;
}

/* The time of every comparison but the first counts as waiting. */
static silt_status decide(silt_verifier *self, silt_subject *subject, silt_error *err) {
    int64_t pause_ms = FIRST_PAUSE_MS;
    for (int tries = 1;; tries++, pause_ms = SILT_MIN(2 * pause_ms, MAX_PAUSE_MS)) {
        SILT_TRY(await_copies(self, subject, err));
        int64_t started_ms = silt_steady_ms();
        SILT_TRY(silt_subject_compare(self, subject, err));
        if (tries > 1) self->patience_ms -= silt_steady_ms() - started_ms;
        if (subject->was_overtaken && tries < TRIES_UNDER_DDL) continue;
        if (!subject->may_clear_up || !pause_for(self, pause_ms))
            return await_changes(self, subject, err);
    }
}

/* A damaged table does not stop the others from being compared. */
static silt_status verify_table(silt_verifier *self, silt_subject *subject, silt_error *err) {
    silt_finding *finding = &subject->finding;
    silt_status status = decide(self, subject, err);
    if (status == SILT_EUNAVAILABLE)
        silt_error_cure(err, "run the command again once MySQL is back");
    if (status == SILT_EUNAVAILABLE || status == SILT_EIO) {
        silt_error_wrap(err, "cannot verify %s.%s", finding->database, finding->table);
        return status;
    }
    if (status != SILT_OK) {
        silt_subject_reset(subject);
        finding->verdict = SILT_UNDECIDED;
        silt_remarks_add(&finding->remarks, SILT_UNDECIDED, NULL, "%s", err->message);
    }
    self->options->tell(self->options->context, finding);
    return SILT_OK;
}

static silt_status repair(silt_verifier *self, bool is_first_round, silt_error *err) {
    SILT_AUTO_VEC SILT_VEC(silt_subject *) tables = {0};
    SILT_EACH(each, &self->subjects) {
        silt_subject *subject = *each;
        bool rereads = subject->to_reread.count && !subject->was_reread;
        if (rereads || (is_first_round && subject->needs_run)) SILT_PUSH(&tables, subject);
    }
    SILT_TRY(silt_subjects_repair(self, tables.items, tables.count, err));
    self->patience_ms = self->options->wait_ms;
    SILT_EACH(each, &tables) SILT_TRY(verify_table(self, *each, err));
    return SILT_OK;
}

silt_status silt_verify(const silt_mysql_config *config, const silt_target *target,
                        const silt_verify_options *options, size_t out_tables[SILT_VERDICTS],
                        silt_error *err) {
    SILT_LOCAL(silt_verifier) self = {.config = config,
                                      .target = target,
                                      .options = options,
                                      .digester = silt_digester_new(),
                                      .patience_ms = options->wait_ms};
    SILT_TRY(silt_audit_open(config, &self.audit, err));
    self.started_ms = silt_wall_ms();
    SILT_TRY(list_subjects(&self, err));
    SILT_EACH(subject, &self.subjects) SILT_TRY(verify_table(&self, *subject, err));
    for (int round = 0; options->repairs && round < REPAIR_ROUNDS; round++)
        SILT_TRY(repair(&self, round == 0, err));
    memset(out_tables, 0, SILT_VERDICTS * sizeof *out_tables);
    SILT_EACH(subject, &self.subjects) out_tables[(*subject)->finding.verdict]++;
    return SILT_OK;
}
