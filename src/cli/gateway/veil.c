#include "cli/gateway/veil.h"

#include "base/utf8.h"
#include "cli/sql/secrets.h"
#include "sql/statement/secrets.h"
#include "sql/statement/statement.h"

void silt_veil_clear(silt_veil *veil) {
    silt_options_clear(&veil->stand_ins);
}

/* As it is, as SQL has it between quotes, and trimmed, as Flink has some values. */
static void remember(silt_veil *veil, const char *value, const char *stand_in) {
    SILT_LOCAL(silt_buf) quoted = {0};
    silt_sql_print_string(silt_slice_of(value), &quoted);
    quoted.size--;
    silt_options_set(&veil->stand_ins, value, stand_in);
    silt_options_set(&veil->stand_ins, silt_buf_text(&quoted) + 1, stand_in);
    silt_slice trimmed = silt_slice_trim(silt_slice_of(value));
    SILT_AUTO_FREE char *bare = silt_strndup(trimmed.data, trimmed.size);
    if (trimmed.size && trimmed.size < strlen(value)) remember(veil, bare, stand_in);
}

/* So a value is found that is too short to be looked for alone. */
static char *pair_of(const char *key, const char *sign, silt_slice value) {
    return silt_sprintf("'%s'%s'%.*s'", key, sign, SILT_SLICE_ARGS(value));
}

silt_status silt_veil_fill(silt_veil *veil, const char *key, const char *written, silt_buf *out,
                           silt_error *err) {
    SILT_LOCAL(silt_strings) secrets = {0};
    SILT_TRY(silt_fill_secrets(written, &secrets, out, err));
    if (!silt_utf8_is_valid(silt_buf_slice(out))) {
        return silt_fail(err, SILT_EINVALID, "its secret is not valid UTF-8");
    }
    SILT_LOCK(&veil->lock);
    SILT_EACH(secret, &secrets) {
        if (!silt_options_get(&veil->stand_ins, *secret)) remember(veil, *secret, "******");
    }
    if (secrets.count) remember(veil, silt_buf_text(out), written);
    static const char *const signs[] = {"=", " = "};
    for (size_t i = 0; i < SILT_COUNT(signs); i++) {
        SILT_AUTO_FREE char *pair = pair_of(key, signs[i], silt_buf_slice(out));
        SILT_AUTO_FREE char *shown = pair_of(key, signs[i], silt_slice_of(written));
        silt_options_set(&veil->stand_ins, pair, shown);
    }
    return SILT_OK;
}

/* In any case, since parsers of URLs and of choices change it. */
static void replace(silt_veil *veil, silt_slice text, silt_buf *out) {
    SILT_LOCK(&veil->lock);
    for (size_t at = 0; at < text.size;) {
        const char *stand_in = NULL;
        size_t longest = 0;
        SILT_EACH(hidden, &veil->stand_ins) {
            size_t size = strlen(hidden->key);
            if (size > longest && size <= text.size - at &&
                strncasecmp(text.data + at, hidden->key, size) == 0) {
                longest = size;
                stand_in = hidden->value;
            }
        }
        silt_buf_add_slice(out,
                           stand_in ? silt_slice_of(stand_in) : (silt_slice){text.data + at, 1});
        at += SILT_MAX(longest, 1);
    }
}

void silt_veil_hide(silt_veil *veil, silt_slice text, silt_buf *out) {
    SILT_LOCAL(silt_buf) replaced = {0};
    replace(veil, text, &replaced);
    silt_mask_secrets(silt_buf_slice(&replaced), NULL, out);
}

char *silt_veil_option(silt_veil *veil, const char *key, silt_slice value) {
    SILT_AUTO_FREE char *pair = pair_of(key, "=", value);
    SILT_LOCAL(silt_buf) shown = {0};
    {
        SILT_LOCK(&veil->lock);
        const char *written = silt_options_get(&veil->stand_ins, pair);
        size_t before = strlen(key) + strlen("''='");
        if (written) return silt_strndup(written + before, strlen(written) - before - 1);
    }
    replace(veil, value, &shown);
    return silt_strdup(silt_option_shown(key, silt_buf_text(&shown)));
}
