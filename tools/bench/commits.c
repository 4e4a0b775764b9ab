/* Makes many small commits through one writer, as a job does, and times them.
 *
 *   bench_commits WAREHOUSE DATABASE TABLE < COUNTS
 *
 * The table's columns are id BIGINT, day INT and note STRING. A commit has 10 rows, whose ids go
 * round from 0 to 9999, and a day has 10 commits. For each number that it reads, it makes as many
 * commits, and prints a line with the microseconds that each of them took. */
#include <stdio.h>
#include <time.h>

#include "catalog/catalog.h"
#include "table/writer.h"

enum { ROWS = 10, IDS = 10000, COMMITS_PER_DAY = 10, STATE_BYTES = 1000 };

static int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static silt_status commit(silt_writer *writer, const silt_type *row, int64_t number,
                          silt_error *err) {
    SILT_AUTO(silt_batch) batch = silt_batch_new(row, ROWS);
    SILT_AUTO_FREE char *note = silt_sprintf("commit %ld", number);
    for (int64_t i = 0; i < ROWS; i++) {
        silt_column_add_int(batch->columns[0], (number * ROWS + i) * 7919 % IDS);
        silt_column_add_int(batch->columns[1], number / COMMITS_PER_DAY);
        silt_column_add_bytes(batch->columns[2], silt_slice_of(note));
        silt_batch_end_row(batch, SILT_INSERT);
    }
    SILT_TRY(silt_writer_write(writer, batch, err));
    SILT_AUTO_FREE char *state = silt_sprintf("%0*ld", STATE_BYTES, number);
    return silt_writer_commit(writer, (silt_commit_request){.state = state}, err);
}

static silt_status repeat(char **names, silt_error *err) {
    SILT_AUTO(silt_catalog) catalog = NULL;
    SILT_AUTO(silt_table) table = NULL;
    SILT_AUTO(silt_write_group) group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    SILT_AUTO(silt_writer) writer = NULL;
    SILT_LOCAL(silt_ownership) ownership = {0};
    SILT_TRY(silt_catalog_open(names[0], NULL, &catalog, err));
    SILT_TRY(silt_catalog_open_table(catalog, names[1], names[2], NULL, &table, err));
    SILT_TRY(silt_writer_open(table, group, &writer, err));
    SILT_TRY(silt_writer_claim(writer, &ownership, err));
    int64_t number = 0;
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        for (int64_t end = number + strtoll(line, NULL, 10); number < end; number++) {
            int64_t start_us = now_us();
            SILT_TRY(commit(writer, silt_table_schema(table)->row, number, err));
            printf("%ld ", now_us() - start_us);
        }
        printf("\n");
        fflush(stdout);
    }
    return silt_writer_release(writer, err);
}

int main(int argc, char **argv) {
    silt_error err = {0};
    if (argc != 4) return 2;
    if (repeat(argv + 1, &err) == SILT_OK) return 0;
    fprintf(stderr, "%s\n%s\n", err.message, err.cure);
    return 1;
}
