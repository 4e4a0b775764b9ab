/* The loop of a pipeline: polling, settling and checkpoints. */
#include "base/clock.h"
#include "base/log.h"
#include "job/pipeline/internal.h"

enum {
    /* The pause of an idle job grows to a tenth of its interval, within these. */
    SHORT_PAUSE_MS = 20,
    LONG_PAUSE_MS = 100,
    LOOK_UP_EVERY_MS = 1000, /* and before every batch */
    MAX_CATCH_UP_MS = 50,    /* with a table that is looked up, and changes without end */
    /* How long a checkpoint waits for a supply's first mark, and a stop for a mark at all. */
    FIRST_MARK_PATIENCE_MS = 2000,
    STOP_PATIENCE_MS = 10000,
};

static silt_status deliver(const silt_tap *tap, const silt_step *step, silt_error *err) {
    silt_operator *op = tap->op;
    if (!op->receive && !step->rows) return SILT_OK;
    SILT_AUTO(silt_batch) rows =
        step->rows ? silt_batch_project(step->rows, tap->columns.items, tap->columns.count) : NULL;
    if (rows) rows->schema = op->row;
    silt_step own = *step;
    own.rows = rows;
    return op->receive ? op->receive(op, &own, err) : op->push(op, 0, rows, err);
}

static void track_copies(silt_intake *intake, const silt_step *step) {
    const char *part = step->part ? step->part : "";
    silt_strings *parts = &intake->copying;
    ssize_t index = silt_strings_find(parts, part);
    if (step->kind == SILT_STEP_COPY && index < 0) silt_strings_add(parts, part);
    if (step->kind == SILT_STEP_COPIED && index >= 0) {
        free(parts->items[index]);
        parts->items[index] = parts->items[--parts->count];
    }
}

static silt_status take(silt_intake *intake, silt_step *step, silt_error *err) {
    intake->found_nothing = step->kind == SILT_STEP_IDLE;
    if (step->kind == SILT_STEP_IDLE) return SILT_OK;
    if (step->kind == SILT_STEP_MARK || step->kind == SILT_STEP_END) {
        SILT_SWAP(intake->position, step->position);
        intake->is_past_mark = false;
        intake->has_marked = true;
        intake->has_ended = step->kind == SILT_STEP_END;
        return SILT_OK;
    }
    intake->is_past_mark = true;
    intake->rows_at_ms = silt_steady_ms();
    if (step->kind != SILT_STEP_ROWS) track_copies(intake, step);
    SILT_EACH(tap, &intake->taps) {
        tap->branch->has_news |= !intake->is_looked_up;
        SILT_TRY(deliver(tap, step, err));
    }
    return SILT_OK;
}

static silt_status poll_supply(silt_intake *intake, silt_step *step, silt_error *err) {
    SILT_TRY_CTX(intake->supply->poll(intake->supply, step, err), err, "cannot read %s",
                 intake->name);
    return SILT_OK;
}

/* `is_ready` turns false if a table has not been read to its first mark yet. */
static silt_status look_up(silt_pipeline *pipeline, bool *is_ready, bool *has_worked,
                           silt_error *err) {
    pipeline->looked_up_at_ms = silt_steady_ms();
    SILT_EACH(each, &pipeline->intakes) {
        silt_intake *intake = *each;
        if (!intake->is_looked_up) continue;
        for (int64_t until_ms = silt_steady_ms() + MAX_CATCH_UP_MS; !intake->has_ended;) {
            SILT_LOCAL(silt_step) step = {0};
            SILT_TRY(poll_supply(intake, &step, err));
            SILT_TRY(take(intake, &step, err));
            *has_worked |= !intake->found_nothing;
            bool may_pause = !intake->has_marked || !intake->is_past_mark;
            if (intake->found_nothing || (may_pause && silt_steady_ms() >= until_ms)) break;
        }
        *is_ready &= intake->has_marked;
    }
    if (!*is_ready) pipeline->looked_up_at_ms = 0;
    return SILT_OK;
}

