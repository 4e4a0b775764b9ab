#include "table/read/travel.h"

#include "base/calendar.h"
#include "column/text.h"
#include "table/meta/dating.h"

#define WATERMARK_PREFIX "watermark-"

void silt_selection_clear(silt_selection *selection) {
    silt_snapshot_clear(&selection->first);
    silt_snapshot_clear(&selection->last);
}

/* The snapshots that exist; both are 0 if there is none. */
typedef struct {
    int64_t earliest, latest;
} history;

static silt_status read_history(const silt_layout *layout, history *out, silt_error *err) {
    SILT_TRY(silt_snapshot_earliest_id(layout, &out->earliest, err));
    return silt_snapshot_latest_id(layout, &out->latest, err);
}

silt_status silt_select_by_id(const silt_layout *layout, int64_t id, silt_snapshot *out,
                              silt_error *err) {
    silt_status status = silt_snapshot_read(layout, id, out, err);
    if (status != SILT_ENOTFOUND) return status;
    history kept;
    SILT_TRY(read_history(layout, &kept, err));
    if (!kept.latest) return silt_fail(err, status, "there is no snapshot %ld, nor any other", id);
    silt_error_format(err, status, "snapshot %ld %s", id,
                      id > 0 && id < kept.earliest ? "has expired" : "does not exist");
    silt_error_cure(err, "choose a snapshot from %ld to %ld, or a tag", kept.earliest, kept.latest);
    return status;
}

static silt_status find_tag(const silt_layout *layout, const char *name, silt_snapshot *out,
                            bool *found, silt_error *err) {
    *found = false;
    if (strchr(name, '/')) return SILT_OK;
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "tag/tag-%s", name);
    SILT_AUTO(json_t) json = NULL;
    silt_status status = silt_json_file_read(layout, path, &json, err);
    if (status == SILT_ENOTFOUND) return SILT_OK;
    SILT_TRY(status);
    SILT_TRY_CTX(silt_snapshot_of_json(json, out, err), err, "%s/%s", layout->store->root, path);
    *found = true;
    return SILT_OK;
}

static silt_status by_tag(const silt_layout *layout, const char *name, silt_snapshot *out,
                          silt_error *err) {
    bool found = false;
    SILT_TRY(find_tag(layout, name, out, &found, err));
    if (found) return SILT_OK;
    return silt_fail_cure(err, SILT_ENOTFOUND, "its system table $tags lists them",
                          "there is no tag '%s'", name);
}

/* Leaves `out` as it is if every snapshot is later. */
static silt_status last_by_time(const silt_layout *layout, history within, int64_t time_ms,
                                silt_snapshot *out, silt_error *err) {
    while (within.earliest && within.earliest <= within.latest) {
        int64_t middle = within.earliest + (within.latest - within.earliest) / 2;
        SILT_LOCAL(silt_snapshot) snapshot = {0};
        SILT_TRY(silt_select_by_id(layout, middle, &snapshot, err));
        int64_t snapshot_ms = 0;
        SILT_TRY(silt_snapshot_date(layout, &snapshot, &snapshot_ms, err));
        if (snapshot_ms > time_ms) {
            within.latest = middle - 1;
        } else {
            within.earliest = middle + 1;
            SILT_SWAP(*out, snapshot);
        }
    }
    return SILT_OK;
}

static void print_instant(int64_t time_ms, silt_buf *out) {
    const int64_t year_10000 = 253402300800000;
    silt_buf_printf(out, "%ld", time_ms);
    if (time_ms < 0 || time_ms >= year_10000) return;
    SILT_AUTO(silt_column) value = silt_column_new(silt_type_sized(SILT_TIMESTAMP_LTZ, 3), 1);
    silt_column_add_int(value, (silt_i128)time_ms * 1000);
    silt_buf_add_text(out, " (");
    silt_value_print(value, 0, NULL, out);
    silt_buf_add_text(out, " UTC)");
}

static silt_status by_time(const silt_layout *layout, int64_t time_ms, silt_snapshot *out,
                           silt_error *err) {
    history kept;
    SILT_TRY(read_history(layout, &kept, err));
    SILT_TRY(last_by_time(layout, kept, time_ms, out, err));
    if (out->id) return SILT_OK;
    SILT_LOCAL(silt_buf) text = {0};
    print_instant(time_ms, &text);
    if (kept.earliest) {
        SILT_TRY(silt_select_by_id(layout, kept.earliest, out, err));
        silt_buf_add_text(&text, ": the earliest is from ");
        print_instant(out->time_ms, &text);
    }
    return silt_fail_cure(err, SILT_ENOTFOUND, "choose a later time, or a tag",
                          "there is no snapshot as old as %s", silt_buf_text(&text));
}

