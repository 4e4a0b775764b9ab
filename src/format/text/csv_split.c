/* RFC 4180, with Flink's escape character and comments. As there, a quote is special only at the
 * start of a cell. */
#include "format/text/csv.h"

enum { MAX_CELLS = 100000 };

typedef enum { WHOLE, CUT_OFF, MALFORMED } outcome;

void silt_csv_use_delimiter(silt_csv_reader *csv, const char *delimiter) {
    const silt_csv_style *style = &csv->reader.format->csv;
    csv->delimiter_size = strlen(delimiter);
    memmove(csv->delimiter, delimiter, csv->delimiter_size + 1);
    for (size_t i = 0; i < SILT_COUNT(csv->ends_plain); i++) {
        char c = (char)i;
        bool is_special = silt_is_line_end(c) || (c && c == style->escape);
        csv->ends_plain[i] = is_special || c == csv->delimiter[0];
        csv->ends_quoted[i] = is_special || (c && c == style->quote);
    }
}

static inline bool is_delimiter(const silt_csv_reader *csv, const char *p) {
    return *p == csv->delimiter[0] &&
           (csv->delimiter_size == 1 ||
            ((size_t)(csv->reader.window.end - p) >= csv->delimiter_size &&
             memcmp(p, csv->delimiter, csv->delimiter_size) == 0));
}

static bool is_space(const silt_csv_reader *csv, char c) {
    return (c == ' ' || c == '\t') && c != csv->delimiter[0];
}

static const char *pass_spaces(const silt_csv_reader *csv, const char *p) {
    while (is_space(csv, *p)) p++;
    return p;
}

/* The high bit of the first byte of `word` that is `c`; later bits mean nothing. */
static inline uint64_t first_match(uint64_t word, char c) {
    const uint64_t ones = UINT64_MAX / 0xff;
    word ^= ones * (uint8_t)c;
    return (word - ones) & ~word & ones << 7;
}

/* Eight bytes at a time, so that a cell's length costs few mispredicted branches. */
static inline const char *find_plain_end(const silt_csv_reader *csv, const char *p) {
    for (uint64_t word; !csv->reader.format->csv.escape && csv->reader.window.end - p >= 8;
         p += 8) {
        memcpy(&word, p, sizeof word);
        uint64_t found = first_match(word, csv->delimiter[0]) | first_match(word, '\n') |
                         first_match(word, '\r');
        if (found) return p + __builtin_ctzll(found) / 8;
    }
    while (!csv->ends_plain[(uint8_t)*p]) p++;
    return p;
}

/* Gives the delimiter or line end after the cell. */
static inline const char *scan_plain(const silt_csv_reader *csv, const char *p, silt_csv_cell *cell,
                                     int64_t *lines) {
    const char *start = p, *kept = p;
    for (;; p++) {
        p = find_plain_end(csv, p);
        if (is_delimiter(csv, p) || silt_is_line_end(*p)) break;
        if (*p != csv->reader.format->csv.escape || p + 1 == csv->reader.window.end) continue;
        cell->has_escapes = true;
        *lines += *++p == '\n';
        kept = p + 1;
    }
    const char *end = p;
    while (csv->trims && end > kept && is_space(csv, end[-1])) end--;
    cell->text = (silt_slice){start, (size_t)(end - start)};
    return p;
}

/* From after the opening quote. Gives what follows the closing one, or NULL if there is none. */
static const char *scan_quoted(const silt_csv_reader *csv, const char *p, silt_csv_cell *cell,
                               int64_t *lines) {
    const char *start = p, *end = csv->reader.window.end;
    char quote = csv->reader.format->csv.quote;
    for (;; p++) {
        while (!csv->ends_quoted[(uint8_t)*p]) p++;
        if (p == end) return NULL;
        if (*p == quote && p[1] != quote) break;
        if (!silt_is_line_end(*p)) {
            cell->has_escapes = true;
            if (++p == end) return NULL;
        }
        *lines += *p == '\n' || (*p == '\r' && p[1] != '\n');
    }
    cell->text = (silt_slice){start, (size_t)(p - start)};
    cell->is_quoted = true;
    return pass_spaces(csv, p + 1);
}

static outcome malformed(silt_csv_reader *csv, const char *flaw) {
    csv->flaw = flaw;
    return MALFORMED;
}

static outcome scan_record(silt_csv_reader *csv) {
    silt_text_window *window = &csv->reader.window;
    char quote = csv->reader.format->csv.quote;
    const char *p = window->at;
    int64_t lines = 1;
    for (csv->cells.count = 0;; p += csv->delimiter_size) {
        if (csv->cells.count == MAX_CELLS) {
            return malformed(csv, "the record is over the limit of 100,000 fields");
        }
        SILT_RESERVE(&csv->cells, csv->cells.count + 1);
        silt_csv_cell *cell = &csv->cells.items[csv->cells.count++];
        *cell = (silt_csv_cell){.is_indented = csv->trims && is_space(csv, *p)};
        if (cell->is_indented) p = pass_spaces(csv, p);
        p = *p == quote && quote ? scan_quoted(csv, p + 1, cell, &lines)
                                 : scan_plain(csv, p, cell, &lines);
        if (!p) return window->is_final ? malformed(csv, "a quote is never closed") : CUT_OFF;
        if (silt_is_line_end(*p)) break;
        if (!cell->is_quoted || is_delimiter(csv, p)) continue;
        if (!window->is_final && (size_t)(window->end - p) < csv->delimiter_size) return CUT_OFF;
        return malformed(csv, "text follows a closing quote");
    }
    const char *next = silt_window_after_line(window, p);
    if (!next) return CUT_OFF;
    csv->text = (silt_slice){window->at, (size_t)(p - window->at)};
    window->at = next;
    csv->reader.records.place.lines += lines;
    return WHOLE;
}

silt_status silt_csv_split(silt_csv_reader *csv, silt_error *err) {
    silt_text_reader *reader = &csv->reader;
    reader->line = reader->records.place.lines + 1;
    csv->flaw = NULL;
    while (!reader->format->csv.allows_comments || *pass_spaces(csv, reader->window.at) != '#') {
        outcome result = scan_record(csv);
        if (result == WHOLE) return SILT_OK;
        if (result == MALFORMED) break;
        SILT_TRY(silt_window_extend(&reader->window, err));
    }
    csv->cells.count = 0;
    reader->records.place.lines++;
    return silt_window_take_line(&reader->window, &csv->text, err);
}

silt_slice silt_csv_unescape(silt_csv_reader *csv, const silt_csv_cell *cell) {
    const silt_csv_style *style = &csv->reader.format->csv;
    csv->unescaped.size = 0;
    for (size_t i = 0; i < cell->text.size; i++) {
        char c = cell->text.data[i];
        if (cell->is_quoted && c == style->quote) {
            i++;
        } else if (c && c == style->escape && i + 1 < cell->text.size) {
            c = cell->text.data[++i];
            c = (char)(c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c == '0' ? 0 : c);
        }
        silt_buf_add_char(&csv->unescaped, c);
    }
    return silt_buf_slice(&csv->unescaped);
}
