/* A table is mended by its sync, on request. Only a table that no living job has gets a run of its
 * own, since that would take it from the job. */
#include "base/clock.h"
#include "base/log.h"
#include "job/job.h"
#include "job/request.h"
#include "job/verify/internal.h"
#include "source/mysql/source.h"

enum { POLL_MS = 100, TABLES_PER_RUN = 200, COMMIT_INTERVAL_MS = 1000 };

typedef SILT_VEC(silt_subject *) subjects;

static silt_store *store_of(const silt_verifier *verifier) {
    return silt_catalog_store(verifier->target->catalog);
}

static silt_status find_job(const silt_verifier *verifier, const silt_subject *subject,
                            silt_roster *roster, const silt_known_job **out, silt_error *err) {
    SILT_TRY(silt_roster_read(store_of(verifier), roster, err));
    *out = silt_roster_owner(roster, subject->finding.database, subject->finding.table,
                             &(silt_table_state){0});
    SILT_EACH(job, roster) {
        if (!silt_job_is_alive(*out) && job->state == SILT_JOB_STARTING) *out = job;
    }
    if (!silt_job_is_alive(*out)) *out = NULL;
    return SILT_OK;
}

/* By a job that is running */

static silt_status is_requested(const silt_verifier *verifier, const silt_subject *subject,
                                bool *out, silt_error *err) {
    SILT_LOCAL(silt_requests) requests = {0};
    SILT_TRY(silt_requests_list(store_of(verifier), &requests, err));
    *out = false;
    SILT_EACH(request, &requests) {
        *out |= silt_same_text(request->database, subject->finding.database) &&
                silt_same_text(request->table, subject->finding.table) && request->source &&
                silt_strings_find(&subject->to_reread, request->source) >= 0;
    }
    return SILT_OK;
}

/* A copy takes as long as it takes. Only a job that is not getting on with it is given up on. */
static silt_status await_job(const silt_verifier *verifier, silt_subject *subject,
                             silt_error *err) {
    for (int64_t stalled_ms = 0;; silt_sleep_ms(POLL_MS)) {
        SILT_LOCAL(silt_roster) roster = {0};
        const silt_known_job *job = NULL;
        bool is_asked = false, is_busy = false;
        SILT_TRY(find_job(verifier, subject, &roster, &job, err));
        SILT_TRY(is_requested(verifier, subject, &is_asked, err));
        SILT_TRY(silt_subject_is_busy(verifier, subject, &is_busy, err));
        subject->needs_run = !job && (subject->needs_run || is_asked);
        if (!job || (!is_asked && !is_busy && job->state != SILT_JOB_STARTING)) return SILT_OK;
        stalled_ms = job->state == SILT_JOB_RUNNING ? 0 : stalled_ms + POLL_MS;
        if (stalled_ms <= verifier->options->wait_ms) continue;
        silt_log(SILT_LOG_WARN, "the sync of %s.%s is %s, and will read it again when it can",
                 subject->finding.database, subject->finding.table,
                 silt_job_state_name(job->state));
        return SILT_OK;
    }
}

/* By a run of its own */

typedef struct {
    const silt_verifier *verifier;
    const subjects *tables;
    bool has_looked, has_yielded;
} bounded_run;

/* The first call comes just before the tables are claimed. */
static bool observe(void *context, const silt_job_progress *progress) {
    (void)progress;
    bounded_run *self = context;
    for (size_t i = 0; !self->has_looked && !self->has_yielded && i < self->tables->count; i++) {
        SILT_LOCAL(silt_roster) roster = {0};
        const silt_known_job *job = NULL;
        silt_error ignored;
        self->has_yielded =
            find_job(self->verifier, self->tables->items[i], &roster, &job, &ignored) != SILT_OK ||
            job;
    }
    self->has_looked = true;
    return !self->has_yielded;
}

static silt_status open_source(void *config, silt_source **out, silt_error *err) {
    return silt_mysql_source_open(config, out, err);
}

