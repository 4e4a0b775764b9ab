/* Decodes a column that is not nested straight into Silt's storage. It knows what Paimon's writers
 * make: version 1 pages, plain or with a dictionary. At anything else, and at damage, it gives up
 * with SILT_EUNSUPPORTED, and the library reads on or says what is wrong. */
#pragma once

#include "format/parquet/page_reader.h"

typedef enum {
    SILT_FLAT_SAME,    /* as the storage has them, or BYTE_ARRAY */
    SILT_FLAT_INT32,   /* for another width of integer */
    SILT_FLAT_MILLIS,  /* INT64, for microseconds */
    SILT_FLAT_DECIMAL, /* big-endian, of a fixed length */
} silt_flat_form;

typedef struct {
    const silt_type *type;
    silt_flat_form form;
    size_t width; /* of a stored value, if it is fixed */
    bool is_optional;
} silt_flat_layout;

typedef struct silt_flat_reader silt_flat_reader;

SILT_FRESH silt_flat_reader *silt_flat_reader_new(silt_flat_layout layout);
void silt_flat_reader_free(silt_flat_reader *reader);

SILT_CHECKED silt_status silt_flat_start(silt_flat_reader *reader, silt_page_source *source,
                                         silt_chunk_place place, silt_error *err);

/* Right after the start: the size of the longest text in the chunk's dictionary, or 0. */
size_t silt_flat_longest_entry(const silt_flat_reader *reader);

/* Gives the next rows, of which there are SILT_BATCH_ROWS at most. */
SILT_CHECKED silt_status silt_flat_read(silt_flat_reader *reader, size_t rows, silt_column **out,
                                        silt_error *err);