static bool is_copying(const silt_pipeline *pipeline) {
    SILT_EACH(intake, &pipeline->intakes) {
        if (!(*intake)->is_looked_up && (*intake)->copying.count) return true;
    }
    return false;
}

/* So a job that is stopped right after its start still takes in what was there, and an aggregate
 * does not first give its result for no rows. */
static bool awaits_first_mark(const silt_pipeline *pipeline) {
    SILT_EACH(intake, &pipeline->intakes) {
        if (!(*intake)->has_marked)
            return silt_steady_ms() - pipeline->started_at_ms < FIRST_MARK_PATIENCE_MS;
    }
    return false;
}

static bool is_at_mark(const silt_intake *intake) {
    return intake->is_looked_up || !intake->is_past_mark;
}

static bool all_at_marks(const silt_pipeline *pipeline) {
    SILT_EACH(intake, &pipeline->intakes) {
        if (!is_at_mark(*intake)) return false;
    }
    return true;
}

/* With `holds`, supplies that are at a mark wait there for the others. */
static silt_status poll_all(silt_pipeline *pipeline, bool holds, bool *has_worked,
                            silt_error *err) {
    bool is_ready = true;
    if (!pipeline->looked_up_at_ms ||
        silt_steady_ms() - pipeline->looked_up_at_ms >= LOOK_UP_EVERY_MS) {
        SILT_TRY(look_up(pipeline, &is_ready, has_worked, err));
    }
    SILT_EACH(each, &pipeline->intakes) {
        silt_intake *intake = *each;
        if (!is_ready || intake->is_looked_up || intake->has_ended) continue;
        if (holds && is_at_mark(intake)) continue;
        SILT_LOCAL(silt_step) step = {0};
        SILT_TRY(poll_supply(intake, &step, err));
        if (step.rows) SILT_TRY(look_up(pipeline, &is_ready, has_worked, err));
        SILT_TRY(take(intake, &step, err));
        *has_worked |= !intake->found_nothing;
    }
    return SILT_OK;
}

static void update_taps(const silt_pipeline *pipeline) {
    int64_t now_ms = silt_steady_ms(), idle_after_ms = pipeline->options.idle_after_ms;
    SILT_EACH(each, &pipeline->intakes) {
        const silt_intake *intake = *each;
        bool is_steady =
            !intake->is_past_mark && (!intake->supply->is_unordered || intake->found_nothing);
        SILT_EACH(tap, &intake->taps) {
            tap->op->is_steady = is_steady;
            tap->op->is_idle = idle_after_ms && now_ms - intake->rows_at_ms >= idle_after_ms;
            tap->op->is_done = intake->has_ended;
            tap->op->watermark = intake->has_ended ? SILT_END_OF_TIME : SILT_NO_WATERMARK;
        }
    }
}

static silt_status settle(silt_pipeline *pipeline, bool flushes, bool *is_done, silt_error *err) {
    update_taps(pipeline);
    *is_done = true;
    SILT_EACH(each, &pipeline->branches) {
        silt_branch *branch = *each;
        SILT_TRY(silt_state_tend(&branch->state, silt_wall_ms(), err));
        SILT_TRY(silt_state_tend(&branch->passing_state, 0, err));
        SILT_EACH(op, &branch->operators) SILT_TRY(silt_operator_settle(*op, flushes, err));
        *is_done &= branch->sink.inputs.items[0]->is_done;
    }
    return SILT_OK;
}

static void note_done(silt_intake *intake) {
    json_decref(intake->done);
    intake->done = json_incref(intake->position);
}

static silt_status checkpoint(silt_pipeline *pipeline, silt_sequel sequel, silt_error *err) {
    int64_t start_ms = silt_steady_ms();
    bool is_done = false, all_saved = true;
    SILT_TRY(settle(pipeline, true, &is_done, err));
    SILT_EACH(branch, &pipeline->branches) {
        bool is_saved = false;
        SILT_TRY(silt_branch_commit(*branch, sequel, &is_saved, err));
        all_saved &= is_saved;
    }
    SILT_EACH(intake, &pipeline->intakes) {
        if (all_saved) note_done(*intake);
    }
    /* However long commits take, they leave time for rows. */
    int64_t interval_ms = pipeline->options.interval_ms;
    int64_t pause_ms = SILT_MAX(pipeline->options.min_pause_ms, interval_ms / 2);
    pipeline->checkpoint_at_ms = SILT_MAX(start_ms + interval_ms, silt_steady_ms() + pause_ms);
    pipeline->has_polled = false;
    return SILT_OK;
}

