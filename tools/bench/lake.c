/* lake.c: writes and scans a table through the public library, as java/Lake.java does in Java.
 *
 *     bench_lake rows|arrow WAREHOUSE TABLE FILE   appends a file of batches, a value or a batch a
 * call bench_lake scan|check WAREHOUSE TABLE        prints the quick or the thorough checksum */
#include "batches.h"

#include <inttypes.h>
#include <silt/silt.h>

static silt_failure failure;

static void require(silt_code code) {
    if (code != SILT_SUCCESS) die("libsilt", failure.message);
}

typedef struct {
    size_t rows, column_count;
    kind kinds[MAX_COLUMNS];
    const void *buffers[MAX_COLUMNS][BUFFERS];
    char *body;
    size_t capacity;
} batch;

static bool read_batch(FILE *file, batch *b) {
    uint32_t head[1 + BUFFERS * MAX_COLUMNS];
    size_t count = BUFFERS * b->column_count, size = 0;
    if (fread(head, sizeof *head, 1 + count, file) != 1 + count) return false;
    b->rows = head[0];
    for (size_t i = 0; i < count; i++) size += padded(head[1 + i]);
    if (size > b->capacity) {
        free(b->body);
        b->body = malloc(b->capacity = 2 * size);
    }
    if (size && (!b->body || fread(b->body, 1, size, file) != size)) die("a batch", "unreadable");
    for (size_t i = 0, offset = 0; i < count; offset += padded(head[1 + i++]))
        b->buffers[i / BUFFERS][i % BUFFERS] = head[1 + i] ? b->body + offset : NULL;
    return true;
}

/* A failure here is reported at the end of the row. */
static void set_value(silt_appender *to, const batch *b, size_t column, size_t row) {
    const void *const *buffers = b->buffers[column];
    int64_t number = number_at(b->kinds[column], buffers, row);
    size_t size;
    switch (b->kinds[column]) {
    case INT:
    case BIGINT: silt_appender_set_int64(to, column, number, NULL); break;
    case DOUBLE:
        silt_appender_set_double(to, column, ((const double *)buffers[1])[row], NULL);
        break;
    case DECIMAL: silt_appender_set_double(to, column, (double)number / 100, NULL); break;
    case DATE: silt_appender_set_time(to, column, number * 86400, 0, NULL); break;
    case TIMESTAMP:
        silt_appender_set_time(to, column, number / 1000000, (int32_t)(number % 1000000 * 1000),
                               NULL);
        break;
    case TEXT: {
        const char *text = text_at(buffers, row, &size);
        silt_appender_set_bytes(to, column, text, size, NULL);
    }
    }
}

static void append_rows(silt_appender *to, batch *b) {
    for (size_t row = 0; row < b->rows; row++) {
        for (size_t column = 0; column < b->column_count; column++)
            if (is_valid(b->buffers[column], row)) set_value(to, b, column, row);
        require(silt_appender_end_row(to, SILT_ROW_INSERT, &failure));
    }
}

static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

static void append_arrow(silt_appender *to, batch *b) {
    struct ArrowSchema fields[MAX_COLUMNS], *field_list[MAX_COLUMNS];
    struct ArrowArray arrays[MAX_COLUMNS], *array_list[MAX_COLUMNS];
    for (size_t i = 0; i < b->column_count; i++) {
        fields[i] = (struct ArrowSchema){.format = KINDS[b->kinds[i]].arrow_format,
                                         .name = silt_appender_column_name(to, i),
                                         .flags = ARROW_FLAG_NULLABLE,
                                         .release = release_schema};
        arrays[i] = (struct ArrowArray){.length = (int64_t)b->rows,
                                        .null_count = b->buffers[i][0] ? -1 : 0,
                                        .n_buffers = b->kinds[i] == TEXT ? 3 : 2,
                                        .buffers = b->buffers[i],
                                        .release = release_array};
        field_list[i] = &fields[i];
        array_list[i] = &arrays[i];
    }
    struct ArrowSchema schema = {.format = "+s",
                                 .n_children = (int64_t)b->column_count,
                                 .children = field_list,
                                 .release = release_schema};
    struct ArrowArray array = {.length = (int64_t)b->rows,
                               .n_buffers = 1,
                               .buffers = (const void *[]){NULL},
                               .n_children = (int64_t)b->column_count,
                               .children = array_list,
                               .release = release_array};
    require(silt_appender_add_arrow(to, &schema, &array, &failure));
}

