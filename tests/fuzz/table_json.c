/* A table's JSON files. Input: a byte that names the kind, and the file or a type's name. */
#include "fuzz.h"
#include "sql/plan/named.h"
#include "table/meta/snapshot.h"

static void check_schema(silt_slice text) {
    SILT_LOCAL(silt_schema) schema = {0};
    SILT_LOCAL(silt_schema) again = {0};
    SILT_LOCAL(silt_buf) printed = {0};
    if (!accepted(silt_schema_parse(text, &schema, &err))) return;
    MUST(silt_schema_print(&schema, &printed, &err));
    MUST(silt_schema_parse(silt_buf_slice(&printed), &again, &err));
    SILT_ASSERT(again.row == schema.row && again.highest_field_id == schema.highest_field_id);

    SILT_LOCAL(silt_arena) arena = {0};
    silt_definition_of_schema(&arena, &schema, schema.row);
    SILT_AUTO(silt_store) store = memory_store_new();
    SILT_AUTO(silt_table) table = NULL;
    put_file(store, "t/schema/schema-0", text);
    if (!accepted(silt_table_open(store, "t", "t", NULL, &table, &err))) return;
    silt_alteration addition = {SILT_ADD_COLUMN, "added", .type = silt_type_of(SILT_INT)};
    accepted(silt_table_alter(table, &addition, 1, &err));
    MUST(silt_table_refresh(table, &err)); /* whatever became of that */
}

static void check_snapshot(silt_slice text) {
    SILT_AUTO(silt_store) store = memory_store_new();
    silt_layout layout = *sample_layout();
    layout.store = store;
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    SILT_LOCAL(silt_tags) tags = {0};
    SILT_LOCAL(silt_consumers) consumers = {0};
    put_file(store, "t/snapshot/snapshot-1", text);
    put_file(store, "t/snapshot/LATEST", text);
    put_file(store, "t/tag/tag-a", text);
    put_file(store, "t/consumer/consumer-a", text);
    if (accepted(silt_snapshot_read_latest(&layout, &snapshot, &err)))
        SILT_ASSERT(snapshot.id == 1 && snapshot.base.name && snapshot.delta.name);
    accepted(silt_tags_read(&layout, &tags, &err));
    SILT_AUTO(json_t) json = NULL;
    /* One that is not JSON would be waited for, as it may be half written. */
    if (accepted(silt_json_parse(text, &json, &err)))
        accepted(silt_consumers_read(&layout, &consumers, &err));
}

static void check_type_name(const char *name) {
    const silt_type *type = NULL, *again = NULL;
    if (!accepted(silt_type_parse(name, &type, &err))) return;
    MUST(silt_type_parse(silt_type_name(type), &again, &err));
    SILT_ASSERT(again == type);
}

void fuzz_table_json(silt_slice input) {
    switch (fuzz_byte(&input)) {
    case 'c': check_schema(fuzz_part(&input)); break;
    case 's': check_snapshot(input); break;
    case 't': check_type_name(fuzz_text(&input)); break;
    default: break;
    }
}
