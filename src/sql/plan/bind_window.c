/* Windows of time. */
#include "sql/plan/binder.h"

silt_expr *silt_bind_window_call(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    (void)b, (void)scope, (void)ast;
    return NULL;
}
