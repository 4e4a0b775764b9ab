/* Turns text in a MySQL character set into UTF-8, exactly as the server would.
 *
 * MySQL's sets are not the standard ones (its latin1 fills the gaps of Windows-1252, its sjis keeps
 * the backslash), so the tables come from the server itself, once for each set that is met. */
#pragma once

#include "base/map.h"
#include "source/mysql/client/connection.h"

typedef struct silt_charset silt_charset;

/* The zero value, with a connection, is an empty cache. */
typedef struct {
    silt_mysql_connection *connection; /* opened when it is needed */
    silt_map by_name, by_collation;
} silt_charsets;

void silt_charsets_clear(silt_charsets *charsets);

/* Both lend. Unicode's encodings and "binary" are found by name without the server. */
SILT_CHECKED silt_status silt_charsets_find(silt_charsets *charsets, const char *name,
                                            const silt_charset **out, silt_error *err);
SILT_CHECKED silt_status silt_charsets_of_collation(silt_charsets *charsets, uint16_t collation,
                                                    const silt_charset **out, silt_error *err);

int32_t silt_charset_max_bytes(const silt_charset *charset); /* of one character */
bool silt_charset_is_verbatim(const silt_charset *charset);  /* UTF-8 or binary */

/* A character that Unicode lacks becomes ?, as it does in the server. */
void silt_charset_decode(const silt_charset *charset, silt_slice text, silt_buf *out);

/* False if the text has such a character, or one of two that are the same in Unicode. */
bool silt_charset_round_trips(const silt_charset *charset, silt_slice text);