/* One by one, since any snapshot may lack a watermark. */
static silt_status by_watermark(const silt_layout *layout, int64_t watermark, silt_snapshot *out,
                                silt_error *err) {
    history kept;
    SILT_TRY(read_history(layout, &kept, err));
    for (int64_t id = kept.earliest; id && id <= kept.latest; id++) {
        SILT_TRY(silt_select_by_id(layout, id, out, err));
        int64_t reached = silt_json_int(out->json, "watermark", INT64_MIN);
        if (reached != INT64_MIN && reached >= watermark) return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ENOTFOUND, "its system table $snapshots lists the watermarks",
                          "no snapshot has reached the watermark %ld", watermark);
}

static bool is_number(const char *text, int64_t *out) {
    silt_error ignored;
    return silt_parse_int(text, out, &ignored) == SILT_OK;
}

static silt_status by_version(const silt_layout *layout, const char *version, silt_snapshot *out,
                              silt_error *err) {
    bool found = false;
    int64_t number = 0;
    SILT_TRY(find_tag(layout, version, out, &found, err));
    if (found) return SILT_OK;
    if (silt_starts_with(version, WATERMARK_PREFIX) &&
        is_number(version + strlen(WATERMARK_PREFIX), &number)) {
        return by_watermark(layout, number, out, err);
    }
    if (is_number(version, &number)) return silt_select_by_id(layout, number, out, err);
    return silt_fail_cure(err, SILT_ENOTFOUND, "give a tag, a snapshot's number, or watermark-N",
                          "there is no version '%s'", version);
}

/* With periodic full compactions only those count, which Paimon tells by the commit's number. */
static silt_status last_compacted(const silt_layout *layout, silt_snapshot *out, silt_error *err) {
    int64_t period = SILT_MAX(layout->config.commits_per_full_compaction, 1);
    history kept;
    SILT_TRY(read_history(layout, &kept, err));
    for (int64_t id = kept.latest; id && id >= kept.earliest; id--) {
        SILT_TRY(silt_select_by_id(layout, id, out, err));
        if (out->kind == SILT_COMPACT_COMMIT &&
            (out->identifier % period == 0 || out->identifier == INT64_MAX)) {
            return SILT_OK;
        }
    }
    return silt_snapshot_read_latest(layout, out, err);
}

/* In the process's zone, as Java reads it in the JVM's. */
static silt_status parse_time(const char *option, const char *text, int64_t *out_ms,
                              silt_error *err) {
    SILT_AUTO(silt_column) value = silt_column_new(silt_type_sized(SILT_TIMESTAMP_LTZ, 3), 1);
    SILT_TRY_CTX(silt_value_parse(value, silt_slice_of(text), silt_zone_local(), err), err,
                 "option '%s'", option);
    *out_ms = silt_floor_div((int64_t)silt_column_int(value, 0), 1000);
    return SILT_OK;
}

static silt_status split_pair(const char *option, const char *text, silt_strings *out,
                              silt_error *err) {
    silt_strings_split(out, text, ',');
    if (out->count == 2) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "write 'START,END'; the start is left out",
                          "option '%s': '%s' is not a start and an end", option, text);
}

static silt_status fail_reversed(const silt_strings *ends, silt_error *err) {
    return silt_fail_cure(err, SILT_EINVALID, "put the earlier one first",
                          "the incremental read ends at '%s', before its start '%s'",
                          ends->items[1], ends->items[0]);
}

static silt_selection_kind incremental_kind(const silt_config *config) {
    switch (config->incremental_mode) {
    case SILT_INCREMENTAL_DIFF: return SILT_SELECTS_DIFFERENCE;
    case SILT_INCREMENTAL_DELTA: return SILT_SELECTS_DELTAS;
    case SILT_INCREMENTAL_CHANGELOG: return SILT_SELECTS_CHANGELOGS;
    default:
        return config->producer == SILT_NO_CHANGELOG ? SILT_SELECTS_DELTAS
                                                     : SILT_SELECTS_CHANGELOGS;
    }
}

