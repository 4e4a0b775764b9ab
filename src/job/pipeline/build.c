/* Putting a pipeline together, and starting it. */
#include "base/clock.h"
#include "job/keyed/saver.h"
#include "job/pipeline/internal.h"

silt_pipeline *silt_pipeline_new(silt_pipeline_options options) {
    silt_pipeline *pipeline = SILT_NEW(silt_pipeline);
    options.name = pipeline->name = silt_strdup(options.name);
    pipeline->options = options;
    pipeline->heap.limit = (size_t)options.state_bytes;
    return pipeline;
}

void silt_intake_free(silt_intake *intake) {
    silt_supply_free(intake->supply);
    SILT_EACH(tap, &intake->taps) SILT_VEC_CLEAR(&tap->columns);
    SILT_VEC_CLEAR(&intake->taps);
    silt_strings_clear(&intake->copying);
    json_decref(intake->position);
    json_decref(intake->done);
    json_decref(intake->acknowledged);
    free(intake->identity);
    free(intake->name);
    free(intake);
}

static void branch_free(silt_branch *branch) {
    SILT_EACH(op, &branch->operators) silt_operator_free(*op);
    SILT_VEC_CLEAR(&branch->operators);
    SILT_VEC_CLEAR(&branch->intakes);
    silt_saver_free(branch->state.saver);
    silt_state_clear(&branch->state);
    silt_state_clear(&branch->passing_state);
    silt_outlet_free(branch->outlet);
    json_decref(branch->saved_positions);
    free(branch->name);
    silt_operator_free(&branch->sink);
}

void silt_pipeline_free(silt_pipeline *pipeline) {
    if (!pipeline) return;
    SILT_EACH(intake, &pipeline->intakes) silt_intake_free(*intake);
    SILT_EACH(branch, &pipeline->branches) branch_free(*branch);
    SILT_VEC_CLEAR(&pipeline->intakes);
    SILT_VEC_CLEAR(&pipeline->branches);
    silt_heap_clear(&pipeline->heap);
    free(pipeline->name);
    free(pipeline);
}

static silt_status write_rows(silt_operator *self, size_t side, const silt_batch *rows,
                              silt_error *err) {
    (void)side;
    silt_branch *branch = (silt_branch *)self;
    silt_status status = branch->outlet->write(branch->outlet, rows, err);
    silt_meter_add_rows(branch->pipeline->options.meter, branch->name, rows->rows);
    if (status != SILT_OK && branch->name) silt_error_wrap(err, "cannot write %s", branch->name);
    return status;
}

silt_branch *silt_pipeline_add_branch(silt_pipeline *pipeline) {
    silt_branch *branch = SILT_NEW(silt_branch);
    branch->sink.push = write_rows;
    branch->pipeline = pipeline;
    branch->state = (silt_state){.heap = &pipeline->heap,
                                 .ttl_ms = pipeline->options.state_ttl_ms,
                                 .now_ms = silt_wall_ms()};
    branch->passing_state.heap = &pipeline->heap;
    SILT_PUSH(&pipeline->branches, branch);
    return branch;
}

silt_state *silt_branch_state(silt_branch *branch) {
    return &branch->state;
}

silt_state *silt_branch_passing_state(silt_branch *branch) {
    return &branch->passing_state;
}

void silt_branch_add(silt_branch *branch, silt_operator *op) {
    op->watermark = SILT_NO_WATERMARK;
    op->has_state = branch->state.tables.count > branch->known_tables;
    branch->known_tables = branch->state.tables.count;
    SILT_PUSH(&branch->operators, op);
}

silt_supply *silt_branch_find_supply(silt_branch *branch, const char *identity) {
    SILT_EACH(intake, &branch->intakes) {
        if (strcmp((*intake)->identity, identity) == 0) return (*intake)->supply;
    }
    return NULL;
}

void silt_branch_add_supply(silt_branch *branch, const char *identity, const char *name,
                            bool is_looked_up, silt_supply *supply) {
    silt_intake *intake = SILT_NEW(silt_intake);
    intake->supply = supply;
    intake->identity = silt_strdup(identity);
    intake->name = silt_strdup(name);
    intake->is_looked_up = is_looked_up;
    SILT_PUSH(&branch->intakes, intake);
    SILT_PUSH(&branch->pipeline->intakes, intake);
}

