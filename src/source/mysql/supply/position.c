/* The set of parts, and its stored form. Shards mostly agree in all but their names, so those that
 * do share an entry. */
#include "source/mysql/supply/part.h"

enum { POSITION_VERSION = 1 };

void silt_parts_clear(silt_parts *parts) {
    SILT_EACH(entry, &parts->entries) {
        silt_part *part = entry->value;
        silt_stream_clear(&part->shape);
        silt_stream_mark_clear(&part->mark);
        silt_tally_clear(&part->occurrences);
        free(part->sources.items);
        free(part);
    }
    silt_map_clear(parts);
}

silt_part *silt_parts_get(silt_parts *parts, const char *name) {
    silt_map_entry *entry = silt_map_entry_for(parts, silt_slice_of(name));
    if (entry->value) return entry->value;
    silt_part *part = SILT_NEW(silt_part);
    part->name = entry->key.data;
    return entry->value = part;
}

static bool is_same(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

static json_t *entry_for(json_t *entries, const silt_stream_mark *mark) {
    for (size_t i = json_array_size(entries); i-- > 0;) {
        json_t *entry = json_array_get(entries, i);
        if (is_same(json_object_get(entry, "position"), mark->position) &&
            is_same(json_object_get(entry, "detail"), mark->detail))
            return entry;
    }
    json_t *entry =
        json_pack("{s[] sO* sO*}", "names", "position", mark->position, "detail", mark->detail);
    json_array_append_new(entries, entry);
    return entry;
}

json_t *silt_parts_save(const silt_parts *parts) {
    json_t *entries = json_array();
    SILT_EACH(each, &parts->entries) {
        const silt_part *part = each->value;
        if (!part->has_rows) continue;
        json_array_append_new(json_object_get(entry_for(entries, &part->mark), "names"),
                              json_string(part->name));
    }
    return json_pack("{si so}", "version", POSITION_VERSION, "parts", entries);
}

silt_status silt_parts_restore(silt_parts *parts, const json_t *position, silt_error *err) {
    const json_t *entries = json_object_get(position, "parts");
    if (silt_json_int(position, "version", 0) != POSITION_VERSION || !json_is_array(entries)) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "upgrade Silt, or start anew with 'pipeline.resume' = 'false'",
                              "the saved MySQL position is not one that this Silt can read");
    }
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        silt_stream_mark mark = {.position = json_object_get(entry, "position"),
                                 .detail = json_object_get(entry, "detail")};
        SILT_LOCAL(silt_strings) names = {0};
        SILT_TRY(silt_json_to_strings(json_object_get(entry, "names"), &names, err));
        SILT_EACH(name, &names) {
            silt_part *part = silt_parts_get(parts, *name);
            silt_stream_mark_set(&part->mark, &mark);
            part->has_rows = true;
        }
    }
    return SILT_OK;
}
