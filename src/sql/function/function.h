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
} silt_call;

/* Appends the result for one row, in which no argument is NULL. */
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
     *   t  a date, timestamp or text, as a TIMESTAMP(6) on the session's wall clock
     *   w  the same, or a TIME
     *   x  anything, as the type that all x parameters have in common
     *   c  like x, but text that is compared with a date or time is read as one
     *   e  an element for the first argument, both as their common type */
    const char *parameters;

    /* b BOOLEAN, i INT, l BIGINT, d DOUBLE, s STRING, D DATE, t TIMESTAMP(3), z TIMESTAMP_LTZ(3);
     * of the first argument: 1 its type, A an array of it, K and V an array of its keys or values,
     * + the type of its sum; x the common type; T as the first argument was before it became a t.
     */
    char result;

    /* DuckDB SQL, where $1 to $9 are the arguments, $[SEPARATOR] is all of them, $+ is a list of
     * all but the first, $D is DISTINCT if that was written, and $U is the unit of time. */
    const char *sql;
    silt_kernel *kernel;    /* in place of `sql` */
    double (*math)(double); /* for silt_kernel_math */
    const char *units;      /* the units of time that it takes, between spaces */
    bool divides;           /* fails where its second argument is zero */
    bool is_random;         /* two calls with the same arguments can differ */

    silt_function_class class;
    const char *sql_over; /* when it has OVER, if that differs */
    bool skips_nulls;     /* an aggregate that DuckDB must not be given NULLs for */
};

/* The overloads of a name are neighbours, and the first that fits is used. */
extern const silt_function silt_functions[];
extern const size_t silt_function_count;

const silt_function *silt_function_find(const char *name); /* its first overload, or NULL */

/* Runs the kernel over all rows. A row with a NULL argument gives NULL. */
SILT_CHECKED silt_status silt_function_run(const silt_call *call, const silt_type *type,
                                           silt_column **out, silt_error *err);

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
