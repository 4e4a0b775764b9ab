/* The program's rows, straight into a table. */
#include "api/library/appender.h"
#include "table/writer.h"

typedef struct {
    silt_destination base;
    silt_table *table;
    silt_write_group *group;
    silt_writer *writer;
    silt_batch *pending; /* or NULL */
} table_destination;

static silt_status flush(table_destination *t, silt_error *err) {
    SILT_AUTO(silt_batch) batch = SILT_TAKE(t->pending);
    return batch ? silt_writer_write(t->writer, batch, err) : SILT_OK;
}

static silt_status write_rows(silt_destination *self, const silt_batch *rows, silt_error *err) {
    table_destination *t = (table_destination *)self;
    if (!t->pending) t->pending = silt_batch_new(self->row, rows->rows);
    silt_batch_add_range(t->pending, rows, 0, rows->rows);
    bool is_full =
        t->pending->rows >= SILT_BATCH_ROWS || silt_batch_memory(t->pending) >= SILT_BATCH_BYTES;
    return is_full ? flush(t, err) : SILT_OK;
}

static silt_status commit(silt_destination *self, silt_error *err) {
    table_destination *t = (table_destination *)self;
    SILT_TRY(flush(t, err));
    return silt_writer_commit(t->writer, (silt_commit_request){.finish_compaction = true}, err);
}

static void destroy(silt_destination *self) {
    table_destination *t = (table_destination *)self;
    silt_batch_free(t->pending);
    silt_writer_free(t->writer);
    silt_write_group_free(t->group);
    silt_table_free(t->table);
    free(t);
}

silt_status silt_destination_open_table(silt_session *session, const char *name,
                                        silt_destination **out, silt_error *err) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_AUTO(silt_write_group) group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    silt_writer *writer = NULL;
    SILT_TRY(silt_session_open_named(session, name, &table, err));
    SILT_TRY(silt_writer_open(table, group, &writer, err));
    const silt_schema *schema = silt_table_schema(table);
    table_destination *t = SILT_NEW(table_destination);
    t->base = (silt_destination){
        write_rows,  commit,
        commit,      destroy,
        schema->row, schema->primary_keys.count ? NULL : "the table has no primary key"};
    t->table = SILT_TAKE(table);
    t->group = SILT_TAKE(group);
    t->writer = writer;
    *out = &t->base;
    return SILT_OK;
}
