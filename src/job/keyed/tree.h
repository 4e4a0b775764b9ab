/* An ordered multiset of byte strings, which also finds them by rank: a treap whose nodes know the
 * weight of their subtrees. NULL is the empty tree. Members stay where they are in memory. */
#pragma once

#include "base/vec.h"

typedef struct silt_member silt_member;

struct silt_member {
    silt_member *sides[2];
    int64_t count, weight; /* its own copies, and those in its subtree */
    int64_t note;          /* the owner's */
    int64_t touched_ms;
    uint32_t priority, size;
    char key[];
};

typedef SILT_VEC(silt_member *) silt_members;

static inline silt_slice silt_member_key(const silt_member *member) {
    return (silt_slice){member->key, member->size};
}

static inline int64_t silt_tree_weight(const silt_member *tree) {
    return tree ? tree->weight : 0;
}

/* These give NULL if there is none. */
silt_member *silt_tree_find(silt_member *tree, silt_slice key);
silt_member *silt_tree_first_with(silt_member *tree, silt_slice prefix);
silt_member *silt_tree_last_with(silt_member *tree, silt_slice prefix);
silt_member *silt_tree_at(silt_member *tree, int64_t rank); /* from 0, counting copies */

int64_t silt_tree_rank(const silt_member *tree, silt_slice key); /* the copies that are less */

/* Adds those with a prefix, in order. */
void silt_tree_list(silt_member *tree, silt_slice prefix, silt_members *out);

void silt_tree_insert(silt_member **tree, silt_member *member); /* whose key is not there */

/* For a member that is there. With a count of 0 it leaves the tree. */
void silt_tree_recount(silt_member **tree, silt_member *member, int64_t count);
