/* The tables that one MySQL source captures, and where each of them stands.
 *
 * One reader goes through the binlog for all of them. Every table has a position of its own, and
 * takes only the transactions from there on. A table is read whole, without locks, like this:
 *
 *   STALE        Note a position L before which everything is committed, and take the table's
 *                definition.
 *   COPYING      Read it in chunks, and note the binlog's end H. The reader goes on meanwhile, for
 *                the other tables, and then goes back to the first of this one's rows that it
 * passed. CATCHING_UP  The chunks show the table at various moments between L and H. Replaying
 * whole rows from L on top of them makes every key right by H. DDL starts it over. LIVE         At
 * each transaction boundary the rows are a state that the table had.
 *
 * Whatever the binlog cannot express makes a table STALE again: that is the one repair. */
#pragma once

#include "base/pattern.h"
#include "source/feed.h"
#include "source/mysql/capture/copier.h"
#include "source/mysql/capture/lineage.h"
#include "source/mysql/client/server.h"
#include "source/mysql/decode/decoder.h"
#include "source/mysql/schema/ddl.h"

typedef enum {
    SILT_STALE,
    SILT_WAITING, /* for leave to be read again */
    SILT_COPYING,
    SILT_CATCHING_UP,
    SILT_LIVE,
    SILT_ABSENT,  /* MySQL has no table of this name at `from` */
    SILT_SKIPPED, /* it appeared later, and cannot be synced as it is at `from` */
    SILT_PHASES,
} silt_phase;

enum { SILT_MAX_COPIES = 2 }; /* so that one large table does not hold up the repair of others */

typedef struct {
    size_t stream;
    char *database, *table;
    char *name; /* both, for messages */
    silt_phase phase;
    bool is_announced; /* the consumer knows the stream */
    bool has_moved;    /* since it was last LIVE, it was renamed to another captured table */
    bool is_unwanted;  /* when it was last described, the configuration left it out */
    silt_mysql_position from;
    silt_mysql_position
        replay_from; /* early enough for the XA transactions that commit after that */

    json_t *stored_position; /* that it was restored with, or NULL */
    bool is_from_elsewhere;  /* that is in the binlog of another server */
    bool is_overrun;         /* see silt_stream_mark */

    silt_mysql_table *definition;
    json_t *detail;        /* the stored form of that */
    silt_decoder *decoder; /* for the binlog */
    int64_t row_estimate;
    bool is_mapped_otherwise; /* than when its state was saved */

    char *stale_because; /* NULL for a first copy */
    bool needs_approval, is_routine;
    silt_mysql_position stopped_at; /* the DDL that ended its LIVE phase; else the offset is 0 */
    int failed_repairs;             /* since rows from the binlog were last good */

    /* Of the copy. */
    silt_copier *copier;
    json_t *progress;               /* that it resumes from */
    bool has_passed_rows;           /* the reader has, and `from` is at the first of them */
    silt_mysql_position rows_from;  /* an exact copy has all rows before this */
    silt_mysql_position publish_at; /* H */
    int64_t copy_started_ms;

    /* See cascade.h. */
    SILT_VEC(silt_ddl_cascade) cascades;
    bool misses_cascades, is_astray;
    int64_t rests_until_ms;
} silt_tracked;

typedef struct {
    silt_tracked *child;
    silt_ddl_cascade cascade;
} silt_link;

typedef struct {
    SILT_VEC(silt_link) links;
} silt_parent;

typedef struct {
    const silt_mysql_config *config;
    silt_mysql_connection *connection; /* for everything but the binlog and the copies */
    silt_mysql_server server;
    silt_mysql_mapping mapping;
    silt_mysql_json_style json_style;
    silt_charsets charsets;
    silt_pattern *database_pattern, *table_pattern, *excluded_pattern, *shadow_pattern,
        *included_databases, *excluded_databases; /* or NULL */
    silt_feed *feed;

    SILT_VEC(silt_tracked *) tables; /* by stream */
    silt_map by_name, shadows;
    silt_map left_out; /* like `by_name`: the tables that this run does without */
    size_t in_phase[SILT_PHASES];
    SILT_VEC(silt_tracked *) catching_up;
    size_t held_bytes; /* in all decoders */

    silt_tracked *copies[SILT_MAX_COPIES]; /* those that have a copier; else NULL */
    SILT_VEC(silt_mysql_connection *) copy_connections;
    silt_throttle throttle;

    silt_map parents; /* to silt_parent */
    bool may_owe_rereads;
    silt_arena arena;

    /* The reader's last transaction boundary: within a transaction, where that began. */
    silt_mysql_position position;
    silt_mysql_position first_prepared; /* of the XA transactions that are undecided there */
    bool has_prepared;
    silt_lineage lineage;
    uint32_t rows_time; /* of the event that is being read */
    bool has_news;      /* since the last checkpoint */
    bool has_new_shape; /* from the transaction that is being read */
    bool warned_of_statements;
} silt_capture;

