/* Options that name columns, and options that cannot change. */
#include <fnmatch.h>

#include "table/config.h"
#include "table/schema/internal.h"

#define FIELDS_PREFIX "fields."

static bool matches_any(const char *key, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, key, FNM_NOESCAPE) != 0) patterns++;
    return *patterns != NULL;
}

static bool lists_columns(const char *key) {
    static const char *const patterns[] = {
        "bucket-key",
        "sequence.field",
        "fields.*.sequence-group",
        "partial-update.remove-record-on-sequence-group",
        "changelog-producer.row-deduplicate-ignore-fields",
        "rowkind.field",
        "upsert-key",
        "record-level.time-field",
        "clustering.columns",
        "file-index.*.columns",
        "pk-*.index.columns",
        NULL,
    };
    return matches_any(key, patterns);
}

/* In 'fields.a,b.sequence-group', the last part with its dot; NULL for other keys. */
static const char *columns_in_key(const char *key, silt_strings *out) {
    if (!silt_starts_with(key, FIELDS_PREFIX)) return NULL;
    const char *start = key + strlen(FIELDS_PREFIX), *rest = strchr(start, '.');
    if (!rest) return NULL;
    SILT_AUTO_FREE char *list = silt_strndup(start, (size_t)(rest - start));
    silt_strings_split(out, list, ',');
    return rest;
}

static void named_columns(const silt_option *option, silt_strings *out) {
    columns_in_key(option->key, out);
    if (lists_columns(option->key)) silt_strings_split(out, option->value, ',');
}

silt_status silt_option_check_columns(const silt_option *option, const silt_type *row,
                                      silt_error *err) {
    SILT_LOCAL(silt_strings) names = {0};
    named_columns(option, &names);
    SILT_EACH(name, &names) {
        size_t column = 0;
        /* A file index may be of one key of a map, as in m[key]. */
        if (silt_starts_with(option->key, "file-index.")) *strchrnul(*name, '[') = '\0';
        SILT_TRY_CTX(silt_schema_find_column(row, *name, &column, err), err, "option '%s'",
                     option->key);
    }
    return SILT_OK;
}

bool silt_option_names_column(const silt_option *option, const char *column) {
    SILT_LOCAL(silt_strings) names = {0};
    named_columns(option, &names);
    return silt_strings_find(&names, column) >= 0;
}

static void join_renamed(const silt_strings *names, const char *from, const char *to,
                         silt_buf *out) {
    SILT_EACH(name, names) {
        if (name != names->items) silt_buf_add_char(out, ',');
        silt_buf_add_text(out, strcmp(*name, from) == 0 ? to : *name);
    }
}

static void rename_in(silt_option *option, const char *from, const char *to) {
    SILT_LOCAL(silt_strings) in_key = {0};
    SILT_LOCAL(silt_strings) in_value = {0};
    SILT_LOCAL(silt_buf) text = {0};
    if (lists_columns(option->key)) {
        silt_strings_split(&in_value, option->value, ',');
        join_renamed(&in_value, from, to, &text);
        free(option->value);
        option->value = silt_buf_take(&text);
    }
    const char *rest = columns_in_key(option->key, &in_key);
    if (!rest) return;
    silt_buf_add_text(&text, FIELDS_PREFIX);
    join_renamed(&in_key, from, to, &text);
    silt_buf_add_text(&text, rest);
    free(option->key);
    option->key = silt_buf_take(&text);
}

silt_status silt_options_rename_column(silt_options *options, const char *from, const char *to,
                                       silt_error *err) {
    SILT_EACH(option, options) {
        if (!silt_option_names_column(option, from)) continue;
        SILT_AUTO_FREE char *key = silt_strdup(option->key);
        rename_in(option, from, to);
        if (silt_option_names_column(option, to)) continue;
        return silt_fail_cure(err, SILT_EINVALID,
                              "choose a name without commas, dots or spaces at its ends",
                              "the option '%s' could not name the column '%s'", key, to);
    }
    return SILT_OK;
}

static bool is_word(const char *text, const char *word) {
    return text && silt_slice_is_word(silt_slice_trim(silt_slice_of(text)), word);
}

static bool is_true(const char *text) {
    return is_word(text, "true");
}

static silt_status check_buckets(const char *old, const char *new, silt_error *err) {
    int64_t from = SILT_DYNAMIC_BUCKETS, to = SILT_DYNAMIC_BUCKETS;
    if (old) SILT_TRY_CTX(silt_parse_int(old, &from, err), err, "option 'bucket'");
    if (new) SILT_TRY_CTX(silt_parse_int(new, &to, err), err, "option 'bucket'");
    if (from == to || (from > 0 && to > 0)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, SILT_COPY_CURE,
                          "the option 'bucket' cannot change from %ld to %ld: a table with data "
                          "can only go from one positive number to another",
                          from, to);
}

static bool asks_for_lookups(const silt_options *options) {
    return is_word(silt_options_get(options, "changelog-producer"), "lookup") ||
           is_true(silt_options_get(options, "force-lookup")) ||
           is_true(silt_options_get(options, "deletion-vectors.enabled"));
}

static silt_status check_folding(const silt_options *options, const char *key, const char *value,
                                 silt_error *err) {
    const char *engine = silt_options_get(options, "merge-engine");
    if (!is_word(engine, "partial-update") && !is_word(engine, "aggregation")) return SILT_OK;
    SILT_LOCAL(silt_options) changed = {0};
    silt_options_set_all(&changed, options);
    silt_options_set(&changed, key, value ? value : "");
    if (asks_for_lookups(options) == asks_for_lookups(&changed)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, SILT_COPY_CURE,
                          "the option '%s' cannot turn lookups on or off under the %s engine: with "
                          "them a stored row includes the key's older rows, and without them not",
                          key, engine);
}

silt_status silt_option_check_change(const silt_options *options, const char *key,
                                     const char *value, silt_error *err) {
    /* Paimon fixes these too, though Silt does not act on them. */
    static const char *const foreign[] = {
        "type",
        "bucket-function.type",
        "dynamic-bucket.initial-buckets",
        "rowkind.field",
        "row-tracking.enabled",
        "data-evolution.enabled",
        "pk-clustering-override",
        "blob-*field",
        NULL,
    };
    static const char *const one_way[] = {"ignore-delete", "ignore-update-before", NULL};
    const char *old = silt_options_get(options, key);
    if (silt_same_text(old, value)) return SILT_OK;
    SILT_TRY(check_folding(options, key, value, err));
    if (strcmp(key, "bucket") == 0) return check_buckets(old, value, err);
    if (strcmp(key, "deletion-vectors.enabled") == 0 && is_true(old) == is_true(value)) {
        return SILT_OK;
    }
    if (matches_any(key, one_way) && is_true(old) && value && !is_true(value)) {
        return silt_fail_cure(err, SILT_EINVALID, SILT_COPY_CURE,
                              "the option '%s' cannot change from true to false: stored files may "
                              "hold the rows that it ignores",
                              key);
    }
    if (!silt_option_is_immutable(key) && !matches_any(key, foreign)) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, SILT_COPY_CURE,
                          "the option '%s' cannot change: stored files depend on it", key);
}
