#include "table/config.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/log.h"
#include "base/suggest.h"
#include "table/option_list.h"

static bool matches(const char *pattern, const char *key) {
    return fnmatch(pattern, key, FNM_NOESCAPE) == 0;
}

static const char *value_of(const silt_options *options, const silt_option_spec *spec) {
    const char *value = silt_options_get(options, spec->key);
    SILT_LOCAL(silt_strings) old_keys = {0};
    if (spec->old_keys) silt_strings_split(&old_keys, spec->old_keys, ',');
    SILT_EACH(key, &old_keys) {
        if (!value) value = silt_options_get(options, *key);
    }
    return value ? value : spec->fallback;
}

static silt_status parse_choice(const silt_option_spec *spec, const char *text, int *out,
                                silt_error *err) {
    /* The formats' own names for codecs. */
    static const char *const synonyms[][2] = {
        {"uncompressed", "none"}, {"zlib", "gzip"}, {"zstandard", "zstd"}};
    for (size_t i = 0; i < SILT_COUNT(synonyms); i++) {
        if (strcasecmp(text, synonyms[i][0]) == 0 && strstr(spec->choices, synonyms[i][1])) {
            text = synonyms[i][1];
        }
    }
    SILT_LOCAL(silt_strings) choices = {0};
    silt_strings_split(&choices, spec->choices, ',');
    for (*out = 0; (size_t)*out < choices.count; ++*out) {
        if (silt_slice_is_word(silt_slice_trim(silt_slice_of(text)), choices.items[*out])) {
            return SILT_OK;
        }
    }
    silt_error_format(err, SILT_EUNSUPPORTED, "'%s' is not supported", text);
    silt_error_cure(err, "use one of: %s", spec->choices);
    return SILT_EUNSUPPORTED;
}

static silt_status parse_value(const silt_option_spec *spec, const char *text, void *field,
                               silt_error *err) {
    int64_t *number = field;
    if (!text) {
        if (spec->unset) *number = spec->unset;
        return SILT_OK;
    }
    switch (spec->type) {
    case SILT_OPTION_ELSEWHERE: return SILT_OK;
    case SILT_OPTION_TEXT: *(const char **)field = text; return SILT_OK;
    case SILT_OPTION_BOOL: return silt_parse_bool(text, field, err);
    case SILT_OPTION_CHOICE: return parse_choice(spec, text, field, err);
    case SILT_OPTION_INT: SILT_TRY(silt_parse_int(text, number, err)); break;
    case SILT_OPTION_SIZE: SILT_TRY(silt_parse_size(text, number, err)); break;
    case SILT_OPTION_DURATION: SILT_TRY(silt_parse_duration(text, number, err)); break;
    }
    if (*number < spec->least) {
        return silt_fail(err, SILT_EINVALID, "%s is less than the least value, %ld", text,
                         spec->least);
    }
    return SILT_OK;
}

static silt_status check_path_part(const char *key, const char *text, silt_error *err) {
    if (!text || (!strchr(text, '/') && strcmp(text, "..") != 0)) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "option '%s': '%s' is not a plain name", key, text);
}

static silt_status complete(silt_config *config, bool has_key, silt_error *err) {
    if (config->buckets == 0 || config->buckets > INT32_MAX) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "give a positive number, or -1 to let Silt choose",
                              "option 'bucket': a table cannot have %ld buckets", config->buckets);
    }
    if (config->min_snapshots > config->max_snapshots) {
        return silt_fail_cure(err, SILT_EINVALID, "set 'snapshot.num-retained.min' too",
                              "'snapshot.num-retained.min' (%ld) is above "
                              "'snapshot.num-retained.max' (%ld)",
                              config->min_snapshots, config->max_snapshots);
    }
    SILT_TRY(check_path_part("data-file.prefix", config->data_prefix, err));
    SILT_TRY(check_path_part("changelog-file.prefix", config->changelog_prefix, err));
    SILT_TRY(check_path_part("data-file.path-directory", config->data_directory, err));
    if (!config->min_changelogs) config->min_changelogs = config->min_snapshots;
    if (!config->max_changelogs) config->max_changelogs = config->max_snapshots;
    if (config->changelog_retention_ms == SILT_UNSET)
        config->changelog_retention_ms = config->snapshot_retention_ms;
    if (!config->target_file_bytes) config->target_file_bytes = (has_key ? 128 : 256) << 20;
    config->compaction_trigger = SILT_MIN(config->compaction_trigger, INT32_MAX - 3);
    if (!config->stop_trigger) config->stop_trigger = config->compaction_trigger + 3;
    config->stop_trigger = SILT_MAX(config->stop_trigger, config->compaction_trigger);
    if (!config->levels) config->levels = config->compaction_trigger + 1;
    config->levels = SILT_MIN(config->levels, INT32_MAX);
    if (config->producer == SILT_FULL_COMPACTION_CHANGELOG &&
        !config->commits_per_full_compaction) {
        config->commits_per_full_compaction = 1;
    }
    config->zstd_level = SILT_MIN(config->zstd_level, 22);
    return SILT_OK;
}