static void write_table(silt_env *env, const char *table, const char *path,
                        void (*append)(silt_appender *, batch *)) {
    silt_appender *appender;
    require(silt_appender_open_table(env, table, &appender, &failure));
    batch b = {.column_count = silt_appender_column_count(appender)};
    if (b.column_count > MAX_COLUMNS) die(table, "too many columns");
    for (size_t i = 0; i < b.column_count; i++)
        b.kinds[i] = kind_of(silt_appender_column_type(appender, i));
    FILE *file = fopen(path, "r");
    if (!file) die(path, "cannot be opened");
    while (read_batch(file, &b)) {
        if (b.rows)
            append(appender, &b);
        else
            require(silt_appender_commit(appender, &failure));
    }
    fclose(file);
    free(b.body);
    silt_appender_close(appender);
}

static uint64_t checksum(const struct ArrowArray *array, const kind *kinds, bool is_thorough) {
    uint64_t sum = 0;
    for (size_t done = 0, rows; done < (size_t)array->length; done += rows) {
        uint64_t hashes[BATCH_ROWS] = {0};
        rows = (size_t)array->length - done;
        if (rows > BATCH_ROWS) rows = BATCH_ROWS;
        for (int64_t i = 0; i < array->n_children; i++) {
            const struct ArrowArray *child = array->children[i];
            size_t first = (size_t)(array->offset + child->offset) + done;
            hash_column(kinds[i], child->buffers, first, rows, is_thorough, hashes);
        }
        sum += sum_hashes(hashes, rows);
    }
    return sum;
}

static void scan_table(silt_env *env, const char *table, bool is_thorough) {
    char query[256];
    snprintf(query, sizeof query, "SELECT * FROM %s", table);
    silt_reply *reply;
    require(silt_env_execute(env, query, &reply, &failure));
    kind kinds[MAX_COLUMNS] = {0};
    if (silt_reply_column_count(reply) > MAX_COLUMNS) die(table, "too many columns");
    for (size_t i = 0; i < silt_reply_column_count(reply); i++)
        kinds[i] = kind_of(silt_reply_column_type(reply, i));
    struct ArrowArrayStream stream;
    require(silt_reply_to_arrow(reply, &stream, &failure));
    uint64_t sum = 0;
    for (;;) {
        struct ArrowArray array;
        if (stream.get_next(&stream, &array) != 0) die(table, stream.get_last_error(&stream));
        if (!array.release) break;
        sum += checksum(&array, kinds, is_thorough);
        array.release(&array);
    }
    stream.release(&stream);
    silt_reply_close(reply);
    printf("%" PRIu64 "\n", sum);
}

int main(int argc, char **argv) {
    if (argc < 4) die("usage", "bench_lake rows|arrow|scan|check WAREHOUSE TABLE [FILE]");
    const char *verb = argv[1], *table = argv[3];
    silt_env_options options = SILT_ENV_OPTIONS_INIT;
    options.warehouse = argv[2];
    silt_env *env;
    require(silt_env_open(&options, &env, &failure));
    if (argc == 5 && strcmp(verb, "rows") == 0)
        write_table(env, table, argv[4], append_rows);
    else if (argc == 5 && strcmp(verb, "arrow") == 0)
        write_table(env, table, argv[4], append_arrow);
    else if (strcmp(verb, "scan") == 0)
        scan_table(env, table, false);
    else if (strcmp(verb, "check") == 0)
        scan_table(env, table, true);
    else
        die(verb, "no such command, or it lacks its file");
    silt_env_close(env);
    return 0;
}
