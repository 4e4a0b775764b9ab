/* Definitions, and their form in a Paimon schema. */
#include "sql/plan/named.h"

#define WATERMARK_PREFIX "schema.watermark.0."

static silt_name copy_name(silt_arena *arena, const char *text) {
    return (silt_name){.text = silt_arena_text(arena, text)};
}

static silt_names copy_names(silt_arena *arena, const silt_names *from) {
    silt_names names = {0};
    SILT_EACH(name, from) SILT_ARENA_PUSH(arena, &names, copy_name(arena, name->text));
    return names;
}

static silt_names names_of(silt_arena *arena, const silt_strings *from) {
    silt_names names = {0};
    SILT_EACH(name, from) SILT_ARENA_PUSH(arena, &names, copy_name(arena, *name));
    return names;
}

static void add_option(silt_arena *arena, silt_definition *to, const char *key, const char *value) {
    SILT_ARENA_PUSH(
        arena, &to->options,
        (silt_ast_option){silt_arena_text(arena, key), silt_arena_text(arena, value), 0});
}

silt_definition silt_definition_copy(silt_arena *arena, const silt_definition *from) {
    silt_definition to = {
        .watermark = {copy_name(arena, from->watermark.column.text),
                      {silt_arena_text(arena, from->watermark.formula.text), NULL},
                      from->watermark.type},
        .primary_key = copy_names(arena, &from->primary_key),
        .partition_keys = copy_names(arena, &from->partition_keys),
        .key_name = silt_arena_text(arena, from->key_name),
        .comment = silt_arena_text(arena, from->comment),
        .query = silt_arena_text(arena, from->query),
        .catalog = silt_arena_text(arena, from->catalog),
        .database = silt_arena_text(arena, from->database),
        .outputs = copy_names(arena, &from->outputs),
        .connector = from->connector,
        .context = from->context,
    };
    SILT_EACH(column, &from->columns) {
        SILT_ARENA_PUSH(
            arena, &to.columns,
            (silt_ast_column){.name = copy_name(arena, column->name.text),
                              .type = column->type,
                              .comment = silt_arena_text(arena, column->comment),
                              .formula.text = silt_arena_text(arena, column->formula.text),
                              .metadata = silt_arena_text(arena, column->metadata),
                              .is_virtual = column->is_virtual});
    }
    SILT_EACH(option, &from->options) add_option(arena, &to, option->key, option->value);
    return to;
}

silt_ast_column *silt_definition_column(const silt_definition *definition, const char *name) {
    SILT_EACH(column, &definition->columns) {
        if (strcmp(column->name.text, name) == 0) return column;
    }
    return NULL;
}

silt_ast_option *silt_definition_option(const silt_definition *definition, const char *key) {
    SILT_EACH(option, &definition->options) {
        if (strcmp(option->key, key) == 0) return option;
    }
    return NULL;
}

const char *silt_definition_foreign_connector(const silt_definition *definition) {
    const silt_ast_option *option = silt_definition_option(definition, "connector");
    bool is_foreign = option && !silt_slice_is_word(silt_slice_of(option->value), "paimon");
    return is_foreign ? option->value : NULL;
}

const silt_type *silt_definition_row(const silt_definition *definition, bool for_writing) {
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH(column, &definition->columns) {
        if (column->formula.text || (for_writing && column->is_virtual)) continue;
        SILT_PUSH(&fields, (silt_field){.name = column->name.text,
                                        .type = column->type,
                                        .description = column->comment});
    }
    return silt_type_row(fields.items, fields.count);
}

ssize_t silt_names_find(const silt_names *names, const char *name) {
    SILT_EACH(each, names) {
        if (strcmp(each->text, name) == 0) return each - names->items;
    }
    return -1;
}

void silt_names_to_strings(const silt_names *names, silt_strings *out) {
    SILT_EACH(name, names) silt_strings_add(out, name->text);
}

/* What follows "schema.N.", or NULL. */
static const char *column_property(const char *key) {
    if (!silt_starts_with(key, "schema.")) return NULL;
    const char *number = key + strlen("schema.");
    size_t digits = strspn(number, "0123456789");
    return digits && number[digits] == '.' ? number + digits + 1 : NULL;
}

bool silt_option_is_declaration(const char *key) {
    return column_property(key) || silt_starts_with(key, "schema.watermark.");
}

static const char *stored(silt_arena *arena, const silt_options *options, size_t index,
                          const char *property) {
    const char *key = silt_arena_printf(arena, "schema.%zu.%s", index, property);
    return silt_arena_text(arena, silt_options_get(options, key));
}

