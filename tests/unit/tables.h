/* Tables and rows in few words. Rows are written as text: "+I 1,a; -D 2,NULL". */
#pragma once

#include "catalog/catalog.h"
#include "check.h"
#include "table/draft.h"
#include "table/layout.h"
#include "table/scan.h"
#include "table/writer.h"

/* "id BIGINT; name STRING" */
const silt_type *row_of(const char *columns);
silt_batch *batch_of(const silt_type *row, const char *rows);

/* A warehouse of its own with the table default.t. Options are "key=value; key=value". */
typedef struct {
    silt_catalog *catalog;
    silt_write_group *group;
    silt_table *table;
} fixture;

fixture fixture_of(const char *columns, const char *key, const char *partition,
                   const char *options);
void fixture_clear(fixture *self);

silt_writer *open_writer(fixture *self);
void write_rows(silt_writer *writer, fixture *self, const char *rows);
silt_draft *open_draft(silt_writer *writer);
void draft_rows(silt_draft *draft, const char *rows);
void commit(silt_writer *writer);

/* Writes and commits through a writer of its own. */
void commit_rows(fixture *self, const char *rows);

/* The latest rows as "1,a; 2,b", sorted as texts. The caller frees it. */
char *read_rows(fixture *self);
void print_row(const silt_batch *batch, size_t row, silt_buf *out);

#define assert_rows(self, expected)                                                                \
    do {                                                                                           \
        SILT_AUTO_FREE char *actual = read_rows(self);                                             \
        assert_string_equal(actual, (expected));                                                   \
    } while (0)

int64_t latest_snapshot(fixture *self);

/* The files in one of the table's directories. */
size_t count_files(fixture *self, const char *directory);
