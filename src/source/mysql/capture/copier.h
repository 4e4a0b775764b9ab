/* Reads one table whole, on threads of its own, and puts its rows into the feed.
 *
 * Several connections read neighbouring chunks at once, but the chunks are delivered in order. So
 * the lake gets ascending keys, which need no sorting, and one bound tells how far the copy is. */
#pragma once

#include "base/thread.h"
#include "source/feed.h"
#include "source/mysql/capture/chunks.h"
#include "source/mysql/client/position.h"
#include "source/mysql/decode/decoder.h"

/* Shares a rate among all of a source's copies. */
typedef struct {
    int64_t rows_per_second; /* 0 is no limit */
    pthread_mutex_t lock;
    double paid_until_ms;
} silt_throttle;

/* What these point to outlives the copier. */
typedef struct {
    silt_feed *feed;
    size_t stream;
    silt_chunks chunks;
    const silt_bound *after; /* what has been read before */
    /* Read in one statement, and find the position that it shows. Needs an engine that has
     * snapshots, or else no writes for that long. */
    bool is_exact, has_snapshots;
    silt_decoder_options decoding;
    silt_mysql_connection *const *connections; /* one for each thread */
    size_t threads;
    silt_throttle *throttle;
} silt_copy_task;

typedef struct silt_copier silt_copier;

SILT_CHECKED silt_status silt_copier_start(const silt_copy_task *task, silt_copier **out,
                                           silt_error *err);

/* Stops it and waits for its threads. Nothing is delivered afterwards. */
void silt_copier_free(silt_copier *copier);
SILT_DEFINE_AUTO(silt_copier);

/* Whether it has ended, after waiting up to `timeout_ms` for that. Cheap with 0. */
bool silt_copier_has_ended(silt_copier *copier, int64_t timeout_ms);

/* Once it has ended. `exact_at` is set for an exact copy, and `was_overtaken` after a failure that
 * DDL caused. */
SILT_CHECKED silt_status silt_copier_outcome(const silt_copier *copier,
                                             silt_mysql_position *exact_at, bool *was_overtaken,
                                             silt_error *err);

/* The bound up to which rows are in the feed. NULL for an exact copy, which cannot resume. */
json_t *silt_copier_progress(silt_copier *copier);
