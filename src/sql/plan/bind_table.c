/* A table in FROM: its hints, its time travel and its system tables. */
#include <strings.h>

#include "base/calendar.h"
#include "catalog/system.h"
#include "source/table/supply.h"
#include "sql/plan/binder.h"
#include "sql/plan/endpoint.h"
#include "table/read/travel.h"

static void add_key_part(silt_buf *key, const char *text) {
    silt_buf_add(key, text, strlen(text) + 1);
}

/* A table that is named twice in the same way is opened once, so that a statement sees one snapshot
 * of it. The entry's value points to the index of its relation. */
static silt_map_entry *entry_for(silt_binder *b, silt_table_path path, const silt_options *hints) {
    SILT_LOCAL(silt_buf) key = {0};
    silt_buf_add_char(&key, (char)(b->looks_up && b->environment->is_streaming));
    add_key_part(&key, path.catalog);
    add_key_part(&key, path.database);
    add_key_part(&key, path.table);
    SILT_EACH(hint, hints) {
        add_key_part(&key, hint->key);
        add_key_part(&key, hint->value);
    }
    return silt_map_entry_for(&b->relations, silt_buf_slice(&key));
}

static void add_relation(silt_binder *b, silt_map_entry *entry, silt_relation relation) {
    size_t *index = SILT_ARENA_NEW(b->arena, size_t, 1);
    *index = b->plan->relations.count;
    entry->value = index;
    if (relation.scan) relation.row = silt_scan_row_type(relation.scan);
    if (relation.constants) relation.row = relation.constants->schema;
    SILT_PUSH(&b->plan->relations, relation);
}

/* `suffix` is what follows the $, or NULL. */
static silt_status open_view(const silt_binder *b, silt_table *table, const char *suffix,
                             silt_relation *out, silt_error *err) {
    bool is_log = suffix && strcasecmp(suffix, "audit_log") == 0;
    if (!suffix || is_log || strcasecmp(suffix, "ro") == 0) {
        out->view = !suffix  ? SILT_VIEW_ROWS
                    : is_log ? SILT_VIEW_AUDIT_LOG
                             : SILT_VIEW_READ_OPTIMIZED;
        out->row = silt_table_supply_row(table, out->view);
        return b->environment->is_streaming ? SILT_OK
                                            : silt_scan_prepare(table, out->view, &out->scan, err);
    }
    if (silt_starts_with(suffix, "branch_")) {
        return silt_fail(err, SILT_EUNSUPPORTED, "branches are not supported: %s$%s",
                         silt_table_name(table), suffix);
    }
    return silt_system_table_read(table, suffix, &out->constants, err);
}

/* A lookup sees all of a table's latest rows, whatever is set for streaming reads. */
static silt_status reopen_for_lookup(silt_table **table, silt_error *err) {
    SILT_AUTO(silt_table) hinted = SILT_TAKE(*table);
    const silt_layout *layout = silt_table_layout(hinted);
    SILT_EACH(option, &layout->schema->options) {
        if (!silt_option_selects(option->key) && strcmp(option->key, "consumer-id") != 0) continue;
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "ALTER TABLE to RESET it, and give it in hints",
                              "%s cannot be looked up while it has the option '%s'",
                              silt_table_name(hinted), option->key);
    }
    SILT_LOCAL(silt_options) options = {0};
    silt_options_set(&options, "continuous.discovery-interval", "0");
    return silt_table_open(layout->store, layout->path, silt_table_name(hinted), &options, table,
                           err);
}

static silt_status open_relation(silt_binder *b, silt_table_path path, const silt_options *hints,
                                 silt_map_entry *entry, silt_error *err) {
    silt_relation relation = {
        .name = silt_arena_printf(b->arena, "%s.%s.%s", path.catalog, path.database, path.table)};
    const char *dollar = strchr(path.table, '$');
    if (dollar) path.table = silt_arena_copy(b->arena, path.table, (size_t)(dollar - path.table));
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(b->environment->open_table(b->environment->context, path, hints, &table, err));
    if (b->looks_up && b->environment->is_streaming) SILT_TRY(reopen_for_lookup(&table, err));
    SILT_TRY(open_view(b, table, dollar ? dollar + 1 : NULL, &relation, err));
    relation.table = SILT_TAKE(table);
    add_relation(b, entry, relation);
    return SILT_OK;
}

