#include <snappy-c.h>
#include <stdatomic.h>
#include <zlib.h>
#include <zstd.h>

#include "base/crc32.h"
#include "base/json.h"
#include "column/type.h"
#include "format/avro.h"

#define MAX_KEPT_SCHEMA_SIZE (16 * SILT_KIB)
#define MAX_SPARE_SIZE (4 * SILT_MIB)
#define TOO_LARGE_CURE                                                                             \
    "unless the file is damaged, have Flink or Spark rewrite the table as Parquet"
/* A level of a table's types takes up to four: a map as an array of records, with their unions. */
enum { MAX_DEPTH = 4 * SILT_MAX_TYPE_DEPTH, MARKER_SIZE = 16, MAX_RECORD_VALUES = 4 << 20 };

typedef struct node {
    enum {
        NODE_NULL,
        NODE_VARINT,
        NODE_BOOLEAN,
        NODE_FIXED,
        NODE_SIZED,
        NODE_ARRAY,
        NODE_RECORD,
        NODE_UNION
    } kind;
    const char *name; /* as a field */
    struct node *parts;
    size_t count; /* of parts, or of a fixed type's bytes */
} node;

static bool compile(const json_t *schema, int depth, silt_arena *arena, node *out);

static bool compile_parts(const json_t *list, int depth, silt_arena *arena, node *out) {
    out->count = json_array_size(list);
    out->parts = SILT_ARENA_NEW(arena, node, out->count);
    for (size_t i = 0; i < out->count; i++) {
        const json_t *part = json_array_get(list, i);
        if (out->kind == NODE_RECORD) {
            out->parts[i].name = silt_json_text(part, "name");
            if (!out->parts[i].name) return false;
            part = json_object_get(part, "type");
        }
        if (!compile(part, depth + 1, arena, &out->parts[i])) return false;
    }
    return out->count > 0;
}

static bool compile(const json_t *schema, int depth, silt_arena *arena, node *out) {
    static const node primitives[] = {
        {NODE_NULL, "null", NULL, 0},   {NODE_VARINT, "int", NULL, 0},
        {NODE_VARINT, "long", NULL, 0}, {NODE_BOOLEAN, "boolean", NULL, 0},
        {NODE_FIXED, "float", NULL, 4}, {NODE_FIXED, "double", NULL, 8},
        {NODE_SIZED, "bytes", NULL, 0}, {NODE_SIZED, "string", NULL, 0},
    };
    if (depth > MAX_DEPTH) return false;
    if (json_is_array(schema)) {
        out->kind = NODE_UNION;
        return compile_parts(schema, depth, arena, out);
    }
    const char *type =
        json_is_object(schema) ? silt_json_text(schema, "type") : json_string_value(schema);
    if (!type) return false;
    if (strcmp(type, "record") == 0) {
        out->kind = NODE_RECORD;
        return compile_parts(json_object_get(schema, "fields"), depth, arena, out);
    }
    if (strcmp(type, "array") == 0) {
        out->kind = NODE_ARRAY;
        out->parts = SILT_ARENA_NEW(arena, node, 1);
        return compile(json_object_get(schema, "items"), depth + 1, arena, out->parts);
    }
    if (strcmp(type, "map") == 0) {
        node *entry = SILT_ARENA_NEW(arena, node, 3);
        entry[0] = (node){NODE_RECORD, NULL, &entry[1], 2};
        entry[1] = (node){NODE_SIZED, "key", NULL, 0};
        entry[2].name = "value";
        out->kind = NODE_ARRAY;
        out->parts = entry;
        return compile(json_object_get(schema, "values"), depth + 1, arena, &entry[2]);
    }
    for (size_t i = 0; i < SILT_COUNT(primitives); i++) {
        if (strcmp(type, primitives[i].name) != 0) continue;
        out->kind = primitives[i].kind;
        out->count = primitives[i].count;
        return true;
    }
    return false;
}

static bool take(silt_slice *input, size_t size, silt_slice *out) {
    if (size > input->size) return false;
    *out = (silt_slice){input->data, size};
    *input = (silt_slice){input->data + size, input->size - size};
    return true;
}

