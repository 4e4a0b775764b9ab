/* Finds the name that a misspelt one was meant to be.
 *
 *     silt_suggestion near = {.typed = name};
 *     for (...) silt_suggestion_offer(&near, candidate);
 *     if (near.best) ...
 */
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *best; /* NULL until a candidate is close enough; borrowed */
    size_t distance;
} silt_suggestion;

void silt_suggestion_offer(silt_suggestion *suggestion, const char *candidate);
