/* Dates and times from text and as text. */
#include <ctype.h>

#include "column/date_pattern.h"
#include "sql/function/times.h"

#define DEFAULT_FORMAT "yyyy-MM-dd HH:mm:ss"

/* Reads up to `most` numbers between separators, and returns how many, or 0 for anything else. */
static size_t read_numbers(silt_slice text, char separator, int *numbers, size_t most) {
    for (size_t count = 0; count < most && text.size; count++) {
        const char *end = memchr(text.data, separator, text.size);
        silt_slice digits = silt_slice_trim(end ? silt_slice_between(text.data, end) : text);
        if (!digits.size || digits.size > 9) return 0;
        numbers[count] = 0;
        for (size_t i = 0; i < digits.size; i++) {
            if (!isdigit((unsigned char)digits.data[i])) return 0;
            numbers[count] = numbers[count] * 10 + (digits.data[i] - '0');
        }
        if (!end) return count + 1;
        text = silt_slice_between(end + 1, text.data + text.size);
    }
    return 0;
}

/* A year, maybe with its month and day, and after a space anything. */
static bool parse_date(silt_slice text, silt_moment *out) {
    const char *space = memchr(text.data, ' ', text.size);
    if (space && space > text.data) text = silt_slice_between(text.data, space);
    int parts[] = {0, 1, 1};
    if (!read_numbers(text, '-', parts, 3)) return false;
    silt_date date = {parts[0], parts[1], parts[2]};
    if (date.year > 9999 || !silt_date_is_valid(date)) return false;
    *out = (silt_moment){silt_date_to_days(date) * SILT_DAY_SECONDS, 0};
    return true;
}

/* Takes a fraction of a second off the end of a text that has seconds. */
static bool cut_fraction(silt_slice *text, int32_t *nanos) {
    const char *point = memchr(text->data, '.', text->size);
    *nanos = 0;
    if (!point) return true;
    silt_slice digits = silt_slice_between(point + 1, text->data + text->size);
    *text = silt_slice_between(text->data, point);
    if (!memchr(text->data, ':', text->size)) return false;
    if (digits.size && !read_numbers(digits, '.', nanos, 1)) return false;
    *nanos *= (int32_t)silt_pow10(9 - (int32_t)silt_slice_trim(digits).size);
    return true;
}

static bool parse_time(silt_slice text, silt_moment *out) {
    int parts[3] = {0};
    if (!cut_fraction(&text, &out->nanos) || !read_numbers(text, ':', parts, 3)) return false;
    out->seconds = parts[0] * 3600LL + parts[1] * 60LL + parts[2];
    return parts[0] < 24 && parts[1] < 60 && parts[2] < 60;
}

static bool parse_timestamp(silt_slice text, silt_moment *out) {
    silt_date_reading reading = {0};
    silt_error ignored;
    bool is_valid = cut_fraction(&text, &out->nanos) &&
                    silt_date_pattern_read(silt_slice_of("yyyy-M-d[ H:m:s]"), false, text, &reading,
                                           &ignored) == SILT_OK;
    out->seconds = reading.wall_clock.seconds;
    return is_valid && reading.is_valid;
}

bool silt_parse_as_flink(silt_column *out, silt_slice text, const silt_zone *zone) {
    silt_kind kind = out->type->kind;
    silt_error ignored;
    if (!text.size) return false;
    if (silt_type_is_float(out->type)) {
        return silt_is_java_double(text, &text) &&
               silt_value_parse(out, text, NULL, &ignored) == SILT_OK;
    }
    silt_moment moment = {0};
    if (!(kind == SILT_DATE   ? parse_date
          : kind == SILT_TIME ? parse_time
                              : parse_timestamp)(text, &moment)) {
        return false;
    }
    if (kind == SILT_TIMESTAMP_LTZ) moment.seconds = silt_zone_instant(zone, moment.seconds);
    return silt_give_moment(out, moment, &ignored) == SILT_OK;
}

/* The legacy formatter takes the later instant for a reading that occurs twice. */
static silt_status read_instant(silt_slice text, silt_slice pattern, const silt_zone *zone,
                                silt_moment *instant, bool *is_valid, silt_error *err) {
    silt_date_reading reading;
    SILT_TRY(silt_date_pattern_read(pattern, true, text, &reading, err));
    int64_t wall = reading.wall_clock.seconds;
    *is_valid = reading.is_valid && llabs(wall) <= SILT_MAX_SECONDS;
    *instant = (silt_moment){wall - reading.offset, reading.wall_clock.nanos};
    if (reading.has_offset || !*is_valid) return SILT_OK;
    int64_t earlier = silt_zone_instant(zone, wall);
    int32_t next_offset = silt_zone_offset(zone, earlier + SILT_DAY_SECONDS);
    bool repeats = silt_zone_offset(zone, wall - next_offset) == next_offset;
    instant->seconds = repeats ? wall - next_offset : earlier;
    return SILT_OK;
}

