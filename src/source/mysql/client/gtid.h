/* Global transaction ids, which name a transaction on every server that has it, and sets of them.
 *
 * MySQL numbers the transactions of each UUID, or UUID:TAG, from 1, and a set may have gaps.
 * MariaDB's source is DOMAIN-SERVER. Its numbers only rise, so one stands for all up to it. */
#pragma once

#include "base/vec.h"

enum { SILT_GTID_SOURCE_SIZE = 36 + 1 + 32 + 1 };

typedef struct {
    char source[SILT_GTID_SOURCE_SIZE]; /* empty if the transaction has no GTID */
    uint64_t number;
} silt_gtid;

typedef struct {
    char source[SILT_GTID_SOURCE_SIZE];
    uint64_t first, last;
} silt_gtid_run;

typedef SILT_VEC(silt_gtid_run) silt_gtids; /* sorted, and no two touch */

static inline bool silt_gtid_equal(const silt_gtid *a, const silt_gtid *b) {
    return a->number == b->number && strcmp(a->source, b->source) == 0;
}

void silt_gtids_clear(silt_gtids *set);
void silt_gtids_add(silt_gtids *set, const silt_gtid *gtid);
void silt_gtids_add_all(silt_gtids *set, const silt_gtids *from);
bool silt_gtids_have(const silt_gtids *set, const silt_gtid *gtid);
uint64_t silt_gtids_count_missing(const silt_gtids *set, const silt_gtids *wanted);

/* Adds those by which a server can show that it has the set: all of MySQL's, and the last of each
 * of MariaDB's domains, as a replica need not remember the servers before. */
void silt_gtids_add_proof(silt_gtids *out, const silt_gtids *set);

/* Adds each UUID, or DOMAIN-SERVER, that `out` lacks. */
void silt_gtids_list_origins(const silt_gtids *set, silt_strings *out);

/* As the servers spell them. Parsing adds to `out`. */
void silt_gtids_print(const silt_gtids *set, silt_buf *out);
void silt_gtid_print(const silt_gtid *gtid, silt_buf *out);
SILT_CHECKED silt_status silt_gtids_parse(const char *text, silt_gtids *out, silt_error *err);
SILT_CHECKED silt_status silt_gtid_parse(const char *text, silt_gtid *out, silt_error *err);

/* For decoders. */
void silt_gtids_add_run(silt_gtids *set, const char *source, uint64_t first, uint64_t last);