/* As in Flink, a time without a zone is on the session's wall clock. */
static void bind_as_of(silt_binder *b, const silt_ast_expr *ast, silt_options *hints) {
    if (ast->kind == SILT_AST_NAME) {
        silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED,
                       "FOR SYSTEM_TIME AS OF a column is only for the right side of a join");
    }
    silt_scope no_names = {.no_aggregates = "AS OF", .no_windows = "AS OF"};
    silt_expr *time = silt_bind_expr(b, &no_names, ast);
    const silt_column *value = NULL;
    if (silt_type_is_timestamp(time->type)) {
        value =
            silt_expr_fold(b, silt_expr_coerce(b, time, silt_type_sized(SILT_TIMESTAMP_LTZ, 3)));
    }
    if (!value || value->null_count) {
        if (SILT_BIND_FAIL(b, ast->at, "FOR SYSTEM_TIME AS OF needs a constant timestamp")) {
            SILT_BIND_CURE(b, "write TIMESTAMP '2025-01-31 12:00:00', or NOW() - INTERVAL '1' DAY");
        }
        return;
    }
    const char *key = "scan.timestamp-millis";
    if (silt_options_get(hints, key)) {
        SILT_BIND_FAIL(b, ast->at, "FOR SYSTEM_TIME AS OF and the option '%s' conflict", key);
    }
    int64_t time_ms = silt_floor_div((int64_t)silt_column_int(value, 0), 1000);
    silt_options_set(hints, key, silt_arena_printf(b->arena, "%ld", time_ms));
}

static silt_node *scan_of(silt_binder *b, const silt_map_entry *entry, size_t at) {
    silt_node *node = silt_node_new(b, SILT_NODE_SCAN, NULL);
    if (b->report.failed) return node;
    node->index = *(const size_t *)entry->value;
    node->at = at;
    const silt_relation *relation = &b->plan->relations.items[node->index];
    for (size_t i = 0; i < relation->row->field_count; i++) {
        silt_node_add_column(b, node, relation->row->fields[i].name, relation->row->fields[i].type);
    }
    if (relation->scan) SILT_ARENA_PUSH(b->arena, &b->scans, node);
    return node;
}

void silt_bind_hints(silt_binder *b, const silt_ast_from *from, silt_options *out) {
    SILT_EACH(hint, &from->hints) {
        if (silt_options_get(out, hint->key)) {
            SILT_BIND_FAIL(b, hint->at, "the option '%s' is given twice", hint->key);
        }
        silt_options_set(out, hint->key, hint->value);
    }
}

silt_node *silt_bind_endpoint(silt_binder *b, const silt_ast_from *from, silt_endpoint *endpoint) {
    SILT_AUTO(silt_endpoint) owned = endpoint;
    if (from->as_of) {
        SILT_BIND_FAIL(b, from->as_of->at, "only a Paimon table has a past to read AS OF");
    }
    silt_map_entry *entry =
        entry_for(b, (silt_table_path){"", "", endpoint->name}, &endpoint->written);
    silt_error cause;
    if (!b->report.failed && !entry->value) {
        silt_status status = silt_endpoint_check(endpoint, b->environment->is_streaming, &cause);
        if (silt_report_check(&b->report, from->at, status, &cause)) {
            add_relation(b, entry,
                         (silt_relation){.name = endpoint->name,
                                         .row = endpoint->row,
                                         .endpoint = SILT_TAKE(owned)});
        }
    }
    return scan_of(b, entry, from->at);
}

silt_node *silt_bind_table(silt_binder *b, const silt_ast_from *from, silt_table_path path) {
    SILT_LOCAL(silt_options) hints = {0};
    silt_bind_hints(b, from, &hints);
    if (from->as_of) bind_as_of(b, from->as_of, &hints);
    silt_map_entry *entry = entry_for(b, path, &hints);
    silt_error cause;
    if (!b->report.failed && !entry->value) {
        silt_report_check(&b->report, from->at, open_relation(b, path, &hints, entry, &cause),
                          &cause);
    }
    return scan_of(b, entry, from->at);
}

silt_node *silt_bind_changed_table(silt_binder *b, silt_table *table, silt_table_path path,
                                   size_t at) {
    silt_map_entry *entry = entry_for(b, path, &(silt_options){0});
    silt_relation relation = {0};
    silt_error cause;
    silt_status status = silt_scan_prepare(table, SILT_VIEW_FOR_UPDATE, &relation.scan, &cause);
    if (silt_report_check(&b->report, at, status, &cause)) add_relation(b, entry, relation);
    return scan_of(b, entry, at);
}