void silt_branch_tap(silt_branch *branch, const silt_supply *supply, const silt_places *columns,
                     silt_operator *op) {
    SILT_EACH(intake, &branch->intakes) {
        if ((*intake)->supply != supply) continue;
        silt_tap tap = {.op = op, .branch = branch};
        SILT_EACH(column, columns) SILT_PUSH(&tap.columns, *column);
        SILT_PUSH(&(*intake)->taps, tap);
    }
}

void silt_branch_end(silt_branch *branch, silt_operator *last, const char *name,
                     silt_outlet *outlet) {
    branch->name = silt_strdup(name);
    branch->outlet = outlet;
    branch->sink.description = name ? silt_sprintf("Sink(%s)", name) : silt_strdup("Result");
    silt_operator_connect(last, &branch->sink);
}

void silt_pipeline_describe(const silt_pipeline *pipeline, silt_buf *out) {
    SILT_EACH(branch, &pipeline->branches) silt_operator_describe(&(*branch)->sink, 0, out);
}

static bool same_position(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

static void merge_into(silt_pipeline *pipeline, silt_intake *kept, silt_intake *twin) {
    SILT_EACH(tap, &twin->taps) SILT_PUSH(&kept->taps, *tap);
    twin->taps.count = 0;
    SILT_EACH(branch, &pipeline->branches) {
        SILT_EACH(intake, &(*branch)->intakes) {
            if (*intake == twin) *intake = kept;
        }
    }
    silt_intake_free(twin);
}

static void share_intakes(silt_pipeline *pipeline) {
    silt_intake **all = pipeline->intakes.items;
    size_t count = 0;
    for (size_t i = 0; i < pipeline->intakes.count; i++) {
        size_t k = 0;
        while (k < count && (strcmp(all[k]->identity, all[i]->identity) != 0 ||
                             !same_position(all[k]->position, all[i]->position))) {
            k++;
        }
        if (k < count) {
            merge_into(pipeline, all[k], all[i]);
        } else {
            all[count++] = all[i];
        }
    }
    pipeline->intakes.count = count;
}

static silt_status start_intake(silt_intake *intake, silt_error *err) {
    silt_supply *supply = intake->supply;
    SILT_AUTO_VEC silt_places columns = {0};
    SILT_AUTO_FREE size_t *places = SILT_NEW_ARRAY(size_t, supply->row->field_count + 1);
    SILT_EACH(tap, &intake->taps) {
        SILT_EACH(column, &tap->columns) places[*column] = 1;
    }
    for (size_t i = 0; i < supply->row->field_count; i++) {
        if (!places[i]) continue;
        places[i] = columns.count;
        SILT_PUSH(&columns, i);
    }
    SILT_EACH(tap, &intake->taps) {
        SILT_EACH(column, &tap->columns) *column = places[*column];
    }
    intake->rows_at_ms = silt_steady_ms();
    SILT_TRY_CTX(supply->start(supply, columns.items, columns.count, intake->position, err), err,
                 "cannot read %s", intake->name);
    return SILT_OK;
}

silt_status silt_pipeline_start(silt_pipeline *pipeline, silt_error *err) {
    if (pipeline->name) {
        silt_pipeline_fingerprint(pipeline, pipeline->fingerprint);
        SILT_EACH(branch, &pipeline->branches) SILT_TRY(silt_branch_restore(*branch, err));
    }
    share_intakes(pipeline);
    SILT_EACH(intake, &pipeline->intakes) SILT_TRY(start_intake(*intake, err));
    /* Dropped state is gone from now on, whenever the first rows come. */
    SILT_EACH(branch, &pipeline->branches) {
        bool is_saved = false;
        if ((*branch)->has_news)
            SILT_TRY(silt_branch_commit(*branch, SILT_GOES_ON, &is_saved, err));
    }
    pipeline->started_at_ms = silt_steady_ms();
    pipeline->checkpoint_at_ms = pipeline->started_at_ms + pipeline->options.interval_ms;
    return SILT_OK;
}
