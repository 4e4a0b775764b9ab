/* Runs a source on a thread of its own, and carries its events to one consumer through a queue of
 * bounded size. The consumer paces checkpoints by asking for them. */
#pragma once

#include "source/source.h"

typedef struct {
    int64_t interval_ms; /* about how often checkpoints are asked for */
    bool bounded;        /* end once all that the source held when it was opened is delivered */
    /* Put -U before every +U. Otherwise an update that keeps its key is a +U alone. */
    bool before_images;
    bool rereads_wait;     /* for approval */
    bool copies_keep_rows; /* reading a table again may not remove the rows that it has lost */
    bool exact_copies;     /* no row of a copy may come again as a change */
} silt_feed_options;

/* Has a stream's table read again. The reason completes "reading TABLE again: ". */
typedef struct {
    size_t stream;
    const char *reason; /* static */
    bool is_approved;
} silt_reread;

typedef SILT_VEC(silt_reread) silt_rereads;

/* The consumer's side. The source outlives the feed. */

SILT_FRESH silt_feed *silt_feed_new(silt_source *source, silt_feed_options options);
void silt_feed_start(silt_feed *feed);
void silt_feed_free(silt_feed *feed); /* ends the source's thread, wherever it is */
SILT_DEFINE_AUTO(silt_feed);

/* Gives NULL after `timeout_ms`, and at the end, when it also sets `ended`. The source's failure
 * comes after the events that preceded it. */
SILT_CHECKED silt_status silt_feed_next(silt_feed *feed, int64_t timeout_ms, silt_event **out,
                                        bool *ended, silt_error *err);
void silt_feed_request_checkpoint(silt_feed *feed);
void silt_feed_request_stop(silt_feed *feed);
void silt_feed_request_reread(silt_feed *feed, silt_reread reread); /* also before the start */

/* How long ago the source's peer made the change that is being read; 0 when none is waiting. */
int64_t silt_feed_lag_ms(const silt_feed *feed);

/* The source's side. */

const silt_feed_options *silt_feed_settings(const silt_feed *feed);

/* From any thread. Takes the event and waits for room. SILT_ECANCELLED once the consumer has gone.
 */
SILT_CHECKED silt_status silt_feed_put(silt_feed *feed, silt_event *event, silt_error *err);

/* All three are cheap enough to ask after every transaction. */
bool silt_feed_wants_checkpoint(const silt_feed *feed);
bool silt_feed_wants_stop(const silt_feed *feed);
silt_rereads silt_feed_take_rereads(silt_feed *feed);

/* The time, since the epoch, of the change that is being read; 0 when there is none. */
void silt_feed_set_change_time(silt_feed *feed, int64_t time_ms);
