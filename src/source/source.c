#include "source/source.h"

#include "column/cast.h"

void silt_stream_clear(silt_stream *stream) {
    free(stream->database);
    free(stream->table);
    free(stream->comment);
    silt_strings_clear(&stream->key);
    silt_strings_clear(&stream->former_names);
    silt_batch_free(stream->fills);
    *stream = (silt_stream){0};
}

char *silt_stream_name(const silt_stream *stream) {
    return silt_sprintf("%s.%s", stream->database, stream->table);
}

ssize_t silt_row_find(const silt_type *row, const char *name) {
    ssize_t found = silt_type_find_field(row, name);
    for (size_t i = 0; found < 0 && i < row->field_count; i++) {
        if (strcasecmp(row->fields[i].name, name) == 0) found = (ssize_t)i;
    }
    return found;
}

silt_column *silt_column_repeat(const silt_column *column, size_t row, size_t count) {
    SILT_AUTO_FREE uint32_t *rows = SILT_NEW_ARRAY(uint32_t, count);
    for (size_t i = 0; row && i < count; i++) rows[i] = (uint32_t)row;
    silt_column *out = silt_column_new(column->type, count);
    silt_column_add_rows(out, column, rows, count);
    return out;
}

void silt_stream_mark_set(silt_stream_mark *mark, const silt_stream_mark *from) {
    silt_stream_mark shared = {from->stream, json_incref(from->position), json_incref(from->detail),
                               json_incref(from->progress), from->is_overrun};
    silt_stream_mark_clear(mark);
    *mark = shared;
}

void silt_stream_mark_clear(silt_stream_mark *mark) {
    json_decref(mark->position);
    json_decref(mark->detail);
    json_decref(mark->progress);
    *mark = (silt_stream_mark){0};
}

bool silt_stream_type_grows_to(const silt_type *from, const silt_type *to) {
    if (!silt_type_is_integer(from) || to->kind != SILT_DECIMAL)
        return silt_type_widens_to(from, to);
    silt_i128 largest = (silt_i128)1 << (silt_storage_width(from->storage) * 8 - 1);
    return largest < silt_pow10(to->precision - to->scale);
}

silt_event *silt_event_new(silt_event_kind kind, size_t stream) {
    silt_event *event = SILT_NEW(silt_event);
    event->kind = kind;
    event->stream = stream;
    return event;
}

void silt_event_free(silt_event *event) {
    if (!event) return;
    silt_stream_clear(&event->shape);
    silt_batch_free(event->rows);
    silt_column_free(event->times);
    json_decref(event->position);
    SILT_EACH(mark, &event->marks) silt_stream_mark_clear(mark);
    free(event->reason);
    SILT_VEC_CLEAR(&event->marks);
    free(event);
}

void silt_source_free(silt_source *source) {
    if (!source) return;
    SILT_EACH(stream, &source->streams) silt_stream_clear(stream);
    SILT_VEC_CLEAR(&source->streams);
    free(source->identity);
    source->destroy(source);
}
