/* Manifests hold no directories: every reader works them out again from the partition's values, so
 * the spelling here must be Java's to the letter. */
#include "column/java_text.h"
#include "column/text.h"
#include "format/binary_row.h"
#include "table/layout.h"

static void add_escaped(silt_buf *out, silt_slice text) {
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = (uint8_t)text.data[i];
        if (c < 0x20 || c == 0x7f || strchr("\"#%'*/:=?\\{}[]^", c)) {
            silt_buf_printf(out, "%%%02X", c);
        } else {
            silt_buf_add_char(out, (char)c);
        }
    }
}

/* LocalDateTime.toString: the seconds and the fraction only as far as they are not zero. */
static void print_legacy_timestamp(silt_moment moment, silt_buf *out) {
    SILT_AUTO(silt_column) plain = silt_column_new(silt_type_sized(SILT_TIMESTAMP, 9), 1);
    silt_column_add_moment(plain, moment);
    silt_value_print(plain, 0, NULL, out);
    *(char *)memchr(out->data, ' ', out->size) = 'T';
    if (moment.nanos == 0) {
        out->size -= moment.seconds % 60 == 0 ? strlen(":00.000000000") : strlen(".000000000");
    } else if (moment.nanos % 1000 == 0) {
        out->size -= moment.nanos % 1000000 == 0 ? 6 : 3;
    }
}

static void print_value(const silt_column *column, bool legacy, silt_buf *out) {
    const silt_type *type = column->type;
    if (type->kind == SILT_BOOLEAN) {
        silt_buf_add_text(out, silt_column_int(column, 0) ? "true" : "false");
    } else if (legacy && (type->kind == SILT_DATE || type->kind == SILT_TIME)) {
        silt_print_decimal(silt_column_int(column, 0), 0, out);
    } else if (legacy && silt_type_is_timestamp(type)) {
        print_legacy_timestamp(silt_column_moment(column, 0), out);
    } else {
        silt_value_print(column, 0, silt_zone_local(), out);
    }
    if (!legacy && type->kind == SILT_TIME && type->precision > 0) {
        while (out->data[out->size - 1] == '0' && out->data[out->size - 2] != '.') out->size--;
    }
}

silt_status silt_layout_partition_name(const silt_layout *layout, silt_slice partition,
                                       silt_buf *out, silt_error *err) {
    SILT_AUTO(silt_batch) values = silt_batch_new(layout->partition_type, 1);
    SILT_TRY(silt_binary_row_decode(partition, values, err));
    for (size_t i = 0; i < layout->partition.count; i++) {
        SILT_LOCAL(silt_buf) value = {0};
        if (!silt_column_is_null(values->columns[i], 0)) {
            print_value(values->columns[i], layout->config.legacy_partition_names, &value);
        }
        silt_slice text = silt_buf_slice(&value);
        add_escaped(out, silt_slice_of(layout->partition_type->fields[i].name));
        silt_buf_add_char(out, '=');
        add_escaped(out, silt_java_is_blank(text) ? silt_slice_of(layout->config.default_partition)
                                                  : text);
        silt_buf_add_char(out, '/');
    }
    return SILT_OK;
}

silt_status silt_layout_bucket_path(const silt_layout *layout, silt_slice partition, int32_t bucket,
                                    char **out, silt_error *err) {
    SILT_LOCAL(silt_buf) above = {0};
    if (layout->config.data_directory)
        silt_buf_printf(&above, "%s/", layout->config.data_directory);
    SILT_TRY(silt_layout_partition_name(layout, partition, &above, err));
    *out = bucket == SILT_POSTPONED_BUCKETS
               ? silt_layout_path(layout, "%sbucket-postpone", silt_buf_text(&above))
               : silt_layout_path(layout, "%sbucket-%d", silt_buf_text(&above), bucket);
    return SILT_OK;
}
