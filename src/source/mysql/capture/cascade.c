#include "source/mysql/capture/cascade.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/log.h"
#include "source/mysql/capture/state.h"
#include "source/mysql/schema/describe.h"

enum { MAX_REREAD_ROWS = 1000000, REST_PER_COPY = 9 };

silt_parent *silt_cascades_find(const silt_capture *capture, const char *database,
                                const char *table) {
    if (capture->parents.entries.count == 0) return NULL;
    SILT_LOCAL(silt_buf) key = {0};
    return silt_map_get(&capture->parents, silt_capture_key(capture, database, table, &key));
}

static bool is_same(const silt_ddl_cascade *a, const silt_ddl_cascade *b) {
    return strcmp(a->name, b->name) == 0 && strcmp(a->parent.database, b->parent.database) == 0 &&
           strcmp(a->parent.table, b->parent.table) == 0 && strcmp(a->columns, b->columns) == 0 &&
           a->on_delete == b->on_delete && a->on_update == b->on_update;
}

static void add_link(silt_capture *capture, silt_tracked *child, silt_ddl_cascade cascade) {
    SILT_EACH(known, &child->cascades) {
        if (is_same(known, &cascade)) return;
    }
    const char **texts[] = {&cascade.name, &cascade.parent.database, &cascade.parent.table,
                            &cascade.columns};
    for (size_t i = 0; i < SILT_COUNT(texts); i++) {
        *texts[i] = silt_arena_copy(&capture->arena, *texts[i], strlen(*texts[i]));
    }
    SILT_PUSH(&child->cascades, cascade);
    SILT_LOCAL(silt_buf) key = {0};
    silt_map_entry *entry =
        silt_map_entry_for(&capture->parents, silt_capture_key(capture, cascade.parent.database,
                                                               cascade.parent.table, &key));
    if (!entry->value) entry->value = SILT_NEW(silt_parent);
    SILT_PUSH(&((silt_parent *)entry->value)->links, (silt_link){child, cascade});
}

static silt_status link_ancestors(silt_capture *capture, silt_tracked *child, const char *database,
                                  const silt_ddl_description *description, silt_map *seen,
                                  silt_error *err) {
    SILT_EACH(found, &description->cascades) {
        silt_ddl_cascade cascade = *found;
        silt_ddl_name *parent = &cascade.parent;
        if (!parent->database) parent->database = database;
        add_link(capture, child, cascade);
        SILT_LOCAL(silt_buf) key = {0};
        silt_capture_key(capture, parent->database, parent->table, &key);
        if (silt_map_get(seen, silt_buf_slice(&key))) continue;
        silt_map_put(seen, silt_buf_slice(&key), seen);
        SILT_LOCAL(silt_ddl_description) above = {0};
        silt_status status =
            silt_mysql_describe(capture->connection, parent->database, parent->table, &above, err);
        if (status == SILT_EUNSUPPORTED) {
            silt_log(SILT_LOG_WARN,
                     "%s: cascades that come through %s.%s are not in the binlog, and the lake "
                     "will miss them: %s",
                     child->name, parent->database, parent->table, err->message);
        } else if (status != SILT_ENOTFOUND) {
            SILT_TRY(status);
            SILT_TRY(link_ancestors(capture, child, parent->database, &above, seen, err));
        }
    }
    return SILT_OK;
}

static bool is_read_again(const silt_capture *capture, const silt_tracked *child) {
    const silt_feed_options *settings = capture->feed ? silt_feed_settings(capture->feed) : NULL;
    if (settings && (settings->rereads_wait || settings->copies_keep_rows)) return false;
    return child->row_estimate <= MAX_REREAD_ROWS &&
           capture->config->startup.mode < SILT_START_LATEST;
}

static void join_names(const silt_tracked *child, silt_buf *out) {
    SILT_EACH(cascade, &child->cascades)
        silt_buf_printf(out, "%s%s", out->size ? ", " : "", cascade->name);
}

silt_status silt_cascades_link(silt_capture *capture, silt_tracked *child,
                               const silt_ddl_description *description, silt_error *err) {
    size_t known = child->cascades.count;
    SILT_LOCAL(silt_map) seen = {0};
    SILT_TRY(link_ancestors(capture, child, child->database, description, &seen, err));
    if (child->cascades.count == known) return SILT_OK;
    SILT_LOCAL(silt_buf) names = {0};
    join_names(child, &names);
    silt_log(
        SILT_LOG_WARN,
        "%s: the cascades of foreign keys (%s) are not in the binlog, so after one the lake %s",
        child->name, silt_buf_text(&names),
        is_read_again(capture, child)
            ? "is behind until the table has been read again"
            : "differs until you have the table read again with 'silt reread'");
    return SILT_OK;
}

