/* What jobs store in order to resume. Input: a byte that names the kind, and its stored form. */
#include "job/keyed/saver.h"
#include "job/pipeline/internal.h"
#include "job/report.h"
#include "source/files/progress.h"
#include "source/mysql/capture/state.h"
#include "source/mysql/supply/part.h"
#include "source/table/cursor.h"
#include "stand_in.h"

static void resume_mysql(silt_stream_mark mark) {
    SILT_LOCAL(stand_in) mysql = {0};
    stand_in_open(&mysql, &(silt_slice){"\0\1", 2});
    silt_capture *capture = &mysql.capture;
    mark.stream = mysql.table->stream;
    if (mark.position && accepted(silt_capture_check_detail(capture, mark.detail, &err)) &&
        accepted(silt_capture_restore(capture, &mark, &err)) &&
        accepted(silt_capture_restore_lineage(capture, &err)) &&
        accepted(silt_capture_reshape(capture, mysql.table, NULL, &err))) {
        capture->position = mysql.table->from;
        MUST(silt_capture_checkpoint(capture, false, &err));
    }
}

static void check_sync_state(const char *text) {
    SILT_LOCAL(silt_table_state) state = {0};
    SILT_LOCAL(silt_buf) first = {0};
    SILT_LOCAL(silt_buf) second = {0};
    if (!accepted(silt_table_state_parse(text, &state, &err))) return;
    SILT_EACH(stream, &state.streams) resume_mysql((*stream)->mark);
    silt_table_state_print(&state, &first);
    MUST(silt_table_state_parse(silt_buf_text(&first), &state, &err));
    silt_table_state_print(&state, &second);
    MUST_EQUAL(silt_buf_slice(&first), silt_buf_slice(&second));
}

static void check_report(silt_slice text) {
    SILT_AUTO(silt_store) store = memory_store_new();
    SILT_LOCAL(silt_report) report = {0};
    SILT_LOCAL(silt_report) again = {0};
    put_file(store, SILT_REPORTS_DIRECTORY "/a", text);
    MUST(silt_report_read(store, "a", &report, &err));
    MUST(silt_report_write(store, "b", &report, &err));
    MUST(silt_report_read(store, "b", &again, &err));
    SILT_ASSERT(again.stored && again.streams.count == report.streams.count);
}

/* As each kind of supply reads it. */
static void check_position(const json_t *position) {
    SILT_LOCAL(silt_parts) parts = {0};
    if (accepted(silt_parts_restore(&parts, position, &err))) {
        SILT_EACH(entry, &parts.entries) resume_mysql(((silt_part *)entry->value)->mark);
        SILT_AUTO(json_t) saved = silt_parts_save(&parts);
        MUST(silt_parts_restore(&parts, saved, &err));
    }
    SILT_LOCAL(silt_file_progress) progress = {0};
    if (accepted(silt_progress_load(&progress, position, &err))) {
        SILT_AUTO(json_t) saved = silt_progress_save(&progress);
        SILT_LOCAL(silt_file_progress) again = {0};
        MUST(silt_progress_load(&again, saved, &err));
        SILT_ASSERT(again.done.entries.count == progress.done.entries.count);
    }
    SILT_LOCAL(silt_cursor) cursor = {.layout = sample_layout()};
    accepted(silt_cursor_restore(&cursor, position, &err));
}

static silt_status claim(silt_outlet *outlet, const char *job, char **state, silt_error *error) {
    (void)job;
    SILT_LOCAL(silt_buf) text = {0};
    SILT_TRY(silt_store_read(outlet->store, "record", &text, error));
    *state = silt_buf_take(&text);
    return SILT_OK;
}

typedef struct {
    silt_heap heap;
    silt_state state;
} keyed;

static void keyed_open(keyed *self) {
    self->heap.limit = SIZE_MAX;
    self->state = (silt_state){.heap = &self->heap, .ttl_ms = 1000};
    for (silt_lifetime each = SILT_KEEPS_ALL; each <= SILT_MEMBERS_EXPIRE; each++)
        silt_state_add_table(&self->state, each);
}

