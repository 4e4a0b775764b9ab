/* Types and rows in the JSON of Flink's SQL Gateway REST protocol, for either end of it.
 *
 * A page of results can be fetched in two row formats, and neither is whole. PLAIN_TEXT spells a
 * nested value as [a, b], so that the ends of its strings are lost. JSON cuts TIME to seconds,
 * moves TIMESTAMP_LTZ to the session's zone except in a ROW, reorders maps, and fails on a map
 * whose keys are no strings. So values are read from the first, and the second delimits strings. */
#pragma once

#include "base/zone.h"
#include "column/batch.h"
#include "format/text/json_tape.h"
#include "sql/session.h"

#define SILT_WIRE_PRODUCT "Silt" /* in the "info" of `silt serve` */

typedef enum { SILT_WIRE_PLAIN_TEXT, SILT_WIRE_JSON } silt_wire_format;

extern const char *const silt_wire_format_names[2];
extern const char *const silt_wire_kind_names[SILT_ROW + 1];
extern const char *const silt_wire_change_names[SILT_DELETE + 1];
extern const char *const silt_wire_count_names[3]; /* from SILT_RESULT_INSERTED on */

/* The answer to a fetch. */
typedef struct {
    bool is_ready, is_last;
    bool is_query;
    bool has_content;              /* rather than the one row "OK" */
    char job_id[SILT_JOB_ID_SIZE]; /* or empty */
    const silt_json_token *columns, *rows;

    /* Only `silt serve` sends these. */
    silt_strings warnings;
    bool is_stream, is_text;
    silt_result_kind count_kind; /* SILT_RESULT_DONE without a count */
    int64_t changed_rows;

    silt_buf body;
    silt_json_tape tape;
} silt_wire_page;

/* Takes the body. Fails with SILT_ECORRUPT, as all reading does. */
SILT_CHECKED silt_status silt_wire_read_page(silt_buf *body, silt_wire_page *out, silt_error *err);
void silt_wire_page_clear(silt_wire_page *page);

static inline bool silt_wire_page_has_rows(const silt_wire_page *page) {
    return page->is_ready && page->rows->span > 1;
}

typedef struct {
    /* What Silt has no type for, such as an interval or a VARIANT, is a STRING. */
    const silt_type *row;
    bool needs_json;
    bool is_query;
    /* The first of the nested columns that are a STRING for want of JSON; or NULL. */
    const char *flattened;
} silt_wire_schema;

SILT_CHECKED silt_status silt_wire_read_schema(const silt_wire_page *page, silt_wire_schema *out,
                                               silt_error *err);

/* From one page in both formats; `json` is looked at if the schema needs it. A TIMESTAMP_LTZ comes
 * as a wall clock, which is taken to be that of `zone`. */
SILT_CHECKED silt_status silt_wire_read_rows(const silt_wire_schema *schema,
                                             const silt_wire_page *plain,
                                             const silt_wire_page *json, const silt_zone *zone,
                                             silt_batch **out, silt_error *err);

/* The member "results" of a page. In JSON every TIMESTAMP_LTZ is in `zone`. A map whose keys are no
 * strings, on which Flink fails, is an array of [key, value], and its type says "asPairs". */
void silt_wire_print_results(const silt_batch *rows, silt_wire_format format, const silt_zone *zone,
                             silt_buf *out);
