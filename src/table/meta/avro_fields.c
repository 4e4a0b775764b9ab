#include "table/meta/avro_fields.h"

#include "base/random.h"
#include "table/meta/snapshot.h"

static void require(silt_field_reader *reader, const char *name, bool holds) {
    if (!holds && !reader->bad_field) reader->bad_field = name;
}

static const silt_avro_value *take(silt_field_reader *reader, const char *name, silt_avro_kind kind,
                                   bool optional) {
    const silt_avro_value *value = silt_avro_field(reader->record, name);
    require(reader, name, value->kind == kind || (optional && value->kind == SILT_AVRO_NULL));
    return value->kind == kind ? value : NULL;
}

static silt_slice keep(silt_field_reader *reader, silt_slice bytes) {
    return (silt_slice){silt_arena_copy(reader->arena, bytes.data, bytes.size), bytes.size};
}

int64_t silt_take_int(silt_field_reader *reader, const char *name) {
    const silt_avro_value *value = take(reader, name, SILT_AVRO_INTEGER, false);
    /* Leaves room to count on from any stored number. */
    require(reader, name, !value || (value->integer > -(1LL << 62) && value->integer < 1LL << 62));
    return value ? value->integer : 0;
}

int64_t silt_take_count(silt_field_reader *reader, const char *name) {
    int64_t count = silt_take_int(reader, name);
    require(reader, name, count >= 0);
    return count;
}

int64_t silt_take_optional_int(silt_field_reader *reader, const char *name) {
    const silt_avro_value *value = take(reader, name, SILT_AVRO_INTEGER, true);
    return value ? value->integer : SILT_ABSENT;
}

silt_slice silt_take_bytes(silt_field_reader *reader, const char *name) {
    const silt_avro_value *value = take(reader, name, SILT_AVRO_BYTES, false);
    return value ? keep(reader, value->bytes) : silt_slice_of("");
}

silt_slice silt_take_optional_bytes(silt_field_reader *reader, const char *name) {
    const silt_avro_value *value = take(reader, name, SILT_AVRO_BYTES, true);
    return value ? keep(reader, value->bytes) : (silt_slice){0};
}

const char *silt_take_file_name(silt_field_reader *reader, const char *name) {
    const char *text = silt_take_bytes(reader, name).data;
    require(reader, name, silt_is_plain_name(text));
    return text;
}

silt_name_list silt_take_names(silt_field_reader *reader, const char *name) {
    const silt_avro_value *array = take(reader, name, SILT_AVRO_ARRAY, true);
    if (!array) return (silt_name_list){0};
    silt_name_list names = {SILT_ARENA_NEW(reader->arena, const char *, array->count),
                            array->count};
    for (size_t i = 0; i < names.count; i++) {
        require(reader, name, array->items[i].kind == SILT_AVRO_BYTES);
        names.items[i] = keep(reader, array->items[i].bytes).data;
    }
    return names;
}

silt_stats silt_take_stats(silt_field_reader *reader, const char *name) {
    silt_field_reader inner = {silt_avro_field(reader->record, name), reader->arena, NULL};
    silt_stats stats = {.min = silt_take_bytes(&inner, "_MIN_VALUES")};
    stats.max = silt_take_bytes(&inner, "_MAX_VALUES");
    const silt_avro_value *counts = take(&inner, "_NULL_COUNTS", SILT_AVRO_ARRAY, true);
    require(reader, name, !inner.bad_field);
    if (!counts) return stats;
    stats.count = counts->count;
    stats.null_counts = SILT_ARENA_NEW(reader->arena, int64_t, stats.count);
    for (size_t i = 0; i < stats.count; i++) {
        const silt_avro_value *count = &counts->items[i];
        stats.null_counts[i] = count->kind == SILT_AVRO_INTEGER ? count->integer : -1;
    }
    return stats;
}

silt_status silt_fields_check(const silt_field_reader *reader, const silt_avro_value *root,
                              int64_t version, silt_error *err) {
    int64_t found = silt_avro_field(root, "_VERSION")->integer;
    if (found != version) {
        return silt_fail(err, SILT_EUNSUPPORTED, "_VERSION %ld is not supported", found);
    }
    if (!reader->bad_field) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "the field %s is missing or malformed", reader->bad_field);
}

void silt_put_text(silt_buf *out, const char *text) {
    silt_avro_add_bytes(out, silt_slice_of(text));
}

void silt_put_optional_int(silt_buf *out, int64_t value) {
    silt_avro_add_long(out, value != SILT_ABSENT);
    if (value != SILT_ABSENT) silt_avro_add_long(out, value);
}

void silt_put_optional_bytes(silt_buf *out, silt_slice value) {
    silt_avro_add_long(out, value.data != NULL);
    if (value.data) silt_avro_add_bytes(out, value);
}

void silt_put_names(silt_buf *out, silt_name_list names) {
    if (names.count) silt_avro_add_long(out, (int64_t)names.count);
    SILT_EACH(name, &names) silt_put_text(out, *name);
    silt_avro_add_long(out, 0);
}

void silt_put_optional_names(silt_buf *out, silt_name_list names) {
    silt_avro_add_long(out, names.items != NULL);
    if (names.items) silt_put_names(out, names);
}

void silt_put_stats(silt_buf *out, const silt_stats *stats) {
    silt_avro_add_bytes(out, stats->min);
    silt_avro_add_bytes(out, stats->max);
    silt_avro_add_long(out, stats->null_counts != NULL);
    if (!stats->null_counts) return;
    if (stats->count) silt_avro_add_long(out, (int64_t)stats->count);
    for (size_t i = 0; i < stats->count; i++) {
        silt_put_optional_int(out, stats->null_counts[i] < 0 ? SILT_ABSENT : stats->null_counts[i]);
    }
    silt_avro_add_long(out, 0);
}

silt_status silt_manifest_file_read(const silt_layout *layout, const char *name, int64_t size,
                                    silt_avro_visitor *visit, void *context, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "manifest/%s", name);
    SILT_LOCAL(silt_buf) bytes = {0};
    SILT_TRY(silt_store_read(layout->store, path, &bytes, err));
    silt_status status = size < 0 || (size_t)size == bytes.size
                             ? silt_avro_read(silt_buf_slice(&bytes), visit, context, err)
                             : silt_fail(err, SILT_ECORRUPT, "it has %zu bytes and should have %ld",
                                         bytes.size, size);
    SILT_TRY_CTX(status, err, "cannot read %s/%s", layout->store->root, path);
    return SILT_OK;
}

char *silt_unique_name(const char *prefix, const char *suffix) {
    char uuid[SILT_UUID_SIZE];
    silt_uuid(uuid);
    return silt_sprintf("%s%s-0%s", prefix, uuid, suffix);
}
