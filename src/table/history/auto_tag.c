/* Automatic tags. A period's tag goes on the first snapshot after its end and is named by its
 * start, on the clock of a zone. Writers know these tags by their names alone, so Silt's and
 * Paimon's writers carry on from each other. */
#include "base/calendar.h"
#include "table/history/internal.h"
#include "table/history/time_pattern.h"

#define HOUR_MS 3600000LL
#define BATCH_PREFIX "batch-write-"
#define YEAR_10000_MS 253402300800000LL /* where names of four digits end */

typedef struct {
    int64_t length_ms;
    const char *pattern;
    bool ignores_suffix; /* what follows a space */
} period;

static period period_of(const silt_config *config) {
    static const char *const days[] = {"yyyy-MM-dd", "yyyyMMdd", "yyyyMMdd"};
    static const char *const hours[] = {"yyyy-MM-dd HH", "yyyyMMdd HH", "yyyyMMddHH"};
    if (config->tag_period_ms)
        return (period){SILT_MIN(config->tag_period_ms, YEAR_10000_MS), "yyyyMMddHHmm", false};
    if (config->tag_period == SILT_DAILY)
        return (period){24 * HOUR_MS, days[config->tag_format], true};
    if (config->tag_period == SILT_HOURLY)
        return (period){HOUR_MS, hours[config->tag_format], false};
    return (period){2 * HOUR_MS, hours[SILT_WITH_DASHES], false};
}

static bool start_of(period every, const char *name, int64_t *out_ms) {
    SILT_AUTO_FREE char *text = silt_strndup(name, strcspn(name, every.ignores_suffix ? " " : ""));
    if (!silt_time_pattern_parse(every.pattern, text, out_ms)) return false;
    SILT_LOCAL(silt_buf) again = {0};
    silt_time_pattern_print(every.pattern, *out_ms, &again);
    return strcmp(silt_buf_text(&again), text) == 0;
}

static bool is_periodic(const silt_config *config) {
    return config->tag_creation == SILT_PROCESS_TIME_TAGS ||
           config->tag_creation == SILT_WATERMARK_TAGS;
}

bool silt_tag_names_a_period(const silt_config *config, const char *name) {
    int64_t start_ms = 0;
    return is_periodic(config) && start_of(period_of(config), name, &start_ms);
}

static bool is_automatic(const silt_config *config, const char *name) {
    if (is_periodic(config)) return silt_tag_names_a_period(config, name);
    return silt_starts_with(name, BATCH_PREFIX) || silt_same_text(name, config->batch_tag_name);
}

/* Keeps those of the newest snapshots. */
static silt_status delete_surplus(const silt_layout *layout, silt_error *err) {
    if (!layout->config.max_tags) return SILT_OK;
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_LOCAL(silt_strings) surplus = {0};
    SILT_TRY(silt_tags_read(layout, &tags, err));
    int64_t count = 0;
    for (size_t i = tags.count; i-- > 0;) {
        const char *name = tags.items[i].name;
        if (is_automatic(&layout->config, name) && ++count > layout->config.max_tags)
            silt_strings_add(&surplus, name);
    }
    return silt_history_delete_tags(layout->table, &surplus, err);
}

static silt_status find_zone(const silt_config *config, const silt_zone **out, silt_error *err) {
    bool by_watermark = config->tag_creation == SILT_WATERMARK_TAGS;
    const char *name = by_watermark ? config->watermark_zone : config->process_time_zone;
    *out = silt_zone_local();
    if (!name) return SILT_OK;
    SILT_TRY_CTX(silt_zone_find(name, out, err), err, "option 'sink.%s-time-zone'",
                 by_watermark ? "watermark" : "process");
    return SILT_OK;
}

typedef struct {
    const silt_layout *layout;
    period every;
    const silt_zone *zone;
    int64_t open_ms; /* the start of the first period without a tag; SILT_UNSET before any tag */
    int64_t next_id; /* the first snapshot to look at */
} tagger;

/* SILT_UNSET if it has none. The last watermark of a bounded input lies beyond all periods. */
static int64_t time_of(const tagger *self, const silt_snapshot *snapshot) {
    int64_t instant_ms = self->layout->config.tag_creation == SILT_WATERMARK_TAGS
                             ? silt_json_int(snapshot->json, "watermark", SILT_UNSET)
                             : snapshot->time_ms;
    if (instant_ms < 0 || instant_ms >= YEAR_10000_MS) return SILT_UNSET;
    return silt_clock_reading_ms(self->zone, instant_ms);
}

static int64_t round_down(const tagger *self, int64_t time_ms) {
    return time_ms - time_ms % self->every.length_ms;
}

static bool is_due(const tagger *self, int64_t time_ms) {
    if (time_ms == SILT_UNSET) return false;
    return self->open_ms == SILT_UNSET ||
           time_ms - self->layout->config.tag_delay_ms >= self->open_ms + self->every.length_ms;
}

