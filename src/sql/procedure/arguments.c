/* From what a CALL spells to checked values, and to the table that they name. */
#include <strings.h>

#include "base/calendar.h"
#include "column/text.h"
#include "sql/procedure/procedure.h"

static ssize_t find_parameter(const silt_procedure *procedure, const char *name) {
    for (ssize_t i = 0; procedure->parameters[i].name; i++) {
        if (strcasecmp(procedure->parameters[i].name, name) == 0) return i;
    }
    return -1;
}

const silt_argument *silt_invocation_argument(const silt_invocation *call, const char *name) {
    ssize_t index = find_parameter(call->procedure, name);
    SILT_ASSERT(index >= 0);
    return &call->arguments[index];
}

void silt_invocation_blame(const silt_invocation *call, const char *name) {
    call->x->at = silt_invocation_argument(call, name)->at;
}

/* Makes the procedure's signature the cure of the error in hand. */
static silt_status with_signature(const silt_procedure *procedure, silt_error *err) {
    SILT_LOCAL(silt_buf) list = {0};
    for (const silt_parameter *one = procedure->parameters; one->name; one++) {
        bool is_required = one->need == SILT_REQUIRED;
        silt_buf_printf(&list, "%s%s%s%s", list.size ? ", " : "", is_required ? "" : "[", one->name,
                        is_required ? "" : "]");
    }
    silt_error_cure(err, "the arguments are %s", silt_buf_text(&list));
    return SILT_EINVALID;
}

silt_status silt_invocation_query(const silt_invocation *call, const silt_environment *environment,
                                  const silt_ast_query *query, silt_iter **rows, silt_error *err) {
    silt_session *session = call->x->session;
    SILT_AUTO(silt_plan) plan = NULL;
    SILT_TRY(silt_plan_query(environment, query, NULL, &plan, err));
    silt_query_settings limits = {session->settings.threads, session->settings.memory_bytes,
                                  &session->interrupter, &session->spare_database};
    return silt_query_run(SILT_TAKE(plan), limits, rows, err);
}

/* NULL gives no column. */
static silt_status evaluate(const silt_invocation *call, silt_ast_expr *expr, silt_column **out,
                            silt_error *err) {
    if (expr->kind == SILT_AST_NULL) return SILT_OK;
    silt_execution *x = call->x;
    silt_ast_expr *row = &(silt_ast_expr){.at = expr->at, .args = {&expr, 1, 1}};
    silt_ast_query values = {
        .kind = SILT_QUERY_VALUES, .at = expr->at, .rows = {&row, 1, 1}, .limit = -1};
    SILT_AUTO(silt_iter) rows = NULL;
    SILT_AUTO(silt_batch) batch = NULL;
    x->at = SILT_LOCATED;
    SILT_TRY(silt_invocation_query(call, &x->environment, &values, &rows, err));
    x->at = expr->at;
    SILT_TRY(silt_iter_next(rows, &batch, err));
    if (!silt_column_is_null(batch->columns[0], 0)) *out = silt_column_ref(batch->columns[0]);
    return SILT_OK;
}

static bool suits(silt_parameter_kind kind, const silt_type *type) {
    if (kind == SILT_TAKES_BOOLEAN) return type->kind == SILT_BOOLEAN;
    bool is_number = kind == SILT_TAKES_INTEGER || kind == SILT_TAKES_COUNT;
    return is_number ? silt_type_is_integer(type) : silt_type_is_text(type);
}

static const char *spell(const silt_execution *x, const silt_column *value) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_value_print(value, 0, x->session->settings.zone, &text);
    return silt_arena_copy(x->arena, silt_buf_text(&text), text.size);
}

/* Digits in quotes would be a duration in milliseconds, but are more likely a snapshot's id. */
static bool skips(const silt_execution *x, const silt_parameter *parameter,
                  const silt_column *value) {
    if (parameter->need != SILT_SKIPPABLE || suits(parameter->kind, value->type)) return false;
    const char *text = spell(x, value);
    bool is_digits = silt_type_is_text(value->type) && !text[strspn(text, "0123456789")];
    return !is_digits && suits(parameter[1].kind, value->type);
}

static silt_status parse_time(const char *text, int64_t *out_ms, silt_error *err) {
    SILT_AUTO(silt_column) time = silt_column_new(silt_type_sized(SILT_TIMESTAMP_LTZ, 3), 1);
    SILT_TRY(silt_value_parse(time, silt_slice_of(text), silt_zone_local(), err));
    *out_ms = silt_floor_div((int64_t)silt_column_int(time, 0), 1000);
    return SILT_OK;
}

static silt_status convert(const silt_execution *x, silt_parameter_kind kind,
                           const silt_column *value, silt_argument *out, silt_error *err) {
    bool is_text = silt_type_is_text(value->type);
    if (is_text && silt_slice_trim(silt_column_bytes(value, 0)).size == 0) return SILT_OK;
    if (!suits(kind, value->type)) {
        const char *wanted = kind == SILT_TAKES_BOOLEAN                ? "TRUE or FALSE"
                             : suits(kind, silt_type_of(SILT_VARCHAR)) ? "a string"
                                                                       : "an integer";
        return silt_fail(err, SILT_EINVALID, "it must be %s, not %s", wanted,
                         silt_type_name(silt_type_with_nullable(value->type, true)));
    }
    out->text = spell(x, value);
    if (is_text && strlen(out->text) != silt_column_bytes(value, 0).size)
        return silt_fail(err, SILT_EINVALID, "it holds a NUL character");
    if (kind == SILT_TAKES_DURATION) return silt_parse_duration(out->text, &out->number, err);
    if (kind == SILT_TAKES_TIME) return parse_time(out->text, &out->number, err);
    if (!is_text) out->number = (int64_t)silt_column_int(value, 0);
    if (kind != SILT_TAKES_COUNT || out->number >= 1) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "it must be at least 1");
}