static void keyed_clear(keyed *self) {
    silt_saver_free(self->state.saver);
    silt_state_clear(&self->state);
    silt_heap_clear(&self->heap);
}

/* The parts are a pipeline's record, and the file "state-1" that it may name. */
static void check_record(silt_slice input) {
    SILT_AUTO(silt_store) store = memory_store_new();
    put_file(store, "record", fuzz_part(&input));
    put_file(store, "job/state-1", input);
    SILT_LOCAL(keyed) tables = {0};
    keyed_open(&tables);
    silt_pipeline pipeline = {
        .options.resumes = true, .name = "job", .fingerprint = "0000000000000000-0-0"};
    silt_intake intake = {0};
    silt_branch branch = {.name = "t",
                          .outlet = &(silt_outlet){claim, .store = store, .directory = "job"},
                          .state = tables.state,
                          .intakes = {(silt_intake *[]){&intake}, 1},
                          .pipeline = &pipeline};
    SILT_EACH(table, &branch.state.tables) (*table)->state = &branch.state;
    if (accepted(silt_branch_restore(&branch, &err))) {
        if (intake.position) check_position(intake.position);
        SILT_AUTO(json_t) files = NULL;
        MUST(silt_saver_save(branch.state.saver, &files, &err));
    }
    tables.state = branch.state;
    SILT_EACH(table, &tables.state.tables) (*table)->state = &tables.state;
    json_decref(intake.position);
    json_decref(branch.saved_positions);
}

static void check_members(const silt_member *tree, const silt_group *in) {
    for (; tree; tree = tree->sides[1]) {
        check_members(tree->sides[0], in);
        const silt_member *twin = silt_tree_find(in->members, silt_member_key(tree));
        SILT_ASSERT(twin && twin->count == tree->count && twin->note == tree->note);
    }
}

static void check_groups(silt_keyed *table, silt_keyed *copy) {
    SILT_ASSERT(table->count == copy->count);
    size_t cursor = 0;
    for (const silt_group *group; (group = silt_keyed_next(table, &cursor));) {
        const silt_group *twin = silt_keyed_find(copy, silt_group_key(group));
        SILT_ASSERT(twin);
        MUST_EQUAL(((silt_slice){group->value, group->value_size}),
                   ((silt_slice){twin->value, twin->value_size}));
        check_members(group->members, twin);
        check_members(twin->members, group);
    }
}

/* The records inside a frame. The state that they give must survive being saved and restored. */
static void check_keyed_records(silt_slice records) {
    SILT_AUTO(silt_store) store = memory_store_new();
    SILT_LOCAL(keyed) first = {0};
    SILT_LOCAL(keyed) second = {0};
    SILT_AUTO(json_t) files = NULL;
    keyed_open(&first);
    keyed_open(&second);
    MUST(silt_saver_open(&first.state, store, "job", NULL, &err));
    if (!accepted(silt_saver_replay(&first.state, records, &err))) return;
    MUST(silt_saver_save(first.state.saver, &files, &err));
    MUST(silt_saver_open(&second.state, store, "job", files, &err));
    first.state.ttl_ms = second.state.ttl_ms = 0;
    for (size_t i = 0; i < first.state.tables.count; i++)
        check_groups(first.state.tables.items[i], second.state.tables.items[i]);
    second.state.ttl_ms = 1000;
    MUST(silt_state_tend(&second.state, 5000, &err));
}

void fuzz_job_state(silt_slice input) {
    switch (fuzz_byte(&input)) {
    case 's': check_sync_state(fuzz_text(&input)); break;
    case 'r': check_report(input); break;
    case 'p': check_record(input); break;
    case 'k': check_keyed_records(fuzz_part(&input)); break;
    default: break;
    }
}
