/* Columnar data files, in Paimon's physical types. */
#pragma once

#include "base/zone.h"
#include "column/batch.h"
#include "column/extremes.h"
#include "store/store.h"

typedef enum { SILT_PARQUET, SILT_ORC, SILT_AVRO /* only read */ } silt_file_format;

typedef enum {
    SILT_UNCOMPRESSED,
    SILT_ZSTD,
    SILT_SNAPPY,
    SILT_LZ4,
    SILT_GZIP,
} silt_codec;

const char *silt_file_format_name(silt_file_format format); /* also its extension */

/* By extension; SILT_EUNSUPPORTED for any other. */
SILT_CHECKED silt_status silt_file_format_of(const char *file_name, silt_file_format *out,
                                             silt_error *err);

typedef struct {
    silt_file_format format;
    silt_codec codec;
    int zstd_level;
    int64_t block_bytes; /* of a row group or stripe, which is held in memory, compressed */
    /* ORC's legacy form stores an instant's UTC time as if it were the time in this zone. */
    const silt_zone *instant_zone;
    /* The first columns may repeat later ones, which are listed here and then encoded once. */
    const size_t *repeated;
    size_t repeated_count;
} silt_encoding;

typedef struct silt_file_writer silt_file_writer;

struct silt_file_writer {
    silt_status (*write)(silt_file_writer *self, const silt_batch *batch, silt_error *err);
    /* Moves what is held in memory to the output. NULL where only finishing the file does. */
    silt_status (*end_block)(silt_file_writer *self, silt_error *err);
    int64_t (*size)(silt_file_writer *self); /* estimated, were it finished now */
    silt_status (*finish)(silt_file_writer *self, silt_error *err);
    void (*destroy)(silt_file_writer *self);
    silt_extremes *extremes; /* of each column of Parquet and ORC, once the file is finished */
    /* Adds the blocks of a file of so many rows as they are, if this writer could have written them
     * and they are large. `extremes` leaves them out. NULL if the format cannot. */
    silt_status (*copy)(silt_file_writer *self, silt_input *input, int64_t rows, bool *is_copied,
                        silt_error *err);
};

/* Whether joining it to others would gain readers little. */
static inline bool silt_block_is_large(int64_t rows, int64_t bytes) {
    return rows >= 65536 || bytes >= (int64_t)(2 * SILT_MIB);
}

/* The output is borrowed, and the caller's to finish. */
SILT_CHECKED silt_status silt_file_writer_open(silt_output *output, const silt_encoding *encoding,
                                               const silt_type *schema, silt_file_writer **out,
                                               silt_error *err);
void silt_file_writer_free(silt_file_writer *writer);
SILT_DEFINE_AUTO(silt_file_writer);

typedef struct {
    const silt_type *schema; /* the columns to read, found by name */
    /* For each column NULL, or the name to try when the file lacks the first. May be NULL. */
    const char *const *other_names;
    /* Only the blocks that start in this range of rows; an end of 0 means no end. */
    int64_t first_row, end_row;
    bool starts_within;            /* also the block that holds `first_row` */
    const silt_zone *instant_zone; /* as in silt_encoding */
    bool describes;                /* to get `stored`, of Parquet and ORC */
    /* Java's writers of Parquet store the instant of a local time as INT96, unless told not to. */
    bool is_int96_utc;
} silt_file_request;

typedef struct {
    silt_iter iter;
    int64_t file_rows;
    int64_t position; /* in the file, of the first row of the last batch */
    /* All of the file's columns, as types that they can be read as. One that cannot be read has
     * its own type's name as its description. */
    const silt_type *stored;
} silt_file_iter;

/* Takes the input. Errors name the file. */
SILT_CHECKED silt_status silt_file_read(silt_input *input, silt_file_format format,
                                        const silt_file_request *request, silt_file_iter **out,
                                        silt_error *err);