static silt_status find_named(const silt_invocation *call, silt_name name, size_t *out,
                              silt_error *err) {
    const silt_procedure *procedure = call->procedure;
    ssize_t index = find_parameter(procedure, name.text);
    call->x->at = name.at;
    *out = (size_t)index;
    if (index >= 0) return SILT_OK;
    silt_error_format(err, SILT_EINVALID, "sys.%s has no argument `%s`", procedure->name,
                      name.text);
    silt_suggestion near = {.typed = name.text};
    for (const silt_parameter *one = procedure->parameters; one->name; one++)
        silt_suggestion_offer(&near, one->name);
    if (!near.best) return with_signature(procedure, err);
    silt_error_cure(err, "did you mean `%s`?", near.best);
    return SILT_EINVALID;
}

silt_status silt_invocation_bind(silt_invocation *call, silt_error *err) {
    silt_execution *x = call->x;
    const silt_procedure *procedure = call->procedure;
    size_t at = x->at, index = 0;
    bool is_given[SILT_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < SILT_MAX_PARAMETERS; i++)
        call->arguments[i] = (silt_argument){NULL, SILT_UNSET, at};
    SILT_EACH(item, &x->statement->arguments) {
        x->at = item->expr->at;
        if (item->alias.text) SILT_TRY(find_named(call, item->alias, &index, err));
        const char *name = procedure->parameters[index].name;
        if (!name) {
            silt_error_format(err, SILT_EINVALID, "too many arguments for sys.%s", procedure->name);
            return with_signature(procedure, err);
        }
        if (is_given[index])
            return silt_fail(err, SILT_EINVALID, "the argument `%s` is given twice", name);
        SILT_AUTO(silt_column) value = NULL;
        SILT_TRY(evaluate(call, item->expr, &value, err));
        if (value && !item->alias.text && skips(x, &procedure->parameters[index], value)) index++;
        const silt_parameter *parameter = &procedure->parameters[index];
        call->arguments[index].at = item->expr->at;
        if (value) {
            SILT_TRY_CTX(convert(x, parameter->kind, value, &call->arguments[index], err), err,
                         "argument `%s`", parameter->name);
        }
        is_given[index++] = true;
    }
    for (size_t i = 0; procedure->parameters[i].name; i++) {
        if (call->arguments[i].text || procedure->parameters[i].need != SILT_REQUIRED) continue;
        x->at = call->arguments[i].at;
        silt_error_format(err, SILT_EINVALID, "sys.%s needs a value for `%s`", procedure->name,
                          procedure->parameters[i].name);
        return with_signature(procedure, err);
    }
    x->at = at;
    return SILT_OK;
}

static char *trimmed(const char *text, size_t size) {
    silt_slice slice = silt_slice_trim((silt_slice){text, size});
    return silt_strndup(slice.data, slice.size);
}

silt_status silt_parse_pairs(const char *text, silt_options *out, silt_error *err) {
    SILT_LOCAL(silt_strings) pairs = {0};
    if (text) silt_strings_split(&pairs, text, ',');
    SILT_EACH(pair, &pairs) {
        const char *equals = strchr(*pair, '=');
        if (!equals) {
            return silt_fail_cure(err, SILT_EINVALID, "write 'key=value,key=value'",
                                  "'%s' has no '='", *pair);
        }
        SILT_AUTO_FREE char *key = trimmed(*pair, (size_t)(equals - *pair));
        SILT_AUTO_FREE char *value = trimmed(equals + 1, strlen(equals + 1));
        silt_options_set(out, key, value);
    }
    return SILT_OK;
}

silt_table_path silt_invocation_table_path(const silt_invocation *call) {
    const char *text = call->arguments[0].text, *dot = strchr(text, '.');
    silt_names parts = {0};
    silt_error ignored;
    /* Paimon knows no quotes here, but a database's name may hold a dot. */
    if (*text == '`' &&
        silt_sql_parse_name(silt_slice_of(text), call->x->arena, &parts, &ignored) == SILT_OK &&
        parts.count <= 2) {
        silt_table_path path = silt_environment_path(&call->x->environment, &parts);
        path.catalog = call->catalog;
        return path;
    }
    if (!dot) return (silt_table_path){call->catalog, call->x->session->database, text};
    return (silt_table_path){call->catalog,
                             silt_arena_copy(call->x->arena, text, (size_t)(dot - text)), dot + 1};
}

silt_status silt_invocation_open(const silt_invocation *call, const silt_options *overrides,
                                 silt_table **out, silt_error *err) {
    size_t at = call->x->at;
    SILT_LOCAL(silt_options) options = {0};
    if (find_parameter(call->procedure, "options") >= 0) {
        silt_invocation_blame(call, "options");
        SILT_TRY(silt_parse_pairs(silt_invocation_argument(call, "options")->text, &options, err));
    }
    if (overrides) silt_options_set_all(&options, overrides);
    silt_table_path path = silt_invocation_table_path(call);
    silt_catalog *catalog = NULL;
    silt_invocation_blame(call, "table");
    SILT_TRY(silt_session_find_table(call->x->session, path, &catalog, err));
    call->x->at = at;
    return silt_catalog_open_table(catalog, path.database, path.table, &options, out, err);
}
