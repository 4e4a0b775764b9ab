/* Random writes, schema changes, compactions, expiry, rivals and reopening, for each merge engine
 * and changelog producer, against an array of rows. A follower keeps a second array from the
 * changes alone, as a streaming reader would. */
#include <stdio.h>

#include "tables.h"

enum { KEYS = 120, STEPS = 70, MOST_IDS = 4 + STEPS, NO_VALUE = INT32_MIN };

/* Field ids. Columns are added after these, and any from `B` on may be dropped. */
enum { K, S, A, B };

typedef enum { LAST, BY_SEQUENCE, FIRST, PARTIAL, PARTIAL_REMOVING, GROUPED, SUMS } engine;

static const char *const engine_options[] = {
    [LAST] = "merge-engine=deduplicate",
    [BY_SEQUENCE] = "sequence.field=s; ignore-delete=true",
    [FIRST] = "merge-engine=first-row; ignore-delete=true",
    [PARTIAL] = "merge-engine=partial-update",
    [PARTIAL_REMOVING] = "merge-engine=partial-update; partial-update.remove-record-on-delete=true",
    [GROUPED] = "merge-engine=partial-update; fields.s.sequence-group=a",
    [SUMS] = ("merge-engine=aggregation; fields.a.aggregate-function=sum; "
              "fields.s.aggregate-function=max; fields.s.ignore-retract=true"),
};

typedef struct {
    bool exists;
    int values[MOST_IDS];
} row;

typedef struct {
    silt_change change;
    row row;
} event;

typedef struct {
    uint64_t seed;
    engine engine;
    fixture t;
    silt_writer *writer;
    SILT_VEC(event) pending;
    bool is_removed[KEYS]; /* by a pending event */
    row committed[KEYS], followed[KEYS];
    int64_t last_followed;
} model;

static int below(model *m, int bound) {
    return (int)(next_random(&m->seed) % (uint64_t)bound);
}

static const silt_type *row_type(const model *m) {
    return silt_table_schema(m->t.table)->row;
}

static void merge(engine how, const int *in, bool retracts, int *values) {
    bool is_newer = in[S] != NO_VALUE && in[S] >= values[S];
    for (int id = S; id < MOST_IDS; id++) {
        if (how == GROUPED && id <= A) {
            if (is_newer) values[id] = in[id];
        } else if (in[id] == NO_VALUE) {
            continue;
        } else if (how == SUMS && id == A) {
            values[A] = (values[A] == NO_VALUE ? 0 : values[A]) + (retracts ? -in[A] : in[A]);
        } else if (how != SUMS || id != S || (is_newer && !retracts)) {
            values[id] = in[id];
        }
    }
}

static void apply(engine how, const event *in, row *rows) {
    row *at = &rows[in->row.values[K]];
    bool retracts = silt_change_retracts(in->change);
    if (retracts && how != SUMS) {
        if (how == LAST || how == PARTIAL_REMOVING) at->exists = false;
    } else if (!at->exists || how == LAST ||
               (how == BY_SEQUENCE && in->row.values[S] >= at->values[S])) {
        *at = in->row;
    } else if (how >= PARTIAL) {
        merge(how, in->row.values, retracts, at->values);
    }
}

static void print_values(const silt_type *type, const row *in, silt_buf *out) {
    for (size_t i = 0; i < type->field_count; i++) {
        int value = in->values[type->fields[i].id];
        if (i) silt_buf_add_char(out, ',');
        if (value == NO_VALUE) silt_buf_add_text(out, "NULL");
        if (value != NO_VALUE) silt_buf_printf(out, "%d", value);
    }
}

static row row_of_nulls(void) {
    row out = {.exists = true};
    for (int id = 0; id < MOST_IDS; id++) out.values[id] = NO_VALUE;
    return out;
}

/* Only inputs whose result does not depend on when files are merged. */
static event random_event(model *m, int key) {
    event out = {below(m, 2) ? SILT_INSERT : SILT_UPDATE_AFTER, row_of_nulls()};
    bool may_retract = m->engine <= FIRST || m->engine == PARTIAL_REMOVING ||
                       (m->engine == SUMS && m->committed[key].exists);
    if (may_retract && below(m, 4) == 0) out.change = SILT_DELETE;
    bool is_bare = out.change == SILT_DELETE && m->engine >= PARTIAL;
    for (size_t i = 0; i < row_type(m)->field_count; i++) {
        int id = row_type(m)->fields[i].id;
        if (below(m, 3) && (!is_bare || (id == A && m->engine == SUMS)))
            out.row.values[id] = below(m, 9);
    }
    out.row.values[K] = key;
    if (m->engine == GROUPED && out.row.values[S] == NO_VALUE) out.row.values[A] = NO_VALUE;
    return out;
}

