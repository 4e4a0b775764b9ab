/* Silt's library: Flink SQL over Paimon tables, inside your process. Link with -lsilt.
 *
 *     silt_env       a session: catalogs, settings and jobs
 *     silt_reply     what one statement gave: rows, a count or a job
 *     silt_appender  takes the program's own changes, for a view or a table
 *
 * Errors. A call that can fail returns a silt_code and takes a silt_failure last, which it fills
 * in when it fails and which may be NULL. Misuse, such as a NULL handle or a column that does not
 * exist, is SILT_ERR_MISUSE; a getter without a silt_code then gives 0 or NULL. The library never
 * prints or exits, and installs no signal handler. It aborts only if memory runs out or it finds a
 * bug of its own.
 *
 * Ownership. A handle that comes through an out-parameter is yours to close, and is NULL if the
 * call failed. Closing NULL does nothing. Handles may be closed in any order. Pointers that getters
 * give are lent. The library copies what you pass in. All text is UTF-8.
 *
 * Threads. Any thread may call a silt_env function at any time, except that no other call with
 * that handle may be under way when it is closed; statements take turns. A reply, an Arrow stream
 * or an appender is for one thread at a time, which need not be the one that opened it. Callbacks
 * may come on the library's own threads, and must not call the library. A child of fork() must not
 * use it before exec.
 *
 * Compatibility. Later releases add functions, enum values and versions of option structs, and
 * change none. Start each option struct from its _INIT macro. */
#ifndef SILT_SILT_H
#define SILT_SILT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SILT_API __attribute__((visibility("default")))

/* Arrow's C data and stream interfaces, which their specification has every user declare. */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* ---- Errors and the log ---- */

typedef enum {
    SILT_SUCCESS = 0,
    SILT_END = 1,              /* from silt_reply_next: there are no more rows */
    SILT_ERR_MISUSE = 2,       /* the call breaks a rule of this header */
    SILT_ERR_INVALID = 3,      /* a statement, an option or a value is wrong */
    SILT_ERR_UNSUPPORTED = 4,  /* valid elsewhere, but Silt lacks the feature */
    SILT_ERR_NOT_FOUND = 5,    /* no such table, job or file */
    SILT_ERR_EXISTS = 6,       /* the name is taken */
    SILT_ERR_IO = 7,           /* reading or writing has failed */
    SILT_ERR_CORRUPT = 8,      /* stored or received bytes break their format */
    SILT_ERR_CONFLICT = 9,     /* another writer, or a newer run of the job, got there first */
    SILT_ERR_SOURCE = 10,      /* the source database refused */
    SILT_ERR_UNAVAILABLE = 11, /* a server cannot be reached just now */
    SILT_ERR_CANCELLED = 12,   /* stopped on request */
    SILT_ERR_TIMEOUT = 13,     /* the job is still running */
    SILT_ERR_NULL = 14         /* the value is NULL */
} silt_code;

typedef struct {
    silt_code code;
    int line, column; /* in the statement, from 1, with the column in characters; or 0 */
    char message[2048];
    char fix[512]; /* advice, or empty */
} silt_failure;

/* Such as "0.1.0". */
SILT_API const char *silt_library_version(void);

typedef enum {
    SILT_SEVERITY_DEBUG = 0,
    SILT_SEVERITY_INFO = 1,
    SILT_SEVERITY_WARNING = 2,
    SILT_SEVERITY_FATAL = 3 /* the process is about to abort */
} silt_severity;

typedef void silt_log_handler(void *context, silt_severity severity, const char *message);

/* For the whole process; without a handler the log is dropped. Calls come one at a time, and the
 * former handler gets none once this has returned. */
SILT_API void silt_set_log_handler(silt_log_handler *handler, void *context);

/* ---- Running SQL ---- */

typedef struct silt_env silt_env;
typedef struct silt_reply silt_reply;

typedef struct {
    unsigned version;

    /* With a warehouse the session starts in batch mode, in a catalog named `paimon`. With NULL it
     * starts as Flink does: in streaming mode, in `default_catalog`. */
    const char *warehouse;

    /* Takes each line of the `print` connector, without its end; that connector is refused if this
     * is NULL. Several jobs may call it at once. */
    void (*print)(void *context, const char *line, size_t size, bool is_error_stream);
    void *print_context;
} silt_env_options;

