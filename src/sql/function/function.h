/* Flink's functions and operators, and how each is computed: by a DuckDB expression where that
 * gives Flink's answer, and otherwise by a kernel of Silt's own over columns. What is not in the
 * table does not exist: no name is passed through to DuckDB. */
#pragma once

#include "base/zone.h"
#include "column/column.h"

typedef struct silt_function silt_function;

typedef struct {
    const silt_function *function;
    const silt_column *const *args;
    size_t arg_count, rows;
    const silt_zone *zone;
    struct silt_memo *memo; /* silt_function_run's to set */
} silt_call;

/* Appends the result for one row, in which no argument is NULL unless the function takes those. */
typedef silt_status silt_kernel(const silt_call *call, size_t row, silt_column *out,
                                silt_error *err);

typedef enum { SILT_SCALAR, SILT_AGGREGATE, SILT_ANALYTIC /* needs OVER */ } silt_function_class;

struct silt_function {
    const char *name;

    /* A letter for each parameter; a final * lets the last one repeat. NULL for the functions
     * that only the binder calls, with arguments that it has checked.
     *   a  anything                  b  BOOLEAN               s  text          y  binary
     *   S  any scalar, as text       i  an integer, as BIGINT n  a number      f  FLOAT or DOUBLE
     *   d  a number, as DOUBLE       A  an ARRAY              M  a MAP         L  any collection
     *   I  an integer, as it is      T  an ARRAY of text      w  a date, time or timestamp
     *   t  a date, timestamp or text, as a TIMESTAMP(6) on the session's wall clock
     *   x  anything, as the type that all x parameters have in common
     *   X  like x, but only an ARRAY; Y only a MAP; B only text or binary
     *   c  like x, but text that is compared with a date or time is read as one
     *   e  an element for the first argument, both as their common type */
    const char *parameters;

    /* b BOOLEAN, i INT, l BIGINT, d DOUBLE, s STRING, y BYTES, D DATE, t TIMESTAMP(3),
     * z TIMESTAMP_LTZ(3), S ARRAY<STRING>, m MAP<STRING, STRING>, x the common type;
     * C a CHAR and W a VARCHAR of the length `variant`; | the first two texts joined;
     * M a map from the elements of two arrays;
     * of the first argument: 1 its type, v the same but of varying length, A an array of it,
     * e its element, K, V and E an array of its keys, values or entries, + the type of its sum. */
    char result;

    /* DuckDB SQL, where $1 to $9 are the arguments, $[SEPARATOR] is all of them, $+ is a list of
     * all but the first, and $D is DISTINCT if that was written. */
    const char *sql;
    const char *sql_for_floats; /* if that differs */
    silt_kernel *kernel;        /* in place of `sql` */
    /* May fill `out`, which has room, with what the kernel would give for all rows. */
    void (*shortcut)(const silt_call *call, silt_column *out);
    double (*math)(double); /* for silt_kernel_math */
    int variant;            /* tells apart the functions that share a kernel */
    bool takes_nulls;       /* its kernel is given the rows with a NULL argument too */
    bool never_null;        /* whatever its arguments are */
    bool may_be_null;       /* even if no argument is */
    bool divides;           /* fails where its second argument is zero */
    bool is_partial;        /* fails on other ordinary data */
    bool is_random;         /* two calls with the same arguments can differ */
    /* The generator of one call with a constant seed, which has a copy of this struct. */
    _Atomic uint64_t *generator;

    silt_function_class class;
    const char *sql_over; /* when it has OVER, if that differs */
    bool skips_nulls;     /* an aggregate that DuckDB must not be given NULLs for */
};

/* The overloads of a name are neighbours, and the first that fits is used. */
extern const silt_function silt_functions[];
extern const size_t silt_function_count;

const silt_function *silt_function_find(const char *name); /* its first overload, or NULL */

/* The state of Java's random generator for a seed. */
uint64_t silt_random_state(int64_t seed);

/* Runs the kernel over all rows. */
SILT_CHECKED silt_status silt_function_run(const silt_call *call, const silt_type *type,
                                           silt_column **out, silt_error *err);

/* Units of time. Kernels take one as a BIGINT argument. */

typedef enum {
    SILT_UNIT_MILLENNIUM,
    SILT_UNIT_CENTURY,
    SILT_UNIT_DECADE,
    SILT_UNIT_YEAR,
    SILT_UNIT_QUARTER,
    SILT_UNIT_MONTH,
    SILT_UNIT_WEEK,
    SILT_UNIT_DAY,
    SILT_UNIT_HOUR,
    SILT_UNIT_MINUTE,
    SILT_UNIT_SECOND,
    SILT_UNIT_MILLISECOND,
    SILT_UNIT_MICROSECOND,
    SILT_UNIT_NANOSECOND,
    /* These have no length. */
    SILT_UNIT_ISOYEAR,
    SILT_UNIT_DOY,
    SILT_UNIT_DOW,
    SILT_UNIT_ISODOW,
    SILT_UNIT_EPOCH,
} silt_time_unit;

typedef struct {
    const char *name;
    int64_t months, nanos; /* its length is one of these */
} silt_time_unit_facts;

extern const silt_time_unit_facts silt_time_units[];

silt_time_unit silt_time_unit_find(const char *name); /* it must be one */

/* Casts */

typedef enum {
    SILT_CAST_ASSIGN,   /* implicit, or into a table: overflow is an error, and text is not cut */
    SILT_CAST_EXPLICIT, /* CAST: integers wrap, DECIMAL overflows to NULL, text is cut or padded */
    SILT_CAST_TRY,      /* TRY_CAST: the same, with NULL in place of an error */
} silt_cast_mode;

/* The type of a NULL that nothing has given one yet. It prints, and is stored, as text. */
const silt_type *silt_null_type(void);

bool silt_sql_cast_exists(const silt_type *from, const silt_type *to);
SILT_CHECKED silt_status silt_sql_cast(const silt_column *column, const silt_type *to,
                                       silt_cast_mode mode, const silt_zone *zone,
                                       silt_column **out, silt_error *err);
