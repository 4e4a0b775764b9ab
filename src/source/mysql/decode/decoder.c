#include "source/mysql/decode/decoder.h"

#include "base/map.h"
#include "column/text.h"
#include "source/mysql/decode/layout.h"
#include "source/mysql/decode/respell.h"
#include "source/mysql/schema/mapping.h"
#include "source/mysql/wire.h"

/* Both passes over this much stay in the processor's cache. */
#define FULL_BYTES (1 * SILT_MIB)

enum { RESULT_NULL_BITS_SKIPPED = 2 };

struct silt_decoder {
    silt_decoder_options options;
    const silt_type *row;
    size_t width; /* in columns */
    silt_codec *codecs;
    silt_row_layout layout;
    silt_buf expected; /* what that was made from */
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
    decoder->codecs = SILT_NEW_ARRAY(silt_codec, decoder->width);
    decoder->layout =
        (silt_row_layout){.columns = SILT_NEW_ARRAY(silt_layout, decoder->width),
                          .count = decoder->width,
                          .hidden = options->from_binlog ? options->table->hidden_hashes : 0,
                          .first_null_bit = options->from_binlog ? 0 : RESULT_NULL_BITS_SKIPPED};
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
        if (type->kind == SILT_DECIMAL && column->kind == SILT_MYSQL_DECIMAL)
            codec->decimal = silt_mysql_plan_decimal(column->size, column->scale);
        codec->has_twin_labels = codec->is_key && has_twin_labels(column);
        codec->decode = silt_codec_choose(codec, type);
    }
    *out = SILT_TAKE(decoder);
    return SILT_OK;
}

void silt_decoder_trim(silt_decoder *decoder) {
    silt_buf_clear(&decoder->bytes);
    SILT_VEC_CLEAR(&decoder->cells);
    SILT_VEC_CLEAR(&decoder->changes);
}

void silt_decoder_free(silt_decoder *decoder) {
    if (!decoder) return;
    silt_decoder_trim(decoder);
    silt_column_free(decoder->times);
    silt_buf_clear(&decoder->expected);
    free(decoder->codecs);
    free(decoder->layout.columns);
    free(decoder);
}

silt_status silt_decoder_expect(silt_decoder *decoder, silt_slice columns, silt_error *err) {
    if (columns.size && silt_slice_equal(columns, silt_buf_slice(&decoder->expected)))
        return SILT_OK;
    decoder->expected.size = 0;
    silt_codec *codecs = decoder->codecs;
    SILT_TRY(
        decoder->options.from_binlog
            ? silt_layout_of_table_map(codecs, decoder->width, decoder->layout.hidden, columns,
                                       decoder->layout.columns, err)
            : silt_layout_of_result(codecs, decoder->width, columns, decoder->layout.columns, err));
    silt_buf_add_slice(&decoder->expected, columns);
    return SILT_OK;
}

bool silt_decoder_holds_other_rows(const silt_decoder *decoder, silt_slice columns) {
    return decoder->changes.count && !silt_slice_equal(columns, silt_buf_slice(&decoder->expected));
}

/* Gives where the copy starts. */
static size_t hold(silt_decoder *decoder, silt_slice bytes) {
    silt_buf_reserve(&decoder->bytes, bytes.size + SILT_CELL_SLACK);
    silt_buf_add_slice(&decoder->bytes, bytes);
    return decoder->bytes.size - bytes.size;
}

static silt_cell *reserve_cells(silt_decoder *decoder, size_t rows) {
    SILT_RESERVE(&decoder->cells, decoder->cells.count + rows * decoder->width);
    return decoder->cells.items + decoder->cells.count;
}

/* Moves `at` past a row, unless that is cut short. */
static bool split_row(const silt_decoder *decoder, size_t *at, silt_cell *out) {
    silt_slice held = {decoder->bytes.data, decoder->bytes.size};
    *at = silt_layout_split(&decoder->layout, held, *at, out);
    return *at <= held.size;
}

static void end_row(silt_decoder *decoder, silt_change change) {
    decoder->cells.count += decoder->width;
    SILT_PUSH(&decoder->changes, (int8_t)change);
}

silt_status silt_decoder_add_selected(silt_decoder *decoder, silt_slice row, silt_error *err) {
    size_t at = hold(decoder, row);
    silt_cell *cells = reserve_cells(decoder, 1);
    if (!split_row(decoder, &at, cells) || at != decoder->bytes.size)
        return silt_fail(err, SILT_ECORRUPT, "MySQL sent a row that does not match its columns");
    end_row(decoder, SILT_INSERT);
    /* A copy can be ahead of the reader, which has yet to meet the ALTER TABLE. */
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

silt_slice silt_decoder_last_value(const silt_decoder *decoder, size_t column) {
    return value_of(decoder, decoder->cells.items[decoder->cells.count - decoder->width + column]);
}

/* Keys are compared as bytes, as the lake does, whatever their collation. */
static bool has_same_key(const silt_decoder *decoder, const silt_cell *a, const silt_cell *b) {
    SILT_EACH(part, &decoder->options.table->key) {
        if (!silt_slice_equal(value_of(decoder, a[*part]), value_of(decoder, b[*part])))
            return false;
    }
    return true;
}

/* The image before is seldom needed, since the one after replaces it. So the cells of that go where
 * they then stay. */
static bool add_update(silt_decoder *decoder, size_t *at) {
    silt_cell *after = reserve_cells(decoder, 2), *before = after + decoder->width;
    if (!split_row(decoder, at, before) || !split_row(decoder, at, after)) return false;
    bool keeps_key = has_same_key(decoder, before, after);
    decoder->key_changes += !keeps_key;
    if (!keeps_key || decoder->options.before_images || !decoder->options.table->key.count) {
        for (size_t i = 0; i < decoder->width; i++) SILT_SWAP(before[i], after[i]);
        end_row(decoder, SILT_UPDATE_BEFORE);
    }
    end_row(decoder, SILT_UPDATE_AFTER);
    return true;
}

static bool add_change(silt_decoder *decoder, silt_change change, size_t *at) {
    if (change == SILT_UPDATE_AFTER) return add_update(decoder, at);
    if (!split_row(decoder, at, reserve_cells(decoder, 1))) return false;
    end_row(decoder, change);
    return true;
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
    size_t logged = decoder->width + decoder->layout.hidden;
    bool is_sound = silt_wire_packed(&wire) == logged;
    if (is_sound &&
        (!has_every_column(&wire, logged) || (is_update && !has_every_column(&wire, logged)))) {
        return silt_fail(err, SILT_ECONFLICT,
                         "a session logged partial rows: its binlog_row_image is not FULL");
    }
    is_sound &= !wire.failed;
    decoder->has_other_than_inserts |= change != SILT_INSERT;
    for (size_t at = hold(decoder, silt_wire_rest(&wire)); is_sound && at < decoder->bytes.size;)
        is_sound = add_change(decoder, change, &at);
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

size_t silt_decoder_memory(const silt_decoder *decoder) {
    return decoder->bytes.capacity + decoder->cells.capacity * sizeof(silt_cell);
}

bool silt_decoder_is_full(const silt_decoder *decoder) {
    return decoder->changes.count >= SILT_BATCH_ROWS ||
           decoder->bytes.size + decoder->cells.count * sizeof(silt_cell) >= FULL_BYTES;
}

uint64_t silt_decoder_key_changes(const silt_decoder *decoder) {
    return decoder->key_changes;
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
    decoder->bytes.size = decoder->cells.count = decoder->changes.count = 0;
    decoder->has_other_than_inserts = false;
    if (status == SILT_OK) *out = SILT_TAKE(batch);
    return status;
}
