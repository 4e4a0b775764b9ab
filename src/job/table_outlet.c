#include "job/table_outlet.h"

#include "job/pipeline/pipeline.h"
#include "job/report.h"
#include "table/write/claim.h"

enum { RECORD_VERSION = 1 };

typedef struct {
    silt_outlet outlet;
    silt_table *table;
    silt_writer *writer;
    silt_places key;
    bool wants_old_rows;
    char *directory;
} writing;

static char *state_directory(const silt_table *table, const char *job) {
    char slot[SILT_JOB_NAME_SIZE];
    silt_job_name(job, slot);
    return silt_claim_directory(silt_table_layout(table), slot);
}

static silt_status claim(silt_outlet *self, const char *job, char **state, silt_error *err) {
    writing *w = (writing *)self;
    char slot[SILT_JOB_NAME_SIZE];
    silt_job_name(job, slot);
    SILT_LOCAL(silt_ownership) ownership = {0};
    SILT_TRY(silt_writer_claim_slot(w->writer, slot, &ownership, err));
    *state = SILT_TAKE(ownership.state);
    self->store = silt_table_layout(w->table)->store;
    self->directory = w->directory = state_directory(w->table, job);
    return SILT_OK;
}

static bool is_replaced_next(const writing *w, const silt_batch *rows, size_t row) {
    if (row + 1 == rows->rows || silt_batch_change(rows, row + 1) != SILT_UPDATE_AFTER)
        return false;
    SILT_EACH(place, &w->key) {
        const silt_column *column = rows->columns[*place];
        if (silt_column_compare(column, row, column, row + 1) != 0) return false;
    }
    return true;
}

/* A -U whose key gets no new row at once is a deletion. */
static silt_batch *without_old_rows(const writing *w, const silt_batch *rows) {
    SILT_AUTO_FREE uint32_t *kept = SILT_NEW_ARRAY(uint32_t, rows->rows);
    size_t count = 0;
    for (uint32_t row = 0; row < rows->rows; row++) {
        bool is_old = silt_batch_change(rows, row) == SILT_UPDATE_BEFORE;
        if (!is_old || !is_replaced_next(w, rows, row)) kept[count++] = row;
    }
    silt_batch *result = silt_batch_take(rows, kept, count);
    for (size_t row = 0; result->changes && row < count; row++) {
        int8_t *change = &SILT_VALUES(int8_t, result->changes)[row];
        if (*change == SILT_UPDATE_BEFORE) *change = SILT_DELETE;
    }
    return result;
}

static silt_status write_rows(silt_outlet *self, const silt_batch *rows, silt_error *err) {
    writing *w = (writing *)self;
    if (!rows->changes || w->wants_old_rows) return silt_writer_write(w->writer, rows, err);
    SILT_AUTO(silt_batch) kept = without_old_rows(w, rows);
    return silt_writer_write(w->writer, kept, err);
}

static silt_status commit(silt_outlet *self, const char *state, silt_sequel sequel,
                          silt_error *err) {
    writing *w = (writing *)self;
    SILT_TRY(silt_writer_commit(w->writer, (silt_commit_request){state, sequel == SILT_INPUT_ENDS},
                                err));
    return sequel != SILT_GOES_ON ? silt_writer_release(w->writer, err) : SILT_OK;
}

static bool blame_newer_run(silt_outlet *self, silt_error *err) {
    return silt_writer_blame_newer_run(((writing *)self)->writer, err);
}

static void destroy(silt_outlet *self) {
    writing *w = (writing *)self;
    silt_writer_free(w->writer);
    SILT_VEC_CLEAR(&w->key);
    free(w->directory);
    free(w);
}

/* As Paimon's Flink sink decides it. */
static bool wants_old_rows(const silt_layout *layout) {
    bool aggregates = layout->config.engine == SILT_AGGREGATION;
    SILT_EACH(option, &layout->options) {
        aggregates |= layout->config.engine == SILT_PARTIAL_UPDATE &&
                      silt_ends_with(option->key, "aggregate-function");
    }
    return aggregates || layout->config.producer == SILT_INPUT_CHANGELOG;
}

