/* Damages each file of a table in turn, and reads the table. SILT_DAMAGE_ROUNDS makes it longer. */
#include <stdio.h>

#include "tables.h"

typedef enum { MISSING, EMPTY, ZEROS, CUT, GARBLED, ONE_BIT, DAMAGE_KINDS } damage;

typedef struct {
    silt_store *store;
    const char *tag; /* or NULL */
    bool is_silts;
    uint64_t seed;
} subject;

static void list_files(silt_store *store, const char *directory, silt_strings *out) {
    SILT_LOCAL(silt_listing) listing = {0};
    CHECK(store->ops->list(store, directory, &listing, &err));
    SILT_EACH(entry, &listing) {
        SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", directory, entry->name);
        entry->is_directory ? list_files(store, path, out) : silt_strings_add(out, path);
    }
}

static silt_status add_rows(const subject *self, const silt_options *hints, silt_buf *out) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_AUTO(silt_scan) scan = NULL;
    SILT_TRY(silt_table_open(self->store, "default.db/t", "t", hints, &table, &err));
    SILT_TRY(silt_scan_open(table, &scan, &err));
    for (size_t split = 0; split < silt_scan_split_count(scan); split++) {
        SILT_AUTO(silt_iter) rows = NULL;
        SILT_TRY(
            silt_scan_read(scan, split, NULL, silt_scan_row_type(scan)->field_count, &rows, &err));
        for (bool ended = false; !ended;) {
            SILT_AUTO(silt_batch) batch = NULL;
            SILT_TRY(silt_iter_next(rows, &batch, &err));
            ended = !batch;
            for (size_t row = 0; batch && row < batch->rows; row++) print_row(batch, row, out);
        }
    }
    return SILT_OK;
}

static silt_status read_table(const subject *self, silt_buf *out) {
    SILT_LOCAL(silt_options) hints = {0};
    SILT_TRY(add_rows(self, &hints, out));
    if (!self->tag) return SILT_OK;
    silt_options_set(&hints, "scan.tag-name", self->tag);
    return add_rows(self, &hints, out);
}

static void apply(damage kind, uint64_t *seed, silt_buf *bytes) {
    SILT_ASSERT(bytes->size);
    size_t at = next_random(seed) % bytes->size;
    switch (kind) {
    case ZEROS: memset(bytes->data, 0, bytes->size); break;
    case CUT: bytes->size = at; break;
    case ONE_BIT: ((uint8_t *)bytes->data)[at] ^= (uint8_t)(1U << next_random(seed) % 8); break;
    case GARBLED:
        for (size_t end = SILT_MIN(at + 8, bytes->size); at < end; at++) {
            bytes->data[at] = (char)next_random(seed);
        }
        break;
    default: bytes->size = 0;
    }
}

static void try_damage(subject *self, const char *path, silt_slice intact, damage kind,
                       silt_slice expected) {
    uint64_t seed = self->seed;
    SILT_LOCAL(silt_buf) bytes = {0};
    SILT_LOCAL(silt_buf) rows = {0};
    silt_buf_add_slice(&bytes, intact);
    apply(kind, &self->seed, &bytes);
    CHECK(self->store->ops->remove(self->store, path, &err));
    if (kind != MISSING) {
        CHECK(silt_store_put(self->store, path, silt_buf_slice(&bytes), SILT_PUT_HINT, &err));
    }
    silt_status status = read_table(self, &rows);
    /* Changed bytes that no checksum covers may pass for other values, but must do no harm. */
    bool has_checksum = self->is_silts && (strstr(path, "/manifest/") || strstr(path, "/index/"));
    bool may_pass = kind >= GARBLED && !has_checksum;
    const char *name = strrchr(path, '/') + 1;
    if (kind == MISSING && silt_starts_with(name, "tag-")) name += strlen("tag-");
    bool is_right = status == SILT_OK ? silt_slice_equal(silt_buf_slice(&rows), expected)
                                      : strstr(err.message, name) != NULL;
    if (!is_right && !may_pass) {
        fail_msg("damage %d of %s, seed %lu: %s", kind, path, seed,
                 status == SILT_OK ? "other rows came out" : err.message);
    }
    CHECK(silt_store_put(self->store, path, intact, SILT_PUT_HINT, &err));
}

