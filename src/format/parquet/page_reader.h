/* The pages of a column chunk, checked and decompressed. SILT_EUNSUPPORTED says that the chunk is
 * one for the library to read. */
#pragma once

#include "format/data_file.h"

/* What the columns of a file share. They are read by one thread at a time. */
typedef struct {
    silt_input *input;
    struct ZSTD_DCtx_s *zstd; /* made on first use */
} silt_page_source;

void silt_page_source_clear(silt_page_source *source);

/* As the file's footer has it. */
typedef struct {
    silt_codec codec; /* none, zstd or Snappy */
    int64_t offset, size, uncompressed_size;
} silt_chunk_place;

/* The numbers are Parquet's. */
typedef enum {
    SILT_PAGE_PLAIN = 0,
    SILT_PAGE_PLAIN_DICTIONARY = 2,
    SILT_PAGE_RLE = 3,
    SILT_PAGE_RLE_DICTIONARY = 8,
} silt_page_encoding;

typedef struct {
    bool is_dictionary;
    size_t count; /* of values, with the NULLs */
    int64_t encoding, level_encoding;
    silt_slice bytes; /* lent until the next page, with SILT_SLACK more that may be read */
} silt_stored_page;

typedef struct {
    silt_page_source *source;
    silt_chunk_place place; /* of what has not been fetched */
    silt_buf fetched, page;
    size_t used; /* of `fetched` */
} silt_page_reader;

SILT_CHECKED silt_status silt_page_reader_start(silt_page_reader *pages, silt_page_source *source,
                                                silt_chunk_place place, silt_error *err);
SILT_CHECKED silt_status silt_page_reader_next(silt_page_reader *pages, silt_stored_page *out,
                                               silt_error *err);
void silt_page_reader_clear(silt_page_reader *pages);