silt_status silt_pipeline_pause(silt_pipeline *pipeline, silt_error *err) {
    return all_at_marks(pipeline) ? checkpoint(pipeline, SILT_GOES_ON, err) : SILT_OK;
}

silt_status silt_pipeline_acknowledge(silt_pipeline *pipeline, silt_error *err) {
    SILT_EACH(each, &pipeline->intakes) {
        silt_intake *intake = *each;
        silt_supply *supply = intake->supply;
        if (!supply->acknowledge || intake->done == intake->acknowledged) continue;
        SILT_TRY_CTX(supply->acknowledge(supply, intake->done, err), err, "cannot read %s",
                     intake->name);
        json_decref(intake->acknowledged);
        intake->acknowledged = json_incref(intake->done);
    }
    return SILT_OK;
}

static void give_up(const silt_pipeline *pipeline) {
    SILT_EACH(intake, &pipeline->intakes) {
        if (is_at_mark(*intake)) continue;
        silt_log(SILT_LOG_WARN,
                 "the job stops in the middle of reading %s, so what it has read since its last "
                 "commit is left out",
                 (*intake)->name);
    }
}

static void rest(silt_pipeline *pipeline, bool stops) {
    int64_t most_ms = stops ? 0 : SILT_MIN(pipeline->options.interval_ms / 10, LONG_PAUSE_MS);
    int64_t next_ms = pipeline->pause_ms + 1 + pipeline->pause_ms / 8;
    pipeline->pause_ms = SILT_MIN(next_ms, SILT_MAX(most_ms, SHORT_PAUSE_MS));
    silt_sleep_ms(pipeline->pause_ms);
}

static void tell_lag(const silt_pipeline *pipeline) {
    int64_t lag_ms = -1;
    SILT_EACH(intake, &pipeline->intakes) {
        const silt_supply *supply = (*intake)->supply;
        int64_t own_ms = supply->lag_ms ? supply->lag_ms(supply) : -1;
        lag_ms = SILT_MAX(lag_ms, own_ms);
    }
    silt_meter_set_lag(pipeline->options.meter, lag_ms);
}

silt_status silt_pipeline_step(silt_pipeline *pipeline, bool stops, bool *has_ended,
                               silt_error *err) {
    int64_t now_ms = silt_steady_ms();
    if (stops && !pipeline->stopping_since_ms) pipeline->stopping_since_ms = now_ms;
    bool is_due = (stops || (now_ms >= pipeline->checkpoint_at_ms && pipeline->has_polled)) &&
                  !awaits_first_mark(pipeline);
    pipeline->has_polled = true;
    bool has_worked = false, is_done = false;
    SILT_TRY(poll_all(pipeline, is_due && !is_copying(pipeline), &has_worked, err));
    SILT_TRY(settle(pipeline, false, &is_done, err));
    if (pipeline->options.meter) tell_lag(pipeline);

    /* A LIMIT is done wherever its supplies are, and will give nothing more after a restart. */
    if (is_done || (is_due && all_at_marks(pipeline))) {
        *has_ended = is_done || stops;
        return checkpoint(pipeline,
                          is_done ? SILT_INPUT_ENDS
                          : stops ? SILT_STOPS
                                  : SILT_GOES_ON,
                          err);
    }
    *has_ended = stops && now_ms - pipeline->stopping_since_ms >= STOP_PATIENCE_MS;
    if (*has_ended) give_up(pipeline);
    if (has_worked) pipeline->pause_ms = 0;
    if (!has_worked) rest(pipeline, stops);
    return SILT_OK;
}
