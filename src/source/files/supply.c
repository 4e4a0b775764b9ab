#include "source/files/supply.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/utf8.h"
#include "column/cast.h"
#include "column/text.h"
#include "source/files/listing.h"
#include "source/files/progress.h"

/* A new file that changed more lately than this may still be being written. */
enum { SETTLE_MS = 200 };

typedef enum { IN_FILE, IN_PARTITION, IN_FACTS } home;

typedef struct {
    home home;
    size_t index;
} origin;

typedef struct {
    silt_supply supply;
    silt_file_reading reading;
    unsigned warned;

    const silt_type *schema;
    SILT_VEC(origin) origins;      /* of each of its columns */
    SILT_VEC(size_t) file_columns; /* those that are asked of files */

    silt_file_progress progress;
    silt_strings waiting;
    size_t next_waiting;
    int64_t next_look_ms;
    bool owes_mark;

    silt_record_iter *file;
    silt_batch *constants; /* one row: the file's values of the columns that it does not hold */
} files;

const silt_type *silt_file_facts(void) {
    const silt_field fields[SILT_FILE_FACT_COUNT] = {
        {.name = "file.path", .type = silt_type_of(SILT_VARCHAR)},
        {.name = "file.name", .type = silt_type_of(SILT_VARCHAR)},
        {.name = "file.size", .type = silt_type_of(SILT_BIGINT)},
        {.name = "file.modification-time", .type = silt_type_sized(SILT_TIMESTAMP_LTZ, 3)},
    };
    return silt_type_row(fields, SILT_COUNT(fields));
}

static void add_name(silt_column *column, const char *name) {
    silt_slice text = silt_slice_of(name);
    for (size_t at = 0; at < text.size;) {
        int32_t point = silt_utf8_next(text, &at);
        silt_utf8_add(&column->bytes, point < 0 ? 0xfffd : (uint32_t)point);
    }
    silt_column_end_value(column);
}

static silt_batch *facts_of(const char *location, const silt_file_info *info) {
    silt_batch *facts = silt_batch_new(silt_file_facts(), 1);
    const char *slash = strrchr(location, '/');
    add_name(facts->columns[SILT_FILE_PATH], location);
    add_name(facts->columns[SILT_FILE_NAME], slash ? slash + 1 : location);
    silt_column_add_int(facts->columns[SILT_FILE_SIZE], info->size);
    silt_column_add_int(facts->columns[SILT_FILE_MODIFIED], (silt_i128)info->modified_ms * 1000);
    return facts;
}

static silt_status find_constants(files *f, const char *path, const char *location,
                                  const silt_file_info *info, silt_error *err) {
    SILT_AUTO(silt_batch) partition = NULL;
    SILT_TRY(silt_files_partition_of(&f->reading.layout, path, &partition, err));
    SILT_AUTO(silt_batch) facts = facts_of(location, info);
    silt_batch_free(f->constants);
    f->constants = silt_batch_shell(f->schema, 1);
    for (size_t i = 0; i < f->origins.count; i++) {
        origin from = f->origins.items[i];
        if (from.home == IN_FILE) continue;
        SILT_TRY(silt_column_cast((from.home == IN_FACTS ? facts : partition)->columns[from.index],
                                  f->schema->fields[i].type, f->reading.layout.format.zone,
                                  &f->constants->columns[i], err));
    }
    return SILT_OK;
}

/* Leaves `file` NULL for one that is not ready, which the next look finds again. */
static silt_status open_file(files *f, const char *path, silt_error *err) {
    const silt_file_layout *layout = &f->reading.layout;
    bool may_wait = f->reading.monitor_ms && !f->progress.current.name;
    silt_file_info info;
    silt_status status = layout->store->ops->stat(layout->store, path, &info, err);
    if (status == SILT_ENOTFOUND && may_wait) return SILT_OK;
    SILT_TRY(status);
    if (may_wait && llabs(silt_wall_ms() - info.modified_ms) < SETTLE_MS) {
        f->next_waiting = f->waiting.count; /* so that files are still read in order */
        f->next_look_ms = SILT_MIN(f->next_look_ms, silt_steady_ms() + SETTLE_MS);
        return SILT_OK;
    }
    SILT_AUTO(silt_input) input = NULL;
    SILT_TRY(layout->store->ops->open(layout->store, path, &input, err));
    if (input->size == 0 && may_wait) return SILT_OK;
    SILT_TRY(silt_progress_begin(&f->progress, path, input, err));
    SILT_TRY(find_constants(f, path, input->location, &info, err));
    silt_record_request request = {f->file_columns.items, f->file_columns.count,
                                   f->progress.current.place, silt_files_author(input->location),
                                   &f->warned};
    return silt_records_read(SILT_TAKE(input), &layout->format, &request, &f->file, err);
}

static silt_status look(files *f, silt_error *err) {
    SILT_LOCAL(silt_strings) paths = {0};
    silt_file_search search = {&f->reading.layout, f->reading.pattern, &f->warned};
    silt_status status = silt_files_list(&search, &paths, err);
    if (status != SILT_ENOTFOUND || !f->reading.monitor_ms) SILT_TRY(status);
    if (status == SILT_ENOTFOUND && silt_note_is_new(&f->warned, SILT_NOTE_NO_DIRECTORY)) {
        silt_log(SILT_LOG_WARN, "%s does not exist, and is waited for",
                 f->reading.layout.store->root);
    }
    f->next_look_ms = silt_steady_ms() + SILT_MIN(f->reading.monitor_ms, INT32_MAX);
    silt_strings_clear(&f->waiting);
    f->next_waiting = 0;
    SILT_EACH(path, &paths) {
        if (silt_progress_is_within(&f->progress, *path)) silt_strings_add(&f->waiting, *path);
    }
    if (f->progress.current.name && !f->waiting.count) {
        return silt_fail_cure(err, SILT_ENOTFOUND,
                              "put the file back, or start afresh with another 'pipeline.name'",
                              "the job read only a part of %s/%s, which is gone",
                              f->reading.layout.store->root, f->progress.current.name);
    }
    SILT_EACH(path, &paths) {
        if (!silt_progress_is_within(&f->progress, *path) &&
            !silt_progress_has_done(&f->progress, *path)) {
            SILT_PUSH(&f->waiting, SILT_TAKE(*path));
        }
    }
    return SILT_OK;
}