static void write_some(model *m) {
    SILT_LOCAL(silt_buf) text = {0};
    int first = below(m, KEYS), span = 1 + below(m, KEYS - first);
    for (int count = 1 + below(m, 40); count > 0; count--) {
        int key = first + below(m, span);
        if (m->is_removed[key]) continue;
        event next = random_event(m, key);
        m->is_removed[key] = m->engine == PARTIAL_REMOVING && next.change == SILT_DELETE;
        SILT_PUSH(&m->pending, next);
        silt_buf_printf(&text, ";%s ", silt_change_name(next.change));
        print_values(row_type(m), &next.row, &text);
    }
    write_rows(m->writer, &m->t, silt_buf_text(&text));
}

static char *print_rows(const model *m, const row *rows) {
    SILT_LOCAL(silt_strings) lines = {0};
    for (int key = 0; key < KEYS; key++) {
        silt_buf line = {0};
        if (!rows[key].exists) continue;
        print_values(row_type(m), &rows[key], &line);
        SILT_PUSH(&lines, silt_buf_take(&line));
    }
    silt_strings_sort(&lines);
    silt_buf text = {0};
    silt_strings_join(&lines, "; ", &text);
    return silt_buf_take(&text);
}

/* A computed changelog must retract exactly what it has added. */
static void follow_computed(model *m, const event *in) {
    row *at = &m->followed[in->row.values[K]];
    assert_int_equal(at->exists, silt_change_retracts(in->change));
    for (size_t i = 0; at->exists && i < row_type(m)->field_count; i++) {
        int id = row_type(m)->fields[i].id;
        assert_int_equal(at->values[id], in->row.values[id]);
    }
    *at = in->row;
    at->exists = !silt_change_retracts(in->change);
}

static void follow_batch(model *m, const silt_batch *batch, bool is_computed) {
    for (size_t at = 0; at < batch->rows; at++) {
        event in = {silt_batch_change(batch, at), row_of_nulls()};
        for (size_t i = 0; i < batch->schema->field_count; i++) {
            if (silt_column_is_null(batch->columns[i], at)) continue;
            in.row.values[batch->schema->fields[i].id] =
                (int)silt_column_int(batch->columns[i], at);
        }
        if (is_computed) follow_computed(m, &in);
        if (!is_computed) apply(m->engine, &in, m->followed);
    }
}

static void follow(model *m) {
    const silt_layout *layout = silt_table_layout(m->t.table);
    int producer = layout->config.producer;
    while (m->last_followed < latest_snapshot(&m->t)) {
        SILT_LOCAL(silt_snapshot) snapshot = {0};
        SILT_AUTO(silt_scan) scan = NULL;
        CHECK(silt_snapshot_read(layout, ++m->last_followed, &snapshot, &err));
        if (!producer && snapshot.kind != SILT_APPEND_COMMIT) continue;
        CHECK(silt_scan_open_changes(m->t.table, &snapshot,
                                     producer ? SILT_CHANGELOG_FILES : SILT_DELTA_FILES, NULL,
                                     &scan, &err));
        for (size_t split = 0; split < silt_scan_split_count(scan); split++) {
            SILT_AUTO(silt_iter) rows = NULL;
            CHECK(silt_scan_read(scan, split, NULL, row_type(m)->field_count, &rows, &err));
            for (silt_batch *batch = NULL;; silt_batch_free(batch)) {
                CHECK(silt_iter_next(rows, &batch, &err));
                if (!batch) break;
                follow_batch(m, batch, producer > SILT_INPUT_CHANGELOG);
            }
        }
    }
}

static void forget_pending(model *m) {
    SILT_VEC_CLEAR(&m->pending);
    memset(m->is_removed, 0, sizeof m->is_removed);
}

