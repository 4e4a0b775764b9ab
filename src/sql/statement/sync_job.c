#include "sql/statement/sync_job.h"

#include "base/log.h"
#include "job/look.h"
#include "source/mysql/source.h"

void silt_sync_job_free(silt_sync_job *sync) {
    if (!sync) return;
    silt_job_free(sync->job);
    silt_target_clear(&sync->target);
    silt_mysql_lease_clear(&sync->mysql);
    silt_endpoint_free(sync->endpoint);
    silt_arena_clear(&sync->arena);
    free(sync);
}

static silt_status check_key(const silt_target *target, const silt_stream *stream,
                             silt_error *err) {
    SILT_EACH(name, &stream->key) {
        if (silt_target_find_declared(target, *name)) continue;
        return silt_fail_cure(err, SILT_EINVALID, "declare it too",
                              "the column '%s' is in the primary key of %s.%s", *name,
                              stream->database, stream->table);
    }
    if (!target->primary_keys.count && !stream->key.count) {
        return silt_fail_cure(
            err, SILT_EUNSUPPORTED,
            "declare a PRIMARY KEY, or copy the table from a catalog of the type 'mysql'",
            "%s.%s has no primary key, so its copy could not take updates and deletes",
            stream->database, stream->table);
    }
    if (target->primary_keys.count && !silt_declaration_has_key(&target->declared, stream)) {
        silt_log(SILT_LOG_WARN,
                 "the declared primary key is not that of %s.%s: rows that share it replace and "
                 "delete each other",
                 stream->database, stream->table);
    }
    return SILT_OK;
}

static void withhold(silt_target *target, const char *name) {
    if (silt_strings_find(&target->withheld, name) < 0) silt_strings_add(&target->withheld, name);
}

/* The first run leaves out the columns that were not declared, and later ones go by its state. */
static silt_status settle_columns(silt_target *target, const silt_source *source, silt_error *err) {
    SILT_LOCAL(silt_look) look = {0};
    SILT_TRY(silt_look_at(target->catalog, target->database, target->table, &look, err));
    bool has_run = false;
    SILT_EACH(stream, &look.state.streams) {
        has_run |= (*stream)->columns.count > 0;
        SILT_EACH(name, &(*stream)->excluded) withhold(target, *name);
    }
    if (!has_run) SILT_TRY(silt_declaration_check_names(&target->declared, source, err));
    SILT_EACH(stream, &source->streams) {
        SILT_TRY(check_key(target, stream, err));
        for (size_t i = 0; !has_run && i < stream->row->field_count; i++) {
            const char *name = stream->row->fields[i].name;
            if (!silt_target_find_declared(target, name)) withhold(target, name);
        }
    }
    target->zone = source->zone;
    return SILT_OK;
}

static silt_status open_source(void *context, silt_source **out, silt_error *err) {
    silt_sync_job *sync = context;
    SILT_AUTO(silt_source) source = NULL;
    SILT_TRY(silt_mysql_source_open(&sync->mysql.config, &source, err));
    if (sync->endpoint && !sync->has_opened) SILT_TRY(settle_columns(&sync->target, source, err));
    sync->has_opened = true;
    *out = SILT_TAKE(source);
    return SILT_OK;
}

static bool observe(void *context, const silt_job_progress *progress) {
    (void)progress;
    const silt_sync_job *sync = context;
    return !sync->running || !silt_job_must_stop(sync->running);
}

static silt_status run(void *context, silt_running_job *job, silt_error *err) {
    silt_sync_job *sync = context;
    sync->running = job;
    return silt_job_follow(sync->job, err);
}

static void destroy(void *sync) {
    silt_sync_job_free(sync);
}

silt_status silt_sync_job_start(silt_execution *x, silt_sync_job *sync, const char *name,
                                silt_error *err) {
    SILT_AUTO(silt_sync_job) owned = sync;
    silt_job_settings settings;
    SILT_TRY(silt_job_settings_read(&x->session->options, &settings, err));
    if (sync->mysql.changes_are_rows) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "use AS SELECT",
                              "a table that follows MySQL cannot take its changes as rows");
    }
    sync->options =
        (silt_job_options){.interval_ms = SILT_MAX(settings.interval_ms, settings.min_pause_ms),
                           .min_pause_ms = settings.min_pause_ms,
                           .once = sync->mysql.config.startup.mode == SILT_START_SNAPSHOT,
                           .rereads_all = !settings.resumes,
                           .open_source = open_source,
                           .source_config = sync,
                           .observe = observe,
                           .context = sync};
    const silt_host *host = x->session->host;
    sync->options.meter = host ? host->meter : NULL;
    if (host && host->hosting != SILT_FOR_A_JOB) {
        if (host->hosting != SILT_FOR_A_USER)
            SILT_TRY(silt_job_prepare(&sync->target, &sync->options, err));
        silt_sync_job_free(SILT_TAKE(owned));
        x->result->kind = SILT_RESULT_JOB;
        return silt_session_is_dry(x->session) ? SILT_OK
                                               : silt_execution_submit(x, name, true, err);
    }
    SILT_TRY(silt_job_open(&sync->target, &sync->options, &sync->job, err));
    return silt_execution_start_job(x, name, (silt_job_work){run, destroy, SILT_TAKE(owned)}, err);
}