static bool take_long(silt_slice *input, int64_t *out) {
    uint64_t zigzag = 0;
    silt_slice byte;
    for (int shift = 0; shift < 64 && take(input, 1, &byte); shift += 7) {
        zigzag |= (uint64_t)(*byte.data & 0x7f) << shift;
        if (*byte.data & 0x80) continue;
        *out = (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
        return true;
    }
    return false;
}

static bool take_sized(silt_slice *input, silt_slice *out) {
    int64_t size = 0;
    return take_long(input, &size) && take(input, (size_t)size, out);
}

/* The number of items in the next block of an array or map; 0 at its end. */
static bool take_count(silt_slice *input, size_t *out) {
    int64_t count = 0, size = 0;
    if (!take_long(input, &count) || (count < 0 && !take_long(input, &size))) return false;
    *out = count < 0 ? -(size_t)count : (size_t)count;
    return *out <= input->size;
}

typedef struct {
    silt_slice input;
    silt_arena arena;
    size_t values;
} decoder;

static bool decode(decoder *self, const node *type, silt_avro_value *out);

static bool decode_array(decoder *self, const node *item, silt_avro_value *out) {
    SILT_AUTO_VEC SILT_VEC(silt_avro_value) items = {0};
    for (size_t count = 1; count;) {
        if (!take_count(&self->input, &count)) return false;
        for (size_t i = 0; i < count; i++) {
            silt_avro_value value = {0};
            if (!decode(self, item, &value)) return false;
            SILT_PUSH(&items, value);
        }
    }
    out->kind = SILT_AVRO_ARRAY;
    out->count = items.count;
    out->items = (void *)silt_arena_copy(&self->arena, items.items, items.count * sizeof *out);
    return true;
}

static bool decode(decoder *self, const node *type, silt_avro_value *out) {
    if (++self->values > MAX_RECORD_VALUES) return false;
    int64_t branch = 0;
    switch (type->kind) {
    case NODE_NULL: return true;
    case NODE_VARINT: out->kind = SILT_AVRO_INTEGER; return take_long(&self->input, &out->integer);
    case NODE_BOOLEAN:
        if (!take(&self->input, 1, &out->bytes)) return false;
        out->kind = SILT_AVRO_INTEGER;
        out->integer = *out->bytes.data != 0;
        return true;
    case NODE_FIXED:
        out->kind = SILT_AVRO_BYTES;
        return take(&self->input, type->count, &out->bytes);
    case NODE_SIZED: out->kind = SILT_AVRO_BYTES; return take_sized(&self->input, &out->bytes);
    case NODE_ARRAY: return decode_array(self, type->parts, out);
    case NODE_UNION:
        return take_long(&self->input, &branch) && (size_t)branch < type->count &&
               decode(self, &type->parts[branch], out);
    case NODE_RECORD:
        out->kind = SILT_AVRO_RECORD;
        out->count = type->count;
        out->items = SILT_ARENA_NEW(&self->arena, silt_avro_value, type->count);
        for (size_t i = 0; i < type->count; i++) {
            out->items[i].name = type->parts[i].name;
            if (!decode(self, &type->parts[i], &out->items[i])) return false;
        }
        return true;
    }
    return false;
}

const silt_avro_value *silt_avro_field(const silt_avro_value *record, const char *name) {
    static const silt_avro_value null = {0};
    for (size_t i = 0; record->kind == SILT_AVRO_RECORD && i < record->count; i++) {
        if (strcmp(record->items[i].name, name) == 0) return &record->items[i];
    }
    return &null;
}

/* Stops once `out` is over the limit of a block. */
typedef bool unpacker(silt_slice packed, silt_buf *out);

static size_t next_room(const silt_buf *out) {
    return SILT_MIN(SILT_MAX(out->size, 16 * SILT_KIB), SILT_AVRO_MAX_BLOCK_BYTES + 1 - out->size);
}

static bool unpack_null(silt_slice packed, silt_buf *out) {
    silt_buf_add_slice(out, packed);
    return true;
}

/* Making a context takes longer than reading a small manifest. */
static ZSTD_DCtx *_Atomic spare_zstd;

static bool unpack_zstd(silt_slice packed, silt_buf *out) {
    ZSTD_DCtx *zstd = atomic_exchange(&spare_zstd, NULL);
    if (!zstd) zstd = ZSTD_createDCtx();
    SILT_ASSERT(zstd);
    ZSTD_inBuffer input = {packed.data, packed.size, 0};
    size_t hint = 1;
    for (bool stuck = false; (hint || input.pos < input.size) && !stuck;) {
        size_t room = next_room(out);
        ZSTD_outBuffer output = {silt_buf_reserve(out, room), room, 0};
        hint = ZSTD_decompressStream(zstd, &output, &input);
        out->size += output.pos;
        stuck = ZSTD_isError(hint) || out->size > SILT_AVRO_MAX_BLOCK_BYTES ||
                (input.pos == input.size && output.pos < room);
    }
    /* After a whole frame it is ready for the next. */
    bool is_reusable = hint == 0 && ZSTD_sizeof_DCtx(zstd) <= MAX_SPARE_SIZE;
    ZSTD_freeDCtx(is_reusable ? atomic_exchange(&spare_zstd, zstd) : zstd);
    return hint == 0 && input.pos == input.size;
}

static bool unpack_deflate(silt_slice packed, silt_buf *out) {
    z_stream stream = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
    int result = inflateInit2(&stream, -MAX_WBITS);
    while (result == Z_OK && out->size <= SILT_AVRO_MAX_BLOCK_BYTES) {
        stream.avail_out = (uInt)next_room(out);
        stream.next_out = (Bytef *)silt_buf_reserve(out, stream.avail_out);
        result = inflate(&stream, Z_NO_FLUSH);
        out->size = stream.total_out;
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END;
}

/* A snappy block is followed by the big-endian CRC-32 of its contents. */
static bool unpack_snappy(silt_slice packed, silt_buf *out) {
    if (packed.size < 4) return false;
    packed.size -= 4;
    uint32_t checksum = 0;
    memcpy(&checksum, packed.data + packed.size, 4);
    size_t size = 0;
    return snappy_uncompressed_length(packed.data, packed.size, &size) == SNAPPY_OK &&
           size <= SILT_AVRO_MAX_BLOCK_BYTES &&
           snappy_validate_compressed_buffer(packed.data, packed.size) == SNAPPY_OK &&
           snappy_uncompress(packed.data, packed.size, silt_buf_extend(out, size), &size) ==
               SNAPPY_OK &&
           silt_crc32(0, (silt_slice){out->data, size}) == __builtin_bswap32(checksum);
}

typedef struct {
    silt_slice schema, codec, checksum, marker;
} header;

static bool take_header(silt_slice *file, header *out) {
    silt_slice magic, key, value;
    if (!take(file, 4, &magic) || memcmp(magic.data, "Obj\1", 4) != 0) return false;
    *out = (header){.schema = silt_slice_of(""), .codec = silt_slice_of("null")};
    for (size_t count = 1; count;) {
        if (!take_count(file, &count)) return false;
        for (size_t i = 0; i < count; i++) {
            if (!take_sized(file, &key) || !take_sized(file, &value)) return false;
            if (silt_slice_is_word(key, "avro.schema")) out->schema = value;
            if (silt_slice_is_word(key, "avro.codec")) out->codec = value;
            if (silt_slice_is_word(key, SILT_AVRO_CHECKSUM_KEY)) out->checksum = value;
        }
    }
    return take(file, MARKER_SIZE, &out->marker);
}

static unpacker *find_unpacker(silt_slice codec) {
    if (silt_slice_is_word(codec, "zstandard")) return unpack_zstd;
    if (silt_slice_is_word(codec, "deflate")) return unpack_deflate;
    if (silt_slice_is_word(codec, "snappy")) return unpack_snappy;
    return silt_slice_is_word(codec, "null") ? unpack_null : NULL;
}

static silt_status reject_record(const decoder *self, silt_error *err) {
    if (self->values <= MAX_RECORD_VALUES) {
        return silt_fail(err, SILT_ECORRUPT, "a record breaks its Avro schema");
    }
    return silt_fail_cure(err, SILT_ECORRUPT, TOO_LARGE_CURE,
                          "an Avro record has more than the limit of %d values", MAX_RECORD_VALUES);
}

static silt_status read_records(silt_slice block, int64_t records, const node *type,
                                silt_avro_visitor *visit, void *context, silt_error *err) {
    for (int64_t i = 0; i < records; i++) {
        decoder self = {.input = block};
        silt_avro_value value = {0};
        silt_status status = decode(&self, type, &value) && self.input.size < block.size
                                 ? visit(context, &value, err)
                                 : reject_record(&self, err);
        silt_arena_clear(&self.arena);
        SILT_TRY(status);
        block = self.input;
    }
    if (block.size) return silt_fail(err, SILT_ECORRUPT, "an Avro block has bytes left over");
    return SILT_OK;
}

typedef struct {
    silt_slice text;
    json_t *json; /* holds the names in `type` */
    silt_arena arena;
    node type;
} compiled_schema;

static void compiled_schema_free(compiled_schema *schema) {
    if (!schema) return;
    json_decref(schema->json);
    silt_arena_clear(&schema->arena);
    free(schema);
}
SILT_DEFINE_AUTO(compiled_schema);

/* Metadata is many small files with a few schemas, which take longer to parse than the records. So
 * the first schemas that a process meets stay for good. */
static compiled_schema *_Atomic kept_schemas[16];

/* NULL if it is damaged. `own` is set unless the schema is kept. */
static const node *find_type(silt_slice text, compiled_schema **own) {
    size_t slot = 0;
    for (; slot < SILT_COUNT(kept_schemas); slot++) {
        const compiled_schema *kept = atomic_load(&kept_schemas[slot]);
        if (!kept) break;
        if (silt_slice_equal(kept->text, text)) return &kept->type;
    }
    SILT_AUTO(compiled_schema) schema = SILT_NEW(compiled_schema);
    schema->text = (silt_slice){silt_arena_copy(&schema->arena, text.data, text.size), text.size};
    schema->json = json_loadb(text.data, text.size, 0, NULL);
    if (!compile(schema->json, 0, &schema->arena, &schema->type)) return NULL;
    compiled_schema *made = SILT_TAKE(schema), *none = NULL;
    bool is_kept = slot < SILT_COUNT(kept_schemas) && text.size <= MAX_KEPT_SCHEMA_SIZE &&
                   atomic_compare_exchange_strong(&kept_schemas[slot], &none, made);
    if (!is_kept) *own = made;
    return &made->type;
}

struct silt_avro_reader {
    const node *type;
    compiled_schema *own_schema; /* or NULL */
    unpacker *unpack;
    char marker[MARKER_SIZE];
    silt_buf block;
};

void silt_avro_reader_free(silt_avro_reader *reader) {
    if (!reader) return;
    compiled_schema_free(reader->own_schema);
    silt_buf_clear(&reader->block);
    free(reader);
}

silt_status silt_avro_open(silt_slice *file, silt_avro_reader **out, silt_error *err) {
    header head;
    if (!take_header(file, &head)) {
        return silt_fail(err, SILT_ECORRUPT, "not an Avro file, or its header is damaged");
    }
    SILT_AUTO(silt_avro_reader) reader = SILT_NEW(silt_avro_reader);
    memcpy(reader->marker, head.marker.data, MARKER_SIZE);
    reader->type = find_type(head.schema, &reader->own_schema);
    if (!reader->type) {
        return silt_fail(err, SILT_ECORRUPT, "the Avro schema is damaged, or is not Paimon's");
    }
    reader->unpack = find_unpacker(head.codec);
    if (!reader->unpack) {
        head.codec.size = SILT_MIN(head.codec.size, 40);
        return silt_fail(err, SILT_EUNSUPPORTED, "the Avro codec '%.*s' is not supported",
                         SILT_SLICE_ARGS(head.codec));
    }
    *out = SILT_TAKE(reader);
    return SILT_OK;
}

ssize_t silt_avro_find_field(const silt_avro_reader *reader, const char *name) {
    /* Old releases make the record itself nullable. */
    const node *record = reader->type;
    if (record->kind == NODE_UNION) record = &record->parts[record->count - 1];
    for (size_t i = 0; record->kind == NODE_RECORD && i < record->count; i++) {
        if (strcmp(record->parts[i].name, name) == 0) return (ssize_t)i;
    }
    return -1;
}

bool silt_avro_measure_block(silt_slice start, int64_t *records, int64_t *size) {
    silt_slice rest = start;
    if (!take_long(&rest, records) || !take_long(&rest, size)) return false;
    if ((size_t)*records > SILT_AVRO_MAX_BLOCK_BYTES || (size_t)*size > SILT_AVRO_MAX_BLOCK_BYTES)
        return false;
    *size += (int64_t)(start.size - rest.size) + MARKER_SIZE;
    return true;
}

silt_status silt_avro_read_block(silt_avro_reader *reader, silt_slice *file,
                                 silt_avro_visitor *visit, void *context, silt_error *err) {
    int64_t records = 0;
    silt_slice packed, marker;
    reader->block.size = 0;
    bool is_whole = take_long(file, &records) && take_sized(file, &packed) &&
                    take(file, MARKER_SIZE, &marker) &&
                    memcmp(marker.data, reader->marker, MARKER_SIZE) == 0 &&
                    reader->unpack(packed, &reader->block);
    if (reader->block.size > SILT_AVRO_MAX_BLOCK_BYTES) {
        return silt_fail_cure(err, SILT_ECORRUPT, TOO_LARGE_CURE,
                              "an Avro block is over the limit of 256 MiB");
    }
    if (!is_whole) return silt_fail(err, SILT_ECORRUPT, "an Avro block is damaged or cut short");
    return read_records(silt_buf_slice(&reader->block), records, reader->type, visit, context, err);
}

static bool fails_checksum(silt_slice file) {
    silt_slice rest = file;
    header head;
    if (!take_header(&rest, &head) || !head.checksum.data) return false;
    if (head.checksum.size != SILT_AVRO_CHECKSUM_SIZE) return true;
    char sum[SILT_AVRO_CHECKSUM_SIZE + 1];
    silt_avro_checksum(file, (size_t)(head.checksum.data - file.data), sum);
    return !silt_slice_equal(head.checksum, silt_slice_of(sum));
}

silt_status silt_avro_read(silt_slice file, silt_avro_visitor *visit, void *context,
                           silt_error *err) {
    if (fails_checksum(file)) {
        return silt_fail(err, SILT_ECORRUPT, "it is damaged or cut short: its checksum is wrong");
    }
    SILT_AUTO(silt_avro_reader) reader = NULL;
    SILT_TRY(silt_avro_open(&file, &reader, err));
    while (file.size) SILT_TRY(silt_avro_read_block(reader, &file, visit, context, err));
    return SILT_OK;
}
