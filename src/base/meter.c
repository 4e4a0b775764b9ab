#include "base/meter.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/thread.h"

struct silt_meter {
    pthread_mutex_t lock;
    silt_figures figures;
    silt_map places; /* from a table's name to its index */
    size_t news_counts[SILT_NEWS_KINDS];
};

silt_meter *silt_meter_new(void) {
    silt_meter *meter = SILT_NEW(silt_meter);
    pthread_mutex_init(&meter->lock, NULL);
    meter->figures.lag_ms = -1;
    return meter;
}

void silt_figures_clear(silt_figures *figures) {
    SILT_EACH(table, &figures->tables) free(table->name);
    SILT_EACH(news, &figures->news) free(news->text);
    SILT_VEC_CLEAR(&figures->tables);
    SILT_VEC_CLEAR(&figures->news);
}

void silt_meter_free(silt_meter *meter) {
    if (!meter) return;
    silt_figures_clear(&meter->figures);
    SILT_EACH(place, &meter->places.entries) free(place->value);
    silt_map_clear(&meter->places);
    pthread_mutex_destroy(&meter->lock);
    free(meter);
}

static silt_table_figures *table_of(silt_meter *meter, const char *name) {
    silt_map_entry *entry = silt_map_entry_for(&meter->places, silt_slice_of(name));
    if (!entry->value) {
        entry->value = SILT_NEW(size_t);
        *(size_t *)entry->value = meter->figures.tables.count;
        SILT_PUSH(&meter->figures.tables,
                  (silt_table_figures){.name = silt_strdup(name), .files = -1});
    }
    return &meter->figures.tables.items[*(size_t *)entry->value];
}

void silt_meter_add_rows(silt_meter *meter, const char *table, size_t rows) {
    if (!meter) return;
    SILT_LOCK(&meter->lock);
    meter->figures.rows += (int64_t)rows;
    table_of(meter, table)->rows += (int64_t)rows;
}

void silt_meter_add_commit(silt_meter *meter, const char *table, int64_t duration_ms) {
    if (!meter) return;
    SILT_LOCK(&meter->lock);
    silt_table_figures *figures = table_of(meter, table);
    figures->commits++;
    figures->commits_ms += duration_ms;
    figures->last_commit_ms = silt_wall_ms();
}

void silt_meter_set_files(silt_meter *meter, const char *table, int64_t files) {
    if (!meter) return;
    SILT_LOCK(&meter->lock);
    table_of(meter, table)->files = files;
}

void silt_meter_set_progress(silt_meter *meter, const char *table, silt_table_progress progress) {
    if (!meter) return;
    SILT_LOCK(&meter->lock);
    table_of(meter, table)->progress = progress;
}

void silt_meter_set_lag(silt_meter *meter, int64_t lag_ms) {
    if (!meter) return;
    SILT_LOCK(&meter->lock);
    meter->figures.lag_ms = lag_ms;
}

void silt_meter_set_waiting(silt_meter *meter, bool is_waiting) {
    if (!meter) return;
    SILT_LOCK(&meter->lock);
    meter->figures.is_waiting = is_waiting;
}

void silt_meter_count_error(silt_meter *meter) {
    if (!meter) return;
    SILT_LOCK(&meter->lock);
    meter->figures.errors++;
}

void silt_meter_add_news(silt_meter *meter, silt_news_kind kind, const char *text) {
    if (!meter) return;
    SILT_LOCK(&meter->lock);
    silt_figures *figures = &meter->figures;
    figures->warnings += kind == SILT_NEWS_WARNING;
    SILT_PUSH(&figures->news, (silt_news){silt_wall_ms(), kind, silt_strdup(text)});
    if (++meter->news_counts[kind] <= SILT_NEWS_KEPT) return;
    silt_news *oldest = figures->news.items, *end = oldest + --figures->news.count;
    while (oldest->kind != kind) oldest++;
    free(oldest->text);
    memmove(oldest, oldest + 1, (size_t)(end - oldest) * sizeof *oldest);
}

void silt_meter_hear(void *meter, silt_log_level level, const char *message) {
    if (level == SILT_LOG_DEBUG) return;
    silt_meter_add_news(meter, level == SILT_LOG_INFO ? SILT_NEWS_INFO : SILT_NEWS_WARNING,
                        message);
}

void silt_meter_read(silt_meter *meter, silt_meter_depth depth, silt_figures *out) {
    SILT_LOCK(&meter->lock);
    const silt_figures *from = &meter->figures;
    *out = (silt_figures){.rows = from->rows,
                          .lag_ms = from->lag_ms,
                          .errors = from->errors,
                          .warnings = from->warnings,
                          .is_waiting = from->is_waiting};
    for (size_t i = 0; depth >= SILT_READ_TABLES && i < from->tables.count; i++) {
        SILT_PUSH(&out->tables, from->tables.items[i]);
        out->tables.items[i].name = silt_strdup(from->tables.items[i].name);
    }
    for (size_t i = 0; depth >= SILT_READ_NEWS_TOO && i < from->news.count; i++) {
        SILT_PUSH(&out->news, from->news.items[i]);
        out->news.items[i].text = silt_strdup(from->news.items[i].text);
    }
}
