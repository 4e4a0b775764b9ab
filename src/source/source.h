/* The source seam. A source delivers streams of changes, one for each of its tables, as events
 * that it puts into a feed from a thread of its own.
 *
 * Invariant: when a checkpoint names a stream, the events so far leave that stream's table in a
 * state that it had in the source, and resuming from the checkpoint delivers exactly the rest. A
 * stream that a checkpoint leaves out must not be committed, nor one whose mark has `progress`. */
#pragma once

#include "base/json.h"
#include "base/zone.h"
#include "column/batch.h"

typedef struct {
    char *database, *table;
    char *comment; /* or NULL */
    const silt_type *row;
    silt_strings key; /* empty if the rows have none */
    /* After a change of columns, what each was called before: "" for a new one. Else empty. */
    silt_strings former_names;
    /* With those, one row: what each new column holds in the earlier rows. NULL if that is NULL. */
    silt_batch *fills;
    int64_t row_estimate, byte_estimate;
} silt_stream;

void silt_stream_clear(silt_stream *stream);

SILT_FRESH char *silt_stream_name(const silt_stream *stream); /* DATABASE.TABLE */

/* The field with this name, else the one that differs only in letter case, else -1. */
ssize_t silt_row_find(const silt_type *row, const char *name);

/* One row's value, `count` times. */
SILT_FRESH silt_column *silt_column_repeat(const silt_column *column, size_t row, size_t count);

/* Whether a SHAPE may change a column so: every value of the one type is a value of the other. */
bool silt_stream_type_grows_to(const silt_type *from, const silt_type *to);

typedef enum {
    SILT_EVENT_SHAPE,   /* the stream's columns from here on; earlier rows keep their values */
    SILT_EVENT_RESTART, /* the same, but earlier rows are void: the whole table follows */
    SILT_EVENT_COPIED,  /* that table has been read; what follows are changes */
    SILT_EVENT_ROWS,
    SILT_EVENT_WAITING, /* it has to be read again, and that awaits silt_feed_request_reread */
    SILT_EVENT_ASTRAY,  /* it has missed changes, and goes on without them until that is called */
    SILT_EVENT_GONE,    /* the source no longer has the table */
    /* The table that the shape names has become another stream's. It may never have started. */
    SILT_EVENT_MOVED,
    SILT_EVENT_CHECKPOINT,
} silt_event_kind;

/* What one stream needs in order to resume. */
typedef struct {
    size_t stream;
    json_t *position; /* in a checkpoint, NULL for the checkpoint's */
    json_t *detail;   /* seldom changes */
    /* While the table is being read whole, how far the events so far have got; else NULL. Resuming
     * may deliver some rows again, and ends in the same rows if each replaces its key's last. */
    json_t *progress;
    /* To resume: the consumer keeps rows from past the mark, which are to come again. So no
     * checkpoint is to name the stream before they all have. */
    bool is_overrun;
} silt_stream_mark;

void silt_stream_mark_set(silt_stream_mark *mark, const silt_stream_mark *from); /* shares */
void silt_stream_mark_clear(silt_stream_mark *mark);

typedef struct {
    silt_event_kind kind;
    size_t stream;      /* all but CHECKPOINT; a RESTART may bring a new one */
    silt_stream shape;  /* SHAPE, RESTART, WAITING */
    char *reason;       /* RESTART (NULL for a first copy), WAITING, ASTRAY */
    bool resumes;       /* RESTART: the rows up to the `progress` that it resumed from stand */
    bool is_routine;    /* RESTART: it makes up for ordinary changes, and is not worth a word */
    silt_batch *rows;   /* ROWS */
    silt_column *times; /* ROWS: when the source made each change, if it was asked; else NULL */
    bool is_copied;     /* ROWS: they are of the whole table, not changes */
    json_t *position;   /* CHECKPOINT */
    SILT_VEC(silt_stream_mark) marks;
    bool is_last; /* CHECKPOINT */
} silt_event;

SILT_FRESH silt_event *silt_event_new(silt_event_kind kind, size_t stream);
void silt_event_free(silt_event *event);
SILT_DEFINE_AUTO(silt_event);

typedef struct silt_feed silt_feed;
typedef struct silt_source silt_source;

/* An implementation puts this first. Opening a source makes every check that it can. */
struct silt_source {
    /* Fails if the detail was saved by another source. It may be called while `run` runs. */
    silt_status (*check)(const silt_source *self, const json_t *detail, silt_error *err);

    /* Before `run`: has one of `streams` start at a mark that passed `check`, rather than from
     * nothing. */
    silt_status (*resume)(silt_source *self, const silt_stream_mark *mark, silt_error *err);

    /* Starts each stream with a SHAPE or a RESTART, and delivers until the end or until the feed
     * asks it to stop. Either way it ends with a checkpoint if it can. After SILT_EUNAVAILABLE it
     * is worth opening the source again. */
    silt_status (*run)(silt_source *self, silt_feed *feed, silt_error *err);

    /* From another thread: makes a `run` that waits for its peer fail. */
    void (*interrupt)(silt_source *self);
    void (*destroy)(silt_source *self);

    SILT_VEC(silt_stream) streams; /* those that it had when it was opened, as they were then */
    char *identity;                /* the same for every run of one command; holds no secret */
    const silt_zone *zone;         /* of its peer's clock readings */
};

void silt_source_free(silt_source *source);
SILT_DEFINE_AUTO(silt_source);
