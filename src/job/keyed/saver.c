#include "job/keyed/saver.h"

#include <zstd.h>

#include "base/random.h"

#define PREFIX "state-"
#define FRAME_BYTES SILT_MIB
#define MAX_FRAME_BYTES (4096 * SILT_MIB)

enum { MAX_FILES = 16, BEST_RATIO = ZSTD_BLOCKSIZE_MAX / 4 /* a block of one repeated byte */ };

typedef struct {
    char name[sizeof PREFIX + SILT_UUID_SIZE];
    int64_t size, record_bytes;
} segment;

struct silt_saver {
    silt_state *state;
    silt_store *store;
    char *directory;
    SILT_VEC(segment) saved;
    silt_strings outdated;
    ZSTD_CCtx *compressor;
    silt_buf records;
    segment open;
    silt_output *output; /* of `open`, or NULL */
    silt_error failure;
};

static char *path_of(const silt_saver *saver, const char *name) {
    return silt_sprintf("%s%s%s", saver->directory, *saver->directory ? "/" : "", name);
}

/* Writing */

static silt_status write_bytes(silt_saver *saver, silt_slice bytes, silt_error *err) {
    if (!saver->output) {
        saver->open = (segment){.name = PREFIX};
        silt_uuid(saver->open.name + strlen(PREFIX));
        SILT_AUTO_FREE char *path = path_of(saver, saver->open.name);
        SILT_TRY(saver->store->ops->create(saver->store, path, &saver->output, err));
    }
    saver->open.size += (int64_t)bytes.size;
    return saver->output->write(saver->output, bytes.data, bytes.size, err);
}

static void write_frame(silt_saver *saver) {
    size_t size = saver->records.size, room = ZSTD_compressBound(size);
    saver->records.size = 0;
    if (!size || saver->failure.status != SILT_OK) return;
    SILT_AUTO_FREE char *frame = silt_realloc(NULL, room + 4, 1);
    size_t packed = ZSTD_compress2(saver->compressor, frame + 4, room, saver->records.data, size);
    SILT_ASSERT(!ZSTD_isError(packed) && packed <= UINT32_MAX);
    memcpy(frame, &(uint32_t){(uint32_t)packed}, 4);
    silt_error err;
    if (write_bytes(saver, (silt_slice){frame, packed + 4}, &err) != SILT_OK) {
        saver->failure = err;
    }
    saver->open.record_bytes += (int64_t)size;
}

static void add_number(silt_buf *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7) silt_buf_add_char(out, (char)(number | 0x80));
    silt_buf_add_char(out, (char)number);
}

static void add_bytes(silt_buf *out, silt_slice bytes) {
    add_number(out, bytes.size);
    silt_buf_add_slice(out, bytes);
}

static silt_buf *start_record(silt_saver *saver, uint64_t kind, const silt_keyed *table,
                              const silt_group *group) {
    if (saver->records.size >= FRAME_BYTES) write_frame(saver);
    add_number(&saver->records, kind);
    add_number(&saver->records, table->id);
    add_bytes(&saver->records, silt_group_key(group));
    return &saver->records;
}

void silt_saver_group(silt_saver *saver, const silt_keyed *table, const silt_group *group) {
    silt_buf *out = start_record(saver, SILT_RECORD_GROUP, table, group);
    add_number(out, (uint64_t)group->touched_ms);
    add_bytes(out, (silt_slice){group->value, group->value_size});
}

void silt_saver_remove(silt_saver *saver, const silt_keyed *table, const silt_group *group) {
    start_record(saver, SILT_RECORD_REMOVAL, table, group);
}

void silt_saver_member(silt_saver *saver, const silt_keyed *table, const silt_group *group,
                       const silt_member *member) {
    silt_buf *out = start_record(saver, SILT_RECORD_MEMBER, table, group);
    add_number(out, (uint64_t)member->touched_ms);
    add_bytes(out, silt_member_key(member));
    add_number(out, (uint64_t)member->count);
    add_number(out, (uint64_t)member->note);
}

silt_status silt_saver_check(const silt_saver *saver, silt_error *err) {
    return saver->failure.status == SILT_OK ? SILT_OK : silt_error_copy(err, &saver->failure);
}

