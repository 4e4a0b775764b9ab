/* One MySQL table of a supply: where it stands, and how its rows become the declared ones. */
#pragma once

#include "base/map.h"
#include "base/tally.h"
#include "source/declared.h"
#include "source/supply.h"

/* What all parts are read as. */
typedef struct {
    silt_declaration declared;
    SILT_VEC(size_t) columns; /* those that were asked for */
    const silt_type *row;     /* of those */
    const silt_zone *zone;
    bool appends; /* rows have no keys, and no kinds of change */
} silt_part_format;

typedef struct {
    const char *name;
    silt_stream shape;
    SILT_VEC(ssize_t) sources; /* for each column asked for, the stream's or -1 */
    const silt_type *key_type;
    silt_tally occurrences; /* if it has no key */

    silt_stream_mark mark; /* its last; without a position, it has to be read whole */
    bool has_rows;         /* the reader may hold some */
    bool is_copying;       /* from COPY to COPIED */
    bool is_loose;         /* something has been given since its mark */
    bool is_void;          /* it awaits a RESTART, and gives nothing until then */
    bool is_gone;
} silt_part;

typedef silt_map silt_parts; /* by name */

void silt_parts_clear(silt_parts *parts);
silt_part *silt_parts_get(silt_parts *parts, const char *name); /* added if it is new */

/* A position of the supply: the mark of every part. */
json_t *silt_parts_save(const silt_parts *parts);
SILT_CHECKED silt_status silt_parts_restore(silt_parts *parts, const json_t *position,
                                            silt_error *err);

/* Takes the shape. Sets `*stale` to why the rows so far no longer hold, if they do not. */
SILT_CHECKED silt_status silt_part_reshape(silt_part *part, const silt_part_format *format,
                                           silt_stream *shape, const char **stale, silt_error *err);

/* Fills `rows` and `keys`. SILT_ENOTFOUND: it has no key, and a row that is deleted never came. */
SILT_CHECKED silt_status silt_part_convert(silt_part *part, const silt_part_format *format,
                                           const silt_event *event, silt_step *out,
                                           silt_error *err);
