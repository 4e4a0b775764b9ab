#include "job/target.h"

#include "column/java_case.h"

void silt_target_clear(silt_target *target) {
    silt_strings_clear(&target->primary_keys);
    silt_strings_clear(&target->partition_keys);
    silt_strings_clear(&target->withheld);
    silt_options_clear(&target->options);
    silt_options_clear(&target->naming.mapping);
    silt_options_clear(&target->naming.prefix_by_database);
    silt_options_clear(&target->naming.suffix_by_database);
    silt_options_clear(&target->partition_keys_by_table);
    silt_formulas_clear(&target->formulas);
    SILT_EACH(column, &target->metadata) free(column->name);
    SILT_VEC_CLEAR(&target->metadata);
}

const silt_field *silt_target_find_declared(const silt_target *target, const char *name) {
    const silt_declaration *declared = &target->declared;
    ssize_t at = declared->row ? silt_row_find(declared->row, name) : -1;
    if (at < 0 || silt_declared_metadata(declared, (size_t)at) != SILT_NO_METADATA) return NULL;
    return &declared->row->fields[at];
}

/* A name that is not UTF-8 stays as it is, for the catalog to refuse. */
static char *lower_case(const char *name) {
    SILT_LOCAL(silt_buf) lower = {0};
    silt_error ignored;
    if (silt_java_change_case(silt_slice_of(name), false, &lower, &ignored) != SILT_OK)
        return silt_strdup(name);
    return silt_buf_take(&lower);
}

char *silt_target_spell(const silt_target *target, const char *name) {
    return target->lowers_names ? lower_case(name) : silt_strdup(name);
}

static const char *look_up(const silt_options *options, const char *name, const char *fallback) {
    SILT_AUTO_FREE char *wanted = lower_case(name);
    SILT_EACH(option, options) {
        SILT_AUTO_FREE char *key = lower_case(option->key);
        if (strcmp(key, wanted) == 0) return option->value;
    }
    return fallback;
}

static char *name_table(const silt_target *target, const silt_stream *stream) {
    const silt_naming *naming = &target->naming;
    SILT_AUTO_FREE char *own = naming->joins_database
                                   ? silt_sprintf("%s_%s", stream->database, stream->table)
                                   : silt_strdup(stream->table);
    const char *mapped = look_up(&naming->mapping, own, NULL);
    if (mapped) return silt_target_spell(target, mapped);
    const char *prefix = look_up(&naming->prefix_by_database, stream->database, naming->prefix);
    const char *suffix = look_up(&naming->suffix_by_database, stream->database, naming->suffix);
    SILT_AUTO_FREE char *spelt = silt_target_spell(target, own);
    return silt_sprintf("%s%s%s", prefix ? prefix : "", spelt, suffix ? suffix : "");
}

void silt_target_locate(const silt_target *target, const silt_stream *stream, char **out_database,
                        char **out_table) {
    *out_database = silt_strdup(target->database ? target->database : stream->database);
    *out_table = target->table ? silt_strdup(target->table) : name_table(target, stream);
}