static silt_status start(silt_supply *self, const size_t *columns, size_t column_count,
                         const json_t *position, silt_error *err) {
    files *f = (files *)self;
    const silt_file_layout *layout = &f->reading.layout;
    f->schema = silt_type_project(self->row, columns, column_count);
    for (size_t i = 0; i < column_count; i++) {
        const char *name = f->schema->fields[i].name;
        const char *fact = silt_options_get(f->reading.metadata, name);
        ssize_t key = silt_type_find_field(layout->partition, name);
        origin from = {IN_FILE, f->file_columns.count};
        if (fact) {
            from = (origin){IN_FACTS, (size_t)silt_type_find_field(silt_file_facts(), fact)};
        } else if (key >= 0) {
            from = (origin){IN_PARTITION, (size_t)key};
        } else {
            SILT_PUSH(&f->file_columns, (size_t)silt_type_find_field(layout->format.row, name));
        }
        SILT_PUSH(&f->origins, from);
    }
    if (position) SILT_TRY(silt_progress_load(&f->progress, position, err));
    return look(f, err);
}

static silt_batch *complete(const files *f, const silt_batch *stored) {
    silt_batch *batch = silt_batch_shell(f->schema, stored->rows);
    SILT_AUTO_FREE uint32_t *firsts = SILT_NEW_ARRAY(uint32_t, stored->rows);
    for (size_t i = 0; i < f->origins.count; i++) {
        if (f->origins.items[i].home == IN_FILE) {
            batch->columns[i] = silt_column_ref(stored->columns[f->origins.items[i].index]);
        } else {
            batch->columns[i] = silt_column_new(f->schema->fields[i].type, stored->rows);
            silt_column_add_rows(batch->columns[i], f->constants->columns[i], firsts, stored->rows);
        }
    }
    return batch;
}

static silt_status read_file(files *f, silt_step *out, silt_error *err) {
    SILT_AUTO(silt_batch) stored = NULL;
    SILT_TRY(silt_iter_next(&f->file->iter, &stored, err));
    if (stored) {
        f->progress.current.place = f->file->place;
        *out = (silt_step){.kind = SILT_STEP_ROWS, .rows = complete(f, stored)};
    } else {
        silt_iter_free(&SILT_TAKE(f->file)->iter);
        silt_progress_finish(&f->progress);
    }
    f->owes_mark = true;
    return SILT_OK;
}

static silt_status poll_rows(silt_supply *self, silt_step *out, silt_error *err) {
    files *f = (files *)self;
    if (!f->owes_mark) {
        if (!self->is_bounded && !f->file && f->next_waiting == f->waiting.count &&
            silt_steady_ms() >= f->next_look_ms) {
            SILT_TRY(look(f, err));
        }
        while (!f->file && f->next_waiting < f->waiting.count) {
            SILT_TRY(open_file(f, f->waiting.items[f->next_waiting++], err));
        }
        if (f->file) SILT_TRY(read_file(f, out, err));
        if (out->rows || (!f->owes_mark && !self->is_bounded)) return SILT_OK;
    }
    out->kind = f->owes_mark ? SILT_STEP_MARK : SILT_STEP_END;
    out->position = silt_progress_save(&f->progress);
    f->owes_mark = false;
    return SILT_OK;
}

static void destroy(silt_supply *self) {
    files *f = (files *)self;
    if (f->file) silt_iter_free(&f->file->iter);
    silt_batch_free(f->constants);
    silt_strings_clear(&f->waiting);
    silt_file_progress_clear(&f->progress);
    SILT_VEC_CLEAR(&f->origins);
    SILT_VEC_CLEAR(&f->file_columns);
    silt_file_reading_clear(&f->reading);
    free(f);
}

static silt_status check_path(const silt_file_reading *reading, silt_error *err) {
    silt_store *store = reading->layout.store;
    bool exists = false;
    SILT_TRY(silt_store_exists(store, "", &exists, err));
    if (exists || reading->monitor_ms) return SILT_OK;
    return silt_fail_cure(err, SILT_ENOTFOUND,
                          strpbrk(store->root, "*?")
                              ? "give 'path' the directory, and choose its files with "
                                "'source.path.regex-pattern'"
                              : "give 'path' a file or a directory",
                          "%s does not exist", store->root);
}

silt_status silt_files_supply(silt_file_reading *reading, silt_supply **out, silt_error *err) {
    SILT_TRY(check_path(reading, err));
    files *f = SILT_NEW(files);
    f->supply = (silt_supply){.start = start,
                              .poll = poll_rows,
                              .destroy = destroy,
                              .row = reading->row,
                              .mode = SILT_APPENDS,
                              .is_bounded = !reading->monitor_ms,
                              .is_unordered = true};
    SILT_SWAP(f->reading, *reading);
    *out = &f->supply;
    return SILT_OK;
}
