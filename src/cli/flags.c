#include <stdio.h>

#include "base/suggest.h"
#include "cli/cli.h"

static bool same_name(silt_slice typed, const char *name) {
    if (typed.size != strlen(name)) return false;
    for (size_t i = 0; i < typed.size; i++) {
        bool both_join = strchr("-_", typed.data[i]) && strchr("-_", name[i]);
        if (typed.data[i] != name[i] && !both_join) return false;
    }
    return true;
}

static void print_help(const silt_usage *usage) {
    printf("Usage: silt %s\n\n%s\n\nOptions:\n", usage->usage, usage->about);
    for (size_t i = 0; i < usage->flag_count; i++) {
        const silt_flag *flag = &usage->flags[i];
        SILT_LOCAL(silt_buf) spelling = {0};
        if (flag->letter) silt_buf_printf(&spelling, "-%c, ", flag->letter);
        silt_buf_printf(&spelling, "--%s %s", flag->name, flag->value_name ? flag->value_name : "");
        printf("  %-28s %s\n", silt_buf_text(&spelling), flag->help);
    }
}

static silt_status find_flag(const silt_usage *usage, silt_slice typed, const silt_flag **out,
                             silt_error *err) {
    bool is_long = typed.size > 1 && typed.data[1] == '-';
    SILT_AUTO_FREE char *name = silt_strndup(typed.data + 1 + is_long, typed.size - 1 - is_long);
    silt_suggestion near = {.typed = name};
    for (size_t i = 0; i < usage->flag_count; i++) {
        *out = &usage->flags[i];
        if (is_long ? same_name(silt_slice_of(name), (*out)->name)
                    : typed.size == 2 && name[0] == (*out)->letter) {
            return SILT_OK;
        }
        silt_suggestion_offer(&near, (*out)->name);
    }
    /* -pSECRET, as the mysql client takes it, must not be repeated. */
    if (!is_long) typed.size = SILT_MIN(typed.size, 2);
    silt_error_format(err, SILT_EUSAGE, "unknown option %.*s", SILT_SLICE_ARGS(typed));
    if (near.best) silt_error_cure(err, "did you mean --%s?", near.best);
    return SILT_EUSAGE;
}

static silt_status store_value(const silt_flag *flag, const char *value, silt_error *err) {
    if (flag->values) {
        silt_strings_add(flag->values, value);
    } else if (flag->pairs) {
        const char *equals = strchr(value, '=');
        silt_slice key =
            silt_slice_trim((silt_slice){value, equals ? (size_t)(equals - value) : 0});
        if (!key.size) return silt_fail(err, SILT_EUSAGE, "--%s takes KEY=VALUE", flag->name);
        SILT_AUTO_FREE char *name = silt_strndup(key.data, key.size);
        silt_options_set(flag->pairs, name, equals + 1);
    } else {
        *flag->value = value;
    }
    return SILT_OK;
}

static silt_status parse(const silt_usage *usage, int argc, char **argv, silt_error *err) {
    size_t operands = 0;
    SILT_AUTO_FREE bool *seen = SILT_NEW_ARRAY(bool, usage->flag_count);
    for (int i = 0; i < argc; i++) {
        const char *word = argv[i];
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(usage);
            exit(0);
        }
        if (word[0] != '-' || !word[1]) {
            if (operands == usage->operand_count) {
                return silt_fail(err, SILT_EUSAGE, "argument %d is one too many", i + 1);
            }
            usage->operands[operands++] = word;
            continue;
        }
        const char *equals = strchrnul(word, '=');
        const silt_flag *flag = NULL;
        SILT_TRY(find_flag(usage, (silt_slice){word, (size_t)(equals - word)}, &flag, err));
        if (flag->value && seen[flag - usage->flags]) {
            return silt_fail(err, SILT_EUSAGE, "--%s is given twice", flag->name);
        }
        seen[flag - usage->flags] = true;
        if (flag->is_on) {
            if (*equals) return silt_fail(err, SILT_EUSAGE, "--%s takes no value", flag->name);
            *flag->is_on = true;
        } else if (*equals || i + 1 < argc) {
            SILT_TRY(store_value(flag, *equals ? equals + 1 : argv[++i], err));
        } else {
            return silt_fail(err, SILT_EUSAGE, "--%s needs a value", flag->name);
        }
    }
    if (operands < usage->operand_count) return silt_fail(err, SILT_EUSAGE, "too few arguments");
    return SILT_OK;
}

silt_status silt_cli_parse(const silt_usage *usage, int argc, char **argv, silt_error *err) {
    silt_status status = parse(usage, argc, argv, err);
    if (status != SILT_OK && !err->cure[0]) silt_error_cure(err, "silt %s", usage->usage);
    return status;
}
