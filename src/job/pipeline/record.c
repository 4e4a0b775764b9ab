/* What a branch of a named job commits with its rows:
 *
 *     {"version": 1, "name": ..., "query": FINGERPRINT, "positions": [...], "files": [...]}
 *
 * There is a position, or null, for each supply. The files are those of job/keyed/saver.h. */
#include "base/clock.h"
#include "base/log.h"
#include "job/keyed/saver.h"
#include "job/pipeline/internal.h"
#include "table/write/claim.h"

#define START_AFRESH "SET 'pipeline.resume' = 'false' to drop its state and start afresh"

enum { VERSION = 1, SAVE_POSITIONS_EVERY_MS = 30000 };

silt_status silt_pipeline_refuse_change(const char *name, silt_error *err) {
    return silt_fail_cure(err, SILT_EINVALID,
                          "give this one another 'pipeline.name', or " START_AFRESH,
                          "the job '%s' has saved the state of another query", name);
}

static silt_status read_record(silt_branch *branch, const char *text, json_t **out,
                               silt_error *err) {
    const silt_pipeline *pipeline = branch->pipeline;
    if (silt_claim_doubted_state(text)) {
        return silt_fail_cure(err, SILT_ENOTFOUND, START_AFRESH,
                              "the job '%s' cannot resume writing %s: its last commits have "
                              "expired, and its position with them",
                              pipeline->name, branch->name);
    }
    SILT_TRY(silt_json_parse(silt_slice_of(text), out, err));
    int64_t version = silt_json_int(*out, "version", 0);
    if (version != VERSION) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "upgrade Silt",
                              "the state of the job '%s' has version %ld, and this Silt reads %d",
                              pipeline->name, version, VERSION);
    }
    if (!silt_fingerprint_fits(silt_json_text(*out, "query"), pipeline->fingerprint)) {
        return silt_pipeline_refuse_change(pipeline->name, err);
    }
    json_t *positions = json_object_get(*out, "positions");
    if (json_array_size(positions) != branch->intakes.count ||
        !json_is_array(json_object_get(*out, "files"))) {
        return silt_fail_cure(err, SILT_ECORRUPT, START_AFRESH,
                              "the record of the job '%s' is incomplete", pipeline->name);
    }
    for (size_t i = 0; i < branch->intakes.count; i++) {
        json_t *position = json_array_get(positions, i);
        if (json_is_object(position)) branch->intakes.items[i]->position = json_incref(position);
    }
    branch->saved_positions = json_incref(positions);
    return SILT_OK;
}

silt_status silt_branch_restore(silt_branch *branch, silt_error *err) {
    const silt_pipeline *pipeline = branch->pipeline;
    silt_outlet *outlet = branch->outlet;
    if (!outlet->claim) {
        silt_log(SILT_LOG_WARN, "%s can keep no state, so the job '%s' starts afresh for it",
                 branch->name, pipeline->name);
        return SILT_OK;
    }
    SILT_AUTO_FREE char *text = NULL;
    SILT_AUTO(json_t) record = NULL;
    SILT_TRY_CTX(outlet->claim(outlet, pipeline->name, &text, err), err, "cannot write %s",
                 branch->name);
    if (text && pipeline->options.resumes) SILT_TRY(read_record(branch, text, &record, err));
    branch->has_news = text && !pipeline->options.resumes;
    silt_status status = silt_saver_open(&branch->state, outlet->store, outlet->directory,
                                         json_object_get(record, "files"), err);
    if (status != SILT_OK) {
        silt_error_wrap(err, "cannot restore the state of the job '%s'", pipeline->name);
        if (status == SILT_ENOTFOUND) {
            silt_error_cure(err,
                            "only the latest state is kept, so after a rollback, " START_AFRESH);
        } else if (status == SILT_ECORRUPT) {
            silt_error_cure(err, START_AFRESH);
        }
    } else if (record) {
        silt_log(SILT_LOG_INFO, "the job '%s' resumes writing %s", pipeline->name, branch->name);
    }
    return status;
}

static json_t *list_positions(const silt_branch *branch) {
    json_t *positions = json_array();
    SILT_EACH(intake, &branch->intakes) {
        json_t *position = (*intake)->is_looked_up ? NULL : (*intake)->position;
        json_array_append(positions, position ? position : json_null());
    }
    return positions;
}

/* Without rows. A quiet database moves on all the time, and that is not worth a snapshot a second;
 * but a supply that waits to be acknowledged holds something back meanwhile. */
static bool positions_are_due(const silt_branch *branch, const json_t *positions, int64_t now_ms) {
    for (size_t i = 0; i < branch->intakes.count; i++) {
        if (branch->intakes.items[i]->supply->acknowledge &&
            !json_equal(json_array_get(positions, i), json_array_get(branch->saved_positions, i))) {
            return true;
        }
    }
    return !branch->saved_at_ms || now_ms - branch->saved_at_ms >= SAVE_POSITIONS_EVERY_MS;
}

static silt_status commit(silt_branch *branch, silt_sequel sequel, bool *is_saved,
                          silt_error *err) {
    silt_outlet *outlet = branch->outlet;
    silt_saver *saver = branch->state.saver;
    *is_saved = true;
    if (!saver) return outlet->commit(outlet, NULL, sequel, err);

    SILT_AUTO(json_t) positions = list_positions(branch);
    int64_t now_ms = silt_steady_ms();
    bool has_moved = !json_equal(positions, branch->saved_positions);
    bool is_time = sequel != SILT_GOES_ON || positions_are_due(branch, positions, now_ms);
    if (!branch->has_news && !silt_saver_has_changes(saver) && !(has_moved && is_time)) {
        *is_saved = !has_moved;
        return outlet->commit(outlet, NULL, sequel, err);
    }
    json_t *files = NULL;
    SILT_TRY(silt_saver_save(saver, &files, err));
    SILT_AUTO(json_t) record =
        json_pack("{si ss ss sO so}", "version", VERSION, "name", branch->pipeline->name, "query",
                  branch->pipeline->fingerprint, "positions", positions, "files", files);
    if (!record) return silt_fail(err, SILT_EINVALID, "the job's name is not UTF-8");
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(record, JSON_COMPACT, &text);
    SILT_TRY(outlet->commit(outlet, silt_buf_text(&text), sequel, err));
    silt_saver_tidy(saver);
    SILT_SWAP(branch->saved_positions, positions);
    branch->saved_at_ms = now_ms;
    branch->has_news = false;
    return SILT_OK;
}

silt_status silt_branch_commit(silt_branch *branch, silt_sequel sequel, bool *is_saved,
                               silt_error *err) {
    silt_status status = commit(branch, sequel, is_saved, err);
    if (status != SILT_OK && branch->name)
        silt_error_wrap(err, "cannot commit to %s", branch->name);
    return status;
}

silt_status silt_pipeline_explain(const silt_pipeline *pipeline, silt_status status,
                                  silt_error *err) {
    if (status == SILT_OK || status == SILT_EFENCED) return status;
    SILT_EACH(branch, &pipeline->branches) {
        silt_outlet *outlet = (*branch)->outlet;
        if (outlet->blame_newer_run && outlet->blame_newer_run(outlet, err)) return SILT_EFENCED;
    }
    return status;
}
