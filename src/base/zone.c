#include "base/zone.h"

#include <ctype.h>
#include <stdio.h>

#include "base/calendar.h"
#include "base/map.h"
#include "base/paths.h"
#include "base/thread.h"
#include "base/zone_file.h"

/* "Mm.w.d/time": weekday d of week w (5 = last) of month m. */
typedef struct {
    int month, week, weekday;
    int32_t time;
} yearly_moment;

typedef struct {
    int64_t at;
    int32_t offset;
} transition;

struct silt_zone {
    char *name;
    int32_t first_offset;
    SILT_VEC(transition) transitions;
    /* After the last transition: a standard offset and perhaps a yearly summer time. */
    int32_t standard_offset, summer_offset;
    bool has_summer;
    yearly_moment summer_start, summer_end;
};

void silt_zone_free(silt_zone *zone) {
    free(zone->transitions.items);
    free(zone);
}

static bool skip(const char **text, char c) {
    if (**text != c) return false;
    ++*text;
    return true;
}

static bool parse_number(const char **text, int max_digits, int *out) {
    int digits = 0;
    for (*out = 0; digits < max_digits && isdigit((unsigned char)**text); digits++) {
        *out = *out * 10 + (*(*text)++ - '0');
    }
    return digits > 0;
}

/* [+-]h[:mm[:ss]] */
static bool parse_clock(const char **text, int hour_digits, int32_t *seconds) {
    int sign = skip(text, '-') ? -1 : 1, hour = 0, minute = 0, second = 0;
    if (sign > 0) skip(text, '+');
    if (!parse_number(text, hour_digits, &hour)) return false;
    skip(text, ':');
    if (parse_number(text, 2, &minute) && skip(text, ':')) parse_number(text, 2, &second);
    *seconds = sign * (hour * 3600 + minute * 60 + second);
    return minute < 60 && second < 60;
}

static bool skip_abbreviation(const char **text) {
    const char *start = *text;
    if (skip(text, '<')) {
        *text = strchrnul(*text, '>');
        return skip(text, '>');
    }
    while (isalpha((unsigned char)**text)) ++*text;
    return *text - start >= 3;
}

static bool parse_moment(const char **text, yearly_moment *out) {
    out->time = 7200;
    return skip(text, ',') && skip(text, 'M') && parse_number(text, 2, &out->month) &&
           out->month >= 1 && out->month <= 12 && skip(text, '.') &&
           parse_number(text, 1, &out->week) && skip(text, '.') &&
           parse_number(text, 1, &out->weekday) &&
           (!skip(text, '/') || parse_clock(text, 3, &out->time));
}

/* A POSIX rule such as "CET-1CEST,M3.5.0,M10.5.0/3", whose offsets count westwards. */
static bool parse_rule(const char *text, silt_zone *zone) {
    int32_t west = 0;
    if (!skip_abbreviation(&text) || !parse_clock(&text, 2, &west)) return false;
    zone->standard_offset = -west;
    if (!*text) return true;
    if (!skip_abbreviation(&text)) return false;
    zone->has_summer = true;
    zone->summer_offset = parse_clock(&text, 2, &west) ? -west : zone->standard_offset + 3600;
    return parse_moment(&text, &zone->summer_start) && parse_moment(&text, &zone->summer_end) &&
           !*text;
}

static int64_t read_big_endian(const char *bytes, size_t size) {
    uint64_t value = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | (uint8_t)bytes[i];
    return (int64_t)value;
}

enum { HEADER_SIZE = 44, TYPE_SIZE = 6, MAX_OFFSET = 18 * 3600 /* as in Java */ };

/* The size of a header and its data, or 0 if it does not fit. */
static size_t block_size(silt_slice file, size_t time_size, size_t *times, size_t *types) {
    if (file.size < HEADER_SIZE || memcmp(file.data, "TZif", 4) != 0) return 0;
    size_t counts[6];
    for (size_t i = 0; i < 6; i++) counts[i] = (uint32_t)read_big_endian(file.data + 20 + 4 * i, 4);
    *times = counts[3];
    *types = counts[4];
    size_t size = HEADER_SIZE + counts[0] + counts[1] + counts[2] * (time_size + 4) +
                  *times * (time_size + 1) + *types * TYPE_SIZE + counts[5];
    return size <= file.size && *types ? size : 0;
}

static bool parse_file(silt_slice file, silt_zone *zone) {
    size_t times = 0, types = 0;
    size_t narrow_size = block_size(file, 4, &times, &types);
    file = (silt_slice){file.data + narrow_size, file.size - narrow_size};
    size_t size = narrow_size ? block_size(file, 8, &times, &types) : 0;
    if (!size) return false;
    const char *instants = file.data + HEADER_SIZE, *type_of = instants + times * 8;
    const char *records = type_of + times;
    zone->first_offset = zone->standard_offset = (int32_t)read_big_endian(records, 4);
    for (size_t i = 0; i < times; i++) {
        size_t type = (uint8_t)type_of[i];
        if (type >= types) return false;
        zone->standard_offset = (int32_t)read_big_endian(records + type * TYPE_SIZE, 4);
        SILT_PUSH(&zone->transitions,
                  (transition){read_big_endian(instants + i * 8, 8), zone->standard_offset});
    }
    silt_slice footer = silt_slice_trim((silt_slice){file.data + size, file.size - size});
    SILT_AUTO_FREE char *rule = silt_strndup(footer.data, footer.size);
    return !*rule || parse_rule(rule, zone);
}

static bool is_offset(int32_t seconds) {
    return seconds >= -MAX_OFFSET && seconds <= MAX_OFFSET;
}

