// Copies columns into the library's vectors. A value that ORC would change is an error.
#include <algorithm>

#include <orc/Exceptions.hh>
#include <orc/OrcFile.hh>

#include "format/orc/clock.hh"
#include "format/orc/schema.hh"

extern "C" {
#include "base/utf8.h"
#include "format/orc/orc.h"
}

namespace silt {
namespace {

class Sink final : public orc::OutputStream {
  public:
    Sink(silt_output *output, StoreError *error) : output_(output), error_(error) {
    }

    uint64_t getLength() const override {
        return static_cast<uint64_t>(output_->size);
    }
    uint64_t getNaturalWriteSize() const override {
        return 256 * SILT_KIB;
    }
    void write(const void *data, size_t size) override {
        bool written = error_->attempt(
            [&](silt_error *err) { return output_->write(output_, data, size, err); });
        if (!written) throw std::runtime_error("write");
    }
    const std::string &getName() const override {
        return name_;
    }
    void close() override {
    }

  private:
    silt_output *output_;
    StoreError *error_;
    std::string name_ = "the file";
};

orc::WriterOptions options_of(const silt_encoding &encoding) {
    constexpr orc::CompressionKind kCodecs[] = {
        orc::CompressionKind_NONE, orc::CompressionKind_ZSTD, orc::CompressionKind_SNAPPY,
        orc::CompressionKind_LZ4, orc::CompressionKind_ZLIB};
    // The library has two settings: zstd's levels 1 and 3, and an LZ4 that hardly compresses.
    bool is_fast = encoding.codec == SILT_ZSTD && encoding.zstd_level == 1;
    orc::WriterOptions options;
    options.setCompression(kCodecs[encoding.codec])
        .setCompressionStrategy(is_fast ? orc::CompressionStrategy_SPEED
                                        : orc::CompressionStrategy_COMPRESSION)
        .setStripeSize(static_cast<uint64_t>(encoding.block_bytes))
        .setMemoryBlockSize(16 * SILT_KIB)
        .setDictionaryKeySizeThreshold(0.8);
    return options;
}

template <class Source, class Target> void widen(const silt_column *column, Target *out) {
    std::copy_n(static_cast<const Source *>(column->values), column->length, out);
}

void put_integers(const silt_column *column, int64_t *out) {
    switch (column->type->storage) {
    case SILT_I8: return widen<int8_t>(column, out);
    case SILT_I16: return widen<int16_t>(column, out);
    case SILT_I32: return widen<int32_t>(column, out);
    default: return widen<int64_t>(column, out);
    }
}

void put_decimals(const silt_column *column, orc::ColumnVectorBatch &vector) {
    if (column->type->storage == SILT_I64) {
        return put_integers(column,
                            dynamic_cast<orc::Decimal64VectorBatch &>(vector).values.data());
    }
    auto &out = dynamic_cast<orc::Decimal128VectorBatch &>(vector).values;
    for (size_t i = 0; i < column->length; i++) {
        silt_i128 value = SILT_VALUES(silt_i128, column)[i];
        out[i] = orc::Int128(static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value));
    }
}

void put_bytes(const silt_column *column, orc::StringVectorBatch &vector) {
    const silt_type *type = column->type;
    auto most = static_cast<size_t>(silt_type_is_text(type) ? type->precision : SILT_UNBOUNDED);
    for (size_t i = 0; i < column->length; i++) {
        silt_slice value = silt_column_bytes(column, i);
        if (value.size > most && silt_utf8_length(value) > most) {
            throw std::runtime_error("a text of " + std::to_string(silt_utf8_length(value)) +
                                     " characters would be cut to fit " + silt_type_name(type) +
                                     "; shorten it, or widen the column");
        }
        vector.data[i] = column->bytes.data + column->offsets[i];
        vector.length[i] = static_cast<int64_t>(value.size);
    }
}

Moment moment_at(const silt_column *column, size_t row) {
    if (column->type->storage == SILT_I64) {
        int64_t micros = SILT_VALUES(int64_t, column)[row];
        return {silt_floor_div(micros, SILT_SECOND_MICROS),
                silt_floor_mod(micros, SILT_SECOND_MICROS) * 1000};
    }
    silt_i128 nanos = SILT_VALUES(silt_i128, column)[row];
    Moment moment = {static_cast<int64_t>(nanos / SILT_SECOND_NANOS),
                     static_cast<int64_t>(nanos % SILT_SECOND_NANOS)};
    return moment.nanos < 0 ? Moment{moment.seconds - 1, moment.nanos + SILT_SECOND_NANOS} : moment;
}

void put_timestamps(const silt_column *column, const JavaZone &zone,
                    orc::TimestampVectorBatch &vector) {
    for (size_t i = 0; i < column->length; i++) {
        if (silt_column_is_null(column, i)) continue;
        Moment moment = moment_at(column, i);
        int64_t seconds = zone.instant(moment.seconds);
        if (zone.wall(seconds) != moment.seconds) {
            throw std::runtime_error(
                "Paimon's legacy form has no place for an instant whose UTC time is skipped by "
                "this process's zone; run with TZ=UTC, or create the table with "
                "'orc.timestamp-ltz.legacy.type' = 'false'");
        }
        // ORC rounds this one second onto the next. Readers take whole negative milliseconds.
        if (seconds == -1 && moment.nanos > 999999) {
            if (moment.nanos % 1000000) {
                throw std::runtime_error(
                    "in the last second of 1969, the format holds nothing finer than milliseconds; "
                    "round the value, or set 'file.format' = 'parquet'");
            }
            seconds = 0;
            moment.nanos -= SILT_SECOND_NANOS;
        }
        vector.data[i] = seconds;
        vector.nanoseconds[i] = moment.nanos;
    }
}

void put(const silt_column *column, const JavaZone &instants, orc::ColumnVectorBatch &vector) {
    const silt_type *type = column->type;
    size_t rows = column->length;
    vector.resize(rows);
    vector.numElements = rows;
    vector.hasNulls = column->null_count > 0;
    if (rows) std::memset(vector.notNull.data(), 1, rows);
    if (vector.hasNulls) {
        for (size_t i = 0; i < rows; i++) {
            vector.notNull[i] = static_cast<char>(!silt_column_is_null(column, i));
        }
    }
    if (type->kind == SILT_ROW) {
        auto &row = dynamic_cast<orc::StructVectorBatch &>(vector);
        for (size_t i = 0; i < type->field_count; i++) {
            put(column->children[i], instants, *row.fields[i]);
        }
    } else if (type->kind == SILT_ARRAY) {
        auto &list = dynamic_cast<orc::ListVectorBatch &>(vector);
        std::copy_n(column->offsets, rows + 1, list.offsets.data());
        put(column->children[0], instants, *list.elements);
    } else if (type->storage == SILT_LIST) {
        auto &map = dynamic_cast<orc::MapVectorBatch &>(vector);
        std::copy_n(column->offsets, rows + 1, map.offsets.data());
        if (column->children[0]->children[0]->null_count) {
            throw std::runtime_error("a map's key is NULL");
        }
        put(column->children[0]->children[0], instants, *map.keys);
        put(column->children[0]->children[1], instants, *map.elements);
    } else if (type->storage == SILT_BYTES) {
        put_bytes(column, dynamic_cast<orc::StringVectorBatch &>(vector));
    } else if (type->kind == SILT_DECIMAL) {
        put_decimals(column, vector);
    } else if (silt_type_is_timestamp(type)) {
        put_timestamps(column, type->kind == SILT_TIMESTAMP_LTZ ? instants : JavaZone(),
                       dynamic_cast<orc::TimestampVectorBatch &>(vector));
    } else if (silt_type_is_float(type)) {
        double *out = dynamic_cast<orc::DoubleVectorBatch &>(vector).data.data();
        type->kind == SILT_FLOAT ? widen<float>(column, out) : widen<double>(column, out);
    } else {
        put_integers(column, dynamic_cast<orc::LongVectorBatch &>(vector).data.data());
    }
}

class Writer final : public ColumnarWriter {
  public:
    static constexpr const char *kFormat = "ORC";