json_t *silt_cascades_save(const silt_tracked *child) {
    json_t *saved = child->cascades.count ? json_array() : NULL;
    SILT_EACH(each, &child->cascades) {
        json_array_append_new(saved, json_pack("[ssssbb]", each->name, each->parent.database,
                                               each->parent.table, each->columns, each->on_delete,
                                               each->on_update));
    }
    return saved;
}

void silt_cascades_restore(silt_capture *capture, silt_tracked *child, const json_t *saved) {
    for (size_t i = 0; i < json_array_size(saved); i++) {
        silt_ddl_cascade each = {0};
        int on_delete = 0, on_update = 0;
        if (json_unpack(json_array_get(saved, i), "[ssssbb]", &each.name, &each.parent.database,
                        &each.parent.table, &each.columns, &on_delete, &on_update) != 0)
            continue;
        each.on_delete = on_delete;
        each.on_update = on_update;
        add_link(capture, child, each);
    }
}

void silt_cascades_clear(silt_capture *capture) {
    SILT_EACH(entry, &capture->parents.entries) {
        free(((silt_parent *)entry->value)->links.items);
        free(entry->value);
    }
    silt_map_clear(&capture->parents);
}

static bool is_within_key(const char *columns, const silt_mysql_table *table) {
    SILT_LOCAL(silt_strings) names = {0};
    silt_strings_split(&names, columns, ',');
    SILT_EACH(name, &names) {
        ssize_t column = silt_mysql_table_find(table, *name);
        if (column < 0 || !silt_mysql_table_is_key(table, (size_t)column)) return false;
    }
    return true;
}

static void miss(silt_capture *capture, silt_tracked *child) {
    if (child->misses_cascades || !child->definition || !silt_capture_concerns(capture, child))
        return;
    child->misses_cascades = capture->may_owe_rereads = true;
    json_decref(child->detail);
    child->detail = silt_capture_save_detail(capture, child);
}

void silt_cascades_note_rows(silt_capture *capture, const silt_parent *parent, bool deletes,
                             const silt_mysql_table *kept_key) {
    SILT_EACH(link, &parent->links) {
        if (link->child->misses_cascades ||
            !(deletes ? link->cascade.on_delete : link->cascade.on_update))
            continue;
        if (!kept_key || !is_within_key(link->cascade.columns, kept_key))
            miss(capture, link->child);
    }
}

void silt_cascades_note_mentions(silt_capture *capture, const silt_map *mentions) {
    SILT_EACH(entry, &capture->parents.entries) {
        const silt_parent *parent = entry->value;
        SILT_AUTO_FREE char *name = silt_strdup(parent->links.items[0].cascade.parent.table);
        for (char *c = name; *c; c++) *c = (char)tolower((uint8_t)*c);
        if (!silt_map_has(mentions, name)) continue;
        SILT_EACH(link, &parent->links) miss(capture, link->child);
    }
}

static bool is_watched(const silt_capture *capture, const silt_tracked *child,
                       const silt_ddl_cascade *cascade) {
    const silt_parent *parent =
        silt_cascades_find(capture, cascade->parent.database, cascade->parent.table);
    for (size_t i = 0; parent && i < parent->links.count; i++) {
        const silt_link *link = &parent->links.items[i];
        if (link->child == child && strcasecmp(link->cascade.columns, cascade->columns) == 0 &&
            link->cascade.on_delete >= cascade->on_delete &&
            link->cascade.on_update >= cascade->on_update)
            return true;
    }
    return false;
}

/* The server tells only of its present keys, and the reader may be far behind. So the child also
 * gets those of the statement, `told`, even if they have been dropped or renamed since. */
