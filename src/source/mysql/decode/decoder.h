/* Turns one table's rows, as the server sends them, into change batches.
 *
 * It works in two passes. As rows arrive, it keeps their bytes and notes where each value lies.
 * When a batch is due, it decodes one column at a time, with a function that was chosen when the
 * decoder was made. SILT_ECONFLICT always means that the table is not as its definition says. */
#pragma once

#include "column/batch.h"
#include "source/mysql/decode/charset.h"
#include "source/mysql/decode/json.h"
#include "source/mysql/schema/table.h"

typedef struct silt_decoder silt_decoder;

/* What these point to outlives the decoder. */
typedef struct {
    const char *name; /* for messages */
    const silt_mysql_table *table;
    const silt_mysql_mapping *mapping;
    silt_charsets *charsets;
    silt_mysql_json_style json_style;
    bool from_binlog;   /* or from results */
    bool before_images; /* see silt_feed_options */
} silt_decoder_options;

SILT_CHECKED silt_status silt_decoder_new(const silt_decoder_options *options, silt_decoder **out,
                                          silt_error *err);
void silt_decoder_free(silt_decoder *decoder);
SILT_DEFINE_AUTO(silt_decoder);

/* Before rows: the columns of their table map, or the types of their result. See layout.h. */
SILT_CHECKED silt_status silt_decoder_expect(silt_decoder *decoder, silt_slice columns,
                                             silt_error *err);

/* Whether the rows that are held came with other columns, and so must be taken before that. */
bool silt_decoder_holds_other_rows(const silt_decoder *decoder, silt_slice columns);

SILT_CHECKED silt_status silt_decoder_add_selected(silt_decoder *decoder, silt_slice row,
                                                   silt_error *err);

/* Lends a value of the row that was just added, as it came. */
silt_slice silt_decoder_last_value(const silt_decoder *decoder, size_t column);

/* For a decoder of results: one row, value by value. One without data is NULL. */
void silt_decoder_add_values(silt_decoder *decoder, const silt_slice *values);

/* `rows` is a rows event from its count of columns on. An update is SILT_UPDATE_AFTER. */
SILT_CHECKED silt_status silt_decoder_add_logged(silt_decoder *decoder, silt_change change,
                                                 silt_slice rows, silt_error *err);

/* Gives this time to the rows that have none yet. The times are taken just before the rows. */
void silt_decoder_stamp(silt_decoder *decoder, uint32_t seconds);
silt_column *silt_decoder_take_times(silt_decoder *decoder);

bool silt_decoder_is_full(const silt_decoder *decoder);

/* How many of all its updates have changed the key. */
uint64_t silt_decoder_key_changes(const silt_decoder *decoder);

/* Gives the rows that were added, or NULL if there are none. They are gone even if it fails. */
SILT_CHECKED silt_status silt_decoder_take(silt_decoder *decoder, silt_batch **out,
                                           silt_error *err);

/* It keeps the memory of those for the next rows, until it is trimmed. */
size_t silt_decoder_memory(const silt_decoder *decoder);
void silt_decoder_trim(silt_decoder *decoder); /* once they are taken */
