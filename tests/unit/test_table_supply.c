#include "base/clock.h"
#include "base/map.h"
#include "source/table/supply.h"
#include "table/history.h"
#include "tables.h"

#define STOCK "id INT; item STRING"

typedef struct {
    silt_table *table;
    silt_supply *supply;
    json_t *position; /* of the last mark */
    silt_map rows;    /* the folded stream: from each key to its row */
} reader;

static void forget_rows(reader *self) {
    SILT_EACH(entry, &self->rows.entries) free(entry->value);
    silt_map_clear(&self->rows);
}

static void reader_clear(reader *self) {
    silt_supply_free(self->supply);
    silt_table_free(self->table);
    json_decref(self->position);
    forget_rows(self);
}

static silt_status try_reading(reader *self, fixture *t, silt_view view, const char *options,
                               const json_t *position) {
    SILT_LOCAL(silt_options) hints = {0};
    SILT_LOCAL(silt_strings) settings = {0};
    silt_options_set(&hints, "continuous.discovery-interval", "0 ms");
    silt_strings_split(&settings, options, ';');
    SILT_EACH(setting, &settings) {
        char *value = *setting;
        const char *name = strsep(&value, "=");
        silt_options_set(&hints, name, value);
    }
    silt_supply_free(SILT_TAKE(self->supply));
    silt_table_free(SILT_TAKE(self->table));
    SILT_TRY(silt_catalog_open_table(t->catalog, "default", "t", &hints, &self->table, &err));
    SILT_TRY(silt_table_supply_open(self->table, view, &self->supply, &err));
    silt_supply *supply = self->supply;
    SILT_AUTO_VEC silt_columns all = {0};
    for (size_t i = 0; i < supply->row->field_count; i++) SILT_PUSH(&all, i);
    return supply->start(supply, all.items, all.count, position, &err);
}

static reader reader_of(fixture *t, const char *options) {
    reader self = {0};
    CHECK(try_reading(&self, t, SILT_VIEW_ROWS, options, NULL));
    return self;
}

static void fold(reader *self, const silt_step *step, size_t row, const char *text) {
    const silt_supply *supply = self->supply;
    if (supply->mode == SILT_APPENDS) return;
    bool is_exact = supply->mode == SILT_RETRACTS && !supply->may_omit_retractions;
    SILT_LOCAL(silt_buf) key = {0};
    SILT_AUTO(silt_batch) keys =
        is_exact ? silt_batch_project(step->rows, supply->key.items, supply->key.count)
                 : silt_batch_share(step->keys);
    print_row(keys, row, &key);
    silt_map_entry *entry = silt_map_entry_for(&self->rows, silt_buf_slice(&key));
    bool retracts = silt_change_retracts(silt_batch_change(step->rows, row));
    if (is_exact) assert_string_equal(entry->value ? entry->value : "", retracts ? text : "");
    free(entry->value);
    entry->value = retracts ? NULL : silt_strdup(text);
}

/* Polls until idle. A copy is spelled "[...]" and a mark "|". */
static silt_status try_draining(reader *self, silt_buf *out) {
    static const char *const signs[] = {[SILT_STEP_MARK] = "|",
                                        [SILT_STEP_COPY] = "[",
                                        [SILT_STEP_COPIED] = "]",
                                        [SILT_STEP_END] = "END"};
    for (;;) {
        SILT_LOCAL(silt_step) step = {0};
        SILT_TRY(self->supply->poll(self->supply, &step, &err));
        if (step.kind == SILT_STEP_IDLE) return SILT_OK;
        if (step.kind == SILT_STEP_COPY) forget_rows(self);
        if (step.position) SILT_SWAP(self->position, step.position);
        if (!step.rows) silt_buf_add_text(out, signs[step.kind]);
        for (size_t row = 0; step.rows && row < step.rows->rows; row++) {
            SILT_LOCAL(silt_buf) text = {0};
            print_row(step.rows, row, &text);
            silt_buf_printf(out, "%s(%s)", silt_change_name(silt_batch_change(step.rows, row)),
                            silt_buf_text(&text));
            fold(self, &step, row, silt_buf_text(&text));
        }
        if (step.kind == SILT_STEP_END) return SILT_OK;
    }
}

#define assert_gives(self, expected)                                                               \
    do {                                                                                           \
        SILT_LOCAL(silt_buf) actual = {0};                                                         \
        CHECK(try_draining((self), &actual));                                                      \
        assert_string_equal(silt_buf_text(&actual), (expected));                                   \
    } while (0)