silt_status silt_config_parse(const silt_options *options, bool has_key, silt_config *out,
                              silt_error *err) {
    *out = (silt_config){0};
    for (size_t i = 0; i < silt_option_spec_count; i++) {
        const silt_option_spec *spec = &silt_option_specs[i];
        char *field = (char *)out + spec->offset;
        silt_status status = parse_value(spec, value_of(options, spec), field, err);
        if (status != SILT_OK && spec->only_for_writing) {
            status = parse_value(spec, spec->fallback, field, err);
        }
        SILT_TRY_CTX(status, err, "option '%s'", spec->key);
    }
    /* Up to Paimon 0.5 such a table stored each row as a key, with a count. */
    const char *mode = silt_options_get(options, "write-mode");
    if (!has_key && mode && strcasecmp(mode, "change-log") == 0) {
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "'write-mode' = 'change-log' is not supported without a primary key");
    }
    return complete(out, has_key, err);
}

static const silt_option_spec *find_spec(const char *key) {
    for (size_t i = 0; i < silt_option_spec_count; i++) {
        const silt_option_spec *spec = &silt_option_specs[i];
        SILT_LOCAL(silt_strings) old_keys = {0};
        if (spec->old_keys) silt_strings_split(&old_keys, spec->old_keys, ',');
        if (matches(spec->key, key) || silt_strings_find(&old_keys, key) >= 0) return spec;
    }
    return NULL;
}

static const silt_foreign_option *find_foreign(const char *key) {
    for (size_t i = 0; i < silt_foreign_option_count; i++) {
        if (matches(silt_foreign_options[i].key, key)) return &silt_foreign_options[i];
    }
    return NULL;
}

static bool is_neutral(const silt_foreign_option *foreign, const char *value) {
    return foreign->neutral && strcasecmp(foreign->neutral, value) == 0;
}

static silt_status refuse(const silt_option *option, silt_purpose purpose, silt_error *err) {
    return silt_fail_cure(
        err, SILT_EUNSUPPORTED, "do without the option, or use Flink or Spark for this table",
        "Silt cannot %s a table with '%s' = '%s'", purpose == SILT_FOR_WRITING ? "write" : "read",
        option->key, option->value);
}

silt_status silt_options_check_support(const silt_options *options, silt_purpose purpose,
                                       silt_error *err) {
    bool writing = purpose == SILT_FOR_WRITING;
    SILT_EACH(option, options) {
        const silt_option_spec *spec = find_spec(option->key);
        if (spec && writing && spec->only_for_writing) {
            silt_config scratch;
            SILT_TRY_CTX(parse_value(spec, option->value, (char *)&scratch + spec->offset, err),
                         err, "option '%s', for writing", spec->key);
        }
        if (spec && writing && spec->only_for_reading &&
            strcasecmp(option->value, spec->fallback) != 0) {
            return refuse(option, purpose, err);
        }
        const silt_foreign_option *foreign = spec ? NULL : find_foreign(option->key);
        if (!foreign || is_neutral(foreign, option->value)) continue;
        if (foreign->gap == SILT_NO_READING || (foreign->gap == SILT_NO_WRITING && writing)) {
            return refuse(option, purpose, err);
        }
    }
    return SILT_OK;
}

silt_status silt_option_check_override(const silt_options *stored, const char *key,
                                       silt_error *err) {
    const char *value = silt_options_get(stored, key);
    const silt_foreign_option *foreign = value && !find_spec(key) ? find_foreign(key) : NULL;
    if (!foreign || foreign->gap < SILT_NO_WRITING || is_neutral(foreign, value)) return SILT_OK;
    return silt_fail(err, SILT_EUNSUPPORTED,
                     "the option '%s' cannot be overridden: the table relies on it", key);
}

/* A pattern's '*' is offered as the part of the key between its first and last dots. */
static void offer(silt_suggestion *near, const char *pattern, silt_strings *offered) {
    const char *star = strchr(pattern, '*');
    const char *first = strchr(near->typed, '.'), *last = strrchr(near->typed, '.');
    if (star && (first == last || star == pattern || star[-1] != '.' || star[1] != '.')) return;
    SILT_PUSH(offered, star ? silt_sprintf("%.*s%.*s%s", (int)(star - pattern), pattern,
                                           (int)(last - first - 1), first + 1, star + 1)
                            : silt_strdup(pattern));
    silt_suggestion_offer(near, offered->items[offered->count - 1]);
}

