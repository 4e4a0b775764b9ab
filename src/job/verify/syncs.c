/* What the syncs that are running may yet do to a table. */
#include "job/verify/internal.h"

enum { CLOCK_MARGIN_MS = 2000 }; /* the binlog tells the time in whole seconds */

static bool is_under_way(const silt_stream_report *stream) {
    return stream->phase < SILT_STREAM_FOLLOWING;
}

/* A job does not say which tables it would take. But one that is past our start, with no copy under
 * way, has taken all that it is going to. */
bool silt_may_be_taken_up(const silt_verifier *verifier, const silt_roster *roster,
                          const char *database) {
    SILT_EACH(job, roster) {
        if (!silt_job_is_alive(job)) continue;
        const silt_report *report = &job->report;
        bool is_related = job->state == SILT_JOB_STARTING || verifier->config->database_is_pattern;
        bool is_past = job->state == SILT_JOB_RUNNING &&
                       report->time_ms - report->lag_ms > verifier->started_ms + CLOCK_MARGIN_MS;
        SILT_EACH(stream, &report->streams) {
            is_related |= strcmp(stream->database, database) == 0;
            is_past &= !is_under_way(stream);
        }
        if (is_related && !is_past) return true;
    }
    return false;
}

silt_status silt_subject_is_busy(const silt_verifier *verifier, const silt_subject *subject,
                                 bool *out, silt_error *err) {
    silt_catalog *catalog = verifier->target->catalog;
    const char *database = subject->finding.database, *table = subject->finding.table;
    SILT_LOCAL(silt_look) look = {0};
    SILT_LOCAL(silt_roster) roster = {0};
    SILT_TRY(silt_look_at(catalog, database, table, &look, err));
    SILT_TRY(silt_roster_read(silt_catalog_store(catalog), &roster, err));
    const silt_known_job *job = silt_roster_owner(&roster, database, table, &look.state);
    *out = job && job->state == SILT_JOB_STARTING;
    if (*out || !silt_job_is_alive(job)) return SILT_OK;
    SILT_EACH(told, &job->report.streams) {
        if (told->phase >= SILT_STREAM_WAITING || strcmp(told->table, table) != 0 ||
            strcmp(told->database, database) != 0)
            continue;
        const silt_stream_state *state = silt_table_state_find(&look.state, told->source);
        *out |= is_under_way(told) || !state || !state->mark.position || state->mark.progress;
    }
    return SILT_OK;
}
