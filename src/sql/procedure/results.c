/* The results that several procedures share. Flink calls a nameless column `result`. */
#include "sql/procedure/procedure.h"

static void add_row(silt_batch *rows, const char *text) {
    silt_column_add_bytes(rows->columns[0], silt_slice_of(text));
    silt_batch_end_row(rows, SILT_INSERT);
}

void silt_invocation_give_texts(const silt_invocation *call, const char *column,
                                const silt_strings *texts, const char *otherwise) {
    silt_batch *rows = silt_text_batch((const char *[]){column, NULL});
    SILT_EACH(text, texts) add_row(rows, *text);
    if (texts->count == 0) add_row(rows, otherwise);
    silt_execution_give(call->x, rows);
}

void silt_invocation_give_success(const silt_invocation *call) {
    silt_invocation_give_texts(call, "result", &(silt_strings){0}, "Success");
}

void silt_invocation_give_counts(const silt_invocation *call, const int64_t *counts, size_t count) {
    SILT_LOCAL(silt_strings) texts = {0};
    for (size_t i = 0; i < count; i++) SILT_PUSH(&texts, silt_sprintf("%ld", counts[i]));
    silt_invocation_give_texts(call, "result", &texts, "");
}