#define SILT_ENV_OPTIONS_INIT {1, NULL, NULL, NULL}

/* `options` may be NULL. */
SILT_API silt_code silt_env_open(const silt_env_options *options, silt_env **out,
                                 silt_failure *failure);

/* Stops the jobs and waits for their last commits. To learn whether those succeed, call
 * silt_env_stop_all first. */
SILT_API void silt_env_close(silt_env *env);

/* Runs one statement, whose semicolon is optional. `out` may be NULL if the reply is of no
 * interest. An INSERT in streaming mode returns once its job has started.
 *
 * A session has one query at a time: this is SILT_ERR_MISUSE until the rows of the last one have
 * ended or are closed. Open another silt_env for queries side by side. */
SILT_API silt_code silt_env_execute(silt_env *env, const char *sql, silt_reply **out,
                                    silt_failure *failure);

/* Makes the statement that is running, or the reading of its rows, fail with SILT_ERR_CANCELLED.
 * A batch INSERT that fails so has committed nothing. Jobs and later statements are not affected.
 * It takes a lock, so it is not for a signal handler. */
SILT_API void silt_env_cancel(silt_env *env);

/* ---- Jobs, by the ids of silt_reply_job_id and SHOW JOBS ---- */

typedef enum {
    SILT_STATE_RUNNING = 0,
    SILT_STATE_FINISHED = 1, /* its input has ended */
    SILT_STATE_STOPPED = 2,  /* on request, after a last commit */
    SILT_STATE_FAILED = 3    /* waiting for it gives the reason */
} silt_job_status;

#define SILT_FOREVER (-1)

SILT_API silt_code silt_env_job_status(silt_env *env, const char *job_id, silt_job_status *out,
                                       silt_failure *failure);

/* Gives SILT_SUCCESS once the job has finished or been stopped, its error if it has failed, or
 * SILT_ERR_TIMEOUT. A negative timeout is none. */
SILT_API silt_code silt_env_wait_job(silt_env *env, const char *job_id, int64_t timeout_ms,
                                     silt_failure *failure);

/* Has the job commit what it has read and end, and waits for that. */
SILT_API silt_code silt_env_stop_job(silt_env *env, const char *job_id, silt_failure *failure);

/* The same for all jobs of the session. The error is that of the first one that has failed. */
SILT_API silt_code silt_env_wait_all(silt_env *env, int64_t timeout_ms, silt_failure *failure);
SILT_API silt_code silt_env_stop_all(silt_env *env, silt_failure *failure);

/* ---- Replies ---- */

typedef enum {
    SILT_ROW_INSERT = 0,
    SILT_ROW_UPDATE_BEFORE = 1,
    SILT_ROW_UPDATE_AFTER = 2,
    SILT_ROW_DELETE = 3
} silt_row_kind;

/* "+I", "-U", "+U" or "-D". */
SILT_API const char *silt_row_kind_name(silt_row_kind kind);

/* Ends a query that is still running. A job goes on. */
SILT_API void silt_reply_close(silt_reply *reply);

/* The job that the statement has started, or NULL. Lent until the reply is closed. */
SILT_API const char *silt_reply_job_id(const silt_reply *reply);

/* The rows that a batch INSERT, UPDATE or DELETE has changed. */
SILT_API int64_t silt_reply_changed_rows(const silt_reply *reply);

/* Whether the rows are a stream of changes, which may never end. */
SILT_API bool silt_reply_is_stream(const silt_reply *reply);

/* Columns count from 0; a statement without rows has none. A type is spelt as in SQL, such as
 * "DECIMAL(10, 2) NOT NULL". Lent until the reply is closed. */
SILT_API size_t silt_reply_column_count(const silt_reply *reply);
SILT_API const char *silt_reply_column_name(const silt_reply *reply, size_t column);
SILT_API const char *silt_reply_column_type(const silt_reply *reply, size_t column);

/* Moves to the first or next row, and in a stream waits for it. Gives SILT_END after the last. Rows
 * are computed as they are read, so a query can fail here; it then gives that error again. */
SILT_API silt_code silt_reply_next(silt_reply *reply, silt_failure *failure);

