/* The program's rows, straight into a table. */
#include "api/library/appender.h"
#include "table/writer.h"

typedef struct {
    silt_destination base;
    silt_table *table;
    silt_write_group *group;
    silt_writer *writer;
} table_destination;

static silt_status write_rows(silt_destination *self, const silt_batch *rows, silt_error *err) {
    return silt_writer_write(((table_destination *)self)->writer, rows, err);
}

static silt_status commit(silt_destination *self, silt_error *err) {
    silt_commit_request request = {.finish_compaction = true};
    return silt_writer_commit(((table_destination *)self)->writer, request, err);
}

static void destroy(silt_destination *self) {
    table_destination *t = (table_destination *)self;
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
        write_rows, commit,      commit,
        destroy,    schema->row, schema->primary_keys.count ? NULL : "the table has no primary key",
        true};
    t->table = SILT_TAKE(table);
    t->group = SILT_TAKE(group);
    t->writer = writer;
    *out = &t->base;
    return SILT_OK;
}
