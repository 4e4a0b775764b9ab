/* Keyed state against a simple model, through spilling, saving and restoring. */
#include <stdio.h>

#include "check.h"
#include "job/keyed/row.h"
#include "job/keyed/saver.h"

enum { GROUPS = 300, MEMBERS = 40 };

typedef struct {
    size_t sizes[GROUPS]; /* of the values; 0 if there is no group */
    int64_t counts[GROUPS][MEMBERS];
} model;

typedef struct {
    silt_heap heap;
    silt_state state;
    silt_keyed *table;
} instance;

static void instance_clear(instance *self) {
    silt_saver_free(self->state.saver);
    silt_state_clear(&self->state);
    silt_heap_clear(&self->heap);
}

static void open_instance(instance *self, silt_lifetime lifetime, int64_t ttl_ms) {
    *self = (instance){.heap.limit = SILT_MIB, .state = {.heap = &self->heap, .ttl_ms = ttl_ms}};
    self->table = silt_state_add_table(&self->state, lifetime);
}

static silt_slice key_of(size_t number, char text[static 8]) {
    snprintf(text, 8, "%05u", (unsigned)number % 100000);
    return silt_slice_of(text);
}

static void change_one(silt_keyed *table, model *m, uint64_t *seed) {
    char key[8], member[8];
    size_t g = next_random(seed) % GROUPS, i = next_random(seed) % MEMBERS;
    uint64_t choice = next_random(seed) % 100;
    if (choice < 2 || !m->sizes[g]) m->sizes[g] = 1 + next_random(seed) % (g % 30 ? 2000 : 200000);
    silt_group *group = silt_keyed_edit(table, key_of(g, key), m->sizes[g]);
    group->value[m->sizes[g] - 1] = (char)g;
    if (choice == 99) {
        silt_keyed_remove(table, group);
        m->sizes[g] = 0;
        memset(m->counts[g], 0, sizeof m->counts[g]);
        return;
    }
    bool takes = choice >= 60;
    assert_int_equal(silt_keyed_count(table, group, key_of(i, member), takes), m->counts[g][i]);
    m->counts[g][i] = SILT_MAX(m->counts[g][i] + (takes ? -1 : 1), 0);
}

static void expect_model(silt_keyed *table, const model *m) {
    char key[8];
    for (size_t g = 0; g < GROUPS; g++) {
        silt_group *group = silt_keyed_find(table, key_of(g, key));
        assert_int_equal(group ? group->value_size : 0, m->sizes[g]);
        if (!group) continue;
        assert_int_equal(group->value[m->sizes[g] - 1], (char)g);
        int64_t rank = 0;
        for (size_t i = 0; i < MEMBERS; rank += m->counts[g][i++]) {
            assert_int_equal(silt_tree_rank(group->members, key_of(i, key)), rank);
            if (!m->counts[g][i]) continue;
            assert_ptr_equal(silt_tree_at(group->members, rank + m->counts[g][i] - 1),
                             silt_tree_find(group->members, key_of(i, key)));
        }
        assert_int_equal(silt_tree_weight(group->members), rank);
    }
}

TEST(restored_state_is_that_of_the_last_save_in_few_files) {
    SILT_AUTO(silt_store) store = NULL;
    CHECK(silt_store_open(scratch_directory(), NULL, &store, &err));
    static model saved, now;
    SILT_AUTO(json_t) files = NULL;
    uint64_t seed = 1;
    for (int run = 0; run < 4; run++) {
        SILT_LOCAL(instance) self;
        open_instance(&self, SILT_KEEPS_ALL, 0);
        CHECK(silt_saver_open(&self.state, store, "job", files, &err));
        expect_model(self.table, &saved);
        now = saved;
        for (int save = 0; save < 25; save++) {
            for (int i = save ? 5 : 20000; i; i--) change_one(self.table, &now, &seed);
            json_decref(SILT_TAKE(files));
            CHECK(silt_state_tend(&self.state, 1, &err));
            CHECK(silt_saver_save(self.state.saver, &files, &err));
            silt_saver_tidy(self.state.saver);
            assert_true(json_array_size(files) <= 16);
        }
        SILT_LOCAL(silt_listing) listing = {0};
        CHECK(store->ops->list(store, "job", &listing, &err));
        assert_int_equal(listing.count, json_array_size(files));
        saved = now;
        for (int i = 0; i < 3000; i++) change_one(self.table, &now, &seed);
        expect_model(self.table, &now);
        assert_true(self.heap.in_file > 0 && self.heap.in_memory <= self.heap.limit);
    }
}

