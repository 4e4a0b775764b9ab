/* Random writes, commits, replacements, restarts and rival writers, against an array of rows. */
#include <stdio.h>

#include "tables.h"

enum { KEYS = 300, STEPS = 120, ABSENT = -1, UNTOUCHED = -2 };

typedef struct {
    uint64_t seed;
    fixture t;
    silt_writer *writer;
    int committed[KEYS], pending[KEYS];
    silt_draft *draft; /* or NULL */
} model;

static int below(model *m, int bound) {
    return (int)(next_random(&m->seed) % (uint64_t)bound);
}

static void print_key(int key, int value, silt_buf *out) {
    silt_buf_printf(out, "p%d,a rather long key %d,%d", key % 2, key, value);
}

static void write_some(model *m) {
    SILT_LOCAL(silt_buf) rows = {0};
    int first = below(m, KEYS), span = 1 + below(m, KEYS - first);
    for (int count = 1 + below(m, 60); count > 0; count--) {
        int key = first + below(m, span), value = below(m, 1000);
        bool deletes = below(m, 4) == 0;
        silt_buf_add_text(&rows, deletes ? ";-D " : ";+I ");
        print_key(key, value, &rows);
        m->pending[key] = deletes ? ABSENT : value;
    }
    if (m->draft) draft_rows(m->draft, silt_buf_text(&rows));
    if (!m->draft) write_rows(m->writer, &m->t, silt_buf_text(&rows));
}

static void check_rows(model *m) {
    SILT_LOCAL(silt_strings) lines = {0};
    for (int key = 0; key < KEYS; key++) {
        silt_buf line = {0};
        if (m->committed[key] == ABSENT) continue;
        print_key(key, m->committed[key], &line);
        SILT_PUSH(&lines, silt_buf_take(&line));
    }
    silt_strings_sort(&lines);
    SILT_LOCAL(silt_buf) expected = {0};
    silt_strings_join(&lines, "; ", &expected);
    assert_rows(&m->t, silt_buf_text(&expected));
}

static void forget_pending(model *m) {
    for (int key = 0; key < KEYS; key++) m->pending[key] = UNTOUCHED;
    silt_draft_free(SILT_TAKE(m->draft));
}

static void commit_pending(model *m) {
    if (m->draft)
        CHECK(silt_draft_apply(m->draft, (silt_scope){.kind = SILT_ALL_ROWS}, NULL, &err));
    CHECK(silt_writer_commit(m->writer, (silt_commit_request){.finish_compaction = below(m, 2)},
                             &err));
    for (int key = 0; key < KEYS; key++) {
        if (m->pending[key] != UNTOUCHED) m->committed[key] = m->pending[key];
    }
    forget_pending(m);
    check_rows(m);
}

/* The writer's own uncommitted changes will come after the rival's. */
static void commit_as_rival(model *m) {
    model own = *m;
    m->writer = open_writer(&m->t);
    m->draft = NULL;
    forget_pending(m);
    write_some(m);
    commit_pending(m);
    silt_writer_free(m->writer);
    m->writer = own.writer;
    m->draft = own.draft;
    memcpy(m->pending, own.pending, sizeof m->pending);
}

static void step(model *m) {
    int choice = below(m, 40);
    if (choice < 26) {
        write_some(m);
    } else if (choice < 36) {
        commit_pending(m);
    } else if (choice < 37) {
        forget_pending(m);
        silt_writer_discard(m->writer);
        m->draft = open_draft(m->writer);
        memset(m->pending, 0xff, sizeof m->pending);
    } else if (choice < 38) {
        forget_pending(m);
        silt_writer_free(m->writer);
        m->writer = open_writer(&m->t);
    } else {
        commit_as_rival(m);
    }
}

static void run(const char *options, uint64_t seed) {
    printf("seed %lu with %s\n", seed, options);
    SILT_AUTO_FREE char *all = silt_sprintf(
        "%s; snapshot.num-retained.min=1; snapshot.num-retained.max=3; manifest.merge-min-count=3",
        options);
    model m = {.seed = seed, .t = fixture_of("p STRING; k STRING; v INT", "p,k", "p", all)};
    memset(m.committed, 0xff, sizeof m.committed);
    forget_pending(&m);
    m.writer = open_writer(&m.t);
    for (int i = 0; i < STEPS; i++) step(&m);
    forget_pending(&m);
    silt_writer_free(m.writer);
    check_rows(&m);
    fixture_clear(&m.t);
}

TEST(a_table_equals_its_model) {
    static const char *const options[] = {
        "bucket=1",
        "bucket=2; write-buffer-size=1; num-sorted-run.compaction-trigger=2",
        "bucket=1; write-buffer-size=8kb; target-file-size=1; num-levels=3",
        "dynamic-bucket.target-row-num=40; write-buffer-size=16kb",
    };
    for (uint64_t seed = 0; seed < 2 * SILT_COUNT(options); seed++) {
        run(options[seed % SILT_COUNT(options)], seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_equals_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
