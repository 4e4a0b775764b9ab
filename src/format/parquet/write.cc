// Hands columns to Parquet's column writers, as they are wherever the layouts agree. Only v1 pages
// with plain or dictionary encoding are written: Paimon 0.9 reads nothing else.
#include <algorithm>
#include <vector>

#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "format/parquet/schema.hh"

extern "C" {
#include "base/hash.h"
#include "format/parquet/parquet.h"
}

namespace silt {
namespace {

using parquet::Type;
using parquet::schema::GroupNode;
using parquet::schema::Node;

// A merge holds a page and a dictionary of every column of every run.
constexpr int64_t kPageBytes = 256 * 1024;
constexpr int64_t kDictionaryBytes = 512 * 1024;
// Row groups are the unit of parallel reading and of skipping.
constexpr int64_t kRowGroupRows = 512 * 1024;

class Sink final : public arrow::io::OutputStream {
  public:
    Sink(silt_output *output, StoreError *error) : output_(output), error_(error) {
    }

    using arrow::io::OutputStream::Write;
    arrow::Status Write(const void *data, int64_t size) override {
        bool written = closed_ || error_->attempt([&](silt_error *err) {
            return output_->write(output_, data, static_cast<size_t>(size), err);
        });
        return written ? arrow::Status::OK() : arrow::Status::IOError("write");
    }
    arrow::Result<int64_t> Tell() const override {
        return closed_ ? 0 : output_->size;
    }
    arrow::Status Close() override {
        closed_ = true;
        return arrow::Status::OK();
    }
    bool closed() const override {
        return closed_;
    }

  private:
    silt_output *output_;
    StoreError *error_;
    bool closed_ = false;
};

// The way from a table column down to one leaf.
struct Step {
    bool optional;
    size_t child;
};

struct Leaf {
    size_t field;
    std::vector<Step> path;
};

const Node &child_of(const Node &node, size_t index) {
    return *static_cast<const GroupNode &>(node).field(static_cast<int>(index));
}

void find_leaves(const silt_type *type, const Node &node, Leaf leaf, std::vector<Leaf> &out) {
    leaf.path.push_back({node.is_optional(), 0});
    if (type->storage == SILT_LIST) {
        const Node &repeated = child_of(node, 0);
        find_leaves(type->element, type->kind == SILT_ARRAY ? child_of(repeated, 0) : repeated,
                    leaf, out);
    } else if (type->storage == SILT_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            leaf.path.back().child = i;
            find_leaves(type->fields[i].type, child_of(node, i), leaf, out);
        }
    } else {
        out.push_back(leaf);
    }
}

// A leaf's definition and repetition levels, and which of its rows hold values.
struct Levels {
    std::vector<int16_t> definition, repetition;
    std::vector<uint32_t> rows;

    void add(int defined, int repeated) {
        definition.push_back(static_cast<int16_t>(defined));
        repetition.push_back(static_cast<int16_t>(repeated));
    }

