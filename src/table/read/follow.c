#include "table/read/follow.h"

#include "table/meta/vectors.h"
#include "table/meta/version.h"
#include "table/read/sections.h"

static void add_split(silt_splits *out, silt_split_kind kind, const silt_files *files,
                      const silt_files *before) {
    silt_split split = {.kind = kind};
    silt_files_add_all(&split.files, files);
    if (before) silt_files_add_all(&split.before, before);
    SILT_PUSH(out, split);
}

static void add_merged(silt_splits *out, const silt_files *files) {
    SILT_LOCAL(silt_file_groups) sections = {0};
    silt_split_into_sections(files, &sections);
    SILT_EACH(section, &sections) {
        add_split(out, section->count > 1 ? SILT_SPLIT_MERGED : SILT_SPLIT_STORED, section, NULL);
    }
}

static bool is_streamed(const silt_layout *layout, const silt_file *file) {
    switch (layout->has_key ? layout->config.producer : SILT_NO_CHANGELOG) {
    case SILT_LOOKUP_CHANGELOG: return file->level > 0;
    case SILT_FULL_COMPACTION_CHANGELOG: return file->level >= layout->config.levels - 1;
    default: return true;
    }
}

/* Of one bucket, with their deletion vectors. `out` starts empty. */
static silt_status streamed_files(const silt_layout *layout, const silt_version *version,
                                  const silt_files *files, silt_files *out, silt_error *err) {
    SILT_EACH(file, files) {
        if (is_streamed(layout, *file)) silt_files_add(out, *file);
    }
    return silt_vectors_attach(layout, &version->index, out, err);
}

silt_status silt_follow_whole(const silt_layout *layout, const silt_snapshot *snapshot,
                              silt_splits *out, silt_error *err) {
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY(silt_version_load(layout, snapshot, &version, err));
    SILT_EACH(bucket, &version.buckets.entries) {
        SILT_LOCAL(silt_files) files = {0};
        SILT_TRY(streamed_files(layout, &version, bucket->value, &files, err));
        if (layout->has_key) {
            add_merged(out, &files);
        } else if (files.count) {
            silt_files_sort_by_sequence(&files);
            add_split(out, SILT_SPLIT_STORED, &files, NULL);
        }
    }
    return SILT_OK;
}

/* Differences */

static bool has_same_rows(const silt_split *split) {
    SILT_LOCAL(silt_map) before = {0};
    SILT_EACH(file, &split->before) silt_map_put(&before, silt_slice_of((*file)->name), *file);
    SILT_EACH(file, &split->files) {
        const silt_file *old = silt_map_get(&before, silt_slice_of((*file)->name));
        if (!old || old->deleted_rows != (*file)->deleted_rows) return false;
    }
    return split->before.count == split->files.count;
}

/* Whether each key is in the same bucket on both sides. */
static bool keeps_buckets(const silt_layout *layout, const silt_version *version) {
    SILT_EACH(bucket, &version->buckets.entries) {
        SILT_EACH(file, (const silt_files *)bucket->value) {
            if ((*file)->total_buckets != layout->config.buckets) return false;
        }
    }
    return layout->config.buckets > 0;
}

/* Files that are compared with each other, by bucket or by partition. */
typedef struct {
    silt_map places; /* to their silt_split */
    bool by_bucket;
} pairing;

static void pairing_clear(pairing *self) {
    SILT_EACH(place, &self->places.entries) {
        silt_split_clear(place->value);
        free(place->value);
    }
    silt_map_clear(&self->places);
}

static silt_status add_side(const silt_layout *layout, const silt_version *version, bool is_before,
                            pairing *out, silt_error *err) {
    SILT_EACH(bucket, &version->buckets.entries) {
        SILT_LOCAL(silt_files) files = {0};
        SILT_TRY(streamed_files(layout, version, bucket->value, &files, err));
        if (!files.count) continue;
        silt_map_entry *place = silt_map_entry_for(
            &out->places, out->by_bucket ? bucket->key : files.items[0]->partition);
        if (!place->value) place->value = SILT_NEW(silt_split);
        silt_split *split = place->value;
        silt_files_add_all(is_before ? &split->before : &split->files, &files);
    }
    return SILT_OK;
}