/* NULL if it is not one that Silt knows. */
static const silt_type *parse_type(silt_arena *arena, const char *name) {
    if (!name) return NULL;
    silt_ast_expr *cast = NULL;
    silt_error ignored;
    silt_slice text = silt_slice_of(silt_arena_printf(arena, "CAST(NULL AS %s)", name));
    return silt_sql_parse_expression(text, arena, &cast, &ignored) == SILT_OK ? cast->type : NULL;
}

static int compare_indexes(const void *a, const void *b) {
    return SILT_ORDER(*(const size_t *)a, *(const size_t *)b);
}

/* A stored index counts all columns. One that a dropped column has left too high means the end.
 * Paimon has no metadata to give, so only computed columns are read. */
static void read_columns(silt_arena *arena, const silt_options *options, const silt_type *row,
                         silt_ast_columns *out) {
    SILT_AUTO_VEC SILT_VEC(size_t) indexes = {0};
    SILT_EACH(option, options) {
        if (silt_same_text(column_property(option->key), "name") &&
            silt_type_find_field(row, option->value) < 0) {
            SILT_PUSH(&indexes, strtoul(option->key + strlen("schema."), NULL, 10));
        }
    }
    SILT_SORT(&indexes, compare_indexes);
    for (size_t field = 0, other = 0; field < row->field_count || other < indexes.count;) {
        silt_ast_column column = {0};
        if (other < indexes.count &&
            (field == row->field_count || indexes.items[other] <= field + other)) {
            size_t index = indexes.items[other++];
            column.name.text = stored(arena, options, index, "name");
            column.formula.text = stored(arena, options, index, "expr");
            column.type = parse_type(arena, stored(arena, options, index, "data-type"));
            column.comment = stored(arena, options, index, "comment");
            if (!column.name.text || !column.formula.text) continue;
        } else {
            column.name.text = row->fields[field].name;
            column.type = row->fields[field].type;
            column.comment = row->fields[field++].description;
        }
        SILT_ARENA_PUSH(arena, out, column);
    }
}

silt_definition silt_definition_of_schema(silt_arena *arena, const silt_schema *schema,
                                          const silt_type *row) {
    const silt_options *options = &schema->options;
    silt_definition to = {.primary_key = names_of(arena, &schema->primary_keys),
                          .partition_keys = names_of(arena, &schema->partition_keys),
                          .comment = silt_arena_text(arena, schema->comment)};
    read_columns(arena, options, row, &to.columns);
    const char *column = silt_options_get(options, WATERMARK_PREFIX "rowtime");
    const char *formula = silt_options_get(options, WATERMARK_PREFIX "strategy.expr");
    if (column && formula) {
        to.watermark.column = copy_name(arena, column);
        to.watermark.formula.text = silt_arena_text(arena, formula);
    }
    SILT_EACH(option, options) {
        if (silt_option_is_declaration(option->key)) continue;
        add_option(arena, &to, option->key, option->value);
    }
    return to;
}

static void store(silt_options *out, size_t index, const char *property, const char *value) {
    SILT_AUTO_FREE char *key = silt_sprintf("schema.%zu.%s", index, property);
    if (value) silt_options_set(out, key, value);
}

void silt_definition_add_declarations(const silt_definition *definition, silt_options *out) {
    SILT_LOCAL(silt_arena) arena = {0};
    for (size_t i = 0; i < definition->columns.count; i++) {
        const silt_ast_column *column = &definition->columns.items[i];
        if (!column->formula.text) continue;
        store(out, i, "name", column->name.text);
        store(out, i, "data-type", silt_sql_stored_type_name(&arena, column->type));
        store(out, i, "expr", column->formula.text);
        store(out, i, "comment", column->comment);
    }
    const silt_ast_watermark *watermark = &definition->watermark;
    if (!watermark->column.text) return;
    silt_options_set(out, WATERMARK_PREFIX "rowtime", watermark->column.text);
    silt_options_set(out, WATERMARK_PREFIX "strategy.expr", watermark->formula.text);
    silt_options_set(out, WATERMARK_PREFIX "strategy.data-type",
                     silt_sql_stored_type_name(&arena, watermark->type));
}

void silt_definition_to_schema(const silt_definition *definition, silt_schema *out) {
    out->row = silt_definition_row(definition, true);
    out->comment = silt_strdup(definition->comment);
    silt_names_to_strings(&definition->primary_key, &out->primary_keys);
    silt_names_to_strings(&definition->partition_keys, &out->partition_keys);
    SILT_EACH(option, &definition->options) {
        silt_options_set(&out->options, option->key, option->value);
    }
    silt_options_remove(&out->options, "connector");
    silt_definition_add_declarations(definition, &out->options);
}
