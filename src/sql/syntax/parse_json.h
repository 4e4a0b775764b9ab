/* The arguments of the JSON functions that have clauses. Each clause becomes arguments too. */
#pragma once

#include "sql/syntax/parser.h"

/* The text and the path; for ON EMPTY and then ON ERROR, 1 if that is an ERROR and else 0, and the
 * value to give; and for JSON_QUERY 0, 1 or 2 for no wrapper, a conditional one or an unconditional
 * one. The call's `type` is what it returns. */
void silt_parse_json_exists(silt_parser *p, silt_ast_expr *call);
void silt_parse_json_value(silt_parser *p, silt_ast_expr *call);
void silt_parse_json_query(silt_parser *p, silt_ast_expr *call);

/* The values, or each key and its value; then 1 for ABSENT ON NULL, and else 0. */
void silt_parse_json_array(silt_parser *p, silt_ast_expr *call);
void silt_parse_json_object(silt_parser *p, silt_ast_expr *call);
