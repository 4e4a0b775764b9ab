/* Which of the session's jobs write which tables, so that none is moved from under a job. */
#include "base/log.h"
#include "job/look.h"
#include "sql/statement/statement.h"

enum { CHECK_EVERY_MS = 20 };

void silt_job_targets_clear(silt_job_targets *job) {
    silt_strings_clear(&job->locations);
}

void silt_session_note_target(silt_session *session, const char *location) {
    silt_strings_add(&session->targets, location);
}

void silt_session_settle_targets(silt_session *session, const char *job_id) {
    if (*job_id) {
        silt_job_targets job = {0};
        memcpy(job.id, job_id, SILT_JOB_ID_SIZE);
        SILT_SWAP(job.locations, session->targets);
        SILT_PUSH(&session->writers, job);
    }
    silt_strings_clear(&session->targets);
}

static size_t count_within(const silt_job_targets *job, const char *place) {
    size_t count = 0, size = strlen(place);
    SILT_EACH(location, &job->locations) {
        count += silt_starts_with(*location, place) &&
                 ((*location)[size] == '/' || (*location)[size] == 0);
    }
    return count;
}

static bool writes(silt_session *session, const silt_job_targets *job, const char *place) {
    return count_within(job, place) && !silt_background_wait(session->jobs, job->id, 0);
}

static silt_status refuse(const silt_job_targets *job, const char *name, const char *more,
                          silt_error *err) {
    silt_error_format(err, SILT_EINVALID, "a running job writes `%s`%s", name, more);
    silt_error_cure(err, "STOP JOB '%s' first", job->id);
    return SILT_EINVALID;
}

static bool is_copy(silt_catalog *catalog, silt_table_path path) {
    SILT_LOCAL(silt_look) look = {0};
    silt_error ignored; /* a damaged table can be dropped */
    return silt_look_at(catalog, path.database, path.table, &look, &ignored) == SILT_OK &&
           look.is_claimed;
}

/* The copy of a database writes those of its tables that a sync has claimed. */
static silt_status check_uncopied(silt_session *session, silt_catalog *catalog,
                                  silt_table_path path, silt_error *err) {
    if (!path.table) return SILT_OK;
    SILT_AUTO_FREE char *database = silt_catalog_location(catalog, path.database, NULL);
    SILT_EACH(job, &session->writers) {
        if (silt_strings_find(&job->locations, database) < 0) continue;
        if (!writes(session, job, database)) continue;
        if (is_copy(catalog, path)) {
            return refuse(job, path.table, " with the rest of its database", err);
        }
    }
    return SILT_OK;
}

/* A host's job may be someone else's, so it is never stopped unasked. */
static silt_status check_hosted(silt_session *session, silt_catalog *catalog, silt_table_path path,
                                silt_error *err) {
    SILT_LOCAL(silt_job_list) jobs = {0};
    if (session->host) session->host->list_jobs(session->host, &jobs);
    SILT_AUTO_FREE char *place = silt_catalog_location(catalog, path.database, path.table);
    SILT_AUTO_FREE char *database = silt_catalog_location(catalog, path.database, NULL);
    SILT_EACH(job, &jobs) {
        silt_job_targets targets = {.locations = job->targets};
        memcpy(targets.id, job->id, sizeof targets.id);
        bool copies_database = path.table && silt_strings_find(&job->targets, database) >= 0;
        if (job->is_active &&
            (count_within(&targets, place) || (copies_database && is_copy(catalog, path)))) {
            return refuse(&targets, path.table ? path.table : path.database, "", err);
        }
    }
    return SILT_OK;
}

silt_status silt_session_check_unwritten(silt_session *session, silt_catalog *catalog,
                                         silt_table_path path, silt_error *err) {
    SILT_TRY(check_hosted(session, catalog, path, err));
    SILT_AUTO_FREE char *place = silt_catalog_location(catalog, path.database, path.table);
    SILT_EACH(job, &session->writers) {
        if (!writes(session, job, place)) continue;
        return refuse(job, path.table ? path.table : path.database, "", err);
    }
    return check_uncopied(session, catalog, path, err);
}

silt_status silt_session_stop_writers(silt_session *session, silt_catalog *catalog,
                                      silt_table_path path, silt_error *err) {
    SILT_AUTO_FREE char *place = silt_catalog_location(catalog, path.database, path.table);
    const char *name = path.table ? path.table : path.database;
    SILT_TRY(check_hosted(session, catalog, path, err));
    SILT_TRY(check_uncopied(session, catalog, path, err));
    SILT_EACH(job, &session->writers) {
        if (writes(session, job, place) && count_within(job, place) < job->locations.count) {
            return refuse(job, name, " and other tables", err);
        }
    }
    SILT_EACH(job, &session->writers) {
        if (!writes(session, job, place)) continue;
        silt_log(SILT_LOG_WARN, "stopping the job %s, which writes `%s`", job->id, name);
        silt_background_stop(session->jobs, job->id);
        while (!silt_background_wait(session->jobs, job->id, CHECK_EVERY_MS)) {
            SILT_TRY(silt_interrupter_check(&session->interrupter, err));
        }
    }
    return SILT_OK;
}
