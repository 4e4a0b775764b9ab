/* The views and tables that a session keeps in memory. */
#include "sql/statement/statement.h"

static bool is_in(const silt_object *object, silt_table_path database) {
    return strcmp(object->path.database, database.database) == 0 &&
           strcmp(object->path.catalog, database.catalog) == 0;
}

silt_object *silt_session_object_of(const silt_session *session, silt_table_path path,
                                    bool is_temporary) {
    SILT_EACH(object, &session->objects) {
        if ((*object)->is_temporary == is_temporary &&
            strcmp((*object)->path.table, path.table) == 0 && is_in(*object, path)) {
            return *object;
        }
    }
    return NULL;
}

silt_object *silt_session_object(silt_session *session, silt_table_path path) {
    silt_object *object = silt_session_object_of(session, path, true);
    if (!object) object = silt_session_object_of(session, path, false);
    if (object) object->used_at = ++session->uses;
    return object;
}

void silt_session_put_object(silt_session *session, silt_table_path path, bool is_temporary,
                             const silt_definition *definition) {
    silt_object *object = SILT_NEW(silt_object);
    silt_arena *arena = &object->arena;
    object->path = (silt_table_path){silt_arena_text(arena, path.catalog),
                                     silt_arena_text(arena, path.database),
                                     silt_arena_text(arena, path.table)};
    object->is_temporary = is_temporary;
    object->definition = silt_definition_copy(arena, definition);
    silt_object *former = silt_session_object_of(session, path, is_temporary);
    if (former) silt_session_drop_object(session, former);
    SILT_PUSH(&session->objects, object);
}

void silt_session_drop_object(silt_session *session, silt_object *object) {
    silt_object **place = session->objects.items;
    while (*place != object) place++;
    *place = session->objects.items[--session->objects.count];
    silt_arena_clear(&object->arena);
    free(object);
}

void silt_session_object_names(const silt_session *session, silt_table_path database,
                               bool only_views, silt_strings *out) {
    SILT_EACH(object, &session->objects) {
        const char *name = (*object)->path.table;
        if (is_in(*object, database) && silt_strings_find(out, name) < 0 &&
            (!only_views || silt_definition_is_view(&(*object)->definition))) {
            silt_strings_add(out, name);
        }
    }
    silt_strings_sort(out);
}

const char *silt_object_kind(const silt_object *object) {
    if (silt_definition_is_view(&object->definition)) {
        return object->is_temporary ? "temporary view" : "view";
    }
    return object->is_temporary ? "temporary table" : "table";
}

silt_status silt_object_fail_exists(const silt_object *object, silt_error *err) {
    return silt_fail(err, SILT_EEXISTS, "the %s `%s` exists already", silt_object_kind(object),
                     object->path.table);
}
