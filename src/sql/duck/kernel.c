/* Silt's kernels and casts as DuckDB scalar functions. */
#include "base/thread.h"
#include "sql/duck/bridge.h"

typedef struct {
    silt_bridge *bridge;
    const silt_expr *expr;
} site;

static silt_status compute(const site *s, duck_chunk input, duck_vector output, silt_error *err) {
    const silt_expr *expr = s->expr;
    size_t rows = silt_duck.data_chunk_get_size(input), count = expr->args.count;
    SILT_AUTO_FREE silt_column **args = SILT_NEW_ARRAY(silt_column *, count);
    for (size_t i = 0; i < count; i++) {
        args[i] = silt_duck_import(silt_duck.data_chunk_get_vector(input, i),
                                   expr->args.items[i]->type, rows);
    }
    const silt_zone *zone = s->bridge->plan->zone;
    silt_call call = {expr->function, (const silt_column *const *)args, count, rows, zone, NULL};
    SILT_AUTO(silt_column) result = NULL;
    silt_status status = expr->function
                             ? silt_function_run(&call, expr->type, &result, err)
                             : silt_sql_cast(args[0], expr->type, expr->mode, zone, &result, err);
    for (size_t i = 0; i < count; i++) silt_column_free(args[i]);
    if (status == SILT_OK) silt_duck_export(result, 0, rows, output);
    return status;
}

static void run(duck_call_info info, duck_chunk input, duck_vector output) {
    const site *s = silt_duck.scalar_function_get_extra_info(info);
    silt_error err;
    locale_t programs = uselocale(silt_plain_locale()); /* this may be a thread of DuckDB's */
    silt_status status = compute(s, input, output, &err);
    uselocale(programs);
    if (status == SILT_OK) return;
    silt_bridge_fail(s->bridge, &err);
    silt_duck.scalar_function_set_error(info, SILT_BRIDGE_FAILURE);
}

void silt_bridge_add_kernel(silt_bridge *bridge, duck_connection connection, size_t index,
                            const silt_expr *expr) {
    site *s = SILT_NEW(site);
    *s = (site){bridge, expr};
    SILT_AUTO_FREE char *name = silt_sprintf("silt_kernel_%zu_%zu", bridge->number, index);
    duck_scalar_function function = silt_duck.create_scalar_function();
    silt_duck.scalar_function_set_name(function, name);
    silt_duck.scalar_function_set_extra_info(function, s, free);
    silt_duck.scalar_function_set_function(function, run);
    if (expr->function && expr->function->is_random) {
        silt_duck.scalar_function_set_volatile(function);
    }
    if (expr->function && expr->function->takes_nulls) {
        silt_duck.scalar_function_set_special_handling(function);
    }
    SILT_EACH(arg, &expr->args) {
        duck_type parameter = silt_duck_type_new((*arg)->type);
        silt_duck.scalar_function_add_parameter(function, parameter);
        silt_duck.destroy_logical_type(&parameter);
    }
    duck_type result = silt_duck_type_new(expr->type);
    silt_duck.scalar_function_set_return_type(function, result);
    silt_duck.destroy_logical_type(&result);
    /* If this fails, so does the query that calls it. */
    silt_duck.register_scalar_function(connection, function);
    silt_duck.destroy_scalar_function(&function);
}
