/* Turns the raw values of one MySQL column into a column of the lake's type. The first copy and the
 * binlog share these functions wherever their encodings agree, which keeps their results equal. */
#pragma once

#include "column/column.h"
#include "source/mysql/decode/cells.h"
#include "source/mysql/decode/charset.h"
#include "source/mysql/decode/decimal.h"
#include "source/mysql/decode/json.h"
#include "source/mysql/schema/table.h"

typedef struct silt_codec silt_codec;

/* `out` is empty, and has room for a value of each cell. SILT_ECONFLICT: a value does not fit the
 * column as it is known, so that must be read again. */
typedef silt_status silt_decode_fn(silt_codec *codec, silt_cells cells, silt_column *out,
                                   silt_error *err);

struct silt_codec {
    silt_decode_fn *decode;
    const silt_mysql_column *column;
    const char *table; /* for messages */
    bool from_binlog, is_key;
    bool is_old_format;            /* of a date or time, by the last table map */
    bool as_paimon;                /* the mapping is that of Paimon's actions */
    const silt_type *decoded_type; /* if the values are respelt afterwards; else NULL */
    const silt_charset *charset;   /* for a string */
    const silt_zone *zone;         /* for a TIMESTAMP that becomes a wall-clock reading */
    silt_mysql_json_style json_style;
    silt_mysql_decimal_plan decimal; /* for a DECIMAL that becomes a number */
    bool has_twin_labels;            /* in a key */
    bool has_warned;
};

/* `what` completes "the column holds ". */
void silt_codec_warn_once(silt_codec *codec, const char *what);

int64_t silt_codec_time(const silt_codec *codec, silt_slice value); /* a TIME, in microseconds */

/* For a codec whose other members are set. */
silt_decode_fn *silt_codec_choose(const silt_codec *codec, const silt_type *type);

/* For a decoded column of text. MySQL 5.7 lets surrogates into UTF-8, for which readers of Parquet
 * reject a whole file. */
SILT_CHECKED silt_status silt_codec_mend_text(silt_codec *codec, silt_column *text,
                                              silt_error *err);
