/* A relation as a DuckDB table function. Each of DuckDB's threads takes one split after another,
 * and reads only the columns that the query uses.
 *
 * DuckDB always asks for some column, the first if it needs none. So the first is a dummy, and
 * COUNT(*) decodes nothing. */
#include "sql/duck/bridge.h"
#include "store/retry.h"

typedef struct {
    silt_bridge *bridge;
    const silt_relation *relation;
} source;

/* One pass over the relation; a query may make several. */
typedef struct {
    source source;
    SILT_VEC(size_t) columns;
    size_t dummy; /* its place among the outputs, or SIZE_MAX */
    atomic_size_t next_split;
} pass;

typedef struct {
    silt_iter *split;
    silt_batch *batch;
    size_t row;
} reader;

static void add_column(duck_bind_info info, size_t index, const silt_type *type) {
    SILT_AUTO_FREE char *name = silt_sprintf("k%zu", index);
    duck_type held = silt_duck_type_new(type);
    silt_duck.bind_add_result_column(info, name, held);
    silt_duck.destroy_logical_type(&held);
}

static void describe(duck_bind_info info) {
    const silt_relation *relation = ((const source *)silt_duck.bind_get_extra_info(info))->relation;
    add_column(info, 0, silt_type_of(SILT_BOOLEAN));
    for (size_t i = 0; i < relation->row->field_count; i++) {
        add_column(info, i + 1, relation->row->fields[i].type);
    }
    silt_duck.bind_set_cardinality(info, (uint64_t)silt_relation_row_estimate(relation), false);
}

static void pass_free(void *data) {
    pass *p = data;
    SILT_VEC_CLEAR(&p->columns);
    free(p);
}

static void start_pass(duck_init_info info) {
    pass *p = SILT_NEW(pass);
    p->source = *(const source *)silt_duck.init_get_extra_info(info);
    p->dummy = SIZE_MAX;
    for (size_t i = 0; i < silt_duck.init_get_column_count(info); i++) {
        size_t column = silt_duck.init_get_column_index(info, i);
        if (column == 0 || column > p->source.relation->row->field_count) {
            p->dummy = i;
        } else {
            SILT_PUSH(&p->columns, column - 1);
        }
    }
    size_t splits = silt_relation_split_count(p->source.relation);
    silt_duck.init_set_max_threads(info, SILT_MAX(splits, 1));
    silt_duck.init_set_init_data(info, p, pass_free);
}

static void reader_free(void *data) {
    reader *r = data;
    silt_batch_free(r->batch);
    silt_iter_free(r->split);
    free(r);
}

static void start_reader(duck_init_info info) {
    silt_duck.init_set_init_data(info, SILT_NEW(reader), reader_free);
}

/* Leaves a batch with rows to give, or none once the splits have run out. */
static silt_status refill(pass *p, reader *r, silt_error *err) {
    const silt_relation *relation = p->source.relation;
    SILT_WAIT_UNLESS(&p->source.bridge->interrupter->requested);
    while (!r->batch || r->row == r->batch->rows) {
        SILT_TRY(silt_interrupter_check(p->source.bridge->interrupter, err));
        silt_batch_free(SILT_TAKE(r->batch));
        r->row = 0;
        if (!r->split) {
            size_t split = atomic_fetch_add(&p->next_split, 1);
            if (split >= silt_relation_split_count(relation)) break;
            SILT_TRY(silt_relation_read(relation, split, p->columns.items, p->columns.count,
                                        &r->split, err));
        }
        SILT_TRY(silt_iter_next(r->split, &r->batch, err));
        if (!r->batch) silt_iter_free(SILT_TAKE(r->split));
    }
    return SILT_OK;
}

static void read_chunk(duck_call_info info, duck_chunk chunk) {
    pass *p = silt_duck.function_get_init_data(info);
    reader *r = silt_duck.function_get_local_init_data(info);
    silt_error err;
    const silt_log_listener *own = silt_log_listen(p->source.bridge->listener);
    silt_status status = refill(p, r, &err);
    silt_log_listen(own);
    if (status != SILT_OK) {
        silt_bridge_fail(p->source.bridge, &err);
        silt_duck.function_set_error(info, SILT_BRIDGE_FAILURE);
        return;
    }
    size_t count = r->batch ? SILT_MIN(r->batch->rows - r->row, silt_duck.vector_size()) : 0;
    for (size_t i = 0; count && i < p->columns.count; i++) {
        silt_duck_export(r->batch->columns[i], r->row, count,
                         silt_duck.data_chunk_get_vector(chunk, i + (i >= p->dummy)));
    }
    if (p->dummy != SIZE_MAX) {
        memset(silt_duck.vector_get_data(silt_duck.data_chunk_get_vector(chunk, p->dummy)), 0,
               count);
    }
    r->row += count;
    silt_duck.data_chunk_set_size(chunk, count);
}

void silt_bridge_add_relation(silt_bridge *bridge, duck_connection connection, size_t index) {
    source *s = SILT_NEW(source);
    *s = (source){bridge, &bridge->plan->relations.items[index]};
    SILT_AUTO_FREE char *name = silt_sprintf("silt_relation_%zu_%zu", bridge->number, index);
    duck_table_function function = silt_duck.create_table_function();
    silt_duck.table_function_set_name(function, name);
    silt_duck.table_function_set_extra_info(function, s, free);
    silt_duck.table_function_set_bind(function, describe);
    silt_duck.table_function_set_init(function, start_pass);
    silt_duck.table_function_set_local_init(function, start_reader);
    silt_duck.table_function_set_function(function, read_chunk);
    silt_duck.table_function_supports_projection_pushdown(function, true);
    /* If this fails, so does the query that calls it. */
    silt_duck.register_table_function(connection, function);
    silt_duck.destroy_table_function(&function);
}
