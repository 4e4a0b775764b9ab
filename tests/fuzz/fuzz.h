/* Fuzz targets. Each takes any bytes, and aborts if a parser breaks a promise on them.
 *
 * One program holds them all. Linked with libFuzzer it searches (search.c); with a plain main it
 * replays the files in seeds/NAME and simple mutations of them (replay.c). Files are in memory and
 * MySQL is a stand-in, so no target touches a disk or a network. */
#pragma once

#include "column/batch.h"
#include "table/layout.h"

typedef struct {
    const char *name;
    void (*run)(silt_slice input);
} fuzz_target;

extern const fuzz_target fuzz_targets[]; /* ends with one that has no name */

const fuzz_target *fuzz_find_target(const char *name); /* or NULL */

/* Frees what fuzz_part and fuzz_text gave meanwhile. */
void fuzz_run(const fuzz_target *target, silt_slice input);

void fuzz_avro(silt_slice input);
void fuzz_binary_json(silt_slice input);
void fuzz_binary_row(silt_slice input);
void fuzz_binlog(silt_slice input);
void fuzz_deletion_vectors(silt_slice input);
void fuzz_flink_sql(silt_slice input);
void fuzz_gateway(silt_slice input);
void fuzz_job_state(silt_slice input);
void fuzz_mysql_ddl(silt_slice input);
void fuzz_parquet_pages(silt_slice input);
void fuzz_patterns(silt_slice input);
void fuzz_table_json(silt_slice input);
void fuzz_text_rows(silt_slice input);

/* Inputs. One that has several parts has this between them. */

#define FUZZ_SEPARATOR "\n~~\n"

uint8_t fuzz_byte(silt_slice *input); /* 0 at the end */

/* The next part, in memory of exactly its size, so that reading past it is caught. */
silt_slice fuzz_part(silt_slice *input);
const char *fuzz_text(silt_slice *input); /* the same, with a NUL after it */

/* The next part as a ROW type, of the fields "a INT, b ARRAY<STRING>"; or NULL. */
const silt_type *fuzz_row_type(silt_slice *input);

/* Promises */

extern silt_error err;

/* Whether a call that may refuse its input succeeded. A refusal must give a reason. */
bool accepted(silt_status status);

/* The call must succeed. */
#define MUST(call) must((call), __FILE__, __LINE__)
void must(silt_status status, const char *file, int line);

#define MUST_EQUAL(a, b) must_equal((a), (b), __FILE__, __LINE__)
void must_equal(silt_slice a, silt_slice b, const char *file, int line);

/* They keep the rules of column.h, and every value can be printed. */
void check_column(const silt_column *column, size_t length);
void check_batch(const silt_batch *batch);

/* Checks the batch, and adds its values as JSON. */
void print_batch(const silt_batch *batch, silt_buf *out);

/* memory_store.c */

SILT_FRESH silt_store *memory_store_new(void);
SILT_FRESH silt_input *memory_input_new(silt_slice bytes); /* copies them */
void put_file(silt_store *store, const char *path, silt_slice bytes);

/* The table "t" of a store that lasts as long as the program: a key table with partitions. */
const silt_layout *sample_layout(void);