#define assert_fails(self, status, text)                                                           \
    do {                                                                                           \
        SILT_LOCAL(silt_buf) ignored = {0};                                                        \
        CHECK_FAILS(try_draining((self), &ignored), (status), (text));                             \
    } while (0)

#define assert_starts(t, options, expected)                                                        \
    do {                                                                                           \
        SILT_LOCAL(reader) started = reader_of((t), (options));                                    \
        assert_gives(&started, (expected));                                                        \
    } while (0)

static void overwrite(fixture *t, const char *rows) {
    SILT_AUTO(silt_writer) writer = open_writer(t);
    CHECK(silt_writer_overwrite(writer, NULL, false, &err));
    if (*rows) write_rows(writer, t, rows);
    commit(writer);
}

static int64_t expire_all_but_one(fixture *t) {
    int64_t count = 0;
    silt_retention retention = {1, 1, INT64_MAX, 100};
    CHECK(silt_history_expire_snapshots(t->table, retention, &count, &err));
    return count;
}

static void alter(fixture *t, silt_alteration alteration) {
    CHECK(silt_table_alter(t->table, &alteration, 1, &err));
}

TEST(each_scan_mode_starts_where_paimon_does) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "bucket=1");
    SILT_LOCAL(reader) early = reader_of(&t, "");
    assert_gives(&early, "|");
    commit_rows(&t, "1,bolt; 2,nut");
    SILT_LOCAL(silt_snapshot) first = {0};
    CHECK(silt_history_snapshot(t.table, 1, &first, &err));
    CHECK(silt_history_create_tag(t.table, "one", &first, SILT_UNSET, &err));
    while (silt_wall_ms() <= first.time_ms) silt_sleep_ms(1);
    SILT_LOCAL(reader) latest = reader_of(&t, "scan.mode=latest");
    commit_rows(&t, "+U 1,screw; -D 2,nut");

    const char *all = "|+I(1,bolt)+I(2,nut)|+U(1,screw)-D(2,nut)|";
    const char *second = "|+U(1,screw)-D(2,nut)|";
    const char *from_first = "[+I(1,bolt)+I(2,nut)]|+U(1,screw)-D(2,nut)|";
    assert_gives(&early, all + 1);
    assert_gives(&latest, second);
    assert_starts(&t, "", "[+I(1,screw)]|");
    assert_starts(&t, "scan.snapshot-id=1", all);
    assert_starts(&t, "scan.mode=from-snapshot; scan.snapshot-id=2", second);
    assert_starts(&t, "scan.snapshot-id=3", "|");
    assert_starts(&t, "scan.mode=from-snapshot-full; scan.snapshot-id=1", from_first);
    assert_starts(&t, "scan.tag-name=one", from_first);
    SILT_AUTO_FREE char *at = silt_sprintf("scan.timestamp-millis=%ld", first.time_ms);
    SILT_AUTO_FREE char *after = silt_sprintf("scan.timestamp-millis=%ld", first.time_ms + 1);
    assert_starts(&t, at, all);
    assert_starts(&t, after, second);
    CHECK_FAILS(try_reading(&early, &t, SILT_VIEW_ROWS, "scan.snapshot-id=4", NULL), SILT_ENOTFOUND,
                "the next one will be 3");
    CHECK_FAILS(try_reading(&early, &t, SILT_VIEW_ROWS, "incremental-between=1,2", NULL),
                SILT_EUNSUPPORTED, "incremental read");
}

TEST(an_input_changelog_comes_as_it_was_written) {
    SILT_LOCAL(fixture) t =
        fixture_of("name STRING; n INT", "name", "", "changelog-producer=input");
    commit_rows(&t, "ann,1; bo,2; -U ann,1; +U ann,3");
    assert_starts(&t, "", "[+U(ann,3)+I(bo,2)]|");
    assert_starts(&t, "scan.snapshot-id=1", "|+I(ann,1)-U(ann,1)+U(ann,3)+I(bo,2)|");
    SILT_LOCAL(reader) log = {0};
    CHECK(try_reading(&log, &t, SILT_VIEW_AUDIT_LOG, "", NULL));
    commit_rows(&t, "-D bo,2");
    assert_gives(&log, "[+I(+U,ann,3)+I(+I,bo,2)]|+I(-D,bo,2)|");
}

TEST(an_overwrite_of_a_key_table_comes_as_its_difference) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "");
    commit_rows(&t, "1,bolt; 2,nut; 3,pin");
    overwrite(&t, "1,bolt; 2,rivet; 4,nail");
    assert_starts(&t, "scan.snapshot-id=2", "|+U(2,rivet)-D(3,pin)+I(4,nail)|");
    assert_starts(&t, "scan.snapshot-id=2; streaming-read-overwrite=false", "||");
    expire_all_but_one(&t);
    assert_starts(&t, "scan.snapshot-id=1", "|[+I(1,bolt)+I(2,rivet)+I(4,nail)]|");
}