/* A job refuses a pattern that matches none of its new tables' columns, as a likely slip. */
static bool can_drop_exclusions(const silt_verifier *verifier, const subjects *tables) {
    SILT_EACH(each, tables) {
        if (!(*each)->is_missing || (*each)->excludes_columns) return false;
    }
    SILT_EACH(each, &verifier->subjects) {
        if ((*each)->excludes_columns) return true;
    }
    return false;
}

/* A failure leaves the tables as they were, which the next comparison shows. */
static void run_once(const silt_verifier *verifier, const subjects *tables) {
    silt_target target = *verifier->target;
    if (can_drop_exclusions(verifier, tables)) target.excluded_columns = NULL;
    SILT_LOCAL(silt_mysql_selection) selection = {0};
    if (!target.merges) {
        SILT_LOCAL(silt_strings) names = {0};
        SILT_EACH(each, tables) silt_strings_add(&names, (*each)->sources.items[0].table);
        silt_mysql_select_tables(verifier->config, tables->items[0]->sources.items[0].database,
                                 &names, &selection);
    }
    silt_mysql_config config = target.merges ? *verifier->config : selection.config;
    bounded_run run = {.verifier = verifier, .tables = tables};
    silt_job_options options = {.interval_ms = COMMIT_INTERVAL_MS,
                                .once = true,
                                .open_source = open_source,
                                .source_config = &config,
                                .observe = observe,
                                .context = &run};
    silt_error err = {0};
    if (silt_job_run(&target, &options, &err) != SILT_OK) {
        silt_log(SILT_LOG_WARN, "the repair failed: %s%s%s", err.message, err.cure[0] ? "; " : "",
                 err.cure);
    } else if (run.has_yielded) {
        silt_log(SILT_LOG_WARN, "a sync has just started, so the repair is left to it");
    }
}

/* One run takes tables of one database of MySQL. */
static void run_for_all(const silt_verifier *verifier, const subjects *all) {
    SILT_AUTO_VEC subjects tables = {0};
    SILT_EACH(each, all) {
        if (!(*each)->needs_run) continue;
        if (tables.count == TABLES_PER_RUN ||
            (tables.count && strcmp(tables.items[0]->sources.items[0].database,
                                    (*each)->sources.items[0].database) != 0)) {
            run_once(verifier, &tables);
            tables.count = 0;
        }
        SILT_PUSH(&tables, *each);
    }
    if (tables.count) run_once(verifier, &tables);
}

/* Without the sync's pattern, a run would copy what was meant to stay out of the lake. */
static void check_exclusions(const silt_verifier *verifier, silt_subject *subject) {
    if (!subject->needs_run || !subject->withholds_columns || verifier->target->excluded_columns)
        return;
    silt_log(SILT_LOG_WARN,
             "%s.%s is not repaired: give the --exclude-columns that it was synced with",
             subject->finding.database, subject->finding.table);
    subject->needs_run = false;
}

silt_status silt_subjects_repair(silt_verifier *verifier, silt_subject *const *tables, size_t count,
                                 silt_error *err) {
    SILT_AUTO_VEC subjects all = {0};
    for (size_t i = 0; i < count; i++) {
        silt_subject *subject = tables[i];
        const silt_finding *finding = &subject->finding;
        bool needed_run = subject->needs_run;
        check_exclusions(verifier, subject);
        subject->was_reread = subject->to_reread.count > 0;
        if (needed_run != subject->needs_run) continue;
        silt_log(SILT_LOG_INFO, "repairing %s.%s%s", finding->database, finding->table,
                 subject->needs_run ? "" : " through its sync");
        SILT_EACH(source, &subject->to_reread)
            SILT_TRY(silt_request_make(store_of(verifier), finding->database, finding->table,
                                       *source, err));
        SILT_PUSH(&all, subject);
    }
    SILT_EACH(each, &all) {
        SILT_TRY(await_job(verifier, *each, err));
        check_exclusions(verifier, *each);
    }
    run_for_all(verifier, &all);
    return SILT_OK;
}
