/* What the parts of a running query share: its SQL, and the functions of Silt's that the SQL
 * calls. */
#pragma once

#include "base/log.h"
#include "base/map.h"
#include "sql/duck/guard.h"
#include "sql/duck/query.h"
#include "sql/duck/vector.h"

/* DuckDB passes on only a text, so a callback that fails says this and leaves its error here. */
#define SILT_BRIDGE_FAILURE "silt callback failed"

typedef struct {
    const silt_plan *plan;
    size_t number; /* among the queries of its database */
    silt_interrupter *interrupter;
    const silt_log_listener *listener; /* the statement's, for DuckDB's own threads */
    pthread_mutex_t lock;
    silt_error error;
} silt_bridge;

void silt_bridge_fail(silt_bridge *bridge, const silt_error *err);

/* The SQL holds no name and no unchecked text of the user's: column n is cn, relation n is the
 * table function silt_relation_q_n, and kernels[n], a call or a cast, is the function
 * silt_kernel_q_n, where q is the query's number. */
typedef struct {
    size_t number;
    silt_buf sql;
    SILT_VEC(const silt_expr *) kernels;
    silt_map signatures; /* of the kernels */
    silt_guards guards;
    bool keeps_join_order; /* below a condition that fails on rows which a join may remove */
} silt_translation;

SILT_CHECKED silt_status silt_translate(const silt_plan *plan, silt_translation *out,
                                        silt_error *err);
void silt_translation_clear(silt_translation *translation);

void silt_translate_node(silt_translation *t, const silt_node *node);
void silt_translate_expr(silt_translation *t, const silt_expr *expr);
void silt_translate_exprs(silt_translation *t, const silt_expr *const *exprs, size_t count,
                          const char *separator);
void silt_translate_order(silt_translation *t, const silt_sort_keys *order);

#define SILT_MAX_TRANSLATION_BYTES (16 * SILT_SQL_MAX_STATEMENT_BYTES)

void silt_bridge_add_relation(silt_bridge *bridge, duck_connection connection, size_t index);
void silt_bridge_add_kernel(silt_bridge *bridge, duck_connection connection, size_t index,
                            const silt_expr *expr);
