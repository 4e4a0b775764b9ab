/* Prints MySQL's binary JSON, which the binlog holds, byte for byte as the server prints it in the
 * results that the first copy reads. */
#pragma once

#include "base/buf.h"

/* Where versions of the server differ. */
typedef struct {
    bool marks_doubles;          /* 2.0, not 2 */
    bool escapes_unit_separator; /* U+001F, like the other control characters */
    bool escapes_base64_breaks;
} silt_mysql_json_style;

/* A query, and the style of the server that answered it with this text. */
#define SILT_MYSQL_JSON_PROBE                                                                      \
    "SELECT JSON_ARRAY(2e0, CHAR(31 USING utf8mb4), CAST(REPEAT('a', 60) AS BINARY))"
silt_mysql_json_style silt_mysql_json_style_of(const char *answer);

/* False if the document is damaged. */
bool silt_mysql_json_print(silt_slice document, silt_mysql_json_style style, silt_buf *out);
