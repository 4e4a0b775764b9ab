/* The paths of Flink's JSON functions: an optional `lax` or `strict`, and then JsonPath's $, .name,
 * ['name'], [n], [n, m], [from:to], * and .., filters such as [?(@.n > 1)], and .length(). */
#pragma once

#include "sql/function/json_document.h"

typedef struct silt_json_path silt_json_path;

/* Fails for what JsonPath has beyond those. A malformed path is one that finds nothing. */
SILT_CHECKED silt_status silt_json_path_compile(silt_slice text, silt_json_path **out,
                                                silt_error *err);
void silt_json_path_free(silt_json_path *path);

typedef enum { SILT_JSON_FOUND, SILT_JSON_EMPTY, SILT_JSON_FAILED } silt_json_outcome;

/* A path that can lead to several values finds an array of them. The path lends the value until
 * its next use. */
silt_json_outcome silt_json_path_find(silt_json_path *path, silt_slice json,
                                      const silt_json_node **value);

/* What it means that the value is of the wrong kind: EMPTY if the path is lax, and else FAILED. */
silt_json_outcome silt_json_path_miss(const silt_json_path *path);
