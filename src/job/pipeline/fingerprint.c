/* Fingerprints are stored, so what goes into their last two hashes is fixed. */
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "job/pipeline/internal.h"

enum { HASH_DIGITS = 16 };

void silt_branch_note_spelling(silt_branch *branch, uint64_t hash) {
    branch->pipeline->spelling = branch->pipeline->spelling * 31 + hash;
}

static void add_layout(const silt_type *type, silt_buf *out) {
    silt_buf_printf(out, "(%d %d %d", (int)type->kind, (int)type->storage, type->scale);
    if (type->element) add_layout(type->element, out);
    for (size_t i = 0; i < type->field_count; i++) add_layout(type->fields[i].type, out);
    silt_buf_add_char(out, ')');
}

static void add_state_layout(const silt_branch *branch, silt_buf *out) {
    silt_buf_add_text(out, branch->sink.description);
    SILT_EACH(each, &branch->operators) {
        const silt_operator *op = *each;
        if (!op->has_state) continue;
        const char *input_kind = strstr(op->description, ", input=");
        silt_buf_add(out, op->description, strcspn(op->description, "("));
        silt_buf_add_text(out, input_kind ? input_kind : "");
        SILT_EACH(input, &op->inputs) add_layout((*input)->row, out);
        add_layout(op->row, out);
    }
}

void silt_pipeline_fingerprint(const silt_pipeline *pipeline, char out[SILT_FINGERPRINT_SIZE]) {
    SILT_LOCAL(silt_buf) description = {0};
    SILT_LOCAL(silt_buf) layout = {0};
    silt_pipeline_describe(pipeline, &description);
    SILT_EACH(branch, &pipeline->branches) add_state_layout(*branch, &layout);
    snprintf(out, SILT_FINGERPRINT_SIZE, "%016" PRIx64 "-%016" PRIx64 "-%016" PRIx64,
             silt_hash_text(0, silt_buf_slice(&description)), pipeline->spelling,
             silt_hash_text(0, silt_buf_slice(&layout)));
}

bool silt_fingerprint_fits(const char *saved, const char *fingerprint) {
    return saved && strlen(saved) == strlen(fingerprint) &&
           (strncmp(saved, fingerprint, HASH_DIGITS) == 0 ||
            strcmp(saved + HASH_DIGITS, fingerprint + HASH_DIGITS) == 0);
}
