/* rows.c: makes the benchmark's rows, which are the same at every run.
 *
 *     bench_rows text|batches|sums FILE KEYS FIRST COUNT COMMITS COLUMN...
 *
 * Changes are numbered from 0. The first KEYS of them insert the keys from 1 on, and each later one
 * replaces the row of a random key. `text` and `batches` write COUNT changes from FIRST on, for
 * LOAD DATA or as in batches.h. `sums` writes the quick and the thorough checksum of the table
 * that there is after them.
 *
 * A COLUMN is "TYPE;PERCENT_NULL;LOW;HIGH;WORD;...". A number is from LOW to HIGH, in the type's
 * smallest unit. A text is LOW to HIGH of the words. The first column is the key: the number
 * itself, or as text a UUID. */
#include "batches.h"

#include <inttypes.h>
#include <time.h>

enum { MAX_WORDS = 1024, MAX_WORD_SIZE = 32, MAX_TEXT_SIZE = 79, UUID_SIZE = 36 };

typedef struct {
    kind kind;
    int64_t percent_null, low, high;
    size_t word_count, word_sizes[MAX_WORDS];
    char words[MAX_WORDS][MAX_WORD_SIZE];
    uint8_t validity[BATCH_ROWS / 8];
    union {
        int32_t narrow[BATCH_ROWS + 1];
        int64_t wide[2 * BATCH_ROWS];
    } values;
    char text[BATCH_ROWS * MAX_TEXT_SIZE + 2 * MAX_WORD_SIZE];
    const void *buffers[BUFFERS];
} column;

static column columns[MAX_COLUMNS];
static size_t column_count, rows;
static FILE *output;

static int64_t parse_number(const char *text) {
    char *end = NULL;
    int64_t number = text ? strtoll(text, &end, 10) : 0;
    if (end == text || *end || number < 0) die(text ? text : "a column", "a number is expected");
    return number;
}

static void parse_column(char *text, column *c) {
    c->kind = kind_of(strsep(&text, ";"));
    c->percent_null = parse_number(strsep(&text, ";"));
    c->low = parse_number(strsep(&text, ";"));
    c->high = parse_number(strsep(&text, ";"));
    for (const char *word; (word = strsep(&text, ";")); c->word_count++) {
        size_t size = strlen(word);
        if (c->word_count == MAX_WORDS || size >= MAX_WORD_SIZE) die(word, "too much text");
        memcpy(c->words[c->word_count], word, c->word_sizes[c->word_count] = size);
    }
    c->buffers[0] = c->percent_null ? c->validity : NULL;
    c->buffers[1] = &c->values;
    c->buffers[2] = c->text;
}

static uint64_t next_random(uint64_t *state) {
    return mix(*state += 0x9e3779b97f4a7c15);
}

static uint64_t below(uint64_t *state, uint64_t limit) {
    return (uint64_t)((__uint128_t)next_random(state) * limit >> 64);
}

static uint64_t key_of(uint64_t change, uint64_t keys) {
    return 1 + (change < keys ? change : below(&change, keys));
}

static size_t spell_uuid(uint64_t key, char *out) {
    const char *pattern = "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx";
    uint64_t bits = 0;
    for (size_t i = 0; i < UUID_SIZE; i++, bits >>= 4) {
        if (i % 16 == 0) bits = next_random(&key);
        out[i] = (char)(pattern[i] == 'x' ? "0123456789abcdef"[bits & 15] : pattern[i]);
    }
    return UUID_SIZE;
}

static size_t spell_words(const column *c, int64_t count, uint64_t *state, char *out) {
    size_t size = 0;
    for (int64_t i = 0; i < count; i++) {
        size_t word = below(state, c->word_count), start = size + (i > 0);
        if (start + c->word_sizes[word] > MAX_TEXT_SIZE) break;
        out[size] = ' ';
        memcpy(out + start, c->words[word], MAX_WORD_SIZE);
        size = start + c->word_sizes[word];
    }
    return size;
}

static void set_number(column *c, int64_t number) {
    if (c->kind == DOUBLE) {
        /* Never whole, as MySQL and Silt spell those differently. */
        double real = (double)(number | 1) / 1000;
        memcpy(&number, &real, sizeof number);
    }
    if (KINDS[c->kind].width == 4)
        c->values.narrow[rows] = (int32_t)number;
    else
        c->values.wide[c->kind == DECIMAL ? 2 * rows : rows] = number;
}

static void add_row(uint64_t key, uint64_t change) {
    uint64_t state = mix(~change);
    for (column *c = columns; c < columns + column_count; c++) {
        bool is_null = c->percent_null && (int64_t)below(&state, 100) < c->percent_null;
        if (rows % 8 == 0) c->validity[rows / 8] = 0;
        c->validity[rows / 8] |= (uint8_t)(!is_null << rows % 8);
        int64_t number = c->low + (int64_t)below(&state, (uint64_t)(c->high - c->low + 1));
        if (c->kind != TEXT) {
            set_number(c, c == columns ? (int64_t)key : number);
            continue;
        }
        char *out = c->text + c->values.narrow[rows];
        size_t size =
            c == columns ? spell_uuid(key, out) : spell_words(c, is_null ? 0 : number, &state, out);
        c->values.narrow[rows + 1] = c->values.narrow[rows] + (int32_t)size;
    }
    rows++;
}