static void commit_pending(model *m) {
    CHECK(silt_writer_commit(m->writer, (silt_commit_request){.finish_compaction = below(m, 2)},
                             &err));
    SILT_EACH(in, &m->pending) apply(m->engine, in, m->committed);
    forget_pending(m);
    follow(m);
    SILT_AUTO_FREE char *expected = print_rows(m, m->committed);
    SILT_AUTO_FREE char *followed = print_rows(m, m->followed);
    assert_rows(&m->t, expected);
    assert_string_equal(followed, expected);
}

/* The writer's own uncommitted changes will come after the rival's. */
static void act_as_rival(model *m) {
    SILT_AUTO_FREE model *own = SILT_NEW(model);
    *own = *m;
    memset(&m->pending, 0, sizeof m->pending);
    forget_pending(m);
    m->writer = open_writer(&m->t);
    if (below(m, 2)) {
        write_some(m);
    } else {
        CHECK(silt_writer_request_compaction(m->writer, NULL, below(m, 2), &err));
    }
    commit_pending(m);
    silt_writer_free(m->writer);
    m->writer = own->writer;
    m->pending = own->pending;
    memcpy(m->is_removed, own->is_removed, sizeof m->is_removed);
}

static void change_schema(model *m) {
    const silt_type *type = row_type(m);
    const silt_field *field = &type->fields[below(m, (int)type->field_count)];
    SILT_AUTO_FREE char *name = silt_sprintf("c%ld", silt_table_schema(m->t.table)->id);
    silt_alteration choices[] = {
        {SILT_ADD_COLUMN, name, .type = silt_type_of(SILT_SMALLINT), .first = below(m, 2)},
        {SILT_MOVE_COLUMN, field->name, .first = field != type->fields},
        {SILT_RETYPE_COLUMN, field->name, .type = silt_type_of(SILT_BIGINT)},
        {SILT_RENAME_COLUMN, field->name, name},
        {SILT_DROP_COLUMN, field->name},
    };
    int allowed = field->id >= B ? 5 : field->id == A ? 4 : 2;
    CHECK(silt_writer_alter(m->writer, &choices[below(m, allowed)], 1, &err));
}

static void step(model *m) {
    int choice = below(m, 20);
    if (choice < 10) {
        write_some(m);
    } else if (choice < 15) {
        commit_pending(m);
    } else if (choice < 17) {
        change_schema(m);
    } else if (choice < 19) {
        act_as_rival(m);
    } else {
        silt_writer_free(m->writer);
        m->writer = open_writer(&m->t);
        forget_pending(m);
    }
}

static void run(engine how, const char *producer, uint64_t seed) {
    static const char *const shapes[] = {
        "bucket=1; num-sorted-run.compaction-trigger=3; target-file-size=1",
        "bucket=2; write-buffer-size=4kb; file.format=orc",
        "dynamic-bucket.target-row-num=70; compaction.size-ratio=0; file.compression=none; "
        "compaction.max-size-amplification-percent=900",
    };
    SILT_AUTO_FREE char *options =
        silt_sprintf("%s; %s; %s; snapshot.num-retained.min=1; snapshot.num-retained.max=3",
                     engine_options[how], producer, shapes[seed % SILT_COUNT(shapes)]);
    printf("seed %lu with %s\n", seed, options);
    SILT_AUTO_FREE model *m = SILT_NEW(model);
    *m = (model){seed, how, fixture_of("k INT; s INT; a INT; b INT", "k", "", options)};
    m->writer = open_writer(&m->t);
    for (int i = 0; i < STEPS; i++) step(m);
    commit_pending(m);
    silt_writer_free(m->writer);
    fixture_clear(&m->t);
}

TEST(every_engine_and_producer_equals_its_model) {
    static const char *const producers[] = {
        "changelog-producer=none",
        "changelog-producer=lookup",
        "changelog-producer=input",
        "changelog-producer=full-compaction",
        "deletion-vectors.enabled=true",
        ("deletion-vectors.enabled=true; changelog-producer=lookup; "
         "deletion-vectors.bitmap64=true; "
         "changelog-producer.row-deduplicate=true"),
    };
    const char *first = getenv("SILT_FIRST_SEED");
    uint64_t seed = first ? strtoull(first, NULL, 10) : 0;
    for (engine how = LAST; how <= SUMS; how++, seed++) {
        for (size_t i = 0; i < (how == FIRST ? 2 : SILT_COUNT(producers)); i++) {
            run(how, producers[i], seed++);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_engine_and_producer_equals_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
