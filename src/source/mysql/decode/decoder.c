#include "source/mysql/decode/decoder.h"

#include "base/map.h"
#include "column/text.h"
#include "source/mysql/decode/layout.h"
#include "source/mysql/decode/respell.h"
#include "source/mysql/schema/mapping.h"
#include "source/mysql/wire.h"

/* Both passes over this much stay in the processor's cache. */
#define FULL_BYTES (1 * SILT_MIB)

enum { RESULT_NULL_BITS_SKIPPED = 2, READ_SLACK_BYTES = 8 };

struct silt_decoder {
    silt_decoder_options options;
    const silt_type *row;
    size_t width;  /* in columns */
    size_t hidden; /* BIGINTs that follow those in each row, and are dropped */
    silt_codec *codecs;
    silt_layout *layouts;
    silt_buf expected; /* what `layouts` were made from */
    uint64_t key_changes;

    /* The rows that are held. */
    silt_buf bytes;
    SILT_VEC(silt_cell) cells; /* row by row */
    SILT_VEC(int8_t) changes;
    bool has_other_than_inserts;
    silt_column *times;
};

/* An ENUM's error value and an empty SET read as '', so that label is taken from the start. */
static bool has_twin_labels(const silt_mysql_column *column) {
    SILT_LOCAL(silt_map) seen = {0};
    silt_map_mark(&seen, "");
    for (size_t i = 0; i < column->label_count; i++) {
        if (!column->labels[i]) continue;
        if (silt_map_has(&seen, column->labels[i])) return true;
        silt_map_mark(&seen, column->labels[i]);
    }
    return false;
}

silt_status silt_decoder_new(const silt_decoder_options *options, silt_decoder **out,
                             silt_error *err) {
    SILT_AUTO(silt_decoder) decoder = SILT_NEW(silt_decoder);
    decoder->options = *options;
    decoder->row = silt_mysql_row_type(options->table, options->mapping);
    decoder->width = options->table->columns.count;
    decoder->hidden = options->from_binlog ? options->table->hidden_hashes : 0;
    decoder->codecs = SILT_NEW_ARRAY(silt_codec, decoder->width);
    decoder->layouts = SILT_NEW_ARRAY(silt_layout, decoder->width);
    for (size_t i = 0; i < decoder->width; i++) {
        const silt_mysql_column *column = &options->table->columns.items[i];
        const silt_type *type = decoder->row->fields[i].type;
        unsigned flags = options->mapping->flags;
        bool is_respelt = silt_type_is_text(type) && silt_mysql_needs_respelling(column, flags);
        if (is_respelt) type = silt_mysql_decoded_type(column, options->mapping);
        silt_codec *codec = &decoder->codecs[i];
        *codec = (silt_codec){.column = column,
                              .as_paimon = !(flags & SILT_MAP_LOSSLESS),
                              .decoded_type = is_respelt ? type : NULL,
                              .table = options->name,
                              .is_key = silt_mysql_table_is_key(options->table, i),
                              .from_binlog = options->from_binlog,
                              .zone = type->kind == SILT_TIMESTAMP ? options->mapping->zone : NULL,
                              .json_style = options->json_style};
        if (silt_mysql_is_string(codec->column)) {
            SILT_TRY(silt_charsets_find(options->charsets, codec->column->charset, &codec->charset,
                                        err));
        }
        codec->has_twin_labels = codec->is_key && has_twin_labels(column);
        codec->decode = silt_codec_choose(codec, type);
    }
    *out = SILT_TAKE(decoder);
    return SILT_OK;
}

/* A table that has gone quiet keeps no memory. */
static void drop_rows(silt_decoder *decoder) {
    silt_buf_clear(&decoder->bytes);
    SILT_VEC_CLEAR(&decoder->cells);
    SILT_VEC_CLEAR(&decoder->changes);
    decoder->has_other_than_inserts = false;
}

void silt_decoder_free(silt_decoder *decoder) {
    if (!decoder) return;
    drop_rows(decoder);
    silt_column_free(decoder->times);
    silt_buf_clear(&decoder->expected);
    free(decoder->codecs);
    free(decoder->layouts);
    free(decoder);
}

silt_status silt_decoder_expect(silt_decoder *decoder, silt_slice columns, silt_error *err) {
    if (columns.size && silt_slice_equal(columns, silt_buf_slice(&decoder->expected)))
        return SILT_OK;
    decoder->expected.size = 0;
    silt_codec *codecs = decoder->codecs;
    SILT_TRY(decoder->options.from_binlog
                 ? silt_layout_of_table_map(codecs, decoder->width, decoder->hidden, columns,
                                            decoder->layouts, err)
                 : silt_layout_of_result(codecs, decoder->width, columns, decoder->layouts, err));
    silt_buf_add_slice(&decoder->expected, columns);
    return SILT_OK;
}

bool silt_decoder_holds_other_rows(const silt_decoder *decoder, silt_slice columns) {
    return decoder->changes.count && !silt_slice_equal(columns, silt_buf_slice(&decoder->expected));
}

