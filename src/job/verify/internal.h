/* The parts of a verification: verify.c goes through the tables, syncs.c tells when to wait for
 * their jobs, compare.c reads both sides of one, columns.c matches their columns, replay.c reads
 * the changes between the two reads, judge.c gives the verdict, and repair.c mends. */
#pragma once

#include "job/look.h"
#include "job/projection.h"
#include "job/roster.h"
#include "job/verify.h"
#include "job/verify/digest.h"
#include "source/mysql/audit/audit.h"

typedef struct {
    char *database, *table;
} silt_source_name;

/* A table of the lake, and what its last comparison showed. */
typedef struct {
    SILT_VEC(silt_source_name) sources;
    silt_finding finding;
    silt_strings lagging; /* sources with changes on their way, from before the start maybe */
    bool may_clear_up;    /* without a repair */
    bool was_overtaken;   /* by DDL, while it was being read */

    silt_strings to_reread;                               /* sources */
    bool needs_run;                                       /* of a sync, and none has it */
    bool is_missing, excludes_columns, withholds_columns; /* by the flags, and by its state */
    bool was_reread;
} silt_subject;

typedef struct {
    const silt_mysql_config *config;
    const silt_target *target;
    const silt_verify_options *options;
    silt_audit *audit;
    silt_digester *digester;
    SILT_VEC(silt_subject *) subjects;
    int64_t started_ms; /* by the wall clock */
    int64_t patience_ms;
} silt_verifier;

/* One source of the table that is being compared. */
typedef struct {
    char *name;
    silt_audited table;
    silt_projection projection;
    const silt_stream_state *state; /* or NULL */
    const silt_stream_report *told; /* by a job that is alive; or NULL */
    silt_row_plan plan;
    bool is_comparable;
    silt_remarks flaws; /* in its columns */
    silt_row_sum sides[SILT_SIDES];
    char *doubt;     /* why a disagreement need not be a difference; or NULL */
    bool is_foreign; /* it was not synced like this, or not from here */
    int64_t rows[SILT_VERDICTS];
} silt_shard;

typedef struct {
    silt_verifier *verifier;
    silt_subject *subject;
    silt_look look;
    silt_roster roster;
    const silt_known_job *job; /* that has the table and is alive; or NULL */
    SILT_VEC(silt_shard *) shards;
    silt_map by_name;
    silt_ledger *ledger;
    SILT_VEC(silt_column_count) strays; /* rows of sources that MySQL lacks */
} silt_comparison;

static inline bool silt_shard_agrees(const silt_shard *shard) {
    return shard->is_comparable && !shard->flaws.count && !shard->doubt &&
           silt_row_sums_agree(shard->sides[0], shard->sides[1]);
}

void silt_shard_doubt(silt_shard *shard, const char *format, ...)
    SILT_PRINTF(2, 3); /* the first stays */

void silt_remarks_add(silt_remarks *remarks, silt_verdict verdict, const char *subject,
                      const char *format, ...) SILT_PRINTF(4, 5);
void silt_remarks_clear(silt_remarks *remarks);

/* Forgets the last comparison. */
void silt_subject_reset(silt_subject *subject);
SILT_CHECKED silt_status silt_subject_compare(silt_verifier *verifier, silt_subject *subject,
                                              silt_error *err);

/* Whether a job that is alive may yet begin to copy a table that MySQL had at the start. */
bool silt_may_be_taken_up(const silt_verifier *verifier, const silt_roster *roster,
                          const char *database);

/* Makes the shard's plan, and notes its flaws. */
SILT_CHECKED silt_status silt_shard_match_columns(const silt_comparison *comparison,
                                                  silt_shard *shard, silt_error *err);

/* Rows in the stream's shape: the source's, or else changes. */
SILT_CHECKED silt_status silt_shard_post(silt_comparison *comparison, silt_shard *shard,
                                         const silt_batch *rows, bool are_changes, silt_error *err);

/* Posts the changes of the shards that disagree, or says why that does not settle them. */
SILT_CHECKED silt_status silt_comparison_replay(silt_comparison *comparison, silt_error *err);
SILT_CHECKED silt_status silt_comparison_judge(silt_comparison *comparison, silt_error *err);

/* Whether a job that is alive is copying the table, or has yet to say how it is doing. */
SILT_CHECKED silt_status silt_subject_is_busy(const silt_verifier *verifier,
                                              const silt_subject *subject, bool *out,
                                              silt_error *err);

/* Returns once they have been read again or brought up to date, as far as that can be done. */
SILT_CHECKED silt_status silt_subjects_repair(silt_verifier *verifier, silt_subject *const *tables,
                                              size_t count, silt_error *err);
