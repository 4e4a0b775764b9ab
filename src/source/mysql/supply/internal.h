/* The supply's parts: supply.c opens and polls it and keeps it connected, and events.c turns what
 * the source delivers into steps.
 *
 * Invariant: each part keeps its own last mark, and a new connection resumes from those. The supply
 * gives a mark only at a checkpoint that names every part. */
#pragma once

#include "base/thread.h"
#include "source/feed.h"
#include "source/mysql/supply.h"
#include "source/mysql/supply/part.h"

typedef struct {
    silt_supply supply;
    silt_mysql_reading reading;
    silt_part_format format;
    silt_parts parts;

    /* Of the current connection; there is no feed while that is lost. */
    silt_source *source;
    silt_feed *feed;
    SILT_VEC(silt_part *) streams; /* NULL for one that has not appeared */

    silt_part *emptied; /* whose COPY is to be followed by COPIED at once */
    bool is_settled;    /* the parts' marks are those of one checkpoint, and nothing came since */
    bool has_news;      /* more than positions, since the last mark */
    bool has_moved;     /* a position has */
    bool has_marked, has_ended;
    int64_t ask_at_ms, mark_at_ms;

    silt_pool *pool;
    silt_task *opening; /* of the next source, or NULL */
    int64_t lost_at_ms, retry_at_ms, back_off_ms;
    char *last_failure;
} silt_mysql_supply;

silt_part *silt_mysql_supply_part(silt_mysql_supply *self, size_t stream, const silt_stream *shape);

/* Whether the table can be read as it is declared. */
SILT_CHECKED silt_status silt_mysql_supply_admit(const silt_mysql_supply *self,
                                                 const silt_stream *stream, silt_error *err);

/* Leaves `out` idle if the event makes no step. */
SILT_CHECKED silt_status silt_mysql_supply_take(silt_mysql_supply *self, silt_event *event,
                                                silt_step *out, silt_error *err);