/* Here and below, leaving both snapshots at zero selects nothing. */
static silt_status between_ids(const silt_layout *layout, int64_t start, int64_t end,
                               silt_selection *out, silt_error *err) {
    history kept;
    SILT_TRY(read_history(layout, &kept, err));
    if (!kept.latest || start == end) return SILT_OK;
    out->after = start;
    SILT_TRY(silt_select_by_id(layout, out->kind == SILT_SELECTS_DIFFERENCE ? start : start + 1,
                               &out->first, err));
    return silt_select_by_id(layout, end, &out->last, err);
}

/* Two tags are always compared, since the snapshots between them may have expired. */
static silt_status between_versions(const silt_layout *layout, silt_selection *out,
                                    silt_error *err) {
    SILT_LOCAL(silt_strings) ends = {0};
    SILT_TRY(split_pair("incremental-between", layout->config.incremental_between, &ends, err));
    bool is_tag[2];
    SILT_TRY(find_tag(layout, ends.items[0], &out->first, &is_tag[0], err));
    SILT_TRY(find_tag(layout, ends.items[1], &out->last, &is_tag[1], err));
    if (is_tag[0] && is_tag[1]) {
        out->kind = SILT_SELECTS_DIFFERENCE;
        return out->last.id < out->first.id ? fail_reversed(&ends, err) : SILT_OK;
    }
    silt_selection_clear(out);
    int64_t start = 0, end = 0;
    if (!is_number(ends.items[0], &start) || !is_number(ends.items[1], &end)) {
        return silt_fail_cure(err, SILT_ENOTFOUND, "its system table $tags lists the tags",
                              "'%s' and '%s' are neither two tags nor two snapshot numbers",
                              ends.items[0], ends.items[1]);
    }
    return end < start ? fail_reversed(&ends, err) : between_ids(layout, start, end, out, err);
}

static silt_status between_times(const silt_layout *layout, silt_selection *out, silt_error *err) {
    const char *option = "incremental-between-timestamp";
    SILT_LOCAL(silt_strings) ends = {0};
    SILT_TRY(split_pair(option, layout->config.incremental_between_times, &ends, err));
    int64_t start = 0, end = 0;
    if (!is_number(ends.items[0], &start) || !is_number(ends.items[1], &end)) {
        SILT_TRY(parse_time(option, ends.items[0], &start, err));
        SILT_TRY(parse_time(option, ends.items[1], &end, err));
    }
    if (end < start) return fail_reversed(&ends, err);
    history kept;
    SILT_TRY(read_history(layout, &kept, err));
    SILT_LOCAL(silt_snapshot) first = {0};
    SILT_LOCAL(silt_snapshot) last = {0};
    SILT_TRY(last_by_time(layout, kept, start, &first, err));
    SILT_TRY(last_by_time(layout, kept, end, &last, err));
    if (!last.id || start == end) return SILT_OK;
    /* A start before every snapshot takes in the earliest one's changes, but a difference can only
     * begin at that snapshot. */
    int64_t before_all = kept.earliest - (out->kind != SILT_SELECTS_DIFFERENCE);
    return between_ids(layout, first.id ? first.id : before_all, last.id, out, err);
}

typedef enum {
    BY_ID,
    BY_TAG,
    BY_VERSION,
    BY_WATERMARK,
    BY_MILLIS,
    BY_TIME,
    BETWEEN_VERSIONS,
    BETWEEN_TIMES,
    BY_MODE,
} selector;

static const struct {
    const char *option;
    silt_scan_mode mode;
} selectors[] = {
    [BY_ID] = {"scan.snapshot-id", SILT_SCAN_FROM_SNAPSHOT},
    [BY_TAG] = {"scan.tag-name", SILT_SCAN_FROM_SNAPSHOT},
    [BY_VERSION] = {"scan.version", SILT_SCAN_FROM_SNAPSHOT},
    [BY_WATERMARK] = {"scan.watermark", SILT_SCAN_FROM_SNAPSHOT},
    [BY_MILLIS] = {"scan.timestamp-millis", SILT_SCAN_FROM_TIMESTAMP},
    [BY_TIME] = {"scan.timestamp", SILT_SCAN_FROM_TIMESTAMP},
    [BETWEEN_VERSIONS] = {"incremental-between", SILT_SCAN_INCREMENTAL},
    [BETWEEN_TIMES] = {"incremental-between-timestamp", SILT_SCAN_INCREMENTAL},
    [BY_MODE] = {"scan.mode", SILT_SCAN_DEFAULT},
};

