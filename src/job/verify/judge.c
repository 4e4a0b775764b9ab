#include <inttypes.h>

#include "job/verify/internal.h"

#define KEPT "a sync keeps what MySQL drops, so remove it or leave it out with --exclude-tables"

typedef struct {
    silt_comparison *comparison;
    int64_t *rows_by_field; /* that differ in it */
} judging;

static bool is_followed(const silt_comparison *self, const silt_shard *shard) {
    return shard->told && self->job->state == SILT_JOB_RUNNING &&
           shard->told->phase < SILT_STREAM_WAITING;
}

/* In a table that merges, everything is said of one shard. */
static char *subject_in(const silt_comparison *self, const silt_shard *shard, const char *subject) {
    if (!self->verifier->target->merges) return silt_strdup(subject);
    return subject ? silt_sprintf("%s, %s", shard->name, subject) : silt_strdup(shard->name);
}

/* Rows */

static silt_verdict verdict_of(const silt_comparison *self, const silt_shard *shard,
                               const silt_account *account) {
    if (account->is_explained) return is_followed(self, shard) ? SILT_EQUAL : SILT_BEHIND;
    return account->has_changed || shard->doubt ? SILT_UNDECIDED : SILT_DIFFERENT;
}

static void describe(judging *self, const silt_shard *shard, const silt_account *account,
                     bool is_counted, silt_buf *out) {
    int64_t ours = account->sides[SILT_POST_LAKE].count,
            theirs = account->sides[SILT_POST_SOURCE].count;
    if (ours + theirs == 1) {
        silt_buf_add_text(out, ours ? "only in the lake" : "missing from the lake");
        return;
    }
    if (ours != 1 || theirs != 1) {
        silt_buf_printf(out, "%" PRId64 " in MySQL, %" PRId64 " in the lake", theirs, ours);
        return;
    }
    for (size_t i = 0; i < shard->plan.columns.count; i++) {
        if (account->columns[0][i] == account->columns[1][i]) continue;
        size_t field = shard->plan.columns.items[i].field;
        self->rows_by_field[field] += is_counted;
        silt_buf_add_text(out, out->size ? ", " : "differs in ");
        silt_buf_add_text(out, shard->plan.row->fields[field].name);
    }
    if (!out->size) silt_buf_add_text(out, "differs");
}

static bool precedes(silt_verdict verdict, const char *subject, const silt_remark *other) {
    return verdict != other->verdict ? verdict > other->verdict
                                     : strverscmp(subject, other->subject) < 0;
}

static void offer_example(silt_finding *finding, size_t most, silt_verdict verdict,
                          const char *subject, const char *text) {
    silt_remarks *examples = &finding->examples;
    size_t at = examples->count;
    while (at && precedes(verdict, subject, &examples->items[at - 1])) at--;
    finding->unshown += examples->count == most;
    if (at == most) return;
    if (examples->count == most) {
        examples->count--;
        free(examples->items[examples->count].subject);
        free(examples->items[examples->count].text);
    }
    silt_remarks_add(examples, verdict, subject, "%s", text);
    silt_remark added = examples->items[examples->count - 1];
    memmove(examples->items + at + 1, examples->items + at,
            (examples->count - 1 - at) * sizeof added);
    examples->items[at] = added;
}

static void judge_account(void *context, const silt_account *account) {
    judging *self = context;
    silt_comparison *comparison = self->comparison;
    silt_shard *shard = comparison->shards.items[account->stream];
    if (!shard->is_comparable) return;
    silt_verdict verdict = verdict_of(comparison, shard, account);
    shard->rows[verdict] += SILT_MAX(imaxabs(account->sides[0].count - account->sides[1].count), 1);
    if (verdict == SILT_EQUAL) return;
    SILT_LOCAL(silt_buf) text = {0};
    describe(self, shard, account, verdict == SILT_DIFFERENT, &text);
    SILT_AUTO_FREE char *subject = subject_in(comparison, shard, account->label.data);
    offer_example(&comparison->subject->finding, comparison->verifier->options->shown, verdict,
                  subject, silt_buf_text(&text));
}

static silt_status judge_rows(silt_comparison *comparison, silt_error *err) {
    const silt_type *row = silt_scan_row_type(comparison->look.scan);
    SILT_AUTO_FREE int64_t *rows_by_field = SILT_NEW_ARRAY(int64_t, row->field_count);
    SILT_TRY(silt_ledger_close(comparison->ledger, judge_account,
                               &(judging){comparison, rows_by_field}, err));
    for (size_t i = 0; i < row->field_count; i++) {
        if (!rows_by_field[i]) continue;
        SILT_PUSH(&comparison->subject->finding.columns,
                  (silt_column_count){silt_strdup(row->fields[i].name), rows_by_field[i]});
    }
    return SILT_OK;
}

/* Shards */

static void remark(silt_comparison *self, const silt_shard *shard, silt_verdict verdict,
                   const char *subject, const char *text) {
    SILT_AUTO_FREE char *whole = subject_in(self, shard, subject);
    silt_remarks_add(&self->subject->finding.remarks, verdict, whole, "%s", text);
}