TEST(an_overwrite_without_a_key_is_read_on_request) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "", "", "");
    commit_rows(&t, "1,bolt");
    overwrite(&t, "2,nut");
    commit_rows(&t, "3,pin");
    assert_starts(&t, "scan.snapshot-id=1", "|+I(1,bolt)||+I(3,pin)|");
    assert_starts(&t, "scan.snapshot-id=2; streaming-read-append-overwrite=true",
                  "|+I(2,nut)|+I(3,pin)|");
}

TEST(a_consumer_goes_on_from_what_was_acknowledged) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "", "", "");
    commit_rows(&t, "1,bolt");
    assert_starts(&t, "consumer-id=c", "[+I(1,bolt)]|");
    assert_int_equal(count_files(&t, "consumer"), 0);
    SILT_LOCAL(reader) c = reader_of(&t, "consumer-id=c");
    commit_rows(&t, "2,nut");
    assert_int_equal(expire_all_but_one(&t), 0);
    assert_gives(&c, "[+I(1,bolt)]|+I(2,nut)|");
    CHECK(c.supply->acknowledge(c.supply, c.position, &err));
    commit_rows(&t, "3,pin");
    commit_rows(&t, "4,nail");
    assert_int_equal(expire_all_but_one(&t), 2);
    assert_starts(&t, "consumer-id=c; scan.mode=latest", "|+I(3,pin)|+I(4,nail)|");
    assert_starts(&t, "consumer-id=c; scan.mode=latest; consumer.ignore-progress=true", "|");
    assert_starts(&t, "consumer-id=c", "|");
    CHECK_FAILS(try_reading(&c, &t, SILT_VIEW_ROWS, "consumer-id=../c", NULL), SILT_EINVALID,
                "cannot be the name of a consumer");
}

TEST(a_gap_in_the_history_is_an_error) {
    SILT_LOCAL(fixture) t = fixture_of(STOCK, "id", "", "");
    commit_rows(&t, "1,bolt");
    SILT_LOCAL(reader) slow = reader_of(&t, "scan.mode=latest");
    commit_rows(&t, "2,nut");
    commit_rows(&t, "3,pin");
    expire_all_but_one(&t);
    assert_fails(&slow, SILT_ENOTFOUND, "snapshot 2 has expired before it was read");

    SILT_LOCAL(silt_snapshot) third = {0};
    CHECK(silt_history_snapshot(t.table, 3, &third, &err));
    commit_rows(&t, "4,nail");
    SILT_LOCAL(reader) ahead = reader_of(&t, "scan.mode=latest");
    int64_t previous = 0;
    CHECK(silt_history_roll_back(t.table, &third, &previous, &err));
    commit_rows(&t, "5,tack");
    commit_rows(&t, "6,hook");
    assert_fails(&ahead, SILT_ECONFLICT, "rolled back to before snapshot 4");

    SILT_LOCAL(reader) last = reader_of(&t, "scan.mode=latest");
    CHECK(silt_catalog_drop_table(t.catalog, "default", "t", &err));
    assert_fails(&last, SILT_ENOTFOUND, "dropped or renamed");
    SILT_LOCAL(silt_schema) definition = {.row = row_of(STOCK)};
    while (silt_wall_ms() <= silt_table_schema(t.table)->time_ms) silt_sleep_ms(1);
    CHECK(silt_catalog_create_table(t.catalog, "default", "t", &definition, false, &err));
    CHECK_FAILS(try_reading(&last, &t, SILT_VIEW_ROWS, "", last.position), SILT_ECONFLICT,
                "dropped and created again");
}

TEST(the_columns_stay_those_of_the_start) {
    SILT_LOCAL(fixture) t = fixture_of("id INT; item STRING; n INT", "id", "", "");
    SILT_LOCAL(reader) r = reader_of(&t, "");
    alter(&t, (silt_alteration){.kind = SILT_RENAME_COLUMN, .name = "item", .text = "thing"});
    alter(&t, (silt_alteration){SILT_ADD_COLUMN, "item", .type = silt_type_of(SILT_INT),
                                .first = true});
    alter(&t, (silt_alteration){SILT_RETYPE_COLUMN, "n", .type = silt_type_of(SILT_BIGINT)});
    commit_rows(&t, "9,1,bolt,5");
    assert_gives(&r, "|+I(1,bolt,5)|");
    alter(&t, (silt_alteration){.kind = SILT_DROP_COLUMN, .name = "thing"});
    commit_rows(&t, "9,2,6");
    assert_gives(&r, "+I(2,NULL,6)|");
    commit_rows(&t, "9,3,3000000000");
    assert_fails(&r, SILT_EINVALID, "column 'n' has changed: '3000000000' does not fit");
}

