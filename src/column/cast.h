/* Conversions between types, with the results of Paimon's schema evolution. */
#pragma once

#include "base/zone.h"
#include "column/batch.h"

/* Every value of `from` has an equal one in `to`, within one family of types. */
bool silt_type_widens_to(const silt_type *from, const silt_type *to);

/* The same across families too: into a type of numbers that is exact enough, from a DATE to a
 * TIMESTAMP, and into STRING. For types that are not nested. A longer CHAR or BINARY would pad. */
bool silt_cast_is_lossless(const silt_type *from, const silt_type *to);
bool silt_cast_exists(const silt_type *from, const silt_type *to);

/* Whether an integer type, or a DECIMAL at its own scale, has room for the value. */
bool silt_type_holds(const silt_type *type, silt_i128 unscaled);

/* A value that `to` cannot hold is an error, except that text and binary are cut to length, CHAR
 * and BINARY are padded to it, and fractions are dropped as in SQL. Nullability is not checked. The
 * fields of rows match by position. Values that need no change are shared, not copied, so the
 * result's own type may differ from `to` in all that silt_type_same_values ignores. */
SILT_CHECKED silt_status silt_column_cast(const silt_column *column, const silt_type *to,
                                          const silt_zone *zone, silt_column **out,
                                          silt_error *err);

/* The same for a column that was stored as `from`, matching the fields of rows by their ids. A
 * field that `from` lacks is NULL. It also knows the few casts that only Paimon's evolution has. */
SILT_CHECKED silt_status silt_column_evolve(const silt_column *column, const silt_type *from,
                                            const silt_type *to, const silt_zone *zone,
                                            silt_column **out, silt_error *err);

/* Casts column i to field i of `schema`. */
SILT_CHECKED silt_status silt_batch_cast(const silt_batch *batch, const silt_type *schema,
                                         const silt_zone *zone, silt_batch **out, silt_error *err);

/* Appends what the double's shortest spelling gives. False if that does not fit. */
bool silt_add_double_as_decimal(silt_column *to, double value);