static silt_status reformat(silt_slice text, const silt_zone *from, silt_slice pattern,
                            const silt_zone *to, silt_column *out, silt_error *err) {
    silt_moment instant;
    bool is_valid = false;
    SILT_TRY(read_instant(text, silt_slice_of(DEFAULT_FORMAT), from, &instant, &is_valid, err));
    if (!is_valid) return silt_give_null(out);
    SILT_TRY(silt_date_pattern_print_legacy(pattern, instant, to, &out->bytes, err));
    return silt_give_written(out);
}

SILT_KERNEL(date_format) {
    silt_moment moment = silt_moment_of(call->args[0], row);
    if (call->args[0]->type->kind == SILT_TIMESTAMP_LTZ) {
        moment.seconds += silt_zone_offset(call->zone, moment.seconds);
    }
    SILT_TRY(silt_date_pattern_print(silt_call_text(call, 1, row), SILT_DATE_LETTERS, moment,
                                     &out->bytes, err));
    return silt_give_written(out);
}

/* DATE_FORMAT of a text. */
SILT_KERNEL(reformat) {
    return reformat(silt_call_text(call, 0, row), NULL, silt_call_text(call, 1, row), NULL, out,
                    err);
}

SILT_KERNEL(from_unixtime) {
    int64_t seconds = silt_call_int(call, 0, row);
    if (seconds < -SILT_MAX_SECONDS || seconds > SILT_MAX_SECONDS) {
        return silt_time_out_of_range(err);
    }
    SILT_TRY(silt_date_pattern_print_legacy(silt_call_text_or(call, 1, row, DEFAULT_FORMAT),
                                            (silt_moment){seconds, 0}, call->zone, &out->bytes,
                                            err));
    return silt_give_written(out);
}

/* Flink documents the least BIGINT as the answer for a text that it cannot read. */
SILT_KERNEL(unix_timestamp) {
    silt_moment instant;
    bool is_valid = false;
    SILT_TRY(read_instant(silt_call_text(call, 0, row),
                          silt_call_text_or(call, 1, row, DEFAULT_FORMAT), call->zone, &instant,
                          &is_valid, err));
    if (!is_valid) return silt_give_int(out, INT64_MIN);
    return silt_give_int(out, instant.seconds + (instant.seconds < 0 && instant.nanos));
}

SILT_KERNEL(to_date) {
    silt_slice text = silt_call_text(call, 0, row);
    if (call->arg_count == 1) {
        return silt_parse_as_flink(out, text, NULL) ? SILT_OK : silt_give_null(out);
    }
    silt_moment instant;
    bool is_valid = false;
    SILT_TRY(read_instant(text, silt_call_text(call, 1, row), NULL, &instant, &is_valid, err));
    return is_valid ? silt_give_moment(out, instant, err) : silt_give_null(out);
}

/* Java's TimeZone also knows some abbreviations. */
static silt_status zone_arg(const silt_call *call, size_t arg, size_t row, const silt_zone **out,
                            silt_error *err) {
    static const char *const short_names[][2] = {
        {"PST", "America/Los_Angeles"}, {"CST", "America/Chicago"},  {"AST", "America/Anchorage"},
        {"CTT", "Asia/Shanghai"},       {"JST", "Asia/Tokyo"},       {"IST", "Asia/Kolkata"},
        {"ECT", "Europe/Paris"},        {"AET", "Australia/Sydney"}, {"BET", "America/Sao_Paulo"}};
    silt_slice text = silt_call_text(call, arg, row);
    if ((*out = silt_call_recall(call, arg, text))) return SILT_OK;
    SILT_AUTO_FREE char *copy = silt_strndup(text.data, text.size);
    const char *name = copy;
    for (size_t i = 0; i < SILT_COUNT(short_names); i++) {
        if (strcmp(copy, short_names[i][0]) == 0) name = short_names[i][1];
    }
    SILT_TRY(silt_zone_find(name, out, err));
    silt_call_remember(call, arg, text, (void *)*out, NULL);
    return SILT_OK;
}

/* Also TO_TIMESTAMP_LTZ, whose text is in UTC unless it is given a zone. As in Flink, a text that
 * does not suit the pattern is tried in the default format, and an offset in it is ignored. */
SILT_KERNEL(to_timestamp) {
    silt_slice text = silt_call_text(call, 0, row);
    const silt_zone *zone = NULL;
    if (call->arg_count > 2) SILT_TRY(zone_arg(call, 2, row, &zone, err));
    silt_date_reading reading = {0};
    if (call->arg_count > 1) {
        SILT_TRY(silt_date_pattern_read(silt_call_text(call, 1, row), false, text, &reading, err));
        text = silt_slice_trim(text);
    }
    if (!reading.is_valid || llabs(reading.wall_clock.seconds) > SILT_MAX_SECONDS) {
        return silt_parse_as_flink(out, text, zone) ? SILT_OK : silt_give_null(out);
    }
    reading.wall_clock.seconds = silt_zone_instant(zone, reading.wall_clock.seconds);
    return silt_give_moment(out, reading.wall_clock, err);
}

SILT_KERNEL(convert_tz) {
    const silt_zone *from = NULL, *to = NULL;
    SILT_TRY(zone_arg(call, 1, row, &from, err));
    SILT_TRY(zone_arg(call, 2, row, &to, err));
    return reformat(silt_call_text(call, 0, row), from, silt_slice_of(DEFAULT_FORMAT), to, out,
                    err);
}
