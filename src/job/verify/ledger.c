#include "job/verify/ledger.h"

#include <errno.h>

#include "base/map.h"

enum {
    PART_BITS = 6,
    PARTS = 1 << PART_BITS,
    MAX_DEPTH = 64 / PART_BITS - 1,
    BUFFERED_SHARE = 8, /* of the memory */
    MAP_BYTES_PER_ENTRY = 128,
};

/* Its file has blocks of whole postings, each after its size. */
typedef struct {
    FILE *file;
    silt_buf tail;
    silt_row_sum sides[SILT_SIDES];
} part;

struct silt_ledger {
    size_t memory_bytes;
    int depth;
    part parts[PARTS];
};

silt_ledger *silt_ledger_new(size_t memory_bytes) {
    silt_ledger *ledger = SILT_NEW(silt_ledger);
    ledger->memory_bytes = memory_bytes;
    return ledger;
}

static void part_clear(part *self) {
    FILE_free(SILT_TAKE(self->file));
    silt_buf_clear(&self->tail);
}

void silt_ledger_free(silt_ledger *ledger) {
    if (!ledger) return;
    for (size_t i = 0; i < PARTS; i++) part_clear(&ledger->parts[i]);
    free(ledger);
}

static silt_status write_tail(part *self, silt_error *err) {
    if (!self->file) SILT_TRY(silt_scratch_open(&self->file, err));
    silt_slice size = {(const char *)&self->tail.size, sizeof self->tail.size};
    SILT_TRY(silt_scratch_write(self->file, size, err));
    SILT_TRY(silt_scratch_write(self->file, silt_buf_slice(&self->tail), err));
    self->tail.size = 0;
    return SILT_OK;
}

static silt_status post(void *context, const silt_posting *posting, const char *columns,
                        const char *label, silt_error *err) {
    silt_ledger *ledger = context;
    part *to = &ledger->parts[posting->identity[0] >> (ledger->depth * PART_BITS) & (PARTS - 1)];
    if (posting->kind < SILT_SIDES) {
        silt_row_sum_add(&to->sides[posting->kind], posting->digest);
    } else if (silt_row_sums_agree(to->sides[0], to->sides[1])) {
        return SILT_OK;
    }
    size_t hashes = posting->column_count * sizeof(uint32_t);
    size_t size = sizeof *posting + hashes + posting->label_size;
    if (to->tail.size + size > ledger->memory_bytes / BUFFERED_SHARE / PARTS)
        SILT_TRY(write_tail(to, err));
    silt_buf_add(&to->tail, posting, sizeof *posting);
    silt_buf_add(&to->tail, columns, hashes);
    silt_buf_add(&to->tail, label, posting->label_size);
    return SILT_OK;
}

silt_status silt_ledger_post(silt_ledger *ledger, const silt_posting *posting,
                             const uint32_t *columns, const char *label, silt_error *err) {
    return post(ledger, posting, (const char *)columns, label, err);
}

/* Reading a part */

typedef silt_status posting_fn(void *context, const silt_posting *posting, const char *columns,
                               const char *label, silt_error *err);

static silt_status read_block(const silt_buf *block, posting_fn *take, void *context,
                              silt_error *err) {
    for (size_t at = 0; at < block->size;) {
        silt_posting posting;
        memcpy(&posting, block->data + at, sizeof posting);
        const char *columns = block->data + at + sizeof posting;
        const char *label = columns + posting.column_count * sizeof(uint32_t);
        SILT_TRY(take(context, &posting, columns, label, err));
        at = (size_t)(label - block->data) + posting.label_size;
    }
    return SILT_OK;
}

static silt_status read_part(const part *self, posting_fn *take, void *context, silt_error *err) {
    SILT_LOCAL(silt_buf) block = {0};
    bool has_failed = self->file && fseeko(self->file, 0, SEEK_SET) != 0;
    for (size_t size = 0; self->file && !has_failed && fread(&size, sizeof size, 1, self->file);) {
        block.size = 0;
        has_failed = fread(silt_buf_extend(&block, size), 1, size, self->file) != size;
        if (!has_failed) SILT_TRY(read_block(&block, take, context, err));
    }
    if (has_failed || (self->file && ferror(self->file)))
        return silt_fail_errno(err, errno, "cannot use a temporary file in %s",
                               silt_scratch_directory());
    return read_block(&self->tail, take, context, err);
}

