/* Values as Java Paimon spells them. */
#pragma once

#include "column/text.h"

typedef enum {
    SILT_JAVA_CAST,     /* its cast to STRING */
    SILT_JAVA_INTERNAL, /* toString of the object that holds the value, so a DATE is a day number */
} silt_java_spelling;

/* Binary values are their own bytes. Nested values are spelled as by the cast: [1, null],
 * {a -> 1}, {1, x}. */
void silt_value_print_java(const silt_column *column, size_t row, silt_java_spelling spelling,
                           silt_buf *out);

/* By Character.isWhitespace, which leaves out the no-break spaces. */
bool silt_java_is_blank(silt_slice text);