/* Of the current row. Outside a stream, every row is an insert. */
SILT_API silt_row_kind silt_reply_row_kind(const silt_reply *reply);
SILT_API bool silt_reply_is_null(const silt_reply *reply, size_t column);

/* Values of the current row. A column of another type is SILT_ERR_MISUSE, and NULL is
 * SILT_ERR_NULL. */
SILT_API silt_code silt_reply_get_bool(const silt_reply *reply, size_t column, bool *out,
                                       silt_failure *failure);

/* TINYINT, SMALLINT, INT and BIGINT. */
SILT_API silt_code silt_reply_get_int64(const silt_reply *reply, size_t column, int64_t *out,
                                        silt_failure *failure);

/* Any number, as the nearest double. For all digits of a DECIMAL, get its text. */
SILT_API silt_code silt_reply_get_double(const silt_reply *reply, size_t column, double *out,
                                         silt_failure *failure);

/* A TIMESTAMP_LTZ counts from the Unix epoch, a TIMESTAMP or DATE from 1970-01-01 00:00 on its own
 * wall clock, and a TIME from midnight. `nanos` is from 0 to 999,999,999, and may be NULL. */
SILT_API silt_code silt_reply_get_time(const silt_reply *reply, size_t column, int64_t *seconds,
                                       int32_t *nanos, silt_failure *failure);

/* The bytes of a binary or text value. Lent until the next row. */
SILT_API silt_code silt_reply_get_bytes(const silt_reply *reply, size_t column, const void **out,
                                        size_t *size, silt_failure *failure);

/* A value of any type, spelt as the shell's tableau does but for escapes, with a NUL after it. Text
 * can hold NULs itself, which `size` (or NULL) tells. Lent until the next row. */
SILT_API silt_code silt_reply_get_text(silt_reply *reply, size_t column, const char **out,
                                       size_t *size, silt_failure *failure);

typedef enum {
    SILT_FORMAT_TABLEAU = 0,
    SILT_FORMAT_CSV = 1,
    SILT_FORMAT_JSONL = 2
} silt_text_format;

/* Takes whole lines, with a NUL after them. Returning false cancels the query. */
typedef bool silt_text_handler(void *context, const char *text, size_t size);

/* Gives the rows that are left as the text that `silt sql` prints, on this thread and in bounded
 * memory; a stream's come as they arrive. For a statement without rows, a tableau is a line such as
 * "OK". */
SILT_API silt_code silt_reply_render(silt_reply *reply, silt_text_format format,
                                     silt_text_handler *handler, void *context,
                                     silt_failure *failure);

/* The column in which Arrow data has its row kinds: text, as from silt_row_kind_name. */
#define SILT_ROW_KIND_COLUMN "_row_kind"

/* Moves the rows that are left into an Arrow stream, which is yours to release; the reply is still
 * yours to close. A stream of changes gets SILT_ROW_KIND_COLUMN as its last column. The arrays stay
 * valid after everything else is closed. A cancelled query gives ECANCELED. */
SILT_API silt_code silt_reply_to_arrow(silt_reply *reply, struct ArrowArrayStream *out,
                                       silt_failure *failure);

/* ---- The program's own changes ---- */

typedef struct silt_appender silt_appender;

typedef enum {
    SILT_CHANGES_RETRACT = 0,    /* -U and -D repeat, whole, a row that came before */
    SILT_CHANGES_UPSERT = 1,     /* +I and +U replace their key's row; -D needs only the key */
    SILT_CHANGES_INSERT_ONLY = 2 /* only +I */
} silt_changes_mode;

typedef struct {
    unsigned version;
    const char *columns;     /* as in SQL: "name STRING, score INT NOT NULL" */
    const char *primary_key; /* "name", or "day, name"; or NULL, except for upserts */
    silt_changes_mode mode;
    size_t buffer_bytes; /* that a live view holds before its appender waits; 0 for 16 MiB */
} silt_view_options;

#define SILT_VIEW_OPTIONS_INIT {1, NULL, NULL, SILT_CHANGES_RETRACT, 0}