bool silt_saver_has_changes(const silt_saver *saver) {
    SILT_EACH(table, &saver->state->tables) {
        if ((*table)->unsaved.count) return true;
    }
    return saver->output || saver->records.size;
}

/* The open file takes the place of those from `first` on. */
static silt_status finish_file(silt_saver *saver, size_t first, silt_error *err) {
    write_frame(saver);
    SILT_TRY(silt_saver_check(saver, err));
    while (saver->saved.count > first) {
        silt_strings_add(&saver->outdated, saver->saved.items[--saver->saved.count].name);
    }
    SILT_AUTO(silt_output) output = SILT_TAKE(saver->output);
    if (!output) return SILT_OK;
    SILT_TRY(output->finish(output, err));
    SILT_PUSH(&saver->saved, saver->open);
    return saver->store->ops->sync(saver->store, saver->directory, err);
}

static void write_tree(silt_saver *saver, const silt_keyed *table, const silt_group *group,
                       const silt_member *tree) {
    for (; tree; tree = tree->sides[1]) {
        silt_heap_touch(table->state->heap);
        write_tree(saver, table, group, tree->sides[0]);
        silt_saver_member(saver, table, group, tree);
    }
}

static silt_status write_all(silt_saver *saver, silt_error *err) {
    silt_output_free(SILT_TAKE(saver->output));
    saver->records.size = 0;
    SILT_EACH(table, &saver->state->tables) {
        size_t cursor = 0;
        for (const silt_group *group; (group = silt_keyed_next(*table, &cursor));) {
            silt_saver_group(saver, *table, group);
            write_tree(saver, *table, group, group->members);
        }
    }
    return finish_file(saver, 0, err);
}

static silt_status open_file(const silt_saver *saver, const segment *file, silt_input **out,
                             silt_error *err) {
    SILT_AUTO_FREE char *path = path_of(saver, file->name);
    SILT_TRY(saver->store->ops->open(saver->store, path, out, err));
    if ((*out)->size == file->size) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "%s has %ld bytes, not %ld", (*out)->location,
                     (*out)->size, file->size);
}

/* A file joins the later ones only if they are at least as large, so each byte is copied a
 * logarithmic number of times. */
static silt_status join_small_files(silt_saver *saver, silt_error *err) {
    const segment *files = saver->saved.items;
    size_t first = saver->saved.count - 2;
    int64_t later = files[first].size + files[first + 1].size;
    while (first && files[first - 1].size <= later) later += files[--first].size;
    SILT_AUTO_FREE char *bytes = silt_realloc(NULL, FRAME_BYTES, 1);
    for (size_t i = first; i < saver->saved.count; i++) {
        SILT_AUTO(silt_input) input = NULL;
        SILT_TRY(open_file(saver, &files[i], &input, err));
        for (int64_t at = 0; at < input->size; at += (int64_t)FRAME_BYTES) {
            size_t size = SILT_MIN((size_t)(input->size - at), FRAME_BYTES);
            SILT_TRY(input->read(input, at, bytes, size, err));
            SILT_TRY(write_bytes(saver, (silt_slice){bytes, size}, err));
        }
        saver->open.record_bytes += files[i].record_bytes;
    }
    return finish_file(saver, first, err);
}

static bool is_mostly_outdated(const silt_saver *saver) {
    size_t live = 0, written = saver->records.size;
    SILT_EACH(table, &saver->state->tables) live += (*table)->bytes;
    SILT_EACH(file, &saver->saved) written += (size_t)file->record_bytes;
    if (saver->output) written += (size_t)saver->open.record_bytes;
    return written > 3 * live + 4 * SILT_KIB;
}

silt_status silt_saver_save(silt_saver *saver, json_t **out, silt_error *err) {
    silt_state_note_groups(saver->state);
    SILT_TRY(is_mostly_outdated(saver) ? write_all(saver, err)
                                       : finish_file(saver, saver->saved.count, err));
    if (saver->saved.count > MAX_FILES) SILT_TRY(join_small_files(saver, err));
    *out = json_array();
    SILT_EACH(file, &saver->saved) {
        json_array_append_new(*out, json_pack("{ss sI sI}", "name", file->name, "size",
                                              (json_int_t)file->size, "recordBytes",
                                              (json_int_t)file->record_bytes));
    }
    return SILT_OK;
}