static silt_status link_again(silt_capture *capture, silt_tracked *child,
                              const silt_ddl_description *told, silt_error *err) {
    if (!child->definition || !silt_capture_concerns(capture, child)) return SILT_OK;
    SILT_LOCAL(silt_ddl_description) present = {0};
    SILT_TRY(silt_mysql_connect(capture->connection, err));
    silt_status status =
        silt_mysql_describe(capture->connection, child->database, child->table, &present, err);
    if (status == SILT_ENOTFOUND || status == SILT_EUNSUPPORTED)
        return SILT_OK; /* later DDL tells */
    SILT_TRY(status);
    SILT_TRY(silt_cascades_link(capture, child, &present, err));
    SILT_LOCAL(silt_ddl_description) past = {0};
    SILT_EACH(cascade, &told->cascades) {
        if (!is_watched(capture, child, cascade)) SILT_PUSH(&past.cascades, *cascade);
    }
    SILT_TRY(silt_cascades_link(capture, child, &past, err));
    json_decref(child->detail);
    child->detail = silt_capture_save_detail(capture, child);
    return SILT_OK;
}

/* NULL unless the statement renames the table. */
static const silt_ddl_name *new_name(const silt_ddl_statement *ddl, const silt_ddl_name *name) {
    size_t at = (size_t)(name - ddl->names.items);
    bool renames = ddl->kind == SILT_DDL_ALTER_TABLE || strcmp(ddl->verb, "RENAME TABLE") == 0;
    return renames && at % 2 == 0 && at + 1 < ddl->names.count ? name + 1 : NULL;
}

silt_status silt_cascades_note_ddl(silt_capture *capture, const silt_ddl_statement *ddl,
                                   const silt_ddl_name *name, silt_error *err) {
    SILT_LOCAL(silt_ddl_description) told = {0};
    if (ddl->kind == SILT_DDL_ALTER_TABLE) silt_ddl_added_cascades(ddl, &told);
    SILT_EACH(cascade, &told.cascades) {
        if (!cascade->parent.database) cascade->parent.database = name->database;
    }
    silt_tracked *table = silt_capture_track(capture, name->database, name->table);
    if (table) SILT_TRY(link_again(capture, table, &told, err));
    const silt_parent *parent = silt_cascades_find(capture, name->database, name->table);
    const silt_ddl_name *renamed = new_name(ddl, name);
    for (size_t i = 0, count = parent ? parent->links.count : 0; i < count; i++) {
        silt_link link = parent->links.items[i];
        if (renamed) {
            link.cascade.parent = *renamed;
            SILT_PUSH(&told.cascades, link.cascade);
        }
        SILT_TRY(link_again(capture, link.child, &told, err));
        if (renamed) told.cascades.count--;
    }
    return SILT_OK;
}

void silt_cascades_note_copy(silt_tracked *table) {
    int64_t now_ms = silt_steady_ms();
    table->rests_until_ms = now_ms + REST_PER_COPY * (now_ms - table->copy_started_ms);
}

static silt_status report(silt_capture *capture, silt_tracked *child, silt_error *err) {
    SILT_LOCAL(silt_buf) names = {0};
    join_names(child, &names);
    child->is_astray = true;
    silt_event *event = silt_event_new(SILT_EVENT_ASTRAY, child->stream);
    event->reason =
        silt_sprintf("foreign keys (%s) may have changed rows that the binlog does not show",
                     silt_buf_text(&names));
    return silt_feed_put(capture->feed, event, err);
}

silt_status silt_cascades_make_up(silt_capture *capture, silt_error *err) {
    const silt_feed_options *settings = silt_feed_settings(capture->feed);
    capture->may_owe_rereads = false;
    SILT_EACH(entry, &capture->tables) {
        silt_tracked *child = *entry;
        if (!child->misses_cascades || child->is_astray || !child->definition) continue;
        /* One copy makes up for all that came before a bounded run. */
        if (settings->bounded && child->is_routine) continue;
        bool is_due = child->phase == SILT_LIVE &&
                      (settings->bounded || silt_steady_ms() >= child->rests_until_ms);
        capture->may_owe_rereads |= !is_due;
        if (!is_due) continue;
        SILT_TRY(silt_mysql_connect(capture->connection, err));
        int64_t bytes = 0;
        SILT_TRY(silt_mysql_estimate_size(capture->connection, child->database, child->table,
                                          &child->row_estimate, &bytes, err));
        if (!is_read_again(capture, child)) {
            SILT_TRY(report(capture, child, err));
            continue;
        }
        silt_capture_invalidate(capture, child, "a foreign key may have changed its rows");
        child->is_routine = true;
    }
    return SILT_OK;
}
