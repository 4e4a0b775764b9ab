/* Shards mostly agree in all but their names, so the stored form has each distinct entry once. */
#include "job/state.h"

#include <stdio.h>

#include "base/map.h"
#include "table/write/claim.h"

enum { STATE_VERSION = 1 };

void silt_table_state_clear(silt_table_state *state) {
    SILT_EACH(each, &state->streams) {
        silt_stream_state *stream = *each;
        free(stream->name);
        silt_stream_mark_clear(&stream->mark);
        json_decref(stream->draft);
        silt_strings_clear(&stream->columns);
        silt_strings_clear(&stream->excluded);
        silt_strings_clear(&stream->formulas);
        free(stream);
    }
    free((void *)state->streams.items);
    *state = (silt_table_state){0};
}

silt_stream_state *silt_table_state_find(const silt_table_state *state, const char *name) {
    SILT_EACH(stream, &state->streams) {
        if (strcmp((*stream)->name, name) == 0) return *stream;
    }
    return NULL;
}

silt_stream_state *silt_table_state_add(silt_table_state *state, const char *name) {
    silt_stream_state *stream = SILT_NEW(silt_stream_state);
    stream->name = silt_strdup(name);
    SILT_PUSH(&state->streams, stream);
    return stream;
}

void silt_stream_state_void(silt_stream_state *state) {
    json_decref(SILT_TAKE(state->mark.position));
    json_decref(SILT_TAKE(state->mark.progress));
    json_decref(SILT_TAKE(state->draft));
}

static silt_status parse_stream(const json_t *json, silt_stream_state *out, silt_error *err) {
    silt_stream_mark mark = {.position = json_object_get(json, "position"),
                             .detail = json_object_get(json, "detail"),
                             .progress = json_object_get(json, "progress")};
    silt_stream_mark_set(&out->mark, &mark);
    out->draft = json_incref(json_object_get(json, "draft"));
    if ((mark.position && !mark.detail) || !mark.progress != !out->draft)
        return silt_fail(err, SILT_ECORRUPT, "a part is missing");
    out->has_rows = json_is_true(json_object_get(json, "has_rows"));
    out->before_images = json_is_true(json_object_get(json, "before_images"));
    SILT_TRY(silt_json_to_strings(json_object_get(json, "columns"), &out->columns, err));
    const json_t *formulas = json_object_get(json, "formulas");
    if (formulas) SILT_TRY(silt_json_to_strings(formulas, &out->formulas, err));
    return silt_json_to_strings(json_object_get(json, "excluded"), &out->excluded, err);
}

static silt_status parse_streams(const json_t *entries, silt_table_state *out, silt_error *err) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        SILT_LOCAL(silt_strings) names = {0};
        SILT_TRY(silt_json_to_strings(json_object_get(entry, "names"), &names, err));
        SILT_EACH(name, &names)
            SILT_TRY(parse_stream(entry, silt_table_state_add(out, *name), err));
    }
    return SILT_OK;
}

silt_status silt_table_state_parse(const char *text, silt_table_state *out, silt_error *err) {
    silt_table_state_clear(out);
    const char *doubted = silt_claim_doubted_state(text);
    if (doubted) text = *doubted ? doubted : NULL;
    if (!text) return SILT_OK;
    SILT_AUTO(json_t) json = NULL;
    SILT_TRY_CTX(silt_json_parse(silt_slice_of(text), &json, err), err, "its saved state");
    if (silt_json_int(json, "version", 0) != STATE_VERSION) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "upgrade Silt",
                              "its state was saved by a newer version of Silt");
    }
    const char *commit = silt_json_text(json, "commit"), *job = silt_json_text(json, "job");
    const json_t *streams = json_object_get(json, "streams");
    if (!commit || !job || job[strspn(job, "0123456789abcdef")] || !json_is_array(streams)) {
        return silt_fail(err, SILT_ECORRUPT, "its saved state is damaged");
    }
    snprintf(out->commit, sizeof out->commit, "%s", commit);
    snprintf(out->job, sizeof out->job, "%s", job);
    out->owns_rows = json_is_true(json_object_get(json, "owns_rows"));
    out->columns = silt_json_int(json, "columns", 0);
    SILT_TRY_CTX(parse_streams(streams, out, err), err, "its saved state is damaged");
    out->was_doubted = doubted != NULL;
    for (size_t i = 0; doubted && i < out->streams.count; i++) {
        silt_stream_state_void(out->streams.items[i]);
        out->streams.items[i]->has_rows = true;
    }
    return SILT_OK;
}

static json_t *stream_to_json(const silt_stream_state *stream) {
    const silt_stream_mark *mark = &stream->mark;
    return json_pack("{sO* sO* sO* sO* sb sb so so so*}", "position", mark->position, "detail",
                     mark->detail, "progress", mark->progress, "draft", stream->draft, "has_rows",
                     stream->has_rows, "before_images", stream->before_images, "columns",
                     silt_json_of_strings(&stream->columns), "excluded",
                     silt_json_of_strings(&stream->excluded), "formulas",
                     stream->formulas.count ? silt_json_of_strings(&stream->formulas) : NULL);
}

void silt_table_state_print(const silt_table_state *state, silt_buf *out) {
    json_t *entries = json_array();
    SILT_LOCAL(silt_map) names_by_entry = {0};
    SILT_LOCAL(silt_buf) text = {0};
    SILT_EACH(stream, &state->streams) {
        SILT_AUTO(json_t) entry = stream_to_json(*stream);
        SILT_ASSERT(entry);
        text.size = 0;
        if (state->streams.count > 1) silt_json_print(entry, JSON_COMPACT, &text);
        silt_map_entry *names = silt_map_entry_for(&names_by_entry, silt_buf_slice(&text));
        if (!names->value) {
            names->value = json_array();
            json_object_set_new(entry, "names", names->value);
            json_array_append(entries, entry);
        }
        json_array_append_new(names->value, json_string((*stream)->name));
    }
    SILT_AUTO(json_t) json = json_pack(
        "{si ss ss sb sI so}", "version", STATE_VERSION, "commit", state->commit, "job", state->job,
        "owns_rows", state->owns_rows, "columns", (json_int_t)state->columns, "streams", entries);
    SILT_ASSERT(json);
    silt_json_print(json, JSON_COMPACT, out);
}
