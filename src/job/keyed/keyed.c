/* Groups lie in an open-addressed index with their hashes, so that it grows without visiting them.
 * A member's change goes to the saver at once, and a group's only when that is next asked for: a
 * counter that changes a million times is saved once. */
#include "job/keyed/keyed.h"

#include "base/random.h"
#include "job/keyed/saver.h"

enum { MIN_SLOTS = 16, MAX_UNSAVED = 1 << 20, RECORD_BYTES = 16, SWEEP_EVERY_MS = 100 };

static uint64_t mix(uint64_t x, uint64_t y) {
    silt_u128 product = (silt_u128)(x ^ 0x9E3779B97F4A7C15U) * (y ^ 0xD6E8FEB86659FD93U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The seed is random, so no data can be made to collide. */
static uint64_t hash_of(const silt_keyed *table, silt_slice key) {
    uint64_t hash = table->seed + key.size, word = 0;
    size_t at = 0;
    for (; at + 8 <= key.size; at += 8) {
        memcpy(&word, key.data + at, 8);
        hash = mix(word ^ table->seed, hash);
    }
    for (word = 0; at < key.size; at++) word = word << 8 | (uint8_t)key.data[at];
    return mix(mix(word ^ table->seed, hash), table->seed);
}

static silt_keyed_slot *probe(const silt_keyed *table, uint64_t hash, silt_slice key) {
    for (size_t i = hash;; i++) {
        silt_keyed_slot *slot = &table->slots[i & (table->slot_count - 1)];
        if (!slot->group) return slot;
        if (slot->hash == hash && silt_slice_equal(silt_group_key(slot->group), key)) return slot;
    }
}

static void resize(silt_keyed *table, size_t slot_count) {
    silt_heap *heap = table->state->heap;
    silt_keyed_slot *slots = silt_heap_alloc(heap, slot_count * sizeof *slots);
    for (size_t i = 0; i < table->slot_count; i++) {
        if (i % 256 == 0) silt_heap_touch(heap);
        if (!table->slots[i].group) continue;
        size_t at = table->slots[i].hash;
        while (slots[at & (slot_count - 1)].group) at++;
        slots[at & (slot_count - 1)] = table->slots[i];
    }
    silt_heap_release(heap, table->slots, table->slot_count * sizeof *slots);
    table->slots = slots;
    table->slot_count = slot_count;
}

silt_keyed *silt_state_add_table(silt_state *state, silt_lifetime lifetime) {
    silt_keyed *table = SILT_NEW(silt_keyed);
    *table = (silt_keyed){.state = state,
                          .id = (uint32_t)state->tables.count,
                          .lifetime = lifetime,
                          .seed = silt_random()};
    resize(table, MIN_SLOTS);
    SILT_PUSH(&state->tables, table);
    return table;
}

void silt_state_clear(silt_state *state) {
    SILT_EACH(table, &state->tables) {
        SILT_VEC_CLEAR(&(*table)->unsaved);
        free(*table);
    }
    SILT_VEC_CLEAR(&state->tables);
}

static void release_member(silt_keyed *table, const silt_group *group, silt_member *member) {
    table->bytes -= RECORD_BYTES + group->key_size + member->size;
    silt_heap_release(table->state->heap, member, sizeof *member + member->size);
}

static void release_tree(silt_keyed *table, const silt_group *group, silt_member *tree) {
    while (tree) {
        silt_member *rest = tree->sides[1];
        silt_heap_touch(table->state->heap);
        release_tree(table, group, tree->sides[0]);
        release_member(table, group, tree);
        tree = rest;
    }
}

static void release_group(silt_keyed *table, silt_group *group) {
    size_t size = (size_t)group->value_size + group->key_size;
    if (group->unsaved) table->unsaved.items[group->unsaved - 1] = NULL;
    table->bytes -= RECORD_BYTES + size;
    silt_heap_release(table->state->heap, group, sizeof *group + size);
}

/* Later groups of the same run move up, so that no probe has to pass a gap. */
static void remove_at(silt_keyed *table, silt_keyed_slot *slot) {
    silt_group *group = slot->group;
    if (table->state->saver) silt_saver_remove(table->state->saver, table, group);
    release_tree(table, group, group->members);
    release_group(table, group);
    table->count--;
    size_t mask = table->slot_count - 1, gap = (size_t)(slot - table->slots);
    for (size_t i = (gap + 1) & mask; table->slots[i].group; i = (i + 1) & mask) {
        if (((i - table->slots[i].hash) & mask) < ((i - gap) & mask)) continue;
        table->slots[gap] = table->slots[i];
        gap = i;
    }
    table->slots[gap].group = NULL;
}

void silt_keyed_remove(silt_keyed *table, silt_group *group) {
    silt_slice key = silt_group_key(group);
    remove_at(table, probe(table, hash_of(table, key), key));
}

static bool expires(const silt_keyed *table) {
    return table->state->ttl_ms && table->lifetime != SILT_KEEPS_ALL;
}

static bool has_expired(const silt_keyed *table, const silt_group *group) {
    return expires(table) && !group->pin &&
           table->state->now_ms - group->touched_ms >= table->state->ttl_ms;
}

static silt_keyed_slot *locate(silt_keyed *table, uint64_t hash, silt_slice key) {
    silt_heap_touch(table->state->heap);
    silt_keyed_slot *slot = probe(table, hash, key);
    if (!slot->group || !has_expired(table, slot->group)) return slot;
    remove_at(table, slot);
    return probe(table, hash, key);
}

silt_group *silt_keyed_find(silt_keyed *table, silt_slice key) {
    return locate(table, hash_of(table, key), key)->group;
}

void silt_keyed_prefetch(const silt_keyed *table, const silt_slice *keys, size_t count) {
    enum { CACHED_GROUPS = 1024 };
    if (table->count < CACHED_GROUPS || table->state->heap->in_file) return;
    uint64_t hashes[SILT_KEYS_AHEAD];
    size_t mask = table->slot_count - 1;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(table, keys[i]);
        __builtin_prefetch(&table->slots[hashes[i] & mask]);
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = hashes[i] & mask;
        while (table->slots[at].group && table->slots[at].hash != hashes[i]) at = (at + 1) & mask;
        if (!table->slots[at].group) continue;
        __builtin_prefetch(table->slots[at].group);
        __builtin_prefetch(table->slots[at].group->value + 32);
    }
}

void silt_keyed_touch(silt_keyed *table, silt_group *group) {
    group->touched_ms = table->state->now_ms;
    if (group->unsaved || !table->state->saver) return;
    SILT_PUSH(&table->unsaved, group);
    group->unsaved = (uint32_t)table->unsaved.count;
}

silt_group *silt_keyed_edit(silt_keyed *table, silt_slice key, size_t value_size) {
    if (table->count * 4 >= table->slot_count * 3) resize(table, 2 * table->slot_count);
    uint64_t hash = hash_of(table, key);
    silt_heap_will_change(table->state->heap, &table->slots[hash & (table->slot_count - 1)]);
    silt_keyed_slot *slot = locate(table, hash, key);
    silt_group *old = slot->group;
    if (!old || old->value_size != value_size) {
        SILT_ASSERT(key.size + value_size < UINT32_MAX);
        silt_group *group =
            silt_heap_alloc(table->state->heap, sizeof *group + value_size + key.size);
        group->key_size = (uint32_t)key.size;
        group->value_size = (uint32_t)value_size;
        if (key.size) memcpy(group->value + value_size, key.data, key.size);
        table->bytes += RECORD_BYTES + value_size + key.size;
        table->count += !old;
        *slot = (silt_keyed_slot){hash, group};
        if (old) {
            group->members = old->members;
            release_group(table, old);
        }
    }
    silt_keyed_touch(table, slot->group);
    return slot->group;
}

silt_group *silt_keyed_next(silt_keyed *table, size_t *cursor) {
    while (*cursor < table->slot_count) {
        silt_group *group = table->slots[(*cursor)++].group;
        if (!group) continue;
        silt_heap_touch(table->state->heap);
        return group;
    }
    return NULL;
}

silt_member *silt_keyed_member(silt_keyed *table, silt_group *group, silt_slice key) {
    silt_member *member = silt_tree_find(group->members, key);
    if (!member || !silt_member_has_expired(table, member)) return member;
    silt_keyed_update(table, group, member, 0, 0);
    return NULL;
}

silt_member *silt_keyed_insert(silt_keyed *table, silt_group *group, silt_slice key, int64_t count,
                               int64_t note) {
    SILT_ASSERT(key.size < UINT32_MAX);
    silt_heap_touch(table->state->heap);
    silt_member *member = silt_heap_alloc(table->state->heap, sizeof *member + key.size);
    member->count = count;
    member->note = note;
    member->touched_ms = table->state->now_ms;
    member->priority = (uint32_t)mix(mix((uintptr_t)member, table->seed), table->bytes);
    member->size = (uint32_t)key.size;
    if (key.size) memcpy(member->key, key.data, key.size);
    silt_tree_insert(&group->members, member);
    table->bytes += RECORD_BYTES + group->key_size + key.size;
    if (table->state->saver) silt_saver_member(table->state->saver, table, group, member);
    return member;
}

void silt_keyed_update(silt_keyed *table, silt_group *group, silt_member *member, int64_t count,
                       int64_t note) {
    silt_heap_touch(table->state->heap);
    if (count > member->count) member->touched_ms = table->state->now_ms;
    if (count != member->count) silt_tree_recount(&group->members, member, count);
    member->note = note;
    if (table->state->saver) silt_saver_member(table->state->saver, table, group, member);
    if (!count) release_member(table, group, member);
}

int64_t silt_keyed_count(silt_keyed *table, silt_group *group, silt_slice key, bool takes) {
    silt_member *member = silt_keyed_member(table, group, key);
    int64_t before = member ? member->count : 0;
    if (member) {
        silt_keyed_update(table, group, member, takes ? before - 1 : before + 1, member->note);
    } else if (!takes) {
        silt_keyed_insert(table, group, key, 1, 0);
    }
    return before;
}

static void expire_members(silt_keyed *table, silt_group *group) {
    SILT_AUTO_VEC silt_members members = {0};
    silt_tree_list(group->members, (silt_slice){"", 0}, &members);
    SILT_EACH(member, &members) {
        if (silt_member_has_expired(table, *member)) silt_keyed_update(table, group, *member, 0, 0);
    }
}

/* Goes once through the table in each time to live, or second. */
static void sweep(silt_keyed *table) {
    const silt_state *state = table->state;
    int64_t round_ms = SILT_MAX(state->ttl_ms, 1000);
    if (!table->swept_ms || table->swept_ms > state->now_ms) table->swept_ms = state->now_ms;
    int64_t elapsed_ms = SILT_MIN(state->now_ms - table->swept_ms, round_ms);
    size_t steps = (size_t)((silt_i128)table->slot_count * elapsed_ms / round_ms);
    if (elapsed_ms < SWEEP_EVERY_MS || !steps) return;
    table->swept_ms = state->now_ms;
    while (steps) {
        silt_keyed_slot *slot = &table->slots[table->swept & (table->slot_count - 1)];
        if (slot->group) silt_heap_touch(state->heap);
        if (slot->group && has_expired(table, slot->group)) {
            remove_at(table, slot);
            continue;
        }
        if (slot->group && table->lifetime == SILT_MEMBERS_EXPIRE) {
            expire_members(table, slot->group);
        }
        table->swept++;
        steps--;
    }
}

static void note_groups(silt_keyed *table) {
    SILT_EACH(group, &table->unsaved) {
        if (!*group) continue;
        silt_heap_touch(table->state->heap);
        (*group)->unsaved = 0;
        silt_saver_group(table->state->saver, table, *group);
    }
    table->unsaved.count = 0;
}

void silt_state_note_groups(silt_state *state) {
    SILT_EACH(table, &state->tables) note_groups(*table);
}

silt_status silt_state_tend(silt_state *state, int64_t now_ms, silt_error *err) {
    state->now_ms = now_ms;
    SILT_EACH(each, &state->tables) {
        silt_keyed *table = *each;
        if (expires(table)) sweep(table);
        if (table->unsaved.count > MAX_UNSAVED) note_groups(table);
        if (table->slot_count > MIN_SLOTS && table->count < table->slot_count / 16) {
            resize(table, table->slot_count / 2);
        }
    }
    if (state->heap->failure.status != SILT_OK) return silt_error_copy(err, &state->heap->failure);
    return state->saver ? silt_saver_check(state->saver, err) : SILT_OK;
}
