/* How each column's values are delimited in a row, and the proof that the rows which the server
 * sends have the columns that Silt believes in. A mismatch is SILT_ECONFLICT. */
#pragma once

#include "source/mysql/decode/values.h"

typedef struct {
    uint8_t width;  /* of every value, or 0 if each follows its length */
    uint8_t prefix; /* the bytes of that length, or 0 if it is length-encoded */
} silt_layout;

/* `columns` is a table-map event from its count of columns on. `hidden` BIGINTs follow the others.
 * It tells the codecs which have an old format. */
SILT_CHECKED silt_status silt_layout_of_table_map(silt_codec *codecs, size_t count, size_t hidden,
                                                  silt_slice columns, silt_layout *out,
                                                  silt_error *err);

/* `types` has a code for each column of a result, which gives ENUM and SET as unsigned numbers. */
SILT_CHECKED silt_status silt_layout_of_result(const silt_codec *codecs, size_t count,
                                               silt_slice types, silt_layout *out, silt_error *err);

/* What all rows of a table map or a result have in common. */
typedef struct {
    silt_layout *columns;
    size_t count, hidden;
    size_t first_null_bit;
} silt_row_layout;

/* Finds the cells of the row that starts `at` bytes into `rows`, and gives where it ends. That is
 * past their end if it is cut short. They are followed by SILT_CELL_SLACK. */
size_t silt_layout_split(const silt_row_layout *layout, silt_slice rows, size_t at, silt_cell *out);