static bool is_plausible(const silt_zone *zone) {
    SILT_EACH(each, &zone->transitions) {
        if (!is_offset(each->offset) || (each > zone->transitions.items && each[-1].at >= each->at))
            return false;
    }
    return is_offset(zone->first_offset) && is_offset(zone->standard_offset) &&
           is_offset(zone->summer_offset);
}

silt_zone *silt_zone_parse(silt_slice file) {
    silt_zone *zone = SILT_NEW(silt_zone);
    if (parse_file(file, zone) && is_plausible(zone)) return zone;
    silt_zone_free(zone);
    return NULL;
}

static silt_zone *load_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file) return NULL;
    SILT_AUTO_FREE char *bytes = silt_alloc(64, SILT_KIB);
    size_t size = fread(bytes, 1, 64 * SILT_KIB, file);
    fclose(file);
    return silt_zone_parse((silt_slice){bytes, size});
}

static silt_zone *load_named(const char *name) {
    if (strchr(name, '.')) return NULL;
    SILT_AUTO_FREE char *own = silt_private_path("zoneinfo");
    const char *directories[] = {getenv("TZDIR"), "/usr/share/zoneinfo", own};
    for (size_t i = 0; i < SILT_COUNT(directories); i++) {
        if (!directories[i]) continue;
        SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", directories[i], name);
        silt_zone *zone = load_file(path);
        if (zone) return zone;
    }
    return NULL;
}

static silt_zone *load_fixed(const char *name) {
    const char *text = name;
    if (silt_starts_with(text, "UTC") || silt_starts_with(text, "GMT")) text += 3;
    int32_t offset = 0;
    bool is_utc = *name && (!*text || strcmp(name, "Z") == 0);
    bool has_sign = *text == '+' || *text == '-';
    if (!is_utc && !(has_sign && parse_clock(&text, 2, &offset) && !*text)) return NULL;
    if (!is_offset(offset)) return NULL;
    silt_zone *zone = SILT_NEW(silt_zone);
    zone->standard_offset = offset;
    return zone;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static silt_map zones;

silt_status silt_zone_find(const char *name, const silt_zone **out, silt_error *err) {
    SILT_LOCK(&lock);
    *out = silt_map_get(&zones, silt_slice_of(name));
    if (*out) return SILT_OK;
    silt_zone *zone = load_fixed(name);
    if (!zone) zone = load_named(name);
    if (!zone) {
        return silt_fail_cure(err, SILT_EINVALID, "use a name such as Asia/Shanghai, UTC or +08:00",
                              "unknown time zone '%s'", name);
    }
    zone->name = silt_strdup(name);
    silt_map_put(&zones, silt_slice_of(name), zone);
    *out = zone;
    return SILT_OK;
}

static silt_zone *local_zone;

static void load_local(void) {
    const char *setting = getenv("TZ");
    if (!setting) setting = "/etc/localtime";
    skip(&setting, ':');
    if (*setting == '/') {
        SILT_AUTO_FREE char *path = realpath(setting, NULL);
        const char *name = path ? strstr(path, "zoneinfo/") : NULL;
        local_zone = load_file(setting);
        if (local_zone) local_zone->name = silt_strdup(name ? strchr(name, '/') + 1 : setting);
        return;
    }
    silt_zone from_rule = {0};
    local_zone = load_named(setting);
    if (!local_zone && parse_rule(setting, &from_rule)) {
        local_zone = SILT_NEW(silt_zone);
        *local_zone = from_rule;
    }
    if (local_zone) local_zone->name = silt_strdup(setting);
}

const silt_zone *silt_zone_local(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_local);
    return local_zone;
}

const char *silt_zone_name(const silt_zone *zone) {
    return zone ? zone->name : "UTC";
}

static int64_t wall_time_of(yearly_moment moment, int64_t year) {
    int64_t first = silt_date_to_days((silt_date){year, moment.month, 1});
    int64_t first_weekday = silt_floor_mod(first + 4, 7);
    int64_t day = silt_floor_mod(moment.weekday - first_weekday, 7) + (moment.week - 1) * 7LL;
    while (day >= silt_days_in_month(year, moment.month)) day -= 7;
    return (first + day) * SILT_DAY_SECONDS + moment.time;
}

static int32_t offset_by_rule(const silt_zone *zone, int64_t at) {
    if (!zone->has_summer) return zone->standard_offset;
    int64_t day = silt_floor_div(at + zone->standard_offset, SILT_DAY_SECONDS);
    int64_t year = silt_date_of_days(day).year;
    int64_t start = wall_time_of(zone->summer_start, year) - zone->standard_offset;
    int64_t end = wall_time_of(zone->summer_end, year) - zone->summer_offset;
    bool summer = start < end ? at >= start && at < end : at >= start || at < end;
    return summer ? zone->summer_offset : zone->standard_offset;
}

int32_t silt_zone_offset(const silt_zone *zone, int64_t epoch_seconds) {
    if (!zone) return 0;
    size_t low = 0, high = zone->transitions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (zone->transitions.items[middle].at <= epoch_seconds) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == zone->transitions.count) return offset_by_rule(zone, epoch_seconds);
    return low ? zone->transitions.items[low - 1].offset : zone->first_offset;
}

int64_t silt_zone_instant(const silt_zone *zone, int64_t wall_seconds) {
    int32_t before = silt_zone_offset(zone, wall_seconds - SILT_DAY_SECONDS);
    int32_t after = silt_zone_offset(zone, wall_seconds + SILT_DAY_SECONDS);
    bool only_after_fits = silt_zone_offset(zone, wall_seconds - before) != before &&
                           silt_zone_offset(zone, wall_seconds - after) == after;
    return wall_seconds - (only_after_fits ? after : before);
}
