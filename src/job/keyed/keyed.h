/* The state of streaming operators. A table maps keys to groups. A group has a value, and an
 * ordered multiset of members. Every step costs the same or a logarithm, however large the state.
 *
 * Nothing here fails at once: silt_state_tend reports what went wrong since its last call. */
#pragma once

#include "job/keyed/heap.h"
#include "job/keyed/tree.h"

typedef struct silt_saver silt_saver;
typedef struct silt_keyed silt_keyed;

typedef struct {
    silt_member *members;
    int64_t touched_ms;
    uint32_t key_size, value_size;
    uint32_t unsaved; /* its place in the table's list of those, from 1; or 0 */
    uint32_t pin;     /* the operator's, and not saved. Unless it is 0 the group cannot expire. */
    _Alignas(16) char value[]; /* and then the key */
} silt_group;

static inline silt_slice silt_group_key(const silt_group *group) {
    return (silt_slice){group->value + group->value_size, group->key_size};
}

/* All the tables that are saved together. */
typedef struct {
    silt_heap *heap;
    int64_t ttl_ms; /* 0 for none */
    int64_t now_ms; /* as of the last silt_state_tend */
    SILT_VEC(silt_keyed *) tables;
    silt_saver *saver; /* or NULL */
} silt_state;

typedef enum {
    SILT_KEEPS_ALL,
    SILT_GROUPS_EXPIRE,  /* once they have not been changed for the time to live */
    SILT_MEMBERS_EXPIRE, /* one by one, too */
} silt_lifetime;

typedef struct {
    uint64_t hash;
    silt_group *group;
} silt_keyed_slot;

struct silt_keyed {
    silt_state *state;
    uint32_t id;
    silt_lifetime lifetime;
    uint64_t seed;
    silt_keyed_slot *slots;
    size_t slot_count, count;
    size_t bytes; /* of its keys, values and members, roughly as they are saved */
    SILT_VEC(silt_group *) unsaved;
    size_t swept;
    int64_t swept_ms;
};

/* Saved state is matched with tables by the order in which they are added. */
silt_keyed *silt_state_add_table(silt_state *state, silt_lifetime lifetime);
void silt_state_clear(silt_state *state); /* but for the saver, and what lies in the heap */

/* Between batches: moves the clock, and removes some of what has expired. */
SILT_CHECKED silt_status silt_state_tend(silt_state *state, int64_t now_ms, silt_error *err);

/* Hands the groups that have changed to the saver. */
void silt_state_note_groups(silt_state *state);

/* Groups */

silt_group *silt_keyed_find(silt_keyed *table, silt_slice key); /* NULL if there is none */

/* Only a hint: these keys are about to be looked up. */
enum { SILT_KEYS_AHEAD = 64 };
void silt_keyed_prefetch(const silt_keyed *table, const silt_slice *keys, size_t count);

/* Finds or adds a group, in order to change it. A new value is zeros. One of another size is
 * replaced so, and then the group moves. */
silt_group *silt_keyed_edit(silt_keyed *table, silt_slice key, size_t value_size);
void silt_keyed_touch(silt_keyed *table, silt_group *group); /* for one that was found */
void silt_keyed_remove(silt_keyed *table, silt_group *group);

/* Visits each group once or, if the caller removes some, at least once. `cursor` starts as 0; after
 * removing the group that was given, take 1 from it. */
silt_group *silt_keyed_next(silt_keyed *table, size_t *cursor);

/* Members */

static inline bool silt_member_has_expired(const silt_keyed *table, const silt_member *member) {
    const silt_state *state = table->state;
    return table->lifetime == SILT_MEMBERS_EXPIRE && state->ttl_ms &&
           state->now_ms - member->touched_ms >= state->ttl_ms;
}

silt_member *silt_keyed_member(silt_keyed *table, silt_group *group, silt_slice key); /* or NULL */

/* Adds a member that is not there. */
silt_member *silt_keyed_insert(silt_keyed *table, silt_group *group, silt_slice key, int64_t count,
                               int64_t note);

/* With a count of 0 the member is freed. */
void silt_keyed_update(silt_keyed *table, silt_group *group, silt_member *member, int64_t count,
                       int64_t note);

/* Adds or takes one copy, and gives how many there were before. */
int64_t silt_keyed_count(silt_keyed *table, silt_group *group, silt_slice key, bool takes);