silt_status silt_table_outlet_open(silt_table *table, silt_insertion how, silt_write_group *group,
                                   silt_outlet **out, silt_error *err) {
    SILT_AUTO(silt_writer) writer = NULL;
    SILT_TRY(silt_writer_open(table, group, &writer, err));
    const silt_layout *layout = silt_table_layout(table);
    if (how.is_streaming) silt_writer_keep_going(writer);
    if (how.overwrites) {
        bool only_written = layout->partition.count && layout->config.dynamic_overwrite;
        SILT_TRY(silt_writer_overwrite(writer, how.partition, only_written, err));
    }
    writing *w = SILT_NEW(writing);
    *w = (writing){.outlet = {claim, write_rows, commit, destroy, blame_newer_run,
                              .takes_retractions = layout->has_key},
                   .table = table,
                   .writer = SILT_TAKE(writer),
                   .wants_old_rows = wants_old_rows(layout)};
    SILT_EACH(name, &layout->schema->primary_keys) {
        SILT_PUSH(&w->key, (size_t)silt_type_find_field(layout->schema->row, *name));
    }
    *out = &w->outlet;
    return SILT_OK;
}

bool silt_table_takes_upserts(const silt_table *table) {
    return silt_layout_can_mirror(silt_table_layout(table));
}

/* The record is only a pointer: the tables' own states decide. `out` stays NULL without one. */
static silt_status read_record(silt_store *store, const char *name, char **path, json_t **out,
                               silt_error *err) {
    char slot[SILT_JOB_NAME_SIZE];
    silt_job_name(name, slot);
    *path = silt_sprintf("_silt/pipelines/%s", slot);
    SILT_LOCAL(silt_buf) text = {0};
    silt_status status = silt_store_read(store, *path, &text, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? SILT_OK : status;
    SILT_AUTO(json_t) record = NULL;
    if (silt_json_parse(silt_buf_slice(&text), &record, err) == SILT_OK &&
        silt_json_int(record, "version", 0) == RECORD_VERSION) {
        *out = SILT_TAKE(record);
    }
    return SILT_OK;
}

silt_status silt_job_name_check(const silt_table *table, const char *name, const char *fingerprint,
                                silt_error *err) {
    silt_store *store = silt_table_layout(table)->store;
    SILT_AUTO_FREE char *path = NULL;
    SILT_AUTO(json_t) record = NULL;
    SILT_TRY(read_record(store, name, &path, &record, err));
    if (silt_fingerprint_fits(silt_json_text(record, "query"), fingerprint)) return SILT_OK;
    SILT_LOCAL(silt_strings) directories = {0};
    SILT_TRY(silt_json_to_strings(json_object_get(record, "directories"), &directories, err));
    SILT_EACH(directory, &directories) {
        bool exists = false;
        SILT_TRY(silt_store_exists(store, *directory, &exists, err));
        if (exists) return silt_pipeline_refuse_change(name, err);
    }
    return SILT_OK;
}

silt_status silt_job_name_record(const silt_table *table, const char *name, const char *fingerprint,
                                 silt_error *err) {
    silt_store *store = silt_table_layout(table)->store;
    SILT_AUTO_FREE char *path = NULL;
    SILT_AUTO(json_t) old = NULL;
    SILT_TRY(read_record(store, name, &path, &old, err));
    SILT_LOCAL(silt_strings) directories = {0};
    const char *saved = silt_json_text(old, "query");
    if (silt_fingerprint_fits(saved, fingerprint)) {
        SILT_TRY(silt_json_to_strings(json_object_get(old, "directories"), &directories, err));
    }
    SILT_AUTO_FREE char *directory = state_directory(table, name);
    bool is_listed = silt_strings_find(&directories, directory) >= 0;
    if (is_listed && silt_same_text(saved, fingerprint)) return SILT_OK;
    if (!is_listed) silt_strings_add(&directories, directory);
    SILT_AUTO(json_t) record =
        json_pack("{si ss ss so}", "version", RECORD_VERSION, "name", name, "query", fingerprint,
                  "directories", silt_json_of_strings(&directories));
    if (!record) return silt_fail(err, SILT_EINVALID, "the job's name is not UTF-8");
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(record, JSON_INDENT(2), &text);
    return silt_store_put(store, path, silt_buf_slice(&text), SILT_PUT_REPLACE, err);
}