    void open(silt_output *output, const silt_encoding &encoding, const silt_type *schema) {
        output_ = output;
        start(schema);
        instants_ = JavaZone(encoding.instant_zone);
        stored_type_ = orc_schema(schema);
        sink_ = std::make_unique<Sink>(output, &error);
        file_ = orc::createWriter(*stored_type_, sink_.get(), options_of(encoding));
        vectors_ = file_->createRowBatch(1);
    }

    void add(const silt_batch *batch) {
        auto &root = dynamic_cast<orc::StructVectorBatch &>(*vectors_);
        root.resize(batch->rows);
        root.numElements = batch->rows;
        std::memset(root.notNull.data(), 1, batch->rows);
        for (size_t i = 0; i < schema_->field_count; i++) {
            const silt_field &field = schema_->fields[i];
            in_column(field, [&] {
                if (!field.type->nullable && batch->columns[i]->null_count) {
                    throw std::runtime_error("NULL where the type forbids it");
                }
                put(batch->columns[i], instants_, *root.fields[i]);
            });
            silt_extremes_add(&extremes_[i], batch->columns[i]);
        }
        int64_t before = output_->size;
        file_->add(root);
        held_bytes_ += static_cast<double>(silt_batch_memory(batch));
        if (output_->size == before) return;
        packing_ = static_cast<double>(output_->size - before) / held_bytes_;
        held_bytes_ = 0;
    }

    // The library does not tell how large its open stripe is. The last one shows how rows shrink.
    int64_t estimated_size() const {
        return output_->size + static_cast<int64_t>(held_bytes_ * packing_);
    }

    void close() {
        file_->close();
    }

  private:
    silt_output *output_ = nullptr;
    JavaZone instants_;
    double held_bytes_ = 0, packing_ = 0.25;
    std::unique_ptr<orc::Type> stored_type_;
    std::unique_ptr<Sink> sink_;
    std::unique_ptr<orc::Writer> file_;
    std::unique_ptr<orc::ColumnVectorBatch> vectors_;
};

} // namespace
} // namespace silt

silt_status silt_orc_writer_open(silt_output *output, const silt_encoding *encoding,
                                 const silt_type *schema, silt_file_writer **out, silt_error *err) {
    return silt::open_writer<silt::Writer>(out, err, output, *encoding, schema);
}