static silt_wire hold(silt_decoder *decoder, silt_slice bytes) {
    char *copy = silt_buf_reserve(&decoder->bytes, bytes.size + READ_SLACK_BYTES);
    silt_buf_add_slice(&decoder->bytes, bytes);
    return silt_wire_of((silt_slice){copy, bytes.size});
}

/* Notes the cells of the row that `held` is at, and moves past it. */
static inline bool split_row(silt_decoder *decoder, silt_wire *held, size_t first_null_bit,
                             silt_change change) {
    size_t width = decoder->width;
    silt_wire wire = *held;
    const char *nulls =
        silt_wire_bytes(&wire, (first_null_bit + width + decoder->hidden + 7) / 8).data;
    if (wire.failed) return false;
    SILT_RESERVE(&decoder->cells, decoder->cells.count + width);
    silt_cell *cells = decoder->cells.items + decoder->cells.count;
    for (size_t i = 0; i < width; i++) {
        if (silt_wire_bit(nulls, first_null_bit + i)) {
            cells[i] = (silt_cell){0, SILT_NULL_CELL};
            continue;
        }
        silt_layout layout = decoder->layouts[i];
        uint64_t size = layout.width    ? layout.width
                        : layout.prefix ? silt_wire_int(&wire, layout.prefix)
                                        : silt_wire_packed(&wire);
        const char *value = silt_wire_bytes(&wire, size).data;
        cells[i] = (silt_cell){(uint32_t)(value - decoder->bytes.data), (uint32_t)size};
    }
    for (size_t i = 0; i < decoder->hidden; i++) {
        if (!silt_wire_bit(nulls, width + i)) silt_wire_bytes(&wire, 8);
    }
    if (wire.failed) return false;
    decoder->cells.count += width;
    SILT_PUSH(&decoder->changes, (int8_t)change);
    *held = wire;
    return true;
}

silt_status silt_decoder_add_selected(silt_decoder *decoder, silt_slice row, silt_error *err) {
    silt_wire held = hold(decoder, row);
    if (!split_row(decoder, &held, RESULT_NULL_BITS_SKIPPED, SILT_INSERT) || held.at != held.end)
        return silt_fail(err, SILT_ECORRUPT, "MySQL sent a row that does not match its columns");
    /* A copy can be ahead of the reader, which has yet to meet the ALTER TABLE. */
    const silt_cell *cells = decoder->cells.items + decoder->cells.count - decoder->width;
    SILT_EACH(part, &decoder->options.table->key) {
        if (cells[*part].size == SILT_NULL_CELL)
            return silt_fail(err, SILT_ECONFLICT, "its key changed while it was being read");
    }
    return SILT_OK;
}

void silt_decoder_add_values(silt_decoder *decoder, const silt_slice *values) {
    for (size_t i = 0; i < decoder->width; i++) {
        SILT_PUSH(&decoder->cells,
                  (silt_cell){(uint32_t)decoder->bytes.size,
                              values[i].data ? (uint32_t)values[i].size : SILT_NULL_CELL});
        hold(decoder, values[i]);
    }
    SILT_PUSH(&decoder->changes, SILT_INSERT);
}

static silt_slice value_of(const silt_decoder *decoder, silt_cell cell) {
    size_t size = cell.size == SILT_NULL_CELL ? 0 : cell.size;
    return (silt_slice){decoder->bytes.data + cell.offset, size};
}

/* Of the two images of an update that were split last, drops the first if the second replaces it.
 * Keys are compared as bytes, as the lake does, whatever their collation. */
static void drop_needless_before_image(silt_decoder *decoder) {
    silt_cell *after = decoder->cells.items + decoder->cells.count - decoder->width;
    silt_cell *before = after - decoder->width;
    const silt_mysql_table *table = decoder->options.table;
    SILT_EACH(part, &table->key) {
        if (!silt_slice_equal(value_of(decoder, before[*part]), value_of(decoder, after[*part]))) {
            decoder->key_changes++;
            return;
        }
    }
    if (decoder->options.before_images || !table->key.count) return;
    memcpy(before, after, decoder->width * sizeof *after);
    decoder->cells.count -= decoder->width;
    decoder->changes.items[--decoder->changes.count - 1] = SILT_UPDATE_AFTER;
}

static bool has_every_column(silt_wire *wire, size_t width) {
    silt_slice present = silt_wire_bytes(wire, (width + 7) / 8);
    for (size_t i = 0; i < present.size; i++) {
        unsigned wanted = (1U << SILT_MIN(width - 8 * i, 8)) - 1;
        if (((uint8_t)present.data[i] & wanted) != wanted) return false;
    }
    return true;
}