TEST(a_save_writes_what_has_changed_and_not_the_state) {
    SILT_AUTO(silt_store) store = NULL;
    CHECK(silt_store_open(scratch_directory(), NULL, &store, &err));
    SILT_LOCAL(instance) self;
    open_instance(&self, SILT_KEEPS_ALL, 0);
    CHECK(silt_saver_open(&self.state, store, "small", NULL, &err));
    char key[8];
    SILT_AUTO(json_t) first = NULL;
    SILT_AUTO(json_t) second = NULL;
    for (size_t i = 0; i < 10000; i++) silt_keyed_edit(self.table, key_of(i, key), 8);
    CHECK(silt_saver_save(self.state.saver, &first, &err));
    for (size_t i = 0; i < 10000; i++) silt_keyed_edit(self.table, key_of(7, key), 8);
    CHECK(silt_saver_save(self.state.saver, &second, &err));
    assert_true(json_equal(json_array_get(first, 0), json_array_get(second, 0)));
    assert_true(silt_json_int(json_array_get(second, 1), "recordBytes", 100) < 32);
}

TEST(what_is_not_changed_for_its_time_to_live_is_gone_and_freed) {
    SILT_LOCAL(instance) self;
    open_instance(&self, SILT_MEMBERS_EXPIRE, 5000);
    char key[8], member[8];
    CHECK(silt_state_tend(&self.state, 1000, &err));
    for (size_t i = 0; i < 100; i++) {
        silt_keyed_count(self.table, silt_keyed_edit(self.table, key_of(i, key), 0),
                         key_of(1, member), false);
    }
    CHECK(silt_state_tend(&self.state, 5999, &err));
    silt_group *kept = silt_keyed_edit(self.table, key_of(0, key), 0);
    assert_int_equal(silt_keyed_count(self.table, kept, key_of(2, member), false), 0);
    assert_int_equal(self.table->count, 100);
    CHECK(silt_state_tend(&self.state, 6000, &err));
    assert_null(silt_keyed_find(self.table, key_of(1, key)));
    assert_null(silt_keyed_member(self.table, kept, key_of(1, member)));
    CHECK(silt_state_tend(&self.state, 10998, &err));
    assert_non_null(silt_keyed_member(self.table, kept, key_of(2, member)));
    CHECK(silt_state_tend(&self.state, 16000, &err));
    assert_int_equal(self.table->count, 0);
    assert_int_equal(self.table->bytes, 0);
}

TEST(encoded_values_sort_as_the_values_do) {
    SILT_AUTO(silt_column) texts = silt_column_new(silt_type_of(SILT_VARBINARY), 0);
    SILT_AUTO(silt_column) floats = silt_column_new(silt_type_of(SILT_DOUBLE), 0);
    SILT_AUTO(silt_column) wide = silt_column_new(silt_type_decimal(38, 0), 0);
    silt_column *all[] = {texts, floats, wide};
    uint64_t seed = 2;
    for (size_t i = 0; i < SILT_COUNT(all); i++) silt_column_add_null(all[i]);
    for (int i = 0; i < 60; i++) {
        char bytes[3];
        for (size_t k = 0; k < 3; k++) bytes[k] = (char)(next_random(&seed) % 3 - 1);
        silt_column_add_bytes(texts, (silt_slice){bytes, next_random(&seed) % 4});
        silt_column_add_float(floats, (double)bytes[0] / (double)bytes[1] * (i % 7));
        silt_column_add_int(wide, bytes[2] * silt_pow10(i % 38) + bytes[0]);
    }
    for (size_t i = 0; i < SILT_COUNT(all); i++) {
        for (size_t x = 0; x < all[i]->length; x++) {
            SILT_LOCAL(silt_buf) a = {0};
            silt_encode_value(all[i], x, false, &a);
            SILT_AUTO(silt_column) back = silt_column_new(all[i]->type, 1);
            assert_ptr_equal(silt_decode_values(a.data, &back, 1), a.data + a.size);
            assert_int_equal(silt_column_compare(back, 0, all[i], x), 0);
            for (size_t y = 0; y < all[i]->length; y++) {
                SILT_LOCAL(silt_buf) b = {0};
                silt_encode_value(all[i], y, false, &b);
                int order = silt_slice_compare(silt_buf_slice(&a), silt_buf_slice(&b));
                int expected = silt_column_compare(all[i], x, all[i], y);
                assert_int_equal(SILT_ORDER(order, 0), SILT_ORDER(expected, 0));
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restored_state_is_that_of_the_last_save_in_few_files),
        cmocka_unit_test(a_save_writes_what_has_changed_and_not_the_state),
        cmocka_unit_test(what_is_not_changed_for_its_time_to_live_is_gone_and_freed),
        cmocka_unit_test(encoded_values_sort_as_the_values_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