bool silt_option_selects(const char *key) {
    for (size_t i = 0; i < SILT_COUNT(selectors); i++) {
        if (strcmp(key, selectors[i].option) == 0) return true;
    }
    return silt_starts_with(key, "log.scan");
}

static bool suits(selector by, int mode) {
    return (int)selectors[by].mode == mode || (by == BY_ID && mode == SILT_SCAN_FROM_SNAPSHOT_FULL);
}

static silt_status find_selector(const silt_config *config, selector *out, silt_error *err) {
    const bool is_given[] = {
        [BY_ID] = config->scan_snapshot > 0,
        [BY_TAG] = config->scan_tag != NULL,
        [BY_VERSION] = config->scan_version != NULL,
        [BY_WATERMARK] = config->scan_watermark != SILT_UNSET,
        [BY_MILLIS] = config->scan_time_ms != SILT_UNSET,
        [BY_TIME] = config->scan_time != NULL,
        [BETWEEN_VERSIONS] = config->incremental_between != NULL,
        [BETWEEN_TIMES] = config->incremental_between_times != NULL,
    };
    int mode = config->scan_mode;
    SILT_LOCAL(silt_buf) suitable = {0};
    *out = BY_MODE;
    for (selector by = BY_ID; by < BY_MODE; by++) {
        const char *option = selectors[by].option;
        if (suits(by, mode))
            silt_buf_printf(&suitable, "%s'%s'", suitable.size ? " or " : "", option);
        if (!is_given[by]) continue;
        if (*out != BY_MODE || (mode != SILT_SCAN_DEFAULT && !suits(by, mode))) {
            return silt_fail_cure(err, SILT_EINVALID, "give only one of them",
                                  "the options '%s' and '%s' conflict", selectors[*out].option,
                                  option);
        }
        *out = by;
    }
    if (*out != BY_MODE || !suitable.size) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "this 'scan.mode' needs %s", silt_buf_text(&suitable));
}

static silt_status find_time(const silt_config *config, selector by, int64_t *out_ms,
                             silt_error *err) {
    *out_ms = config->scan_time_ms;
    if (by != BY_TIME) return SILT_OK;
    return parse_time(selectors[by].option, config->scan_time, out_ms, err);
}

silt_status silt_select_mode(const silt_config *config, silt_scan_mode *mode, int64_t *time_ms,
                             silt_error *err) {
    selector by = BY_MODE;
    SILT_TRY(find_selector(config, &by, err));
    *mode = config->scan_mode == SILT_SCAN_DEFAULT ? selectors[by].mode
                                                   : (silt_scan_mode)config->scan_mode;
    return find_time(config, by, time_ms, err);
}

silt_status silt_select_snapshots(const silt_layout *layout, silt_selection *out, silt_error *err) {
    const silt_config *config = &layout->config;
    selector by = BY_MODE;
    SILT_TRY(find_selector(config, &by, err));
    out->travels = by < BETWEEN_VERSIONS;
    if (selectors[by].mode == SILT_SCAN_INCREMENTAL) out->kind = incremental_kind(config);
    int64_t time_ms = 0;
    SILT_TRY(find_time(config, by, &time_ms, err));
    switch (by) {
    case BY_ID: return silt_select_by_id(layout, config->scan_snapshot, &out->last, err);
    case BY_TAG: return by_tag(layout, config->scan_tag, &out->last, err);
    case BY_VERSION: return by_version(layout, config->scan_version, &out->last, err);
    case BY_WATERMARK: return by_watermark(layout, config->scan_watermark, &out->last, err);
    case BY_MILLIS:
    case BY_TIME: return by_time(layout, time_ms, &out->last, err);
    case BETWEEN_VERSIONS: return between_versions(layout, out, err);
    case BETWEEN_TIMES: return between_times(layout, out, err);
    case BY_MODE: break;
    }
    return config->scan_mode == SILT_SCAN_COMPACTED_FULL
               ? last_compacted(layout, &out->last, err)
               : silt_snapshot_read_latest(layout, &out->last, err);
}
