#include "source/files/layout.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/utf8.h"
#include "format/spelling.h"
#include "format/text/cell.h"

char *silt_files_join(const char *directory, const char *name) {
    return silt_sprintf("%s%s%s", directory, *directory && *name ? "/" : "", name);
}

void silt_files_escape(silt_slice text, silt_buf *out) {
    for (size_t at = 0; at < text.size;) {
        size_t start = at;
        int32_t point = silt_utf8_next(text, &at);
        if (point < ' ' || (point < 0x80 && strchr("\"#%'*/:=?\\{[]^\x7f", point))) {
            silt_buf_printf(out, "%%%02X", (uint8_t)text.data[start]);
        } else {
            silt_buf_add(out, text.data + start, at - start);
        }
    }
}

static silt_slice unescape(silt_slice text, silt_buf *out) {
    out->size = 0;
    for (const char *p = text.data, *end = p + text.size; p < end; p++) {
        if (*p == '%' && end - p > 2 && isxdigit((uint8_t)p[1]) && isxdigit((uint8_t)p[2])) {
            silt_buf_add_char(out, (char)strtol((char[]){p[1], p[2], 0}, NULL, 16));
            p += 2;
        } else {
            silt_buf_add_char(out, *p);
        }
    }
    return silt_buf_slice(out);
}

static bool means_null(const silt_file_layout *layout, silt_slice text) {
    return !text.size || silt_slice_equal(text, silt_slice_of(layout->default_partition)) ||
           silt_slice_equal(text, silt_slice_of("__HIVE_DEFAULT_PARTITION__"));
}

void silt_files_partition_path(const silt_file_layout *layout, silt_column *const *values,
                               size_t row, silt_buf *out) {
    SILT_LOCAL(silt_buf) value = {0};
    for (size_t i = 0; i < layout->partition->field_count; i++) {
        if (i) silt_buf_add_char(out, '/');
        silt_files_escape(silt_slice_of(layout->partition->fields[i].name), out);
        silt_buf_add_char(out, '=');
        value.size = 0;
        if (!silt_column_is_null(values[i], row)) silt_spell_as_java_object(values[i], row, &value);
        silt_slice text = silt_buf_slice(&value);
        silt_files_escape(text.size ? text : silt_slice_of(layout->default_partition), out);
    }
}

bool silt_files_names_key(const silt_file_layout *layout, size_t key, const char *name) {
    const char *equals = strchr(name, '=');
    SILT_LOCAL(silt_buf) text = {0};
    return equals &&
           silt_slice_is_word(unescape((silt_slice){name, (size_t)(equals - name)}, &text),
                              layout->partition->fields[key].name);
}

/* Flink names a DATE by its number of days, and a TIME by its milliseconds. */
static bool parse_count(silt_column *column, silt_slice text) {
    SILT_AUTO(silt_column) count = silt_column_new(silt_type_of(SILT_INT), 1);
    if ((column->type->kind != SILT_DATE && column->type->kind != SILT_TIME) ||
        !silt_cell_parse(count, text, NULL)) {
        return false;
    }
    silt_column_add_int(column, silt_column_int(count, 0));
    return true;
}

static silt_status add_value(const silt_file_layout *layout, silt_author author, silt_slice text,
                             silt_column *column, silt_error *err) {
    bool is_null = means_null(layout, text) ||
                   (!silt_type_is_text(column->type) && silt_slice_is_word(text, "NULL"));
    if (is_null && column->type->nullable) {
        silt_column_add_null(column);
    } else if (is_null) {
        return silt_fail_cure(err, SILT_EINVALID, "declare it without NOT NULL and PRIMARY KEY",
                              "the value is NULL, but its type is %s",
                              silt_type_name(column->type));
    } else if (!silt_cell_parse(column, text, NULL) &&
               !(author == SILT_BY_FLINK && parse_count(column, text))) {
        return silt_cell_refuse(column->type, text, err);
    }
    return SILT_OK;
}

silt_status silt_files_partition_of(const silt_file_layout *layout, const char *path,
                                    silt_batch **out, silt_error *err) {
    SILT_AUTO(silt_batch) values = silt_batch_new(layout->partition, 1);
    SILT_LOCAL(silt_buf) text = {0};
    const char *rest = path;
    for (size_t i = 0; i < layout->partition->field_count; i++) {
        const char *start = rest + strcspn(rest, "=") + 1;
        size_t size = strcspn(start, "/");
        rest = start + size + 1;
        SILT_TRY_CTX(add_value(layout, silt_files_author(path),
                               unescape((silt_slice){start, size}, &text), values->columns[i], err),
                     err, "%s/%s: the partition `%s`", layout->store->root, path,
                     layout->partition->fields[i].name);
    }
    values->rows = 1;
    *out = SILT_TAKE(values);
    return SILT_OK;
}

char *silt_files_part_name(const silt_file_layout *layout, const char *uuid, int64_t number) {
    static const char *const endings[] = {"csv", "json", "txt", "parquet", "orc"};
    return silt_sprintf("part-%s-%" PRId64 ".%s", uuid, number, endings[layout->format.kind]);
}

/* Flink's names are like Silt's, but have no ending. */
silt_author silt_files_author(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (silt_starts_with(name, "compacted-")) name += strlen("compacted-");
    for (const char *p = "part-########-####-####-####-############-"; *p; p++, name++) {
        if (*p == '#' ? !isxdigit((uint8_t)*name) : *p != *name) return SILT_BY_ANYONE;
    }
    if (!strchr(name, '.')) return SILT_BY_FLINK;
    return name[strspn(name, "0123456789")] == '.' ? SILT_BY_SILT : SILT_BY_ANYONE;
}
