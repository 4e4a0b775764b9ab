/* Avro object containers, as far as Paimon's files need them. Records are read by the schema
 * in the file and their fields found by name, so fields may come and go between releases. */
#pragma once

#include "base/vec.h"

#define SILT_AVRO_MAX_BLOCK_BYTES (256 * SILT_MIB) /* decompressed */

typedef enum {
    SILT_AVRO_NULL,
    SILT_AVRO_INTEGER, /* int, long, boolean */
    SILT_AVRO_BYTES,   /* bytes, string, float, double, fixed */
    SILT_AVRO_ARRAY,   /* also a map, as records of a key and a value */
    SILT_AVRO_RECORD,
} silt_avro_kind;

/* A union stands for its branch. */
typedef struct silt_avro_value {
    silt_avro_kind kind;
    const char *name; /* in a record */
    int64_t integer;
    silt_slice bytes;
    struct silt_avro_value *items;
    size_t count;
} silt_avro_value;

/* A field that is absent, or asked of something other than a record, is null. */
const silt_avro_value *silt_avro_field(const silt_avro_value *record, const char *name);

/* The value lives until the call returns. */
typedef silt_status silt_avro_visitor(void *context, const silt_avro_value *value, silt_error *err);

SILT_CHECKED silt_status silt_avro_read(silt_slice file, silt_avro_visitor *visit, void *context,
                                        silt_error *err);

/* The same a block at a time. Both calls move `file` past what they read. */
typedef struct silt_avro_reader silt_avro_reader;

SILT_CHECKED silt_status silt_avro_open(silt_slice *file, silt_avro_reader **out, silt_error *err);
SILT_CHECKED silt_status silt_avro_read_block(silt_avro_reader *reader, silt_slice *file,
                                              silt_avro_visitor *visit, void *context,
                                              silt_error *err);
void silt_avro_reader_free(silt_avro_reader *reader);
SILT_DEFINE_AUTO(silt_avro_reader);

ssize_t silt_avro_find_field(const silt_avro_reader *reader, const char *name); /* or -1 */

/* A block's records and its whole size, from this many of its first bytes. */
enum { SILT_AVRO_BLOCK_START = 20 };
bool silt_avro_measure_block(silt_slice start, int64_t *records, int64_t *size);

/* Avro has no checksum, and a file may end after any block. So Silt's headers have this key, whose
 * value is silt_avro_checksum of the file. */
#define SILT_AVRO_CHECKSUM_KEY "silt.crc32"
enum { SILT_AVRO_CHECKSUM_SIZE = 8 };

/* The CRC-32, in hex, of all but the value itself, which is at `offset`. */
void silt_avro_checksum(silt_slice file, size_t offset, char out[SILT_AVRO_CHECKSUM_SIZE + 1]);

typedef enum {
    SILT_AVRO_ZSTD,
    SILT_AVRO_SNAPPY,
    SILT_AVRO_DEFLATE,
    SILT_AVRO_UNCOMPRESSED
} silt_avro_codec;

/* Writes a container into `file`. Encode each record into `block`, then call
 * silt_avro_end_record. */
typedef struct {
    silt_avro_codec codec;
    silt_buf file, block;
    int64_t block_records;
    uint64_t marker[2];
    size_t checksum_offset;
} silt_avro_writer;

void silt_avro_begin(silt_avro_writer *writer, const char *schema, silt_avro_codec codec);
void silt_avro_end_record(silt_avro_writer *writer);
silt_slice silt_avro_finish(silt_avro_writer *writer);
void silt_avro_writer_clear(silt_avro_writer *writer);

/* Also an int, a union's branch, and the count before (and 0 after) an array's items. */
void silt_avro_add_long(silt_buf *out, int64_t value);
void silt_avro_add_bytes(silt_buf *out, silt_slice value);
