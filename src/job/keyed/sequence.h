/* Values in the order of their arrival, among a group's members. Each is a member PREFIX 0 NUMBER
 * VALUE and, if it may have to be taken out by its value, a second one PREFIX 1 VALUE NUMBER. */
#pragma once

#include "job/keyed/keyed.h"

typedef struct {
    silt_keyed *table;
    silt_group *group;
    silt_slice prefix;
    bool is_indexed;
    silt_buf *scratch;
} silt_sequence;

void silt_sequence_add(const silt_sequence *sequence, silt_slice value);

/* These give NULL if there is none. */
silt_member *silt_sequence_first(const silt_sequence *sequence);
silt_member *silt_sequence_last(const silt_sequence *sequence);
silt_member *silt_sequence_find(const silt_sequence *sequence, silt_slice value); /* the earliest */

void silt_sequence_list(const silt_sequence *sequence, silt_members *out);
silt_slice silt_sequence_value(const silt_sequence *sequence, const silt_member *member);
void silt_sequence_remove(const silt_sequence *sequence, silt_member *member);