    void shred(const Step *step, const silt_column *column, size_t row, int defined, int repeated,
               int list_depth) {
        if (silt_column_is_null(column, row)) {
            if (!step->optional)
                throw std::runtime_error("NULL where the type or a map key forbids it");
            return add(defined, repeated);
        }
        defined += step->optional;
        if (column->type->storage == SILT_STRUCT) {
            return shred(step + 1, column->children[step->child], row, defined, repeated,
                         list_depth);
        }
        if (column->type->storage != SILT_LIST) {
            rows.push_back(static_cast<uint32_t>(row));
            return add(defined, repeated);
        }
        int64_t first = column->offsets[row], end = column->offsets[row + 1];
        if (first == end) add(defined, repeated);
        for (int64_t i = first; i < end; i++) {
            shred(step + 1, column->children[0], static_cast<size_t>(i), defined + 1,
                  i == first ? repeated : list_depth + 1, list_depth + 1);
        }
    }
};

// A dictionary pays when values repeat. Counts the bits that a sample's hashes set.
bool repeats_values(const silt_column *column) {
    constexpr size_t kBits = 1 << 16;
    size_t rows = std::min(column->length, SILT_BATCH_ROWS), distinct = 0;
    size_t width = silt_storage_width(column->type->storage);
    std::vector<bool> seen(kBits);
    for (size_t row = 0; row < rows; row++) {
        silt_slice value =
            column->type->storage == SILT_BYTES
                ? silt_column_bytes(column, row)
                : silt_slice{static_cast<char *>(column->values) + row * width, width};
        auto bit = seen[silt_murmur3(value, 0) % kBits];
        distinct += !bit;
        bit = true;
    }
    return distinct * 5 < rows * 4;
}

parquet::Compression::type parquet_codec(silt_codec codec) {
    switch (codec) {
    case SILT_ZSTD: return parquet::Compression::ZSTD;
    case SILT_SNAPPY: return parquet::Compression::SNAPPY;
    case SILT_LZ4: return parquet::Compression::LZ4_HADOOP;
    case SILT_GZIP: return parquet::Compression::GZIP;
    default: return parquet::Compression::UNCOMPRESSED;
    }
}

std::shared_ptr<parquet::WriterProperties> properties(const silt_encoding &encoding,
                                                      const silt_batch *sample) {
    parquet::WriterProperties::Builder builder;
    builder.memory_pool(arrow::system_memory_pool())
        ->version(parquet::ParquetVersion::PARQUET_1_0)
        ->compression(parquet_codec(encoding.codec))
        ->data_pagesize(kPageBytes)
        ->max_rows_per_page(kRowGroupRows)
        ->dictionary_pagesize_limit(kDictionaryBytes)
        ->enable_page_checksum()
        ->disable_write_page_index()
        ->set_size_statistics_level(parquet::SizeStatisticsLevel::None);
    if (encoding.codec == SILT_ZSTD) builder.compression_level(encoding.zstd_level);
    for (size_t i = 0; i < sample->schema->field_count; i++) {
        const silt_column *column = sample->columns[i];
        if (!silt_type_is_nested(column->type) && !repeats_values(column)) {
            builder.disable_dictionary(sample->schema->fields[i].name);
        }
        // The library's bounds leave NaN out, and Java's filters would then pass over it.
        if (silt_type_is_float(column->type)) {
            builder.disable_statistics(sample->schema->fields[i].name);
        }
    }
    return builder.build();
}

class Writer final : public silt_file_writer {
  public:
    static constexpr const char *kFormat = "Parquet";
    StoreError error;

    void open(silt_output *output, const silt_encoding &encoding, const silt_batch *sample) {
        output_ = output;
        schema_ = sample->schema;
        block_bytes_ = encoding.block_bytes;
        auto root = parquet_schema(schema_);
        for (size_t i = 0; i < schema_->field_count; i++) {
            find_leaves(schema_->fields[i].type, child_of(*root, i), {i, {}}, leaves_);
        }
        sink_ = std::make_shared<Sink>(output, &error);
        file_ = parquet::ParquetFileWriter::Open(sink_, root, properties(encoding, sample));
    }

    ~Writer() {
        if (sink_) (void)sink_->Close(); // an abandoned file writes nothing more
    }

    void add(const silt_batch *batch) {
        if (!group_) group_ = file_->AppendBufferedRowGroup();
        for (size_t i = 0; i < leaves_.size(); i++) {
            const Leaf &leaf = leaves_[i];
            in_column(schema_->fields[leaf.field], [&] {
                write_leaf(group_->column(static_cast<int>(i)), leaf, batch->columns[leaf.field]);
            });
        }
        if (held_bytes() >= block_bytes_ || group_->num_rows() >= kRowGroupRows) end_group();
    }

    void end_group() {
        if (group_) std::exchange(group_, nullptr)->Close();
    }

    int64_t estimated_size() const {
        return output_->size + held_bytes();
    }

    void close() {
        end_group();
        file_->Close();
    }

  private:
    int64_t held_bytes() const {
        if (!group_) return 0;
        // Values that are not compressed yet count for half.
        return group_->total_compressed_bytes() + group_->total_compressed_bytes_written() +
               group_->estimated_buffered_stats().value_bytes / 2;
    }

    void write_leaf(parquet::ColumnWriter *writer, const Leaf &leaf, const silt_column *column) {
        levels_.definition.clear();
        levels_.repetition.clear();
        levels_.rows.clear();
        if (leaf.path.size() == 1 && column->null_count == 0) {
            levels_.definition.resize(column->length, 1);
            return write_values(writer, column);
        }
        for (size_t row = 0; row < column->length; row++) {
            levels_.shred(leaf.path.data(), column, row, 0, 0, 0);
        }
        for (size_t i = 0; i + 1 < leaf.path.size(); i++) {
            column = column->children[leaf.path[i].child];
        }
        Owned<silt_column> dense(silt_column_new(column->type, levels_.rows.size()));
        silt_column_add_rows(dense.get(), column, levels_.rows.data(), levels_.rows.size());
        write_values(writer, dense.get());
    }

