#include "source/mysql/client/gtid.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { UUID_CHARS = 36, MAX_TAG_CHARS = 32 };

static bool is_mariadb(const char *source) {
    return strnlen(source, UUID_CHARS) < UUID_CHARS;
}

void silt_gtids_clear(silt_gtids *set) {
    SILT_VEC_CLEAR(set);
}

/* The first run that does not end before the number. */
static size_t find_run(const silt_gtids *set, const char *source, uint64_t number) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = strcmp(set->items[middle].source, source);
        if (order ? order < 0 : set->items[middle].last < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool starts_by(const silt_gtids *set, size_t run, const char *source, uint64_t number) {
    return run < set->count && set->items[run].first <= number &&
           strcmp(set->items[run].source, source) == 0;
}

void silt_gtids_add_run(silt_gtids *set, const char *source, uint64_t first, uint64_t last) {
    SILT_RESERVE(set, set->count + 1);
    SILT_ASSERT(set->items);
    size_t start = find_run(set, source, first - (first > 0)), end = start;
    for (; starts_by(set, end, source, last + (last < UINT64_MAX)); end++) {
        first = SILT_MIN(first, set->items[end].first);
        last = SILT_MAX(last, set->items[end].last);
    }
    if (end != start + 1) {
        memmove(set->items + start + 1, set->items + end, (set->count - end) * sizeof *set->items);
        set->count = set->count + 1 - (end - start);
        snprintf(set->items[start].source, SILT_GTID_SOURCE_SIZE, "%s", source);
    }
    set->items[start].first = first;
    set->items[start].last = last;
}

void silt_gtids_add(silt_gtids *set, const silt_gtid *gtid) {
    silt_gtids_add_run(set, gtid->source, is_mariadb(gtid->source) ? 0 : gtid->number,
                       gtid->number);
}

void silt_gtids_add_all(silt_gtids *set, const silt_gtids *from) {
    SILT_EACH(run, from) silt_gtids_add_run(set, run->source, run->first, run->last);
}

bool silt_gtids_have(const silt_gtids *set, const silt_gtid *gtid) {
    return starts_by(set, find_run(set, gtid->source, gtid->number), gtid->source, gtid->number);
}

uint64_t silt_gtids_count_missing(const silt_gtids *set, const silt_gtids *wanted) {
    uint64_t missing = 0;
    SILT_EACH(run, wanted) {
        missing += run->last - run->first + 1;
        for (size_t i = find_run(set, run->source, run->first);
             starts_by(set, i, run->source, run->last); i++) {
            missing -= SILT_MIN(run->last, set->items[i].last) -
                       SILT_MAX(run->first, set->items[i].first) + 1;
        }
    }
    return missing;
}

static bool ends_domain(const silt_gtids *set, const silt_gtid_run *run) {
    size_t size = strcspn(run->source, "-") + 1;
    SILT_EACH(other, set) {
        if (strncmp(other->source, run->source, size) == 0 && other->last > run->last) return false;
    }
    return true;
}

void silt_gtids_add_proof(silt_gtids *out, const silt_gtids *set) {
    SILT_EACH(run, set) {
        if (!is_mariadb(run->source)) {
            silt_gtids_add_run(out, run->source, run->first, run->last);
        } else if (ends_domain(set, run)) {
            silt_gtids_add_run(out, run->source, run->last, run->last);
        }
    }
}

void silt_gtids_list_origins(const silt_gtids *set, silt_strings *out) {
    SILT_EACH(run, set) {
        SILT_AUTO_FREE char *origin = silt_strndup(run->source, strcspn(run->source, ":"));
        if (silt_strings_find(out, origin) < 0) silt_strings_add(out, origin);
    }
}

void silt_gtid_print(const silt_gtid *gtid, silt_buf *out) {
    silt_buf_printf(out, "%s%c%" PRIu64, gtid->source, is_mariadb(gtid->source) ? '-' : ':',
                    gtid->number);
}

void silt_gtids_print(const silt_gtids *set, silt_buf *out) {
    SILT_EACH(run, set) {
        if (run == set->items || strcmp(run->source, run[-1].source) != 0)
            silt_buf_printf(out, "%s%s", run == set->items ? "" : ",", run->source);
        if (!is_mariadb(run->source)) silt_buf_printf(out, ":%" PRIu64, run->first);
        if (run->last > run->first || is_mariadb(run->source))
            silt_buf_printf(out, "-%" PRIu64, run->last);
    }
}

static bool take_number(const char **at, uint64_t *out) {
    if (!isdigit((uint8_t)**at)) return false;
    char *end = NULL;
    *out = strtoull(*at, &end, 10);
    *at = end;
    return true;
}

static bool take_dash(const char **at) {
    if (**at != '-') return false;
    ++*at;
    return true;
}

/* DOMAIN-SERVER-NUMBER */
static bool parse_mariadb(const char *at, silt_gtids *out) {
    uint64_t domain = 0, server = 0;
    silt_gtid gtid;
    if (!take_number(&at, &domain) || !take_dash(&at) || !take_number(&at, &server) ||
        !take_dash(&at) || !take_number(&at, &gtid.number) || *at ||
        (domain | server) > UINT32_MAX) {
        return false;
    }
    snprintf(gtid.source, sizeof gtid.source, "%" PRIu64 "-%" PRIu64, domain, server);
    silt_gtids_add(out, &gtid);
    return true;
}

/* UUID:1-5:7:TAG:1-2 */
static bool parse_mysql(const char *text, silt_gtids *out) {
    if (strspn(text, "0123456789abcdef-") != UUID_CHARS) return false;
    char source[SILT_GTID_SOURCE_SIZE] = {0};
    memcpy(source, text, UUID_CHARS);
    const char *at = text + UUID_CHARS;
    while (*at == ':') {
        uint64_t first = 0, last = 0;
        size_t size = strcspn(++at, ":");
        if (take_number(&at, &first)) {
            last = first;
            if (take_dash(&at) && !take_number(&at, &last)) return false;
            if (last < first) return false;
            silt_gtids_add_run(out, source, first, last);
        } else {
            if (!size || size > MAX_TAG_CHARS) return false;
            snprintf(source + UUID_CHARS, sizeof source - UUID_CHARS, ":%.*s", (int)size, at);
            at += size;
        }
    }
    return !*at;
}

silt_status silt_gtids_parse(const char *text, silt_gtids *out, silt_error *err) {
    SILT_LOCAL(silt_strings) parts = {0};
    silt_strings_split(&parts, text, ',');
    SILT_EACH(part, &parts) {
        if ((strchr(*part, ':') ? parse_mysql : parse_mariadb)(*part, out)) continue;
        return silt_fail(err, SILT_ECORRUPT, "'%s' is not a set of GTIDs", *part);
    }
    return SILT_OK;
}

silt_status silt_gtid_parse(const char *text, silt_gtid *out, silt_error *err) {
    SILT_LOCAL(silt_gtids) set = {0};
    SILT_TRY(silt_gtids_parse(text, &set, err));
    *out = (silt_gtid){0};
    SILT_EACH(run, &set) {
        memcpy(out->source, run->source, sizeof out->source);
        out->number = run->last;
    }
    return SILT_OK;
}