static const char *why_behind(const silt_comparison *self, const silt_shard *shard) {
    if (!self->job) return "MySQL has changed since the lake's position, and no sync is running";
    if (self->job->state != SILT_JOB_RUNNING)
        return "its sync is starting, is reconnecting or does not report";
    return shard->told && shard->told->phase == SILT_STREAM_WAITING
               ? "its sync waits for 'silt reread'"
               : "the sync that is running does not follow it";
}

static silt_verdict judge_shard(silt_comparison *self, const silt_shard *shard) {
    silt_finding *finding = &self->subject->finding;
    silt_verdict verdict = SILT_EQUAL, of_flaws = shard->doubt ? SILT_UNDECIDED : SILT_DIFFERENT;
    finding->source_rows += shard->sides[SILT_POST_SOURCE].count;
    for (silt_verdict each = 0; each < SILT_VERDICTS; each++) {
        finding->rows[each] += shard->rows[each];
        if (shard->rows[each]) verdict = each;
    }
    if (shard->flaws.count || !shard->is_comparable) verdict = SILT_MAX(verdict, of_flaws);
    SILT_EACH(flaw, &shard->flaws) remark(self, shard, of_flaws, flaw->subject, flaw->text);
    if (verdict == SILT_UNDECIDED && shard->doubt) {
        remark(self, shard, SILT_UNDECIDED, NULL, shard->doubt);
    } else if (shard->rows[SILT_UNDECIDED]) {
        remark(self, shard, SILT_UNDECIDED, NULL,
               "some rows have changed since the lake's position, but those changes do not lead "
               "from the lake's row to MySQL's");
    }
    if (shard->rows[SILT_BEHIND]) remark(self, shard, SILT_BEHIND, NULL, why_behind(self, shard));
    if (!shard->state && !shard->told && verdict == SILT_DIFFERENT)
        remark(self, shard, verdict, NULL, "no sync has copied it into this table");
    return verdict;
}

static void plan_next_steps(const silt_comparison *self, const silt_shard *shard,
                            silt_verdict verdict) {
    silt_subject *subject = self->subject;
    if (shard->rows[SILT_EQUAL]) silt_strings_add(&subject->lagging, shard->name);
    if (verdict == SILT_EQUAL || shard->is_foreign) return;
    bool is_stuck = shard->told && shard->told->phase >= SILT_STREAM_WAITING;
    bool is_open = verdict != SILT_DIFFERENT || shard->rows[SILT_UNDECIDED];
    subject->may_clear_up |=
        self->job && is_open && (!is_stuck || self->job->state != SILT_JOB_RUNNING);
    subject->needs_run |= !self->job;
    /* What is only undecided, a sync that starts may well put right without that. */
    bool is_taken =
        self->job ? shard->told && shard->told->phase != SILT_STREAM_GONE : shard->state != NULL;
    if (is_taken &&
        (verdict == SILT_DIFFERENT || (self->job && (verdict == SILT_UNDECIDED || is_stuck))))
        silt_strings_add(&subject->to_reread, shard->name);
}

/* Whole tables */

static void judge_missing(silt_comparison *self) {
    silt_subject *subject = self->subject;
    subject->is_missing = true;
    subject->may_clear_up =
        silt_may_be_taken_up(self->verifier, &self->roster, subject->finding.database);
    subject->needs_run = !subject->may_clear_up && !self->job;
    silt_remarks_add(
        &subject->finding.remarks, subject->may_clear_up ? SILT_UNDECIDED : SILT_DIFFERENT, NULL,
        "the table is missing from the lake%s",
        subject->may_clear_up ? ", and a running sync may not have come to it yet" : "");
}

/* A table that is replaced is gone only for a moment, so a running sync has the last word. */
static silt_verdict verdict_on_gone(const silt_comparison *self, const char *source) {
    const silt_finding *finding = &self->subject->finding;
    const silt_stream_report *told =
        silt_job_stream(self->job, finding->database, finding->table, source);
    if (!told || told->phase >= SILT_STREAM_WAITING) return SILT_DIFFERENT;
    self->subject->may_clear_up = true;
    return SILT_UNDECIDED;
}

static void judge_extras(silt_comparison *self) {
    silt_remarks *remarks = &self->subject->finding.remarks;
    if (!self->shards.count)
        silt_remarks_add(remarks, verdict_on_gone(self, NULL), NULL,
                         "the table is only in the lake; " KEPT);
    SILT_EACH(stray, &self->strays) {
        silt_remarks_add(remarks, verdict_on_gone(self, stray->name), stray->name,
                         "MySQL has no such table, and the lake has %" PRId64 " of its rows; " KEPT,
                         stray->rows);
    }
}

silt_status silt_comparison_judge(silt_comparison *comparison, silt_error *err) {
    silt_finding *finding = &comparison->subject->finding;
    if (comparison->look.table) {
        SILT_TRY(judge_rows(comparison, err));
        SILT_EACH(shard, &comparison->shards) {
            silt_verdict verdict = judge_shard(comparison, *shard);
            plan_next_steps(comparison, *shard, verdict);
            finding->verdict = SILT_MAX(finding->verdict, verdict);
        }
        judge_extras(comparison);
    } else if (comparison->shards.count) {
        judge_missing(comparison);
    }
    SILT_EACH(each, &finding->remarks) finding->verdict = SILT_MAX(finding->verdict, each->verdict);
    return SILT_OK;
}
