#include "job/roster.h"

#include <stdio.h>

#include "base/clock.h"

#define NOTICES_DIRECTORY "_silt/running"

enum { OVERDUE_MS = 3 * SILT_REPORT_EVERY_MS };

const char *silt_job_state_name(silt_job_state state) {
    static const char *const names[] = {"starting", "running", "reconnecting", "silent",
                                        "stopped",  "failed",  "killed"};
    return names[state];
}

void silt_roster_clear(silt_roster *roster) {
    SILT_EACH(job, roster) silt_report_clear(&job->report);
    SILT_VEC_CLEAR(roster);
}

silt_notice *silt_roster_enter(silt_store *store, const char *job) {
    SILT_AUTO_FREE char *path = silt_sprintf(NOTICES_DIRECTORY "/%s", job);
    silt_error ignored;
    if (!store->ops->give_notice || store->ops->make_directory(store, path, &ignored) != SILT_OK)
        return NULL;
    return store->ops->give_notice(store, path);
}

static int64_t noticed_since_ms(silt_store *store, const char *job) {
    SILT_AUTO_FREE char *path = silt_sprintf(NOTICES_DIRECTORY "/%s", job);
    return silt_store_noticed_since_ms(store, path);
}

static silt_job_state state_of(const silt_report *report, int64_t since_ms) {
    bool is_overdue = silt_wall_ms() - report->time_ms > OVERDUE_MS;
    silt_job_state running = report->is_reconnecting ? SILT_JOB_RECONNECTING : SILT_JOB_RUNNING;
    if (since_ms != INT64_MAX) {
        if (!report->is_running || SILT_MAX(report->time_ms, report->started_ms) < since_ms)
            return SILT_JOB_STARTING;
        return is_overdue ? SILT_JOB_SILENT : running;
    }
    if (!report->is_running) return report->has_failed ? SILT_JOB_FAILED : SILT_JOB_STOPPED;
    char host[SILT_HOST_NAME_SIZE];
    silt_host_name(host);
    bool would_be_noticed = report->gives_notice && silt_same_text(report->host, host);
    return would_be_noticed || is_overdue ? SILT_JOB_KILLED : running;
}

/* A job may start or stop while its report is read, so the notice is looked for on both sides. */
static silt_status add_job(silt_store *store, const char *name, silt_roster *out, silt_error *err) {
    if (strlen(name) != SILT_JOB_NAME_SIZE - 1 || name[strspn(name, "0123456789abcdef")] ||
        silt_roster_find(out, name))
        return SILT_OK;
    SILT_PUSH(out, (silt_known_job){0});
    silt_known_job *job = &out->items[out->count - 1];
    snprintf(job->name, sizeof job->name, "%s", name);
    int64_t since_ms = noticed_since_ms(store, name);
    SILT_TRY(silt_report_read(store, name, &job->report, err));
    job->state =
        state_of(&job->report, since_ms != INT64_MAX ? since_ms : noticed_since_ms(store, name));
    return SILT_OK;
}

silt_status silt_roster_read(silt_store *store, silt_roster *out, silt_error *err) {
    silt_roster_clear(out);
    const char *directories[] = {SILT_REPORTS_DIRECTORY, NOTICES_DIRECTORY};
    for (size_t i = 0; i < SILT_COUNT(directories); i++) {
        SILT_LOCAL(silt_listing) listing = {0};
        SILT_TRY(store->ops->list(store, directories[i], &listing, err));
        SILT_EACH(entry, &listing) SILT_TRY(add_job(store, entry->name, out, err));
    }
    return SILT_OK;
}

const silt_known_job *silt_roster_find(const silt_roster *roster, const char *name) {
    SILT_EACH(job, roster) {
        if (strcmp(job->name, name) == 0) return job;
    }
    return NULL;
}

const silt_stream_report *silt_job_stream(const silt_known_job *job, const char *database,
                                          const char *table, const char *source) {
    if (!job) return NULL;
    SILT_EACH(stream, &job->report.streams) {
        if ((!source || strcmp(stream->source, source) == 0) && strcmp(stream->table, table) == 0 &&
            strcmp(stream->database, database) == 0)
            return stream;
    }
    return NULL;
}

/* A job that has just taken a table is not in its state before its first commit. */
const silt_known_job *silt_roster_owner(const silt_roster *roster, const char *database,
                                        const char *table, const silt_table_state *state) {
    const silt_known_job *last = silt_roster_find(roster, state->job), *newest = NULL;
    SILT_EACH(job, roster) {
        if (!silt_job_stream(job, database, table, NULL)) continue;
        int order = newest ? SILT_ORDER(silt_job_is_alive(job), silt_job_is_alive(newest)) : 1;
        if (order > 0 || (order == 0 && job->report.time_ms > newest->report.time_ms)) newest = job;
    }
    /* Before its first report, a run may or may not have the tables that the last one had. */
    if (last && last->state == SILT_JOB_STARTING && !silt_job_is_alive(newest)) return last;
    return newest;
}

json_t *silt_roster_position(const silt_roster *roster, const silt_table_state *table,
                             const silt_stream_state *stream) {
    const silt_known_job *job = silt_roster_find(roster, table->job);
    return job ? silt_report_position(&job->report, table, stream) : stream->mark.position;
}
