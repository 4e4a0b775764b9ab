/* Lays the values of one leaf out as pages, before compression. Pages are of version 1, and hold
 * plain values or indices into a dictionary: Paimon 0.9 reads nothing else. */
#pragma once

#include "column/extremes.h"
#include "format/parquet/levels.h"

typedef struct silt_pages silt_pages;

SILT_FRESH silt_pages *silt_pages_new(const silt_type *type, const silt_level_step *path,
                                      size_t steps);
void silt_pages_free(silt_pages *pages);

/* Takes rows from `*row` on, and advances it, until the column ends or the page is full. False for
 * a NULL that is not allowed. */
SILT_CHECKED bool silt_pages_add(silt_pages *pages, const silt_column *column, size_t *row);
bool silt_pages_is_full(const silt_pages *pages);
size_t silt_pages_held_bytes(const silt_pages *pages);

typedef struct {
    size_t count; /* of levels; 0 if there was no page to end */
    bool has_indices;
} silt_page;

/* Replaces the contents of `out` with the open page. `is_last` is of the row group. */
silt_page silt_pages_end_page(silt_pages *pages, bool is_last, silt_buf *out);

typedef struct {
    const silt_type *type;
    size_t dictionary_count; /* 0 if there is none */
    silt_extremes extremes;  /* the caller's. Each place without a value counts as a NULL. */
} silt_chunk_summary;

/* After a row group's last page. Replaces the contents of `out` with the dictionary's page. */
silt_chunk_summary silt_pages_end_chunk(silt_pages *pages, silt_buf *out);
