#include <stdarg.h>
#include <stdio.h>

#include "job/verify/internal.h"

static char *format_text(const char *format, va_list args) {
    char *text = NULL;
    SILT_ASSERT(vasprintf(&text, format, args) >= 0);
    return text;
}

void silt_shard_doubt(silt_shard *shard, const char *format, ...) {
    if (shard->doubt) return;
    va_list args;
    va_start(args, format);
    shard->doubt = format_text(format, args);
    va_end(args);
}

void silt_remarks_add(silt_remarks *remarks, silt_verdict verdict, const char *subject,
                      const char *format, ...) {
    va_list args;
    va_start(args, format);
    SILT_PUSH(remarks, (silt_remark){verdict, silt_strdup(subject), format_text(format, args)});
    va_end(args);
}

void silt_remarks_clear(silt_remarks *remarks) {
    SILT_EACH(remark, remarks) {
        free(remark->subject);
        free(remark->text);
    }
    SILT_VEC_CLEAR(remarks);
}

void silt_subject_reset(silt_subject *subject) {
    silt_finding *finding = &subject->finding;
    silt_remarks_clear(&finding->remarks);
    silt_remarks_clear(&finding->examples);
    SILT_EACH(column, &finding->columns) free(column->name);
    free(finding->columns.items);
    silt_strings_clear(&subject->lagging);
    silt_strings_clear(&subject->to_reread);
    *subject = (silt_subject){.sources = subject->sources,
                              .finding = {.database = finding->database, .table = finding->table},
                              .was_reread = subject->was_reread};
}
