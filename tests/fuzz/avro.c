/* Input: a byte that says what the file is read as, and an Avro container. The key of Silt's
 * checksum is spoiled, so that the file reads like one of Java's, which has none. */
#include "format/avro.h"
#include "format/data_file.h"
#include "fuzz.h"
#include "table/meta/index.h"
#include "table/meta/manifest.h"

static void put_manifest(const silt_layout *layout, silt_slice contents) {
    SILT_LOCAL(silt_buf) file = {0};
    silt_buf_reserve(&file, 0);
    silt_buf_add_slice(&file, contents);
    char *key =
        memmem(file.data, file.size, SILT_AVRO_CHECKSUM_KEY, strlen(SILT_AVRO_CHECKSUM_KEY));
    if (key) *key = '_';
    put_file(layout->store, "t/manifest/m", silt_buf_slice(&file));
}

static void check_manifest(const silt_layout *layout, silt_staging *written, int64_t size) {
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_LOCAL(silt_entries) again = {0};
    SILT_LOCAL(silt_manifests) copies = {0};
    silt_manifest manifest = {.name = "m", .size = size};
    /* It fails at the latest on the count of entries, which are there all the same. */
    accepted(silt_manifest_read(layout, &manifest, &entries, &err));
    SILT_EACH(entry, &entries) {
        SILT_AUTO_FREE char *path = NULL;
        accepted(silt_file_path(layout, entry->file, &path, &err));
    }
    if (!accepted(silt_manifests_write(layout, &entries, written, &copies, &err))) return;
    MUST(silt_staging_finish(written, layout, &err));
    SILT_EACH(copy, &copies) MUST(silt_manifest_read(layout, copy, &again, &err));
    SILT_ASSERT(again.count == entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        const silt_file *a = entries.items[i].file, *b = again.items[i].file;
        SILT_ASSERT(silt_file_same(a, b) && a->rows == b->rows && a->bucket == b->bucket);
        MUST_EQUAL(a->partition, b->partition);
        MUST_EQUAL(a->last, b->last);
    }
    accepted(silt_entries_merge(&entries, &err));
}

static void check_list(const silt_layout *layout, silt_staging *written) {
    SILT_LOCAL(silt_manifests) list = {0};
    SILT_LOCAL(silt_manifests) again = {0};
    silt_list_ref copy;
    if (!accepted(silt_manifest_list_read(layout, (silt_list_ref){"m", -1}, &list, &err))) return;
    MUST(silt_manifest_list_write(layout, &list, written, &copy, &err));
    MUST(silt_staging_finish(written, layout, &err));
    MUST(silt_manifest_list_read(layout, copy, &again, &err));
    SILT_ASSERT(again.count == list.count);
    for (size_t i = 0; i < list.count; i++) {
        const silt_manifest *a = &list.items[i], *b = &again.items[i];
        SILT_ASSERT(strcmp(a->name, b->name) == 0 && a->size == b->size);
        MUST_EQUAL(a->partition_stats.max, b->partition_stats.max);
    }
}

static void check_index(const silt_layout *layout, silt_staging *written) {
    SILT_LOCAL(silt_index) index = {0};
    SILT_LOCAL(silt_index) again = {0};
    const char *copy = NULL;
    if (!accepted(silt_index_read(layout, "m", &index, &err))) return;
    MUST(silt_index_write(layout, &index, written, &copy, &err));
    MUST(silt_staging_finish(written, layout, &err));
    MUST(silt_index_read(layout, copy, &again, &err));
    SILT_ASSERT(again.count == index.count);
    for (size_t i = 0; i < index.count; i++) {
        const silt_index_file *a = &index.items[i], *b = &again.items[i];
        SILT_ASSERT(strcmp(a->name, b->name) == 0 && a->range_count == b->range_count);
    }
}

/* A data file comes after the fields that are read from it. */
static void check_rows(silt_slice input) {
    silt_file_request request = {.schema = fuzz_row_type(&input)};
    silt_file_iter *file = NULL;
    if (!request.schema ||
        !accepted(silt_file_read(memory_input_new(input), SILT_AVRO, &request, &file, &err))) {
        return;
    }
    SILT_AUTO(silt_iter) rows = &file->iter;
    for (silt_batch *batch; accepted(silt_iter_next(rows, &batch, &err)) && batch;) {
        check_batch(batch);
        silt_batch_free(batch);
    }
}

void fuzz_avro(silt_slice input) {
    SILT_AUTO(silt_store) store = memory_store_new();
    silt_layout layout = *sample_layout();
    layout.store = store;
    SILT_LOCAL(silt_staging) written = {0};
    uint8_t kind = fuzz_byte(&input);
    put_manifest(&layout, input);
    switch (kind) {
    case 'm': check_manifest(&layout, &written, (int64_t)input.size); break;
    case 'l': check_list(&layout, &written); break;
    case 'i': check_index(&layout, &written); break;
    case 'r': check_rows(input); break;
    default: break;
    }
}
