/* The parts of the CSV reader: records are split into cells, the top of a file tells which cell is
 * which column, and cells become values. */
#pragma once

#include "format/text/reader.h"

typedef struct {
    silt_slice text; /* without its quotes */
    bool is_quoted, has_escapes;
    bool is_indented; /* spaces before it were trimmed */
} silt_csv_cell;

typedef struct {
    silt_text_reader reader;

    char delimiter[5];
    size_t delimiter_size;
    bool trims;
    bool ends_plain[256], ends_quoted[256]; /* the bytes at which the scan of a cell stops */

    /* The current record. It has no cells if it is a comment or is malformed. */
    SILT_VEC(silt_csv_cell) cells;
    silt_slice text;
    const char *flaw; /* or NULL */
    silt_buf unescaped;

    size_t *places; /* for each column, its cell */
    size_t width;   /* how many cells a record has */
    bool has_header;
} silt_csv_reader;

void silt_csv_use_delimiter(silt_csv_reader *csv, const char *delimiter);

/* Makes the next record the current one. Of a malformed one, just the first line is passed. */
SILT_CHECKED silt_status silt_csv_split(silt_csv_reader *csv, silt_error *err);

silt_slice silt_csv_unescape(silt_csv_reader *csv, const silt_csv_cell *cell);

/* Lent until the next call. */
static inline silt_slice silt_csv_text(silt_csv_reader *csv, const silt_csv_cell *cell) {
    return cell->has_escapes ? silt_csv_unescape(csv, cell) : cell->text;
}

/* Sets the delimiter, `trims`, `places` and `width`, and moves to the first row of data. */
SILT_CHECKED silt_status silt_csv_read_top(silt_csv_reader *csv, silt_error *err);

/* What people's files have in place of a comma. It ends with NULL. */
extern const char *const silt_csv_usual_delimiters[];
