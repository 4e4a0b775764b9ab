#include "catalog/system/sheet.h"

#include "base/calendar.h"
#include "column/text.h"

silt_column *silt_sheet_next(silt_sheet *sheet) {
    silt_column *column = sheet->batch->columns[sheet->column++];
    if (sheet->column == sheet->batch->schema->field_count) {
        sheet->column = 0;
        sheet->batch->rows++;
    }
    return column;
}

void silt_sheet_int(silt_sheet *sheet, int64_t value) {
    silt_column *column = silt_sheet_next(sheet);
    if (value == SILT_ABSENT && column->type->nullable) {
        silt_column_add_null(column);
    } else {
        silt_column_add_int(column, value);
    }
}

void silt_sheet_text(silt_sheet *sheet, const char *text) {
    if (text) {
        silt_column_add_bytes(silt_sheet_next(sheet), silt_slice_of(text));
    } else {
        silt_column_add_null(silt_sheet_next(sheet));
    }
}

/* Only damaged metadata has a time beyond the years that a TIMESTAMP holds. */
static bool is_time(int64_t ms) {
    return ms >= -62167219200000 && ms < 253402300800000;
}

void silt_sheet_wall_time(silt_sheet *sheet, int64_t ms) {
    silt_column *column = silt_sheet_next(sheet);
    if (is_time(ms)) {
        int32_t nanos = (int32_t)silt_floor_mod(ms, 1000) * 1000000;
        silt_column_add_moment(column, (silt_moment){silt_floor_div(ms, 1000), nanos});
    } else {
        silt_column_add_null(column);
    }
}

void silt_sheet_instant(silt_sheet *sheet, int64_t ms) {
    if (is_time(ms)) ms += silt_zone_offset(silt_zone_local(), silt_floor_div(ms, 1000)) * 1000LL;
    silt_sheet_wall_time(sheet, ms);
}
