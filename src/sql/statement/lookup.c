/* From a name to its definition, and from that to an endpoint. */
#include "sql/statement/definitions.h"

static silt_status find_connector(const silt_definition *table, const char *name,
                                  const silt_options *hints, const silt_connector **out,
                                  silt_error *err) {
    *out = table->connector;
    if (table->connector && hints && hints->count) {
        return silt_fail(err, SILT_EINVALID, "`%s` is a view, which has no options", name);
    }
    if (silt_definition_is_view(table)) return SILT_OK;
    if (hints && silt_options_get(hints, "connector")) {
        return silt_fail(err, SILT_EINVALID, "a hint cannot change a table's 'connector'");
    }
    if (!silt_definition_option(table, "connector")) {
        return silt_fail_cure(
            err, SILT_EINVALID,
            "give it WITH ('connector' = '...'); or, for a table that stores rows, "
            "start with --warehouse, or CREATE CATALOG and USE CATALOG, and "
            "create it there without TEMPORARY",
            "the table `%s` has no connector, and is not in a Paimon catalog", name);
    }
    const char *connector = silt_definition_foreign_connector(table);
    return connector ? silt_connector_find(connector, out, err) : SILT_OK;
}

static silt_status open_endpoint(silt_session *session, silt_table_path path,
                                 const silt_definition *table, const silt_options *hints,
                                 silt_purpose purpose, silt_endpoint **out, silt_error *err) {
    const silt_connector *connector = NULL;
    SILT_TRY(find_connector(table, path.table, hints, &connector, err));
    if (!connector) return SILT_OK;
    SILT_AUTO(silt_endpoint) endpoint = SILT_NEW(silt_endpoint);
    endpoint->connector = connector;
    endpoint->context = table->context;
    endpoint->name = silt_sprintf("%s.%s.%s", path.catalog, path.database, path.table);
    endpoint->row = silt_definition_row(table, purpose == SILT_FOR_WRITING);
    endpoint->zone = session->settings.zone;
    endpoint->printer = session->printer;
    SILT_EACH(column, &table->columns) {
        if (!column->metadata || (column->is_virtual && purpose == SILT_FOR_WRITING)) continue;
        silt_options_set(&endpoint->metadata, column->name.text, column->metadata);
    }
    silt_names_to_strings(&table->primary_key, &endpoint->primary_key);
    silt_names_to_strings(&table->partition_keys, &endpoint->partition_keys);
    SILT_EACH(option, &table->options) {
        silt_options_set(&endpoint->written, option->key, option->value);
    }
    silt_options_remove(&endpoint->written, "connector");
    if (hints) silt_options_set_all(&endpoint->written, hints);
    SILT_TRY(silt_session_fill_secrets(session, &endpoint->written, &endpoint->options, err));
    *out = SILT_TAKE(endpoint);
    return SILT_OK;
}

silt_status silt_session_open_endpoint(silt_session *session, silt_table_path path,
                                       const silt_options *hints, silt_purpose purpose,
                                       silt_endpoint **out, silt_error *err) {
    *out = NULL;
    const silt_object *object = silt_session_object(session, path);
    if (!object) return SILT_OK;
    return open_endpoint(session, path, &object->definition, hints, purpose, out, err);
}

static silt_status find_definition(void *session, silt_table_path path, silt_arena *arena,
                                   silt_definition *out, silt_error *err) {
    const silt_object *object = silt_session_object(session, path);
    *out = object ? silt_definition_copy(arena, &object->definition) : (silt_definition){0};
    if (object) return SILT_OK;
    const silt_named_catalog *catalog = NULL;
    SILT_TRY(silt_session_find_catalog(session, path.catalog, &catalog, err));
    if (!catalog->is_mysql) return SILT_OK;
    return silt_session_describe_mysql(session, catalog, path, arena, out, err);
}

/* Batch mode reads the present rows of a table in a catalog of MySQL. */
static silt_status open_for_reading(void *context, silt_table_path path,
                                    const silt_definition *table, const silt_options *hints,
                                    silt_endpoint **out, silt_error *err) {
    silt_session *session = context;
    SILT_LOCAL(silt_options) options = {0};
    if (!session->settings.streaming && !silt_session_object(session, path)) {
        silt_options_set(&options, "scan.startup.mode", "snapshot");
    }
    silt_options_set_all(&options, hints);
    return open_endpoint(session, path, table, &options, SILT_FOR_READING, out, err);
}

silt_definitions silt_session_definitions(silt_session *session) {
    return (silt_definitions){
        .find = find_definition, .open_endpoint = open_for_reading, .context = session};
}

silt_status silt_execution_definition(silt_execution *x, silt_table_path path, silt_definition *out,
                                      silt_error *err) {
    SILT_TRY(find_definition(x->session, path, x->arena, out, err));
    if (out->columns.count) return SILT_OK;
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(silt_session_open_table(x->session, path, &table, err));
    const silt_schema *schema = silt_table_schema(table);
    *out = silt_definition_of_schema(x->arena, schema, schema->row);
    return SILT_OK;
}