/* A misspelling can fit one of the broad patterns of Paimon's other options, such as 'sink.*'. */
static void warn_unused(const char *key, const silt_foreign_option *foreign) {
    silt_suggestion near = {.typed = key};
    SILT_LOCAL(silt_strings) offered = {0};
    bool may_be_misspelt = !foreign || strchr(foreign->key, '*');
    for (size_t i = 0; may_be_misspelt && i < silt_option_spec_count; i++) {
        offer(&near, silt_option_specs[i].key, &offered);
    }
    for (size_t i = 0; !foreign && i < silt_foreign_option_count; i++) {
        offer(&near, silt_foreign_options[i].key, &offered);
    }
    const char *fate = foreign ? "has no effect in Silt" : "is unknown and has no effect";
    if (near.best) {
        silt_log(SILT_LOG_WARN, "the option '%s' %s; did you mean '%s'?", key, fate, near.best);
    } else {
        silt_log(SILT_LOG_WARN, "the option '%s' %s", key, fate);
    }
}

void silt_options_warn_unused(const silt_options *options) {
    SILT_EACH(option, options) {
        if (find_spec(option->key)) continue;
        const silt_foreign_option *foreign = find_foreign(option->key);
        if (!foreign || foreign->gap == SILT_NO_EFFECT) warn_unused(option->key, foreign);
    }
}

void silt_options_warn_lost_effects(const silt_options *options, const char *table_name) {
    SILT_EACH(option, options) {
        const silt_foreign_option *foreign =
            find_spec(option->key) ? NULL : find_foreign(option->key);
        if (foreign && foreign->gap == SILT_NO_SIDE_EFFECT && !is_neutral(foreign, option->value)) {
            silt_log(SILT_LOG_WARN, "%s sets '%s', which Silt does not carry out when it writes",
                     table_name, option->key);
        }
    }
}

bool silt_option_matters(const char *key) {
    const silt_foreign_option *foreign = find_foreign(key);
    return find_spec(key) || (foreign && foreign->gap != SILT_NO_EFFECT);
}

bool silt_option_is_immutable(const char *key) {
    const silt_option_spec *spec = find_spec(key);
    return spec && spec->immutable;
}

static void print_foreign(silt_option_gap gap, const char *heading, silt_buf *out) {
    silt_buf_printf(out, "\n### %s\n\n", heading);
    size_t line_start = out->size;
    const char *separator = "";
    for (size_t i = 0; i < silt_foreign_option_count; i++) {
        const silt_foreign_option *foreign = &silt_foreign_options[i];
        if (foreign->gap != gap) continue;
        silt_buf_add_text(out, separator);
        if (out->size - line_start > 70) {
            out->data[out->size - 1] = '\n';
            line_start = out->size;
        }
        silt_buf_printf(out, "`%s`", foreign->key);
        if (foreign->neutral && *foreign->neutral) {
            silt_buf_printf(out, " (unless `%s`)", foreign->neutral);
        }
        separator = ", ";
    }
    silt_buf_add_text(out, ".\n");
}

void silt_options_print_reference(silt_buf *out) {
    silt_buf_add_text(out, "## Options that Silt honours\n\n"
                           "| Option | Default | Meaning |\n|---|---|---|\n");
    for (size_t i = 0; i < silt_option_spec_count; i++) {
        const silt_option_spec *spec = &silt_option_specs[i];
        silt_buf_printf(out, "| `%s` | ", spec->key);
        if (spec->fallback) silt_buf_printf(out, "`%s` ", spec->fallback);
        silt_buf_printf(out, "| %s", spec->doc);
        if (spec->choices) silt_buf_printf(out, " One of: %s.", spec->choices);
        if (spec->only_for_reading) silt_buf_add_text(out, " Silt only reads such a table.");
        if (spec->immutable) silt_buf_add_text(out, " Fixed once the table has data.");
        silt_buf_add_text(out, " |\n");
    }
    silt_buf_add_text(out, "\n## Paimon's other options\n");
    print_foreign(SILT_NO_READING, "Silt refuses to read or write the table", out);
    print_foreign(SILT_NO_WRITING, "Silt reads the table and refuses to write it", out);
    print_foreign(SILT_NO_SIDE_EFFECT,
                  "Silt writes the table, and warns that the side effect is lost", out);
    print_foreign(SILT_NO_EFFECT, "Kept for other engines, with no effect in Silt", out);
}