static void assert_folds_to_table(reader *self, fixture *t) {
    SILT_LOCAL(silt_buf) text = {0};
    CHECK(try_draining(self, &text));
    SILT_LOCAL(silt_strings) rows = {0};
    SILT_EACH(entry, &self->rows.entries) {
        if (entry->value) silt_strings_add(&rows, entry->value);
    }
    silt_strings_sort(&rows);
    text.size = 0;
    silt_strings_join(&rows, "; ", &text);
    assert_rows(t, silt_buf_text(&text));
}

static char *random_rows(uint64_t *seed, bool deletes) {
    silt_buf rows = {0};
    for (uint64_t left = 1 + next_random(seed) % 6; left > 0; left--) {
        uint64_t bits = next_random(seed);
        silt_buf_printf(&rows, "%s %d,%d,%d,", deletes && bits % 4 == 0 ? "-D" : "+I",
                        (int)(bits >> 8 & 7), (int)(bits >> 16 & 1), (int)(bits >> 24 & 7));
        silt_buf_add_text(&rows, bits >> 32 & 1 ? "NULL;" : "7;");
    }
    return silt_buf_take(&rows);
}

/* Readers start at every step, some between a commit and its compaction, and one keeps resuming. */
static void follow_random_commits(const char *options, uint64_t seed) {
    enum { STEPS = 6 };
    print_message("%s, seed %lu\n", options, seed);
    SILT_LOCAL(fixture) t = fixture_of("id INT; p INT; v INT; w INT", "id,p", "p", options);
    reader readers[STEPS] = {0};
    for (size_t step = 0; step < STEPS; step++) {
        SILT_AUTO_FREE char *rows = random_rows(&seed, !strstr(options, "merge-engine"));
        int64_t before = latest_snapshot(&t);
        (step == 3 ? overwrite : commit_rows)(&t, rows);
        SILT_AUTO_FREE char *start =
            silt_sprintf("scan.mode=from-snapshot-full; scan.snapshot-id=%ld",
                         SILT_MIN(before + 1, SILT_MAX(latest_snapshot(&t), 1)));
        readers[step] = reader_of(&t, start);
        for (size_t i = 0; i <= step; i++) assert_folds_to_table(&readers[i], &t);
        CHECK(try_reading(&readers[0], &t, SILT_VIEW_ROWS, "", readers[0].position));
    }
    for (size_t i = 0; i < STEPS; i++) reader_clear(&readers[i]);
}

TEST(the_folded_stream_equals_the_table) {
    static const char *const engines[] = {
        "bucket=2",
        "sequence.field=v",
        "bucket=1; ignore-delete=true",
        "bucket=1; deletion-vectors.enabled=true; sequence.field=v",
        "bucket=1; merge-engine=partial-update",
        "bucket=1; merge-engine=aggregation; fields.v.aggregate-function=sum",
    };
    static const char *const producers[] = {"none", "input", "lookup", "full-compaction"};
    for (size_t i = 0; i < SILT_COUNT(engines) * SILT_COUNT(producers); i++) {
        const char *engine = engines[i / SILT_COUNT(producers)];
        const char *producer = producers[i % SILT_COUNT(producers)];
        if (strstr(engine, "vectors") && strstr(producer, "full")) continue;
        SILT_AUTO_FREE char *options = silt_sprintf("%s; changelog-producer=%s", engine, producer);
        follow_random_commits(options, i);
    }
    follow_random_commits("bucket=1; merge-engine=first-row", 1);
    follow_random_commits("bucket=1; merge-engine=first-row; changelog-producer=lookup", 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scan_mode_starts_where_paimon_does),
        cmocka_unit_test(an_input_changelog_comes_as_it_was_written),
        cmocka_unit_test(an_overwrite_of_a_key_table_comes_as_its_difference),
        cmocka_unit_test(an_overwrite_without_a_key_is_read_on_request),
        cmocka_unit_test(a_consumer_goes_on_from_what_was_acknowledged),
        cmocka_unit_test(a_gap_in_the_history_is_an_error),
        cmocka_unit_test(the_columns_stay_those_of_the_start),
        cmocka_unit_test(the_folded_stream_equals_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
