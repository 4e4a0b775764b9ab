#include "base/suggest.h"

#include <ctype.h>

#include "base/mem.h"

enum { MAX_NAME = 96 };

static bool same(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    uint8_t cost[MAX_NAME + 1][MAX_NAME + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = SILT_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = SILT_MIN(best, cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
                best = SILT_MIN(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_size][b_size];
}

void silt_suggestion_offer(silt_suggestion *suggestion, const char *candidate) {
    size_t typed_size = strlen(suggestion->typed), candidate_size = strlen(candidate);
    if (typed_size > MAX_NAME || candidate_size > MAX_NAME) return;
    size_t distance = edit_distance(suggestion->typed, typed_size, candidate, candidate_size);
    if (distance > SILT_MIN(1 + typed_size / 5, 3)) return;
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
