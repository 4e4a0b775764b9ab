/* Values as Flink's connectors spell them. */
#pragma once

#include "column/text.h"

/* As BigDecimal.toString, which has an exponent if the scale is negative or the value is tiny. */
void silt_spell_big_decimal(silt_i128 unscaled, int32_t scale, silt_buf *out);

/* As toString of the Java object for a value that is neither NULL nor nested: true, 1E-7, 10:15,
 * 2024-02-29T10:15:30.120, 2024-02-29T10:15:00Z. Binary values are their own bytes. */
void silt_spell_as_java_object(const silt_column *column, size_t row, silt_buf *out);
