/* Finds a file's header by the names of the table's columns. A header is proof of more than itself:
 * of the delimiter, of the columns' order, of spaces after delimiters, and of a title above it.
 * Without one, only a delimiter is inferred, where commas cannot be it. */
#include <ctype.h>

#include "base/map.h"
#include "format/text/cell.h"
#include "format/text/csv.h"

enum { MAX_TITLE_ROWS = 20 };
#define NOWHERE SIZE_MAX

const char *const silt_csv_usual_delimiters[] = {";", "\t", "|", NULL};

typedef struct {
    silt_csv_reader *csv;
    const silt_type *row;
    silt_map exact, loose; /* from names to the columns' entries in `places` */
    silt_buf key;
    silt_record_place top;

    /* Of the current record */
    size_t named, filled, width;
    const char *repeated; /* a column that it names twice */
} search;

static void search_clear(search *s) {
    silt_map_clear(&s->exact);
    silt_map_clear(&s->loose);
    silt_buf_clear(&s->key);
}

/* So that "Order Date" is order_date. */
static silt_slice loosen(silt_slice name, silt_buf *key) {
    key->size = 0;
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (c == ' ' || c == '_' || c == '-') continue;
        silt_buf_add_char(key, (char)(c < 0 ? c : tolower(c)));
    }
    return silt_buf_slice(key);
}

static void match_names(search *s) {
    silt_csv_reader *csv = s->csv;
    for (size_t i = 0; i < s->row->field_count; i++) csv->places[i] = NOWHERE;
    s->named = s->filled = s->width = 0;
    s->repeated = NULL;
    for (int is_loose = 0; is_loose < 2; is_loose++) {
        for (size_t i = 0; i < csv->cells.count; i++) {
            silt_slice name = silt_slice_trim(silt_csv_text(csv, &csv->cells.items[i]));
            if (!name.size) continue;
            s->filled += !is_loose;
            s->width = i + 1;
            size_t *place = silt_map_get(&s->exact, name);
            if (is_loose) place = place ? NULL : silt_map_get(&s->loose, loosen(name, &s->key));
            if (!place) continue;
            if (*place == NOWHERE) {
                *place = i;
                s->named++;
            } else if (!is_loose) {
                s->repeated = s->row->fields[place - csv->places].name;
            }
        }
    }
}

static silt_status rewind_to_top(search *s, silt_error *err) {
    s->csv->reader.records.place = s->top;
    return silt_window_seek(&s->csv->reader.window, s->top.offset, err);
}

/* Makes the next record with any text the current one; `filled` is 0 at the end. */
static silt_status next_record(search *s, silt_error *err) {
    s->named = s->filled = 0;
    while (!s->filled && !silt_window_has_ended(&s->csv->reader.window)) {
        SILT_TRY(silt_csv_split(s->csv, err));
        match_names(s);
        if (s->csv->flaw) s->filled = 1;
    }
    return SILT_OK;
}

/* Looks for a record that names every column. If `found`, it is the current one. */
static silt_status find_header(search *s, bool *found, size_t *most_above, silt_error *err) {
    SILT_TRY(rewind_to_top(s, err));
    *most_above = 0;
    /* One name proves too little to pass over anything for it. */
    for (int i = 0; i <= (s->row->field_count > 1 ? MAX_TITLE_ROWS : 0); i++) {
        SILT_TRY(next_record(s, err));
        *found = s->named == s->row->field_count;
        if (*found || !s->filled) break;
        *most_above = SILT_MAX(*most_above, s->filled);
    }
    return SILT_OK;
}

static void place_in_order(search *s) {
    s->csv->width = s->row->field_count;
    for (size_t i = 0; i < s->row->field_count; i++) s->csv->places[i] = i;
}

static void take_header(search *s) {
    silt_csv_reader *csv = s->csv;
    csv->has_header = true;
    csv->width = s->width;
    csv->trims = s->width > 1;
    for (size_t i = 1; i < s->width; i++) csv->trims &= csv->cells.items[i].is_indented;
}

static silt_status take_whole_header(search *s, size_t most_above, silt_error *err) {
    silt_text_reader *reader = &s->csv->reader;
    if (s->repeated) {
        return silt_fail_cure(err, SILT_EINVALID, "rename one of the two",
                              "the header names the column `%s` twice", s->repeated);
    }
    if (most_above >= s->filled) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "remove the header or the lines above it; or, if all of it is data, "
                              "set 'csv.include-header' = 'false'",
                              "it is a header, but the lines above it may be data");
    }
    if (most_above) {
        silt_text_warn(reader, SILT_NOTE_TITLE,
                       "this is the header, so the lines above it are passed over as a title");
    } else if (s->width == 1 && silt_type_is_text(s->row->fields[0].type) &&
               reader->format->csv.has_header == SILT_UNSTATED) {
        silt_text_warn(reader, SILT_NOTE_HEADER,
                       "this is the column's name, and is passed over as a header; set "
                       "'csv.include-header' to 'false' if it is data, or else to 'true'");
    }
    take_header(s);
    return SILT_OK;
}

