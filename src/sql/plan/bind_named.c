/* A name in FROM: a view, or a table with the columns and the watermark that it computes. */
#include "sql/plan/binder.h"

silt_node *silt_bind_named(silt_binder *b, const silt_ast_from *from, silt_table_path path) {
    return silt_bind_table(b, from, path);
}