/* Connects and checks the server. After a failure too, the capture is to be cleared. */
SILT_CHECKED silt_status silt_capture_open(silt_capture *capture, const silt_mysql_config *config,
                                           silt_error *err);
void silt_capture_clear(silt_capture *capture);

/* Whether a table, or with NULL any in the database, is among those that were asked for. */
bool silt_capture_covers(const silt_capture *capture, const char *database, const char *table);

/* Adds what identifies a table, in the server's letter case, to an empty buffer. */
silt_slice silt_capture_key(const silt_capture *capture, const char *database, const char *table,
                            silt_buf *out);

/* NULL if the table is not covered. One that is new is STALE. */
silt_tracked *silt_capture_track(silt_capture *capture, const char *database, const char *table);
void silt_capture_untrack_last(silt_capture *capture); /* before anything refers to it */
void silt_capture_leave_out_last(silt_capture *capture, const char *why); /* likewise, for good */
void silt_capture_set_phase(silt_capture *capture, silt_tracked *table, silt_phase phase);

static inline bool silt_tracked_takes_rows(const silt_tracked *table) {
    return table->phase == SILT_LIVE || table->phase == SILT_CATCHING_UP;
}

/* Whether the transaction that is being read is still to come for this table. */
static inline bool silt_capture_concerns(const silt_capture *capture, const silt_tracked *table) {
    return table->phase > SILT_WAITING && !silt_mysql_is_before(&capture->position, &table->from);
}

/* Where a reader must start in order to deliver all that commits from the position on. */
static inline const silt_mysql_position *silt_capture_low_water(const silt_capture *capture) {
    return capture->has_prepared ? &capture->first_prepared : &capture->position;
}

/* The current transaction matters to a table that is COPYING. */
void silt_capture_pass(const silt_capture *capture, silt_tracked *table);

bool silt_capture_has_caught_up(const silt_capture *capture); /* with any table */

/* Has the table read again. The reason completes "reading TABLE again: ". */
void silt_capture_invalidate(silt_capture *capture, silt_tracked *table, const char *format, ...)
    SILT_PRINTF(3, 4);

/* The same for every table whose rows the current transaction could change. */
void silt_capture_invalidate_all(silt_capture *capture, const char *reason);

/* Turns SILT_ECONFLICT, from rows that do not fit the table, into a re-read, unless re-reading has
 * not helped. Any other failure gets the table's name. */
SILT_CHECKED silt_status silt_capture_repair(silt_capture *capture, silt_tracked *table,
                                             silt_status status, silt_error *err);

/* The binlog cannot be read from `position`: moves that to the next one that a table needs, or to
 * `end`, and has the tables in between read again. */
SILT_CHECKED silt_status silt_capture_lose_history(silt_capture *capture,
                                                   const silt_mysql_position *end, silt_error *err);

/* Asks the server. SILT_ENOTFOUND: no such table. SILT_EUNSUPPORTED: it cannot be synced, or is not
 * admitted. */
SILT_CHECKED silt_status silt_capture_describe(silt_capture *capture, silt_tracked *table,
                                               silt_ddl_description *description,
                                               silt_stream *stream, silt_error *err);

/* Takes the definition. Rows that are still held under the old one are dropped. */
void silt_capture_define(silt_capture *capture, silt_tracked *table, silt_mysql_table *definition);

silt_decoder_options silt_capture_decoding(silt_capture *capture, const silt_tracked *table,
                                           bool from_binlog);

/* Gets ready for rows under the table's definition, and tells the consumer. It takes the
 * `former_names` and `fills` of `change`, which may be NULL. */
SILT_CHECKED silt_status silt_capture_reshape(silt_capture *capture, silt_tracked *table,
                                              silt_stream *change, silt_error *err);

/* See silt_decoder_add_logged. */
SILT_CHECKED silt_status silt_capture_add_rows(silt_capture *capture, silt_tracked *table,
                                               silt_change change, silt_slice rows,
                                               silt_error *err);
SILT_CHECKED silt_status silt_capture_flush(silt_capture *capture, silt_error *err);

/* Only at a transaction boundary. A table that has caught up becomes LIVE. */
SILT_CHECKED silt_status silt_capture_checkpoint(silt_capture *capture, bool is_last,
                                                 silt_error *err);