/* Creates a temporary view of the current database, whose changelog is what you append.
 *
 * Until a query or job starts on it, the view keeps every row. If you finish it by then, any
 * number of statements can read it, and in batch mode too if it holds only inserts.
 *
 * Otherwise it becomes live: its rows reach that one statement as they come, and are then
 * forgotten. Appending waits while the buffer is full, so read a query's rows on another thread.
 * Once that statement has ended, appending is SILT_ERR_CANCELLED. */
SILT_API silt_code silt_appender_open_view(silt_env *env, const char *name,
                                           const silt_view_options *options, silt_appender **out,
                                           silt_failure *failure);

/* Writes to a Paimon table, whose name is spelt as in SQL: "shop.`user`". Nothing is visible before
 * a commit. */
SILT_API silt_code silt_appender_open_table(silt_env *env, const char *name, silt_appender **out,
                                            silt_failure *failure);

/* Discards what a table has not committed. Closing a view that is not finished fails its readers,
 * so that half an input is never taken for the whole. */
SILT_API void silt_appender_close(silt_appender *appender);

SILT_API size_t silt_appender_column_count(const silt_appender *appender);
SILT_API const char *silt_appender_column_name(const silt_appender *appender, size_t column);
SILT_API const char *silt_appender_column_type(const silt_appender *appender, size_t column);

/* These set the values of the next row, in any order; a column that is not set is NULL. Values are
 * converted as by INSERT: one that does not fit is SILT_ERR_INVALID, surplus decimals are rounded
 * and surplus fractions of a second are cut. After a failure here, silt_appender_end_row fails in
 * the same way, so it is enough to check that. ARRAY, MAP, MULTISET and ROW values come as Arrow.
 */
SILT_API silt_code silt_appender_set_null(silt_appender *appender, size_t column,
                                          silt_failure *failure);
SILT_API silt_code silt_appender_set_bool(silt_appender *appender, size_t column, bool value,
                                          silt_failure *failure);

/* Both are for any type of number. A fraction does not fit an integer. */
SILT_API silt_code silt_appender_set_int64(silt_appender *appender, size_t column, int64_t value,
                                           silt_failure *failure);
SILT_API silt_code silt_appender_set_double(silt_appender *appender, size_t column, double value,
                                            silt_failure *failure);

/* Counted as by silt_reply_get_time. */
SILT_API silt_code silt_appender_set_time(silt_appender *appender, size_t column, int64_t seconds,
                                          int32_t nanos, silt_failure *failure);

/* For binary columns, and for text that has no NUL at its end. */
SILT_API silt_code silt_appender_set_bytes(silt_appender *appender, size_t column,
                                           const void *bytes, size_t size, silt_failure *failure);

/* For text, or read as by CAST for a boolean, number, date or time: "12.50", "2024-02-29 12:00:00".
 * A fraction does not fit an integer here either. NULL is NULL. */
SILT_API silt_code silt_appender_set_text(silt_appender *appender, size_t column, const char *text,
                                          silt_failure *failure);

/* Appends the row. One that fails is dropped, and the next starts afresh. */
SILT_API silt_code silt_appender_end_row(silt_appender *appender, silt_row_kind kind,
                                         silt_failure *failure);

/* Appends a record batch, which is a struct array, and leaves it yours to release. Its fields match
 * the columns by name. They may include SILT_ROW_KIND_COLUMN, as text or as the numbers of
 * silt_row_kind; without it, the rows are inserts. If a value does not fit, no row is appended. */
SILT_API silt_code silt_appender_add_arrow(silt_appender *appender,
                                           const struct ArrowSchema *schema,
                                           const struct ArrowArray *array, silt_failure *failure);

/* The same for each batch of a stream, which stays yours to release. */
SILT_API silt_code silt_appender_add_arrow_stream(silt_appender *appender,
                                                  struct ArrowArrayStream *stream,
                                                  silt_failure *failure);

/* For a table: makes the rows so far visible and durable, all at once. More may follow. Once the
 * table has refused a write or a commit, every call gives that error. */
SILT_API silt_code silt_appender_commit(silt_appender *appender, silt_failure *failure);

/* Says that no more rows come: a table commits, and a view's readers come to their end. */
SILT_API silt_code silt_appender_finish(silt_appender *appender, silt_failure *failure);

#ifdef __cplusplus
}
#endif

#endif
