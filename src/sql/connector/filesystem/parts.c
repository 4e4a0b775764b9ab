#include "sql/connector/filesystem/parts.h"

enum { MAX_OPEN_FILES = 32 };
#define MAX_HELD_BYTES (64 * SILT_MIB)
#define HELD_PART_BYTES SILT_MIB

typedef SILT_VEC(uint32_t) row_list;

struct silt_part_file {
    const char *directory;
    row_list rows;    /* its rows in the batch that is being divided */
    silt_batch *held; /* so that rows in no order do not make a file each */
    size_t held_bytes;

    char *path, *name;
    silt_output *output;
    silt_file_writer *writer;
    int64_t used_at;
};

static void drop_file(silt_part_file *part) {
    silt_file_writer_free(SILT_TAKE(part->writer));
    silt_output_free(SILT_TAKE(part->output));
    free(SILT_TAKE(part->path));
    free(SILT_TAKE(part->name));
}

static void drop_partitions(silt_part_files *parts) {
    SILT_EACH(entry, &parts->partitions.entries) {
        silt_part_file *part = entry->value;
        drop_file(part);
        SILT_VEC_CLEAR(&part->rows);
        silt_batch_free(part->held);
        free(part);
    }
    silt_map_clear(&parts->partitions);
    SILT_VEC_CLEAR(&parts->open);
}

void silt_part_files_clear(silt_part_files *parts) {
    drop_partitions(parts);
    SILT_EACH(file, &parts->finished) silt_store_discard(parts->writing->layout.store, file->key);
    silt_options_clear(&parts->finished);
}

static silt_status close_file(silt_part_files *parts, silt_part_file *part, silt_error *err) {
    SILT_TRY(part->writer->finish(part->writer, err));
    SILT_TRY(part->output->finish(part->output, err));
    SILT_PUSH(&parts->finished,
              (silt_option){SILT_TAKE(part->path), silt_files_join(part->directory, part->name)});
    drop_file(part);
    size_t at = 0;
    while (parts->open.items[at] != part) at++;
    parts->open.items[at] = parts->open.items[--parts->open.count];
    return SILT_OK;
}

static silt_status open_file(silt_part_files *parts, silt_part_file *part, const silt_type *schema,
                             silt_error *err) {
    if (parts->open.count == MAX_OPEN_FILES) {
        silt_part_file *idlest = parts->open.items[0];
        SILT_EACH(other, &parts->open) {
            if ((*other)->used_at < idlest->used_at) idlest = *other;
        }
        SILT_TRY(close_file(parts, idlest, err));
    }
    const silt_file_layout *layout = &parts->writing->layout;
    if (!parts->file_count) silt_uuid(parts->uuid);
    part->name = silt_files_part_name(layout, parts->uuid, parts->file_count++);
    part->path = silt_sprintf("%s%s.inprogress", parts->prefix ? parts->prefix : ".", part->name);
    SILT_TRY(layout->store->ops->create(layout->store, part->path, &part->output, err));
    SILT_PUSH(&parts->open, part);
    return silt_records_write(part->output, &layout->format, schema, &part->writer, err);
}

static silt_status write_file(silt_part_files *parts, silt_part_file *part, const silt_batch *rows,
                              silt_error *err) {
    if (!part->writer) SILT_TRY(open_file(parts, part, rows->schema, err));
    part->used_at = parts->clock++;
    SILT_TRY(part->writer->write(part->writer, rows, err));
    if (part->writer->size(part->writer) < parts->writing->file_bytes) return SILT_OK;
    return close_file(parts, part, err);
}

static silt_status release(silt_part_files *parts, silt_part_file *part, silt_error *err) {
    SILT_AUTO(silt_batch) rows = SILT_TAKE(part->held);
    parts->held_bytes -= part->held_bytes;
    part->held_bytes = 0;
    return rows ? write_file(parts, part, rows, err) : SILT_OK;
}

static silt_status release_all(silt_part_files *parts, silt_error *err) {
    SILT_EACH(entry, &parts->partitions.entries) SILT_TRY(release(parts, entry->value, err));
    return SILT_OK;
}

static silt_status hold(silt_part_files *parts, silt_part_file *part, const silt_batch *rows,
                        silt_error *err) {
    if (!part->held) part->held = silt_batch_new(rows->schema, 0);
    for (size_t i = 0; i < rows->schema->field_count; i++) {
        silt_column_add_rows(part->held->columns[i], rows->columns[i], part->rows.items,
                             part->rows.count);
    }
    part->held->rows += part->rows.count;
    SILT_VEC_CLEAR(&part->rows);
    size_t bytes = silt_batch_memory(part->held);
    parts->held_bytes += bytes - part->held_bytes;
    part->held_bytes = bytes;
    return bytes < HELD_PART_BYTES ? SILT_OK : release(parts, part, err);
}

static silt_part_file *part_for(silt_part_files *parts, silt_slice directory) {
    silt_map_entry *entry = silt_map_entry_for(&parts->partitions, directory);
    if (!entry->value) {
        entry->value = SILT_NEW(silt_part_file);
        ((silt_part_file *)entry->value)->directory = entry->key.data;
    }
    return entry->value;
}

/* The columns of `rows`, which has those of the table, that `chosen` names. */
static silt_batch *pick(const silt_type *table, const silt_batch *rows, const silt_type *chosen) {
    silt_batch *picked = silt_batch_shell(chosen, rows->rows);
    for (size_t i = 0; i < chosen->field_count; i++) {
        ssize_t at = silt_type_find_field(table, chosen->fields[i].name);
        picked->columns[i] = silt_column_ref(rows->columns[at]);
    }
    return picked;
}

static bool repeats_row_before(const silt_batch *keys, size_t row) {
    for (size_t i = 0; i < keys->schema->field_count; i++) {
        if (silt_column_compare(keys->columns[i], row, keys->columns[i], row - 1)) return false;
    }
    return true;
}

silt_status silt_part_files_write(silt_part_files *parts, const silt_batch *rows, silt_error *err) {
    const silt_file_layout *layout = &parts->writing->layout;
    if (!rows->rows) return SILT_OK;
    SILT_AUTO(silt_batch) stored = pick(parts->writing->row, rows, layout->format.row);
    if (!layout->partition->field_count) {
        return write_file(parts, part_for(parts, silt_slice_of("")), stored, err);
    }
    SILT_AUTO(silt_batch) keys = pick(parts->writing->row, rows, layout->partition);
    SILT_AUTO_VEC SILT_VEC(silt_part_file *) touched = {0};
    SILT_LOCAL(silt_buf) directory = {0};
    silt_part_file *part = NULL;
    for (size_t row = 0; row < rows->rows; row++) {
        if (!part || !repeats_row_before(keys, row)) {
            directory.size = 0;
            silt_files_partition_path(layout, keys->columns, row, &directory);
            part = part_for(parts, silt_buf_slice(&directory));
            if (!part->rows.count) SILT_PUSH(&touched, part);
        }
        SILT_PUSH(&part->rows, (uint32_t)row);
    }
    SILT_EACH(each, &touched) SILT_TRY(hold(parts, *each, stored, err));
    return parts->held_bytes < MAX_HELD_BYTES ? SILT_OK : release_all(parts, err);
}

silt_status silt_part_files_finish(silt_part_files *parts, silt_error *err) {
    SILT_EACH(entry, &parts->partitions.entries) {
        silt_part_file *part = entry->value;
        SILT_TRY(release(parts, part, err));
        if (part->writer) SILT_TRY(close_file(parts, part, err));
    }
    drop_partitions(parts);
    return SILT_OK;
}
