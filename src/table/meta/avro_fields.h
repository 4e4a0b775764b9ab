/* What the three kinds of manifest share: their fields' encodings, and their files. */
#pragma once

#include "format/avro.h"
#include "table/meta/file.h"

/* Pieces of Avro schemas. They must stay exactly as Paimon 2.0 writes them: its newer readers
 * depend on the order of fields and on null being a union's first branch. */
#define AVRO_ROOT(fields)                                                                          \
    "{\"type\":\"record\",\"name\":\"record\","                                                    \
    "\"namespace\":\"org.apache.paimon.avro.generated\",\"fields\":["                              \
    "{\"name\":\"_VERSION\",\"type\":\"int\"}" fields "]}"
#define AVRO_RECORD(name, first, type, fields)                                                     \
    "{\"type\":\"record\",\"name\":\"record_" name "\",\"fields\":["                               \
    "{\"name\":\"" first "\",\"type\":" type "}" fields "]}"
#define AVRO_FIELD(name, type) ",{\"name\":\"" name "\",\"type\":" type "}"
#define AVRO_OPTIONAL(name, type)                                                                  \
    ",{\"name\":\"" name "\",\"type\":" AVRO_OR_NULL(type) ",\"default\":null}"
#define AVRO_OR_NULL(type) "[\"null\"," type "]"
#define AVRO_ARRAY(type) "{\"type\":\"array\",\"items\":" type "}"
#define AVRO_INT "\"int\""
#define AVRO_LONG "\"long\""
#define AVRO_BYTES "\"bytes\""
#define AVRO_STRING "\"string\""
#define AVRO_STATS(name)                                                                           \
    AVRO_RECORD(name, "_MIN_VALUES", AVRO_BYTES,                                                   \
                AVRO_FIELD("_MAX_VALUES", AVRO_BYTES)                                              \
                    AVRO_OPTIONAL("_NULL_COUNTS", AVRO_ARRAY(AVRO_OR_NULL(AVRO_LONG))))

/* Reads fields into an arena, and remembers the first that is missing or malformed. */
typedef struct {
    const silt_avro_value *record;
    silt_arena *arena;
    const char *bad_field;
} silt_field_reader;

int64_t silt_take_int(silt_field_reader *reader, const char *name);
int64_t silt_take_count(silt_field_reader *reader, const char *name);        /* not negative */
int64_t silt_take_optional_int(silt_field_reader *reader, const char *name); /* or SILT_ABSENT */
silt_slice silt_take_bytes(silt_field_reader *reader, const char *name);
silt_slice silt_take_optional_bytes(silt_field_reader *reader, const char *name); /* or NULL data */
const char *silt_take_file_name(silt_field_reader *reader, const char *name);
silt_name_list silt_take_names(silt_field_reader *reader, const char *name);
silt_stats silt_take_stats(silt_field_reader *reader, const char *name);

/* Checks `_VERSION` and that every field was there. */
SILT_CHECKED silt_status silt_fields_check(const silt_field_reader *reader,
                                           const silt_avro_value *root, int64_t version,
                                           silt_error *err);

void silt_put_text(silt_buf *out, const char *text);
void silt_put_optional_int(silt_buf *out, int64_t value);
void silt_put_optional_bytes(silt_buf *out, silt_slice value);
void silt_put_names(silt_buf *out, silt_name_list names);
void silt_put_optional_names(silt_buf *out, silt_name_list names);
void silt_put_stats(silt_buf *out, const silt_stats *stats);

/* Reads manifest/NAME, whose size is checked unless it is -1. Errors name the file. */
SILT_CHECKED silt_status silt_manifest_file_read(const silt_layout *layout, const char *name,
                                                 int64_t size, silt_avro_visitor *visit,
                                                 void *context, silt_error *err);

/* PREFIX, a UUID, "-0" and SUFFIX: the form of Paimon's names. */
SILT_FRESH char *silt_unique_name(const char *prefix, const char *suffix);
