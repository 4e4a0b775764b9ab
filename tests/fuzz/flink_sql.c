/* Input: a script. Its statements are parsed. Their queries are bound, for batch and streaming,
 * with every table's name standing for the sample table, and then translated; nothing is run. */
#include "fuzz.h"
#include "sql/duck/bridge.h"
#include "sql/plan/describe.h"
#include "sql/plan/named.h"
#include "sql/stream/compile.h"

static silt_status open_table(void *context, silt_table_path path, const silt_options *hints,
                              silt_table **out, silt_error *error) {
    (void)context;
    return silt_table_open(sample_layout()->store, "t", path.table, hints, out, error);
}

static silt_status find(void *context, silt_table_path path, silt_arena *arena,
                        silt_definition *out, silt_error *error) {
    (void)context, (void)path, (void)arena, (void)out, (void)error;
    return SILT_OK;
}

static silt_status open_endpoint(void *context, silt_table_path path, const silt_definition *table,
                                 const silt_options *hints, silt_endpoint **out,
                                 silt_error *error) {
    (void)context, (void)path, (void)table, (void)hints, (void)error;
    *out = NULL;
    return SILT_OK;
}

static void compile(silt_plan *plan, silt_slice script) {
    SILT_AUTO(silt_pipeline) pipeline = silt_pipeline_new((silt_pipeline_options){0});
    silt_stream_target target = {.row = plan->schema, .takes_retractions = true};
    if (!accepted(silt_stream_compile(pipeline, &(silt_stream_query){plan}, 1, target, script, 0,
                                      &err))) {
        return;
    }
    SILT_LOCAL(silt_buf) text = {0};
    silt_pipeline_describe(pipeline, &text);
}

static void bind(const silt_environment *environment, const silt_ast_query *query) {
    SILT_AUTO(silt_plan) plan = NULL;
    if (!accepted(silt_plan_query(environment, query, NULL, &plan, &err))) return;
    if (environment->is_streaming) {
        compile(plan, environment->script);
        return;
    }
    SILT_LOCAL(silt_buf) text = {0};
    SILT_LOCAL(silt_translation) translation = {0};
    silt_plan_describe(plan, &text);
    accepted(silt_translate(plan, &translation, &err));
}

/* Types are stored by their names. */
static void check_type(const silt_type *type, silt_arena *arena) {
    SILT_AUTO_FREE char *column = silt_sprintf("c %s", silt_sql_stored_type_name(arena, type));
    const silt_type *row = fuzz_row_type(&(silt_slice){column, strlen(column)});
    SILT_ASSERT(strstr(column, FUZZ_SEPARATOR) ||
                (row && silt_type_same_values(row->fields[0].type, type)));
}

static void check_statement(const silt_statement *statement, silt_slice script, silt_arena *arena) {
    static const silt_definitions definitions = {find, open_endpoint};
    silt_environment environment = {script, "c", "d", .open_table = open_table,
                                    .definitions = &definitions};
    MUST(silt_zone_find("Europe/Paris", &environment.zone, &err));
    SILT_EACH(part, &statement->parts) check_statement(*part, script, arena);
    SILT_EACH(column, &statement->columns) {
        if (column->type) check_type(column->type, arena);
    }
    if (statement->kind == SILT_SQL_CREATE_TABLE) {
        silt_definition table = {statement->columns, statement->watermark};
        accepted(silt_definition_resolve(&environment, (silt_table_path){"c", "d", "t"}, 0, arena,
                                         &table, &err));
    }
    if (!statement->query) return;
    bind(&environment, statement->query);
    environment.is_streaming = true;
    bind(&environment, statement->query);
}

void fuzz_flink_sql(silt_slice input) {
    silt_script script = {fuzz_part(&input), 0};
    for (;;) {
        SILT_LOCAL(silt_arena) arena = {0};
        silt_statement *statement = NULL;
        size_t start = script.offset;
        if (!accepted(silt_sql_parse(&script, &arena, &statement, &err)) || !statement) return;
        SILT_ASSERT(script.offset > start && script.offset <= script.text.size);
        check_statement(statement, script.text, &arena);
    }
}