static void damage_each_file(subject self) {
    const char *asked = getenv("SILT_DAMAGE_ROUNDS");
    int64_t rounds = 1;
    if (asked) CHECK(silt_parse_int(asked, &rounds, &err));
    SILT_LOCAL(silt_buf) expected = {0};
    SILT_LOCAL(silt_strings) paths = {0};
    CHECK(read_table(&self, &expected));
    assert_true(expected.size > 0);
    list_files(self.store, "default.db/t", &paths);
    silt_strings_sort(&paths);
    SILT_EACH(path, &paths) {
        SILT_LOCAL(silt_buf) intact = {0};
        CHECK(silt_store_read(self.store, *path, &intact, &err));
        for (damage kind = MISSING; kind < DAMAGE_KINDS; kind++) {
            for (int64_t round = 0; round < (kind < CUT ? 1 : rounds); round++) {
                try_damage(&self, *path, silt_buf_slice(&intact), kind, silt_buf_slice(&expected));
            }
        }
    }
}

static void damage_own_table(const char *key, const char *options) {
    SILT_LOCAL(fixture) table = fixture_of(
        "id INT; day INT; name STRING; price DECIMAL(20,2); at TIMESTAMP(3)", key, "day", options);
    commit_rows(&table, "1,1,one,1.50,2024-01-01 00:00:00; 2,1,NULL,2.50,NULL; 3,1,x,0,NULL");
    commit_rows(&table, "2,1,two,NULL,1969-01-01 00:00:00; 4,2,four,4,NULL");
    silt_store *store = silt_table_layout(table.table)->store;
    damage_each_file((subject){store, NULL, true, 1});
}

TEST(damage_to_silts_tables) {
    damage_own_table("id,day", "bucket=1; file.compression=none");
    damage_own_table("id,day", "deletion-vectors.enabled=true; manifest.compression=null");
    damage_own_table("", "file.format=orc; file.compression=none");
    damage_own_table("id,day", "file.format=orc; manifest.compression=deflate");
}

TEST(a_changed_value_in_a_parquet_page_is_noticed) {
    SILT_LOCAL(fixture) table = fixture_of("name STRING", "", "", "file.compression=none");
    commit_rows(&table, "a; middle; z");
    subject self = {.store = silt_table_layout(table.table)->store};
    SILT_LOCAL(silt_strings) paths = {0};
    SILT_LOCAL(silt_buf) bytes = {0};
    SILT_LOCAL(silt_buf) rows = {0};
    list_files(self.store, "default.db/t/bucket-0", &paths);
    assert_int_equal(paths.count, 1);
    const char *path = paths.items[0];
    CHECK(silt_store_read(self.store, path, &bytes, &err));
    char *value = memmem(bytes.data, bytes.size, "middle", strlen("middle"));
    assert_non_null(value);
    *value = 'f';
    CHECK(silt_store_put(self.store, path, silt_buf_slice(&bytes), SILT_PUT_HINT, &err));
    CHECK_FAILS(read_table(&self, &rows), SILT_ECORRUPT, path);
}

static void damage_golden_table(const char *release, const char *name, const char *tag) {
    SILT_AUTO_FREE char *root =
        silt_sprintf("%s/%s/warehouse/default.db", golden_directory(), release);
    SILT_AUTO(silt_store) golden = NULL;
    SILT_AUTO(silt_store) copy = NULL;
    SILT_LOCAL(silt_strings) paths = {0};
    CHECK(silt_store_open(root, NULL, &golden, &err));
    CHECK(silt_store_open(scratch_directory(), NULL, &copy, &err));
    list_files(golden, name, &paths);
    SILT_EACH(path, &paths) {
        SILT_AUTO_FREE char *target = silt_sprintf("default.db/t%s", *path + strlen(name));
        SILT_LOCAL(silt_buf) bytes = {0};
        CHECK(silt_store_read(golden, *path, &bytes, &err));
        CHECK(silt_store_put(copy, target, silt_buf_slice(&bytes), SILT_PUT_HINT, &err));
    }
    damage_each_file((subject){copy, tag, false, 2});
}

TEST(damage_to_javas_tables) {
    golden_directory();
    damage_golden_table("1.3.1", "all_types", NULL);
    damage_golden_table("1.3.1", "orc_format", NULL);
    damage_golden_table("1.3.1", "tagged", "v1");
    damage_golden_table("0.9.0", "deletion_vectors", NULL);
    damage_golden_table("0.9.0", "schema_evolved", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_to_silts_tables),
        cmocka_unit_test(a_changed_value_in_a_parquet_page_is_noticed),
        cmocka_unit_test(damage_to_javas_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