/* For a first record that names only some of the columns, or none. */
static silt_status judge_first_record(search *s, silt_error *err) {
    silt_csv_reader *csv = s->csv;
    size_t count = s->row->field_count, missing = count;
    bool is_stated = csv->reader.format->csv.has_header == SILT_STATED_TRUE;
    bool is_in_order = s->width == count, is_header = s->named > 1 && 2 * s->named >= count;
    for (size_t i = count; i-- > 0;) {
        if (csv->places[i] == NOWHERE) {
            missing = i;
        } else {
            is_in_order &= csv->places[i] == i;
            is_header |= csv->places[i] == i && s->row->fields[i].type->storage < SILT_BYTES;
        }
    }
    if (!s->filled || (!is_header && !is_stated)) {
        csv->trims = false;
        place_in_order(s);
        return rewind_to_top(s, err);
    }
    if (missing == count) missing = 0;
    const char *name = s->row->fields[missing].name;
    if (!is_in_order && s->named) {
        SILT_AUTO_FREE char *shown = silt_cell_excerpt(csv->text);
        return silt_fail_cure(err, SILT_EINVALID,
                              "name the table's columns as the header does; or, if the line is "
                              "data, set 'csv.include-header' = 'false'",
                              "the header %s lacks the column `%s`", shown, name);
    }
    if (!is_stated) {
        silt_text_warn(&csv->reader, SILT_NOTE_HEADER,
                       "this is passed over as a header, although it has another name for the "
                       "column `%s`; set 'csv.include-header' to 'true', or to 'false' if it is "
                       "data",
                       name);
    }
    take_header(s);
    place_in_order(s);
    return SILT_OK;
}

/* How many of the first records have a cell for each column, and how many have not. */
static silt_status count_fitting(search *s, size_t *fitting, size_t *others, silt_error *err) {
    SILT_TRY(rewind_to_top(s, err));
    *fitting = *others = 0;
    for (int i = 0; i < MAX_TITLE_ROWS; i++) {
        SILT_TRY(next_record(s, err));
        if (!s->filled) break;
        size_t count = s->row->field_count;
        ++*(s->csv->cells.count >= count && s->width <= count ? fitting : others);
    }
    return SILT_OK;
}

/* If commas fit none of the first records, takes the one delimiter that fits them all. */
static silt_status infer_delimiter(search *s, silt_error *err) {
    size_t fitting = 0, others = 0, candidates = 0;
    const char *chosen = NULL;
    silt_csv_use_delimiter(s->csv, ",");
    SILT_TRY(count_fitting(s, &fitting, &others, err));
    if (fitting || !others) return SILT_OK;
    for (const char *const *other = silt_csv_usual_delimiters; *other; other++) {
        silt_csv_use_delimiter(s->csv, *other);
        if (count_fitting(s, &fitting, &others, err) != SILT_OK || !fitting || others) continue;
        chosen = *other;
        candidates++;
    }
    silt_csv_use_delimiter(s->csv, candidates == 1 ? chosen : ",");
    if (candidates != 1) return SILT_OK;
    s->csv->reader.line = 1;
    silt_text_warn(&s->csv->reader, SILT_NOTE_DELIMITER,
                   "commas do not divide this into the table's columns, so the file is read with "
                   "'csv.field-delimiter' = '%s'",
                   *chosen == '\t' ? "\\t" : chosen);
    return SILT_OK;
}

/* Excel's "sep=;" */
static silt_status read_delimiter_line(search *s, bool *is_settled, silt_error *err) {
    silt_text_reader *reader = &s->csv->reader;
    const char *p = reader->window.at;
    if (reader->window.end - p < 6 || memcmp(p, "sep=", 4) != 0 || !silt_is_line_end(p[5]) ||
        !p[4] || !strchr(",;|\t", p[4])) {
        return SILT_OK;
    }
    if (!*is_settled) silt_csv_use_delimiter(s->csv, (char[]){p[4], 0});
    *is_settled = true;
    reader->records.place.lines++;
    silt_slice line;
    return silt_window_take_line(&reader->window, &line, err);
}

static silt_status look_for_header(search *s, silt_error *err) {
    silt_csv_reader *csv = s->csv;
    bool is_settled = csv->reader.format->csv.delimiter[0], found = false;
    SILT_TRY(read_delimiter_line(s, &is_settled, err));
    s->top = csv->reader.records.place;
    s->top.offset = silt_window_offset(&csv->reader.window);
    for (size_t i = 0; i < s->row->field_count; i++) {
        silt_slice name = silt_slice_of(s->row->fields[i].name);
        silt_map_put(&s->exact, name, &csv->places[i]);
        if (loosen(name, &s->key).size) {
            silt_map_put(&s->loose, silt_buf_slice(&s->key), &csv->places[i]);
        }
    }
    csv->trims = true;
    size_t most_above = 0;
    SILT_TRY(find_header(s, &found, &most_above, err));
    if (!is_settled && s->row->field_count > 1) {
        for (const char *const *other = silt_csv_usual_delimiters; !found && *other; other++) {
            silt_csv_use_delimiter(csv, *other);
            if (find_header(s, &found, &most_above, err) != SILT_OK) found = false;
        }
        if (!found) SILT_TRY(infer_delimiter(s, err));
    }
    if (found) return take_whole_header(s, most_above, err);
    SILT_TRY(rewind_to_top(s, err));
    SILT_TRY(next_record(s, err));
    return judge_first_record(s, err);
}

silt_status silt_csv_read_top(silt_csv_reader *csv, silt_error *err) {
    const silt_csv_style *style = &csv->reader.format->csv;
    SILT_LOCAL(search) s = {.csv = csv, .row = csv->reader.format->row};
    csv->places = SILT_NEW_ARRAY(size_t, s.row->field_count);
    silt_csv_use_delimiter(csv, style->delimiter[0] ? style->delimiter : ",");
    place_in_order(&s);
    /* Flink writes no header, and Silt none unless it is told to. */
    bool may_have_one = style->has_header == SILT_UNSTATED
                            ? csv->reader.request.author == SILT_BY_ANYONE
                            : style->has_header == SILT_STATED_TRUE;
    if (may_have_one) SILT_TRY(look_for_header(&s, err));
    if (style->trims != SILT_UNSTATED) csv->trims = style->trims == SILT_STATED_TRUE;
    return SILT_OK;
}
