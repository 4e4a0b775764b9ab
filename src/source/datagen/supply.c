#include "source/datagen/supply.h"

#include "base/clock.h"
#include "base/random.h"

enum { VERSION = 1, MOST_BACKLOG_MS = 1000 };

typedef struct {
    silt_supply supply;
    silt_generator rows;
    int64_t rows_per_second, row_count;

    SILT_VEC(size_t) columns;
    const silt_type *schema;
    size_t batch_rows;
    int64_t seed, done;
    int64_t paced_ms, paced_rows; /* the rate counts from this time, when so many were done */
    bool owes_mark;
} datagen;

static silt_status start(silt_supply *self, const size_t *columns, size_t column_count,
                         const json_t *position, silt_error *err) {
    datagen *d = (datagen *)self;
    double weight = 1;
    for (size_t i = 0; i < column_count; i++) {
        SILT_PUSH(&d->columns, columns[i]);
        weight += silt_generator_weight(&d->rows.parts.items[columns[i]]);
    }
    d->schema = silt_type_project(self->row, columns, column_count);
    d->batch_rows = SILT_MIN((size_t)(SILT_BATCH_BYTES / weight) + 1, SILT_BATCH_ROWS);
    d->seed = position ? silt_json_int(position, "seed", -1) : (int64_t)(silt_random() >> 1);
    d->done = position ? silt_json_int(position, "rows", -1) : 0;
    if (d->seed < 0 || d->done < 0 ||
        (position && silt_json_int(position, "version", 0) != VERSION)) {
        return silt_fail(err, SILT_ECORRUPT, "the saved position is not one of this datagen");
    }
    return SILT_OK;
}

/* The first row is due at once. A reader that paused gets at most a second's rows in a burst. */
static int64_t rows_due(datagen *d) {
    int64_t now = silt_steady_ms();
    if (!d->paced_ms) {
        d->paced_ms = now;
        d->paced_rows = d->done;
    }
    silt_i128 due =
        (silt_i128)(now - d->paced_ms) * d->rows_per_second / 1000 + 1 - (d->done - d->paced_rows);
    if (due - 1 > d->rows_per_second) {
        d->paced_ms = now - MOST_BACKLOG_MS;
        d->paced_rows = d->done;
        return d->rows_per_second;
    }
    return (int64_t)SILT_MIN(due, INT64_MAX);
}

static silt_status poll_rows(silt_supply *self, silt_step *out, silt_error *err) {
    (void)err;
    datagen *d = (datagen *)self;
    int64_t left = d->row_count < 0 ? INT64_MAX : d->row_count - d->done;
    if (left <= 0 || d->owes_mark) {
        d->owes_mark = false;
        out->kind = left <= 0 ? SILT_STEP_END : SILT_STEP_MARK;
        out->position = json_pack("{sisIsI}", "version", VERSION, "seed", (json_int_t)d->seed,
                                  "rows", (json_int_t)d->done);
        return SILT_OK;
    }
    int64_t due = rows_due(d);
    if (due <= 0) return SILT_OK;
    size_t count = SILT_MIN((size_t)SILT_MIN(due, left), d->batch_rows);
    int64_t now_ms = silt_wall_ms();
    out->kind = SILT_STEP_ROWS;
    out->rows = silt_batch_shell(d->schema, count);
    for (size_t i = 0; i < d->columns.count; i++) {
        size_t column = d->columns.items[i];
        out->rows->columns[i] =
            silt_generate(&d->rows.parts.items[column], silt_draw((uint64_t)d->seed, column),
                          (uint64_t)d->done, count, now_ms);
    }
    d->done += (int64_t)count;
    d->owes_mark = true;
    return SILT_OK;
}

static void destroy(silt_supply *self) {
    datagen *d = (datagen *)self;
    silt_generator_clear(&d->rows);
    SILT_VEC_CLEAR(&d->columns);
    free(d);
}

silt_supply *silt_datagen_supply(silt_generator *rows, int64_t rows_per_second, int64_t row_count) {
    datagen *d = SILT_NEW(datagen);
    d->supply = (silt_supply){.start = start,
                              .poll = poll_rows,
                              .destroy = destroy,
                              .row = rows->type,
                              .mode = SILT_APPENDS,
                              .is_bounded = row_count >= 0};
    SILT_SWAP(d->rows, *rows);
    d->rows_per_second = rows_per_second;
    d->row_count = row_count;
    return &d->supply;
}
