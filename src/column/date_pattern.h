/* Prints and reads clock readings by Java's patterns, in the locale en_US: as DateTimeFormatter
 * does, or as the legacy SimpleDateFormat, which several of Flink's functions still use. */
#pragma once

#include "column/text.h"

/* The pattern letters that Silt knows. */
#define SILT_DATE_LETTERS "GyuYQqMLwWdDEecaHkKhmsSAnN"

/* Fails, whatever the moment, for a pattern with other letters than these. */
SILT_CHECKED silt_status silt_date_pattern_print(silt_slice pattern, const char *letters,
                                                 silt_moment moment, silt_buf *out,
                                                 silt_error *err);
SILT_CHECKED silt_status silt_date_pattern_print_legacy(silt_slice pattern, silt_moment instant,
                                                        const silt_zone *zone, silt_buf *out,
                                                        silt_error *err);

typedef struct {
    bool is_valid; /* the text suits the pattern */
    silt_moment wall_clock;
    bool has_offset;
    int32_t offset;
} silt_date_reading;

/* The legacy way ignores what follows the last field, and carries over what is out of range, so
 * that February 30 is in March. The other takes that for the month's last day. Fields that the
 * pattern lacks are those of 1970-01-01 00:00:00. Fails for a letter that Silt does not know. */
SILT_CHECKED silt_status silt_date_pattern_read(silt_slice pattern, bool is_legacy, silt_slice text,
                                                silt_date_reading *out, silt_error *err);

extern const char *const silt_month_names[12], *const silt_weekday_names[7]; /* from Sunday */