void silt_saver_tidy(silt_saver *saver) {
    SILT_EACH(name, &saver->outdated) {
        SILT_AUTO_FREE char *path = path_of(saver, *name);
        silt_store_discard(saver->store, path);
    }
    silt_strings_clear(&saver->outdated);
}

/* Reading */

static silt_status replay_frame(silt_state *state, silt_input *input, int64_t *at,
                                silt_error *err) {
    uint32_t size = 0;
    if (input->size - *at >= 4) SILT_TRY(input->read(input, *at, &size, 4, err));
    if (!size || size > input->size - *at - 4) {
        return silt_fail(err, SILT_ECORRUPT, "a frame is cut short");
    }
    SILT_AUTO_FREE char *frame = silt_realloc(NULL, size, 1);
    SILT_TRY(input->read(input, *at + 4, frame, size, err));
    *at += 4 + (int64_t)size;
    size_t room = ZSTD_getFrameContentSize(frame, size);
    bool is_possible = room < MAX_FRAME_BYTES && room / BEST_RATIO <= size;
    SILT_AUTO_FREE char *records = is_possible ? silt_realloc(NULL, room + 1, 1) : NULL;
    if (!records || ZSTD_decompress(records, room, frame, size) != room) {
        return silt_fail(err, SILT_ECORRUPT, "a frame is damaged");
    }
    return silt_saver_replay(state, (silt_slice){records, room}, err);
}

static silt_status replay_file(silt_saver *saver, const json_t *entry, silt_error *err) {
    segment file = {.size = silt_json_int(entry, "size", -1),
                    .record_bytes = silt_json_int(entry, "recordBytes", -1)};
    const char *name = silt_json_text(entry, "name");
    if (!name || !silt_starts_with(name, PREFIX) || strchr(name, '/') ||
        strlen(name) >= sizeof file.name || file.record_bytes < 0) {
        return silt_fail(err, SILT_ECORRUPT, "the list of its files is malformed");
    }
    memcpy(file.name, name, strlen(name) + 1);
    SILT_AUTO(silt_input) input = NULL;
    SILT_TRY(open_file(saver, &file, &input, err));
    for (int64_t at = 0; at < input->size;) {
        SILT_TRY_CTX(replay_frame(saver->state, input, &at, err), err, "%s", input->location);
    }
    SILT_PUSH(&saver->saved, file);
    return SILT_OK;
}

/* They go only after a commit, which shows that they were not a newer run's. */
static silt_status find_strays(silt_saver *saver, silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(saver->store->ops->list(saver->store, saver->directory, &listing, err));
    SILT_EACH(entry, &listing) {
        bool is_stray = silt_starts_with(entry->name, PREFIX);
        SILT_EACH(file, &saver->saved) is_stray &= strcmp(file->name, entry->name) != 0;
        if (is_stray) silt_strings_add(&saver->outdated, entry->name);
    }
    return SILT_OK;
}

void silt_saver_free(silt_saver *saver) {
    if (!saver) return;
    silt_output_free(saver->output);
    ZSTD_freeCCtx(saver->compressor);
    silt_buf_clear(&saver->records);
    silt_strings_clear(&saver->outdated);
    SILT_VEC_CLEAR(&saver->saved);
    free(saver->directory);
    free(saver);
}
SILT_DEFINE_AUTO(silt_saver);

silt_status silt_saver_open(silt_state *state, silt_store *store, const char *directory,
                            const json_t *files, silt_error *err) {
    SILT_AUTO(silt_saver) saver = SILT_NEW(silt_saver);
    saver->state = state;
    saver->store = store;
    saver->directory = silt_strdup(directory);
    saver->compressor = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(saver->compressor, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(saver->compressor, ZSTD_c_checksumFlag, 1);
    for (size_t i = 0; i < json_array_size(files); i++) {
        SILT_TRY(replay_file(saver, json_array_get(files, i), err));
    }
    SILT_TRY(find_strays(saver, err));
    state->saver = SILT_TAKE(saver);
    return SILT_OK;
}
