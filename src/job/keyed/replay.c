/* Reads the records that saver.h describes. */
#include "job/keyed/saver.h"

#define MAX_COPIES (INT64_MAX / 2) /* in a group, which leaves room to count on */

typedef struct {
    silt_slice rest;
    bool is_broken;
} reader;

static uint64_t read_number(reader *r) {
    uint64_t number = 0;
    for (int shift = 0; r->rest.size && shift < 64; shift += 7) {
        uint8_t byte = (uint8_t)*r->rest.data++;
        r->rest.size--;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return number;
    }
    r->is_broken = true;
    return 0;
}

static silt_slice read_bytes(reader *r) {
    uint64_t size = read_number(r);
    r->is_broken |= size > r->rest.size;
    silt_slice bytes = {r->rest.data, r->is_broken ? 0 : size};
    r->rest = (silt_slice){bytes.data + bytes.size, r->rest.size - bytes.size};
    return bytes;
}

/* A member may come before its group's value. */
static void replay_member(reader *r, silt_keyed *table, silt_slice key) {
    silt_slice bytes = read_bytes(r);
    int64_t count = (int64_t)read_number(r), note = (int64_t)read_number(r);
    r->is_broken |= count < 0;
    if (r->is_broken) return;
    silt_group *group = silt_keyed_find(table, key);
    if (!group) group = silt_keyed_edit(table, key, 0);
    r->is_broken = count > MAX_COPIES - silt_tree_weight(group->members);
    if (r->is_broken) return;
    silt_member *member = silt_tree_find(group->members, bytes);
    if (member) {
        member->touched_ms = table->state->now_ms;
        silt_keyed_update(table, group, member, count, note);
    } else if (count) {
        silt_keyed_insert(table, group, bytes, count, note);
    }
}

static void replay_record(reader *r, silt_state *state) {
    uint64_t kind = read_number(r), id = read_number(r);
    silt_slice key = read_bytes(r);
    r->is_broken |= id >= state->tables.count || !kind || kind > SILT_RECORD_MEMBER;
    if (r->is_broken) return;
    silt_keyed *table = state->tables.items[id];
    if (kind == SILT_RECORD_REMOVAL) {
        silt_group *group = silt_keyed_find(table, key);
        if (group) silt_keyed_remove(table, group);
        return;
    }
    state->now_ms = (int64_t)(read_number(r) & INT64_MAX);
    if (kind == SILT_RECORD_MEMBER) {
        replay_member(r, table, key);
        return;
    }
    silt_slice value = read_bytes(r);
    memcpy(silt_keyed_edit(table, key, value.size)->value, value.data, value.size);
}

silt_status silt_saver_replay(silt_state *state, silt_slice records, silt_error *err) {
    int64_t ttl_ms = state->ttl_ms, now_ms = state->now_ms;
    state->ttl_ms = 0; /* what expired was recorded as removed */
    reader r = {records, false};
    while (r.rest.size && !r.is_broken) replay_record(&r, state);
    state->ttl_ms = ttl_ms;
    state->now_ms = now_ms;
    return r.is_broken ? silt_fail(err, SILT_ECORRUPT, "a record is malformed") : SILT_OK;
}
