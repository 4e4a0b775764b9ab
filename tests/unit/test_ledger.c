#include "check.h"
#include "job/verify/ledger.h"

enum { KEYS = 40000, COPIES = 50000 };

/* By its number, a key is one of these. */
typedef enum {
    EQUAL,
    CHANGED,
    MISSING,
    EXTRA,
    UPDATED,
    UPDATED_FROM_ELSE,
    DELETED_UNSEEN,
    FATES
} fate;

static void post(silt_ledger *ledger, uint32_t key, silt_posting_kind kind, uint32_t value) {
    uint64_t of_key = key, of_row = (uint64_t)key << 32 | value;
    char label[] = {(char)('a' + key % 26)};
    bool is_row = kind < (silt_posting_kind)SILT_SIDES;
    silt_posting posting = {.identity = {next_random(&of_key), key},
                            .digest = next_random(&of_row),
                            .stream = key,
                            .column_count = is_row,
                            .label_size = is_row,
                            .kind = (uint8_t)kind};
    CHECK(silt_ledger_post(ledger, &posting, &value, label, &err));
}

static void check_account(void *context, const silt_account *account) {
    fate is = account->stream % FATES;
    ((int *)context)[account->stream]++;
    assert_int_equal(account->label.data[0], 'a' + account->stream % 26);
    assert_int_equal(account->has_changed, is >= UPDATED);
    assert_int_equal(account->is_explained, is == UPDATED);
    assert_int_equal(account->sides[SILT_POST_LAKE].count, is != MISSING);
    assert_int_equal(account->sides[SILT_POST_SOURCE].count, is != EXTRA && is != DELETED_UNSEEN);
    if (is == CHANGED) assert_true(*account->columns[0] == 1 && *account->columns[1] == 2);
}

static void check_with_memory(size_t memory_bytes) {
    SILT_AUTO(silt_ledger) ledger = silt_ledger_new(memory_bytes);
    for (uint32_t key = 0; key < KEYS; key++) {
        if (key % FATES != MISSING) post(ledger, key, SILT_POST_LAKE, 1);
    }
    for (uint32_t key = KEYS; key--;) {
        if (key % FATES != EXTRA && key % FATES != DELETED_UNSEEN)
            post(ledger, key, SILT_POST_SOURCE, key % FATES == EQUAL ? 1 : 2);
    }
    for (uint32_t value = 1; value < 3; value++) {
        for (uint32_t key = 0; key < KEYS; key++) {
            if (key % FATES < UPDATED) continue;
            post(ledger, key, SILT_POST_REPLACED,
                 value == 1 && key % FATES == UPDATED_FROM_ELSE ? 9 : value);
            post(ledger, key, SILT_POST_ADDED, value + 1);
        }
    }
    SILT_AUTO_FREE int *seen = SILT_NEW_ARRAY(int, KEYS);
    CHECK(silt_ledger_close(ledger, check_account, seen, &err));
    for (uint32_t key = 0; key < KEYS; key++) assert_int_equal(seen[key], key % FATES != EQUAL);
}

TEST(each_disagreement_is_given_once_however_little_memory_there_is) {
    check_with_memory(64 * SILT_MIB);
    check_with_memory(64 * SILT_KIB);
}

static void keep_account(void *context, const silt_account *account) {
    *(silt_account *)context = *account;
}

TEST(equal_rows_are_counted_and_not_held) {
    SILT_AUTO(silt_ledger) ledger = silt_ledger_new(64 * SILT_KIB);
    for (int i = 0; i < COPIES; i++) post(ledger, 7, SILT_POST_LAKE, 1);
    for (int i = 2; i < COPIES; i++) post(ledger, 7, SILT_POST_SOURCE, 1);
    for (int i = 0; i < 3; i++) post(ledger, 7, SILT_POST_REMOVED, 1);
    silt_account account = {0};
    CHECK(silt_ledger_close(ledger, keep_account, &account, &err));
    assert_int_equal(account.sides[SILT_POST_LAKE].count, COPIES);
    assert_int_equal(account.sides[SILT_POST_SOURCE].count, COPIES - 2);
    assert_true(account.is_explained);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_disagreement_is_given_once_however_little_memory_there_is),
        cmocka_unit_test(equal_rows_are_counted_and_not_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