static void print_time(time_t seconds, const char *format) {
    char text[32];
    struct tm parts;
    fwrite(text, 1, strftime(text, sizeof text, format, gmtime_r(&seconds, &parts)), output);
}

static void print_value(const column *c, size_t row) {
    int64_t number = number_at(c->kind, c->buffers, row);
    size_t size;
    double real;
    switch (c->kind) {
    case INT:
    case BIGINT: fprintf(output, "%" PRId64, number); break;
    case DOUBLE:
        memcpy(&real, &number, sizeof real);
        fprintf(output, "%.3f", real);
        break;
    case DECIMAL: fprintf(output, "%" PRId64 ".%02" PRId64, number / 100, number % 100); break;
    case DATE: print_time(number * 86400, "%F"); break;
    case TIMESTAMP:
        print_time(number / 1000000, "%F %T");
        fprintf(output, ".%06" PRId64, number % 1000000);
        break;
    case TEXT: {
        const char *text = text_at(c->buffers, row, &size);
        fwrite(text, 1, size, output);
    }
    }
}

static void emit_text(void) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < column_count; i++) {
            if (is_valid(columns[i].buffers, row))
                print_value(&columns[i], row);
            else
                fputs("\\N", output);
            fputc(i + 1 < column_count ? '\t' : '\n', output);
        }
    }
}

static void emit_batch(void) {
    uint32_t head[1 + BUFFERS * MAX_COLUMNS] = {(uint32_t)rows};
    for (size_t i = 0; rows && i < column_count; i++) {
        const column *c = &columns[i];
        uint32_t *sizes = head + 1 + BUFFERS * i;
        sizes[0] = c->percent_null ? (uint32_t)(rows + 7) / 8 : 0;
        sizes[1] = (uint32_t)((rows + (c->kind == TEXT)) * KINDS[c->kind].width);
        sizes[2] = c->kind == TEXT ? (uint32_t)c->values.narrow[rows] : 0;
    }
    fwrite(head, sizeof *head, 1 + BUFFERS * column_count, output);
    for (size_t i = 0; i < BUFFERS * column_count; i++)
        if (head[1 + i])
            fwrite(columns[i / BUFFERS].buffers[i % BUFFERS], 1, padded(head[1 + i]), output);
}

static uint64_t checksum(bool is_thorough) {
    uint64_t hashes[BATCH_ROWS] = {0};
    for (const column *c = columns; c < columns + column_count; c++)
        hash_column(c->kind, c->buffers, 0, rows, is_thorough, hashes);
    return sum_hashes(hashes, rows);
}

static void write_sums(uint64_t keys, uint64_t changes) {
    if (!keys || changes < keys || changes > UINT32_MAX) die("sums", "not for that many rows");
    uint32_t *latest = calloc(keys + 1, sizeof *latest);
    if (!latest) die("sums", "out of memory");
    for (uint64_t change = 0; change < changes; change++)
        latest[key_of(change, keys)] = (uint32_t)change;
    uint64_t quick_sum = 0, thorough_sum = 0;
    for (uint64_t key = 1; key <= keys; key++) {
        add_row(key, latest[key]);
        if (rows < BATCH_ROWS && key < keys) continue;
        quick_sum += checksum(false);
        thorough_sum += checksum(true);
        rows = 0;
    }
    fprintf(output, "%" PRIu64 " %" PRIu64 "\n", quick_sum, thorough_sum);
    free(latest);
}

static void write_changes(void (*emit)(void), uint64_t keys, uint64_t first, uint64_t end) {
    for (uint64_t change = first; change < end; change++) {
        add_row(key_of(change, keys), change);
        if (rows < BATCH_ROWS && change + 1 < end) continue;
        emit();
        rows = 0;
    }
    emit(); /* no rows: a commit */
}

int main(int argc, char **argv) {
    if (argc < 8 || argc > 7 + MAX_COLUMNS)
        die("usage", "bench_rows text|batches|sums FILE KEYS FIRST COUNT COMMITS COLUMN...");
    uint64_t keys = (uint64_t)parse_number(argv[3]), first = (uint64_t)parse_number(argv[4]);
    uint64_t count = (uint64_t)parse_number(argv[5]), commits = (uint64_t)parse_number(argv[6]);
    for (int i = 7; i < argc; i++) parse_column(argv[i], &columns[column_count++]);
    output = fopen(argv[2], "w");
    if (!output) die(argv[2], "cannot be opened");
    if (strcmp(argv[1], "sums") == 0) {
        write_sums(keys, first + count);
    } else {
        for (uint64_t i = 0; i < commits; i++)
            write_changes(strcmp(argv[1], "text") == 0 ? emit_text : emit_batch, keys,
                          first + count * i / commits, first + count * (i + 1) / commits);
    }
    if (ferror(output) || fclose(output) != 0) die(argv[2], "cannot be written");
    return 0;
}