typedef struct {
    silt_map by_identity;
    silt_arena arena;
    size_t bytes, max_bytes;
} accounts;

static void accounts_clear(accounts *self) {
    silt_map_clear(&self->by_identity);
    silt_arena_clear(&self->arena);
}

static void apply_change(silt_account *account, const silt_posting *change) {
    if (!account->has_changed) account->changed = account->sides[SILT_POST_LAKE];
    account->has_changed = true;
    if (change->kind == SILT_POST_ADDED) {
        silt_row_sum_add(&account->changed, change->digest);
    } else {
        account->changed.count--;
        account->changed.digests -= change->digest;
    }
    account->is_explained |=
        change->kind != SILT_POST_REPLACED &&
        silt_row_sums_agree(account->changed, account->sides[SILT_POST_SOURCE]);
}

/* SILT_ECANCELLED: they do not fit. */
static silt_status book(void *context, const silt_posting *posting, const char *columns,
                        const char *label, silt_error *err) {
    accounts *self = context;
    silt_slice identity = {(const char *)posting->identity, sizeof posting->identity};
    if (posting->kind >= SILT_SIDES) {
        silt_account *account = silt_map_get(&self->by_identity, identity);
        if (account) apply_change(account, posting);
        return SILT_OK;
    }
    size_t hashes = posting->column_count * sizeof(uint32_t);
    silt_map_entry *entry = silt_map_entry_for(&self->by_identity, identity);
    silt_account *account = entry->value;
    if (!account) {
        account = entry->value = SILT_ARENA_NEW(&self->arena, silt_account, 1);
        account->stream = posting->stream;
        account->label = (silt_slice){silt_arena_copy(&self->arena, label, posting->label_size),
                                      posting->label_size};
        self->bytes +=
            sizeof *account + MAP_BYTES_PER_ENTRY + SILT_SIDES * hashes + posting->label_size;
    }
    if (!account->columns[posting->kind]) {
        uint32_t *copy = SILT_ARENA_NEW(&self->arena, uint32_t, posting->column_count);
        account->columns[posting->kind] = memcpy(copy, columns, hashes);
    }
    silt_row_sum_add(&account->sides[posting->kind], posting->digest);
    bool fits = self->bytes <= self->max_bytes || self->by_identity.entries.count == 1;
    return fits ? SILT_OK : (err->status = SILT_ECANCELLED);
}

static silt_status close_in_memory(const silt_ledger *ledger, const part *from,
                                   silt_account_fn *take, void *context, silt_error *err) {
    SILT_LOCAL(accounts) all = {.max_bytes =
                                    ledger->depth < MAX_DEPTH ? ledger->memory_bytes : SIZE_MAX};
    SILT_TRY(read_part(from, book, &all, err));
    SILT_EACH(entry, &all.by_identity.entries) {
        const silt_account *account = entry->value;
        if (!silt_row_sums_agree(account->sides[0], account->sides[1])) take(context, account);
    }
    return SILT_OK;
}

silt_status silt_ledger_close(silt_ledger *ledger, silt_account_fn *take, void *context,
                              silt_error *err) {
    for (part *each = ledger->parts; each < ledger->parts + PARTS; part_clear(each++)) {
        if (silt_row_sums_agree(each->sides[0], each->sides[1])) continue;
        silt_status status = close_in_memory(ledger, each, take, context, err);
        if (status != SILT_ECANCELLED) {
            SILT_TRY(status);
            continue;
        }
        SILT_AUTO(silt_ledger) finer = silt_ledger_new(ledger->memory_bytes);
        finer->depth = ledger->depth + 1;
        SILT_TRY(read_part(each, post, finer, err));
        part_clear(each);
        SILT_TRY(silt_ledger_close(finer, take, context, err));
    }
    return SILT_OK;
}
