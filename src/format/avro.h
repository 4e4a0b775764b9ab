/* Avro object containers, as far as Paimon's manifests need them. Records are read by the schema
 * in the file and their fields found by name, so fields may come and go between releases. */
#pragma once

#include "base/vec.h"

typedef enum {
    SILT_AVRO_NULL,
    SILT_AVRO_INTEGER, /* int, long, boolean */
    SILT_AVRO_BYTES,   /* bytes, string, float, double, fixed */
    SILT_AVRO_ARRAY,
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

/* Writes a container with the zstandard codec into `file`. Encode each record into `block`, then
 * call silt_avro_end_record. */
typedef struct {
    silt_buf file, block;
    int64_t block_records;
    uint64_t marker[2];
} silt_avro_writer;

void silt_avro_begin(silt_avro_writer *writer, const char *schema);
void silt_avro_end_record(silt_avro_writer *writer);
silt_slice silt_avro_finish(silt_avro_writer *writer);
void silt_avro_writer_clear(silt_avro_writer *writer);

/* Also an int, a union's branch, and the count before (and 0 after) an array's items. */
void silt_avro_add_long(silt_buf *out, int64_t value);
void silt_avro_add_bytes(silt_buf *out, silt_slice value);