    template <class Physical> void put(parquet::ColumnWriter *writer, const void *values) {
        static_cast<parquet::TypedColumnWriter<Physical> *>(writer)->WriteBatch(
            static_cast<int64_t>(levels_.definition.size()), levels_.definition.data(),
            levels_.repetition.data(), static_cast<const typename Physical::c_type *>(values));
    }

    template <class Physical, class Convert>
    void put_converted(parquet::ColumnWriter *writer, size_t count, Convert convert) {
        using Value = typename Physical::c_type;
        scratch_.resize(std::max(scratch_.size(), count * sizeof(Value) / 8 + 1));
        auto *values = reinterpret_cast<Value *>(scratch_.data());
        for (size_t i = 0; i < count; i++) values[i] = convert(i);
        put<Physical>(writer, values);
    }

    template <class Source>
    void put_int32(parquet::ColumnWriter *writer, const silt_column *column) {
        put_converted<parquet::Int32Type>(writer, column->length, [column](size_t i) {
            return static_cast<int32_t>(static_cast<const Source *>(column->values)[i]);
        });
    }

    void put_wide_decimals(parquet::ColumnWriter *writer, const silt_column *column) {
        auto width = static_cast<size_t>(writer->descr()->type_length());
        std::vector<uint8_t> bytes(column->length * width);
        put_converted<parquet::FLBAType>(writer, column->length, [&](size_t i) {
            silt_i128_to_bytes(SILT_VALUES(silt_i128, column)[i], &bytes[i * width], width);
            return parquet::FLBA(&bytes[i * width]);
        });
    }

    // Before 1970 Java leaves the nanoseconds negative, and Paimon 0.9 reads only that back.
    static parquet::Int96 to_int96(silt_i128 nanos) {
        parquet::Int96 value{};
        auto of_day = static_cast<int64_t>(nanos % kDayNanos);
        std::memcpy(value.value.data(), &of_day, 8);
        value.value[2] = static_cast<uint32_t>(nanos / kDayNanos + kJulianEpochDay);
        return value;
    }

    // `column` holds no NULL.
    void write_values(parquet::ColumnWriter *writer, const silt_column *column) {
        const silt_type *type = column->type;
        size_t count = column->length;
        switch (writer->type()) {
        case Type::BOOLEAN: return put<parquet::BooleanType>(writer, column->values);
        case Type::FLOAT: return put<parquet::FloatType>(writer, column->values);
        case Type::DOUBLE: return put<parquet::DoubleType>(writer, column->values);
        case Type::INT32:
            if (type->storage == SILT_I8) return put_int32<int8_t>(writer, column);
            if (type->storage == SILT_I16) return put_int32<int16_t>(writer, column);
            if (type->storage == SILT_I64) return put_int32<int64_t>(writer, column);
            return put<parquet::Int32Type>(writer, column->values);
        case Type::INT64:
            if (!in_millis(writer)) return put<parquet::Int64Type>(writer, column->values);
            return put_converted<parquet::Int64Type>(writer, count, [column](size_t i) {
                return silt_floor_div(SILT_VALUES(int64_t, column)[i], 1000);
            });
        case Type::INT96:
            return put_converted<parquet::Int96Type>(writer, count, [column](size_t i) {
                return to_int96(SILT_VALUES(silt_i128, column)[i]);
            });
        case Type::FIXED_LEN_BYTE_ARRAY: return put_wide_decimals(writer, column);
        default:
            return put_converted<parquet::ByteArrayType>(writer, count, [column](size_t i) {
                silt_slice value = silt_column_bytes(column, i);
                return parquet::ByteArray(std::string_view(value.data, value.size));
            });
        }
    }

    static bool in_millis(parquet::ColumnWriter *writer) {
        const parquet::LogicalType &logical = *writer->descr()->logical_type();
        return logical.is_timestamp() &&
               static_cast<const parquet::TimestampLogicalType &>(logical).time_unit() ==
                   parquet::LogicalType::TimeUnit::MILLIS;
    }

    silt_output *output_ = nullptr;
    const silt_type *schema_ = nullptr;
    int64_t block_bytes_ = 0;
    std::vector<Leaf> leaves_;
    std::shared_ptr<Sink> sink_;
    std::unique_ptr<parquet::ParquetFileWriter> file_;
    parquet::RowGroupWriter *group_ = nullptr;
    Levels levels_;
    std::vector<uint64_t> scratch_;
};

} // namespace
} // namespace silt

silt_status silt_parquet_writer_open(silt_output *output, const silt_encoding *encoding,
                                     const silt_batch *sample, silt_file_writer **out,
                                     silt_error *err) {
    return silt::open_writer<silt::Writer>(out, err, output, *encoding, sample);
}
