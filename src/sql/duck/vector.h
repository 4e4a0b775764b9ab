/* How DuckDB holds Silt's types, and the copying of columns to and from its vectors.
 *
 * Nothing is lost either way, because DuckDB's own types are used only where they are as wide as
 * Flink's. A timestamp finer than microseconds is a HUGEINT of nanoseconds. TIMESTAMP_LTZ is a
 * TIMESTAMP in UTC, so only Silt knows of time zones. A MAP is a list of entries, which may have
 * NULL keys. The fields of a ROW are named f0, f1..., since DuckDB's names ignore case. */
#pragma once

#include "column/column.h"
#include "sql/duck/api.h"

duck_type_id silt_duck_type_id(const silt_type *type);
duck_type silt_duck_type_new(const silt_type *type);
bool silt_duck_type_is(duck_type actual, const silt_type *type);
void silt_duck_type_print(const silt_type *type, silt_buf *out);

/* Bytes in text that are not UTF-8 become U+FFFD, as they do in Java. */
void silt_duck_export(const silt_column *column, size_t start, size_t count, duck_vector to);

/* The vector is flat and holds `type`. */
SILT_FRESH silt_column *silt_duck_import(duck_vector from, const silt_type *type, size_t count);