silt_status silt_decoder_add_logged(silt_decoder *decoder, silt_change change, silt_slice rows,
                                    silt_error *err) {
    bool is_update = change == SILT_UPDATE_AFTER;
    silt_wire wire = silt_wire_of(rows);
    size_t logged = decoder->width + decoder->hidden;
    bool is_sound = silt_wire_packed(&wire) == logged;
    if (is_sound &&
        (!has_every_column(&wire, logged) || (is_update && !has_every_column(&wire, logged)))) {
        return silt_fail(err, SILT_ECONFLICT,
                         "a session logged partial rows: its binlog_row_image is not FULL");
    }
    is_sound &= !wire.failed;
    decoder->has_other_than_inserts |= change != SILT_INSERT;
    for (silt_wire held = hold(decoder, silt_wire_rest(&wire)); is_sound && held.at < held.end;) {
        is_sound = (!is_update || split_row(decoder, &held, 0, SILT_UPDATE_BEFORE)) &&
                   split_row(decoder, &held, 0, change);
        if (is_sound && is_update) drop_needless_before_image(decoder);
    }
    if (is_sound) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "a rows event does not match its table map");
}

void silt_decoder_stamp(silt_decoder *decoder, uint32_t seconds) {
    if (!decoder->times)
        decoder->times = silt_column_new(silt_type_sized(SILT_TIMESTAMP_LTZ, 3), 0);
    while (decoder->times->length < decoder->changes.count)
        silt_column_add_moment(decoder->times, (silt_moment){seconds, 0});
}

silt_column *silt_decoder_take_times(silt_decoder *decoder) {
    return SILT_TAKE(decoder->times);
}

size_t silt_decoder_held_bytes(const silt_decoder *decoder) {
    return decoder->bytes.size + decoder->cells.count * sizeof(silt_cell);
}

bool silt_decoder_is_full(const silt_decoder *decoder) {
    return decoder->changes.count >= SILT_BATCH_ROWS ||
           silt_decoder_held_bytes(decoder) >= FULL_BYTES;
}

uint64_t silt_decoder_key_changes(const silt_decoder *decoder) {
    return decoder->key_changes;
}

/* So that a column's bytes are allocated once, and no larger than they need be. */
static void reserve_bytes(silt_cells cells, silt_column *column) {
    size_t total = 0;
    for (size_t row = 0; row < cells.count; row++) {
        uint32_t size = cells.first[row * cells.stride].size;
        total += size == SILT_NULL_CELL ? 0 : size;
    }
    silt_buf_reserve(&column->bytes, total);
}

static void warn_of_twins(silt_codec *codec, silt_cells cells) {
    for (size_t row = 0; row < cells.count && !codec->has_warned; row++) {
        silt_cell cell = cells.first[row * cells.stride];
        if (cell.size == SILT_NULL_CELL ||
            silt_charset_round_trips(codec->charset,
                                     (silt_slice){cells.bytes + cell.offset, cell.size}))
            continue;
        silt_codec_warn_once(codec, "characters that Unicode does not tell from others; rows whose "
                                    "keys differ only in those become one, as 'silt verify' shows");
    }
}

static silt_status decode_column(silt_codec *codec, silt_cells cells, silt_column *out,
                                 silt_error *err) {
    if (codec->has_twin_labels) {
        silt_codec_warn_once(codec, "labels that are empty or repeated, so two values can read "
                                    "alike; rows whose keys differ only in those become one. "
                                    "Give each label a text of its own");
    }
    if (codec->decoded_type) {
        SILT_AUTO(silt_column) values = silt_column_new(codec->decoded_type, cells.count);
        SILT_TRY(codec->decode(codec, cells, values, err));
        return silt_mysql_respell(codec, values, out, err);
    }
    if (codec->is_key && codec->charset && !silt_charset_is_verbatim(codec->charset))
        warn_of_twins(codec, cells);
    if (out->type->storage == SILT_BYTES) reserve_bytes(cells, out);
    SILT_TRY(codec->decode(codec, cells, out, err));
    return silt_type_is_text(out->type) ? silt_codec_mend_text(codec, out, err) : SILT_OK;
}

static silt_status decode_columns(silt_decoder *decoder, silt_batch *batch, silt_error *err) {
    size_t rows = decoder->changes.count;
    for (size_t i = 0; i < decoder->width; i++) {
        silt_codec *codec = &decoder->codecs[i];
        silt_cells cells = {decoder->bytes.data, decoder->cells.items + i, decoder->width, rows};
        SILT_TRY_CTX(decode_column(codec, cells, batch->columns[i], err), err, "column '%s'",
                     codec->column->name);
    }
    if (decoder->has_other_than_inserts) {
        batch->changes = silt_column_new(silt_type_not_null(silt_type_of(SILT_TINYINT)), rows);
        memcpy(batch->changes->values, decoder->changes.items, rows);
        batch->changes->length = rows;
    }
    batch->rows = rows;
    return SILT_OK;
}

silt_status silt_decoder_take(silt_decoder *decoder, silt_batch **out, silt_error *err) {
    *out = NULL;
    if (!decoder->changes.count) return SILT_OK;
    SILT_AUTO(silt_batch) batch = silt_batch_new(decoder->row, decoder->changes.count);
    silt_status status = decode_columns(decoder, batch, err);
    drop_rows(decoder);
    if (status == SILT_OK) *out = SILT_TAKE(batch);
    return status;
}
