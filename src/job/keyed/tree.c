#include "job/keyed/tree.h"

silt_member *silt_tree_find(silt_member *tree, silt_slice key) {
    while (tree) {
        int order = silt_slice_compare(key, silt_member_key(tree));
        if (!order) break;
        tree = tree->sides[order > 0];
    }
    return tree;
}

static int compare_prefix(silt_slice prefix, const silt_member *member) {
    return silt_slice_compare(prefix,
                              (silt_slice){member->key, SILT_MIN(prefix.size, member->size)});
}

static silt_member *end_with(silt_member *tree, silt_slice prefix, bool is_last) {
    silt_member *found = NULL;
    while (tree) {
        int order = compare_prefix(prefix, tree);
        if (!order) found = tree;
        tree = tree->sides[order ? order > 0 : is_last];
    }
    return found;
}

silt_member *silt_tree_first_with(silt_member *tree, silt_slice prefix) {
    return end_with(tree, prefix, false);
}

silt_member *silt_tree_last_with(silt_member *tree, silt_slice prefix) {
    return end_with(tree, prefix, true);
}

silt_member *silt_tree_at(silt_member *tree, int64_t rank) {
    while (tree) {
        int64_t before = silt_tree_weight(tree->sides[0]);
        if (rank >= before && rank < before + tree->count) break;
        bool is_after = rank >= before;
        if (is_after) rank -= before + tree->count;
        tree = tree->sides[is_after];
    }
    return tree;
}

int64_t silt_tree_rank(const silt_member *tree, silt_slice key) {
    int64_t rank = 0;
    while (tree) {
        bool is_after = silt_slice_compare(key, silt_member_key(tree)) > 0;
        if (is_after) rank += silt_tree_weight(tree->sides[0]) + tree->count;
        tree = tree->sides[is_after];
    }
    return rank;
}

void silt_tree_list(silt_member *tree, silt_slice prefix, silt_members *out) {
    while (tree) {
        int order = compare_prefix(prefix, tree);
        if (order == 0) {
            silt_tree_list(tree->sides[0], prefix, out);
            SILT_PUSH(out, tree);
        }
        tree = tree->sides[order >= 0];
    }
}

static silt_member *weigh(silt_member *member) {
    member->weight =
        member->count + silt_tree_weight(member->sides[0]) + silt_tree_weight(member->sides[1]);
    return member;
}

static void split(silt_member *tree, silt_slice key, silt_member **less, silt_member **greater) {
    if (!tree) {
        *less = *greater = NULL;
    } else if (silt_slice_compare(silt_member_key(tree), key) < 0) {
        split(tree->sides[1], key, &tree->sides[1], greater);
        *less = weigh(tree);
    } else {
        split(tree->sides[0], key, less, &tree->sides[0]);
        *greater = weigh(tree);
    }
}

static silt_member *join(silt_member *less, silt_member *greater) {
    if (!less || !greater) return less ? less : greater;
    if (less->priority > greater->priority) {
        less->sides[1] = join(less->sides[1], greater);
        return weigh(less);
    }
    greater->sides[0] = join(less, greater->sides[0]);
    return weigh(greater);
}

static silt_member **step_towards(silt_member *tree, const silt_member *member) {
    return &tree->sides[silt_slice_compare(silt_member_key(member), silt_member_key(tree)) > 0];
}

void silt_tree_insert(silt_member **tree, silt_member *member) {
    for (; *tree && (*tree)->priority >= member->priority; tree = step_towards(*tree, member)) {
        (*tree)->weight += member->count;
    }
    split(*tree, silt_member_key(member), &member->sides[0], &member->sides[1]);
    *tree = weigh(member);
}

void silt_tree_recount(silt_member **tree, silt_member *member, int64_t count) {
    int64_t change = count - member->count;
    for (; *tree != member; tree = step_towards(*tree, member)) (*tree)->weight += change;
    member->count = count;
    member->weight += change;
    if (!count) *tree = join(member->sides[0], member->sides[1]);
}
