/* What the binder's files for named things share. */
#pragma once

#include "sql/plan/binder.h"
#include "sql/plan/named.h"

/* bind_named.c */

/* Says in which definition a new error is, unless one inside it has been named. */
void silt_bind_blame(silt_binder *b, bool had_failed, const char *what, const char *name);
const silt_plan_column *silt_node_find_column(const silt_node *node,
                                              const char *name); /* or NULL */

/* A Paimon table's columns with those that it computes, from a scan of the stored ones. */
silt_node *silt_bind_computed(silt_binder *b, const silt_table *table, const silt_type *row,
                              silt_node *scan, size_t at);

/* bind_view.c */

silt_node *silt_bind_view(silt_binder *b, const silt_ast_from *from, silt_table_path path,
                          const silt_definition *view);
void silt_resolve_view(silt_binder *b, silt_table_path path, size_t at, silt_arena *arena,
                       silt_definition *view);

/* Records what a table's name leaves out, if it is in the query of a view that is being made. */
void silt_bind_note_name(silt_binder *b, const silt_names *name, silt_table_path path);
