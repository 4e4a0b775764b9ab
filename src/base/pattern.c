#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct silt_pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

silt_status silt_pattern_compile(const char *text, bool ignore_case, silt_pattern **out,
                                 silt_error *err) {
    uint32_t flags = PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED;
    if (ignore_case) flags |= PCRE2_CASELESS;
    int cause = 0;
    size_t offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, flags, &cause, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(cause, reason, sizeof reason);
        return silt_fail_cure(err, SILT_EINVALID,
                              "write a pattern for whole names, such as 'orders|sales_.*'",
                              "'%s' is not a regular expression: %s", text, (const char *)reason);
    }
    *out = SILT_NEW(silt_pattern);
    **out = (silt_pattern){code, pcre2_match_data_create(1, NULL)};
    SILT_ASSERT((*out)->match);
    return SILT_OK;
}

void silt_pattern_free(silt_pattern *pattern) {
    if (!pattern) return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool silt_pattern_matches(silt_pattern *pattern, const char *name) {
    return pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, pattern->match,
                       NULL) >= 0;
}