silt_status silt_follow_difference(const silt_layout *layout, const silt_snapshot *before,
                                   const silt_snapshot *after, silt_splits *out, silt_error *err) {
    SILT_LOCAL(silt_version) old = {0};
    SILT_LOCAL(silt_version) new = {0};
    SILT_TRY(silt_version_load(layout, before, &old, err));
    SILT_TRY(silt_version_load(layout, after, &new, err));
    SILT_LOCAL(pairing) pairs = {.by_bucket =
                                     keeps_buckets(layout, &old) && keeps_buckets(layout, &new)};
    SILT_TRY(add_side(layout, &old, true, &pairs, err));
    SILT_TRY(add_side(layout, &new, false, &pairs, err));
    SILT_EACH(place, &pairs.places.entries) {
        const silt_split *sides = place->value;
        if (!has_same_rows(sides)) add_split(out, SILT_SPLIT_PAIRED, &sides->files, &sides->before);
    }
    return SILT_OK;
}

/* Changes */

static silt_status read_additions(const silt_layout *layout, silt_list_ref list, silt_version *out,
                                  silt_error *err) {
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_TRY(silt_list_entries_read(layout, list, &entries, err));
    SILT_EACH(entry, &entries) {
        if (!entry->is_removal) silt_version_apply(out, &(silt_entries){entry, 1, 1});
    }
    return SILT_OK;
}

silt_status silt_follow_stored(const silt_layout *layout, silt_list_ref list, silt_splits *out,
                               silt_error *err) {
    SILT_LOCAL(silt_version) added = {0};
    SILT_TRY(read_additions(layout, list, &added, err));
    SILT_EACH(bucket, &added.buckets.entries) {
        add_split(out, SILT_SPLIT_STORED, bucket->value, NULL);
    }
    return SILT_OK;
}

static bool overlaps(const silt_file *file, const silt_files *others) {
    SILT_EACH(other, others) {
        if (silt_slice_compare(file->first, (*other)->last) <= 0 &&
            silt_slice_compare((*other)->first, file->last) <= 0) {
            return true;
        }
    }
    return false;
}

static silt_status add_touched(const silt_layout *layout, const silt_version *version,
                               silt_slice bucket, const silt_files *added, silt_splits *out,
                               silt_error *err) {
    const silt_files *live = silt_map_get(&version->buckets, bucket);
    if (!live) return SILT_OK;
    SILT_LOCAL(silt_files) files = {0};
    SILT_EACH(file, live) {
        if (overlaps(*file, added)) silt_files_add(&files, *file);
    }
    SILT_TRY(silt_vectors_attach(layout, &version->index, &files, err));
    add_split(out, SILT_SPLIT_TOUCHED, &files, added);
    return SILT_OK;
}

silt_status silt_follow_upserts(const silt_layout *layout, const silt_snapshot *snapshot,
                                silt_splits *out, silt_error *err) {
    SILT_LOCAL(silt_version) added = {0};
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY(read_additions(layout, snapshot->delta, &added, err));
    SILT_EACH(bucket, &added.buckets.entries) {
        const silt_files *files = bucket->value;
        bool tells_all = silt_layout_last_write_wins(layout);
        SILT_EACH(file, files)
            tells_all &= !layout->config.ignores_deletes || !(*file)->retractions;
        if (tells_all) {
            add_merged(out, files);
            continue;
        }
        if (!version.snapshot.id) SILT_TRY(silt_version_load(layout, snapshot, &version, err));
        SILT_TRY(add_touched(layout, &version, bucket->key, files, out, err));
    }
    return SILT_OK;
}