static silt_status resume_after_newest_tag(tagger *self, silt_error *err) {
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_holder_names(self->layout, "tag", &names, err));
    for (size_t i = names.count; i-- > 0;) { /* they sort by time */
        int64_t start_ms = 0;
        if (!start_of(self->every, names.items[i], &start_ms)) continue;
        SILT_LOCAL(silt_snapshot) tagged = {0};
        SILT_TRY(silt_history_tag(self->layout->table, names.items[i], &tagged, err));
        self->open_ms = start_ms + self->every.length_ms;
        self->next_id = tagged.id + 1;
        break;
    }
    return SILT_OK;
}

/* With every tag deleted or expired, a writer that has been here before does not start over. */
static silt_status resume_after_last_commit(tagger *self, int64_t latest, const char *user,
                                            int64_t identifier, silt_error *err) {
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    for (int64_t id = latest - 1; id > 0; id--) {
        silt_status status = silt_snapshot_read(self->layout, id, &snapshot, err);
        if (status == SILT_ENOTFOUND) break;
        SILT_TRY(status);
        if (strcmp(snapshot.user, user) != 0 || snapshot.identifier >= identifier) continue;
        int64_t time_ms = time_of(self, &snapshot);
        if (time_ms != SILT_UNSET)
            self->open_ms = round_down(self, time_ms - self->layout->config.tag_delay_ms);
        self->next_id = id + 1;
        break;
    }
    return SILT_OK;
}

static silt_status tag_if_due(tagger *self, const silt_snapshot *snapshot, silt_error *err) {
    const silt_config *config = &self->layout->config;
    int64_t time_ms = time_of(self, snapshot);
    if (!is_due(self, time_ms)) return SILT_OK;
    int64_t start_ms = config->completes_tags && self->open_ms != SILT_UNSET
                           ? self->open_ms
                           : round_down(self, time_ms) - self->every.length_ms;
    SILT_LOCAL(silt_buf) name = {0};
    silt_time_pattern_print(self->every.pattern, start_ms, &name);
    silt_status status = silt_tag_put(self->layout, silt_buf_text(&name), snapshot,
                                      config->tag_retention_ms, SILT_PUT_NEW, err);
    if (status == SILT_ECONFLICT) return SILT_OK; /* it has expired, so the next one will do */
    if (status != SILT_EEXISTS) SILT_TRY(status);
    self->open_ms = start_ms + self->every.length_ms;
    return SILT_OK;
}

static silt_status tag_snapshots(tagger *self, int64_t latest, silt_error *err) {
    int64_t earliest = 0, open_ms = self->open_ms;
    SILT_TRY(silt_snapshot_earliest_id(self->layout, &earliest, err));
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    for (int64_t id = SILT_MAX(self->next_id, earliest); id <= latest; id++) {
        silt_status status = silt_snapshot_read(self->layout, id, &snapshot, err);
        if (status == SILT_ENOTFOUND) continue;
        SILT_TRY(status);
        SILT_TRY(tag_if_due(self, &snapshot, err));
    }
    return self->open_ms == open_ms ? SILT_OK : delete_surplus(self->layout, err);
}

static int64_t next_due_ms(const tagger *self) {
    int64_t reading_ms = self->open_ms + self->every.length_ms + self->layout->config.tag_delay_ms;
    return silt_zone_instant(self->zone, silt_floor_div(reading_ms, 1000)) * 1000 +
           silt_floor_mod(reading_ms, 1000);
}

silt_status silt_tag_periods(const silt_layout *layout, const silt_snapshot *latest,
                             const char *user, int64_t identifier, int64_t *due_ms,
                             silt_error *err) {
    const silt_config *config = &layout->config;
    if (!is_periodic(config)) return SILT_OK;
    tagger self = {layout, period_of(config), .open_ms = SILT_UNSET};
    if (config->tag_delay_ms >= self.every.length_ms)
        return silt_fail(err, SILT_EINVALID, "'tag.creation-delay' must be less than the period");
    SILT_TRY(find_zone(config, &self.zone, err));
    SILT_TRY(resume_after_newest_tag(&self, err));
    if (is_due(&self, time_of(&self, latest))) {
        if (!self.next_id)
            SILT_TRY(resume_after_last_commit(&self, latest->id, user, identifier, err));
        SILT_TRY(tag_snapshots(&self, latest->id, err));
    }
    if (config->tag_creation == SILT_PROCESS_TIME_TAGS && self.open_ms != SILT_UNSET)
        *due_ms = next_due_ms(&self);
    return SILT_OK;
}

silt_status silt_tag_batch(const silt_layout *layout, const silt_snapshot *latest,
                           silt_error *err) {
    const silt_config *config = &layout->config;
    if (config->tag_creation != SILT_BATCH_TAGS || !latest->id) return SILT_OK;
    const silt_zone *zone = NULL;
    SILT_TRY(find_zone(config, &zone, err));
    SILT_LOCAL(silt_buf) dated = {0};
    silt_time_pattern_print("'" BATCH_PREFIX "'yyyy-MM-dd",
                            silt_clock_reading_ms(zone, latest->time_ms), &dated);
    const char *name = config->batch_tag_name ? config->batch_tag_name : silt_buf_text(&dated);
    SILT_TRY(silt_tag_put(layout, name, latest, config->tag_retention_ms, SILT_PUT_REPLACE, err));
    return delete_surplus(layout, err);
}
