// Streams an ORC file a stripe at a time, and copies the library's vectors into columns.
#include <algorithm>
#include <ostream>
#include <vector>

#include <orc/Exceptions.hh>
#include <orc/OrcFile.hh>

#include "format/orc/clock.hh"
#include "format/orc/schema.hh"

extern "C" {
#include "format/orc/orc.h"
}

namespace silt {
namespace {

class Source final : public orc::InputStream {
  public:
    Source(silt_input *input, StoreError *error) : input_(input), error_(error) {
    }

    uint64_t getLength() const override {
        return static_cast<uint64_t>(input_->size);
    }
    uint64_t getNaturalReadSize() const override {
        return 64 * SILT_KIB;
    }
    void read(void *out, uint64_t size, uint64_t offset) override {
        if (offset > getLength() || size > getLength() - offset) {
            throw std::runtime_error("an offset lies outside the file");
        }
        bool read = error_->attempt([&](silt_error *err) {
            return input_->read(input_, static_cast<int64_t>(offset), out, size, err);
        });
        if (!read) throw std::runtime_error("read");
    }
    const std::string &getName() const override {
        return name_;
    }

  private:
    silt_input *input_;
    StoreError *error_;
    std::string name_ = "the file";
};

// The library allocates whatever a length in the data asks for.
struct BoundedPool final : orc::MemoryPool {
    uint64_t limit = 0;

    char *malloc(uint64_t size) override {
        if (size > limit)
            throw std::runtime_error("a length is over the limit that the file's footer sets");
        if (size > 4096 * SILT_MIB) throw std::runtime_error("a length is over the limit of 4 GiB");
        return static_cast<char *>(silt_realloc(nullptr, size, 1));
    }
    void free(char *memory) override {
        std::free(memory);
    }
};

size_t find_field(const orc::Type &row, const char *name) {
    size_t index = 0;
    while (index < row.getSubtypeCount() && row.getFieldName(index) != name) index++;
    return index;
}

bool can_hold(const orc::Type &stored, const silt_type *type) {
    orc::TypeKind kind = stored.getKind();
    if (silt_type_is_text(type)) {
        return kind == orc::STRING || kind == orc::VARCHAR || kind == orc::CHAR;
    }
    if (silt_type_is_timestamp(type)) {
        return kind == orc::TIMESTAMP || kind == orc::TIMESTAMP_INSTANT;
    }
    if (kind != orc_kind(type)) return false;
    if (kind == orc::LIST) return stored.getSubtypeCount() == 1;
    if (kind == orc::MAP) return stored.getSubtypeCount() == 2;
    return kind != orc::DECIMAL ||
           (stored.getPrecision() == static_cast<uint64_t>(type->precision) &&
            stored.getScale() == static_cast<uint64_t>(type->scale));
}

struct Zones {
    JavaZone writer, instants;
};

bool is_set(const orc::ColumnVectorBatch &vector, size_t row) {
    return !vector.hasNulls || vector.notNull[row];
}

template <class Target, class Value>
void copy_values(const orc::ColumnVectorBatch &vector, silt_column *column, Value value) {
    auto *out = static_cast<Target *>(column->values);
    size_t rows = column->length;
    if (!vector.hasNulls) {
        for (size_t i = 0; i < rows; i++) out[i] = static_cast<Target>(value(i));
        return;
    }
    for (size_t i = 0; i < rows; i++) {
        out[i] = vector.notNull[i] ? static_cast<Target>(value(i)) : Target{};
    }
}

template <class Value>
void copy_numbers(const orc::ColumnVectorBatch &vector, silt_column *column, Value value) {
    switch (column->type->storage) {
    case SILT_I8: return copy_values<int8_t>(vector, column, value);
    case SILT_I16: return copy_values<int16_t>(vector, column, value);
    case SILT_I32: return copy_values<int32_t>(vector, column, value);
    case SILT_I64: return copy_values<int64_t>(vector, column, value);
    case SILT_F32: return copy_values<float>(vector, column, value);
    case SILT_F64: return copy_values<double>(vector, column, value);
    default: return copy_values<silt_i128>(vector, column, value);
    }
}

void copy_decimals(const orc::ColumnVectorBatch &vector, silt_column *column) {
    silt_i128 bound = silt_pow10(column->type->precision);
    auto checked = [bound](silt_i128 value) {
        if (value >= bound || value <= -bound)
            throw std::runtime_error("a decimal is out of range");
        return value;
    };
    if (column->type->storage == SILT_I64) {
        const auto &values = dynamic_cast<const orc::Decimal64VectorBatch &>(vector).values;
        return copy_values<int64_t>(vector, column, [&](size_t i) { return checked(values[i]); });
    }
    const auto &values = dynamic_cast<const orc::Decimal128VectorBatch &>(vector).values;
    copy_values<silt_i128>(vector, column, [&](size_t i) {
        return checked(silt_i128{values[i].getHighBits()} << 64 | values[i].getLowBits());
    });
}

void copy_bytes(const orc::StringVectorBatch &vector, silt_column *column) {
    bool is_padded = column->type->kind == SILT_CHAR;
    for (size_t i = 0; i < column->length; i++) {
        if (is_set(vector, i)) {
            if (vector.length[i] < 0 || vector.length[i] > INT32_MAX) {
                throw std::runtime_error("a length is out of range");
            }
            silt_slice value = {vector.data[i], static_cast<size_t>(vector.length[i])};
            while (is_padded && value.size && value.data[value.size - 1] == ' ') value.size--;
            silt_buf_add_slice(&column->bytes, value);
        }
        column->offsets[i + 1] = static_cast<int64_t>(column->bytes.size);
    }
}

void copy_offsets(const orc::DataBuffer<int64_t> &offsets, silt_column *column) {
    if (!std::is_sorted(offsets.data(), offsets.data() + column->length + 1)) {
        throw std::runtime_error("a length is out of range");
    }
    std::copy_n(offsets.data(), column->length + 1, column->offsets);
}

class ColumnReader {
  public:
    ColumnReader(const orc::Type &stored, const silt_type *type, const std::string &name)
        : type_(type), kind_(stored.getKind()) {
        auto mismatch = [&] {
            return std::runtime_error("the column '" + name + "' does not hold the type " +
                                      silt_type_name(type));
        };
        if (!can_hold(stored, type)) throw mismatch();
        if (kind_ == orc::LIST) children_.emplace_back(*stored.getSubtype(0), type->element, name);
        const silt_type *row = kind_ == orc::MAP ? type->element : type;
        for (size_t i = 0; i < row->field_count; i++) {
            size_t index = kind_ == orc::MAP ? i : find_field(stored, row->fields[i].name);
            if (index == stored.getSubtypeCount()) throw mismatch();
            children_.emplace_back(*stored.getSubtype(index), row->fields[i].type, name);
            places_.push_back(index);
        }
    }

    bool needs_writer_zone() const {
        return kind_ == orc::TIMESTAMP ||
               std::ranges::any_of(children_, &ColumnReader::needs_writer_zone);
    }

    Owned<silt_column> read(const orc::ColumnVectorBatch &vector, const Zones &zones) const {
        Owned<silt_column> column(silt_column_new(type_, vector.numElements));
        column->length = vector.numElements;
        fill(vector, zones, column.get());
        for (size_t i = 0; vector.hasNulls && i < column->length; i++) {
            if (!vector.notNull[i]) silt_column_set_null(column.get(), i);
        }
        return column;
    }

  private:
    void read_child(size_t index, const orc::ColumnVectorBatch &vector, const Zones &zones,
                    silt_column *parent) const {
        Owned<silt_column> child = children_[index].read(vector, zones);
        silt_column_free(std::exchange(parent->children[index], child.release()));
    }

    void fill(const orc::ColumnVectorBatch &vector, const Zones &zones, silt_column *column) const {
        if (kind_ == orc::STRUCT) {
            const auto &row = dynamic_cast<const orc::StructVectorBatch &>(vector);
            for (size_t i = 0; i < children_.size(); i++) {
                read_child(i, *row.fields[places_[i]], zones, column);
            }
        } else if (kind_ == orc::LIST) {
            const auto &list = dynamic_cast<const orc::ListVectorBatch &>(vector);
            copy_offsets(list.offsets, column);
            read_child(0, *list.elements, zones, column);
        } else if (kind_ == orc::MAP) {
            const auto &map = dynamic_cast<const orc::MapVectorBatch &>(vector);
            copy_offsets(map.offsets, column);
            silt_column *entries = column->children[0];
            silt_column_reserve(entries, map.keys->numElements);
            entries->length = map.keys->numElements;
            read_child(0, *map.keys, zones, entries);
            read_child(1, *map.elements, zones, entries);
        } else if (type_->storage == SILT_BYTES) {
            copy_bytes(dynamic_cast<const orc::StringVectorBatch &>(vector), column);
        } else if (kind_ == orc::DECIMAL) {
            copy_decimals(vector, column);
        } else if (silt_type_is_timestamp(type_)) {
            copy_timestamps(dynamic_cast<const orc::TimestampVectorBatch &>(vector), zones, column);
        } else if (silt_type_is_float(type_)) {
            const double *values = dynamic_cast<const orc::DoubleVectorBatch &>(vector).data.data();
            copy_numbers(vector, column, [values](size_t i) { return values[i]; });
        } else {
            const int64_t *values = dynamic_cast<const orc::LongVectorBatch &>(vector).data.data();
            copy_numbers(vector, column, [values](size_t i) { return values[i]; });
        }
    }

    void copy_timestamps(const orc::TimestampVectorBatch &vector, const Zones &zones,
                         silt_column *column) const {
        constexpr int64_t kMostSeconds = INT64_MAX / SILT_SECOND_MICROS - 2 * SILT_DAY_SECONDS;
        auto seconds = [&](size_t i) {
            Moment read = {vector.data[i], vector.nanoseconds[i]};
            if (read.seconds < -kMostSeconds || read.seconds > kMostSeconds ||
                read.nanos <= -SILT_SECOND_NANOS || read.nanos >= SILT_SECOND_NANOS) {
                throw std::runtime_error("a timestamp is out of range");
            }
            return kind_ == orc::TIMESTAMP ? zones.writer.wall_of_stored(read)
                                           : zones.instants.wall(read.seconds);
        };
        if (type_->storage == SILT_I128) {
            return copy_values<silt_i128>(vector, column, [&](size_t i) {
                return silt_i128{seconds(i)} * SILT_SECOND_NANOS + vector.nanoseconds[i];
            });
        }
        copy_values<int64_t>(vector, column, [&](size_t i) {
            return seconds(i) * SILT_SECOND_MICROS + silt_floor_div(vector.nanoseconds[i], 1000);
        });
    }

    const silt_type *type_;
    orc::TypeKind kind_;
    std::vector<ColumnReader> children_;
    std::vector<size_t> places_; // of the children, among the file's
};

class Reader final : public silt_file_iter {
  public:
    explicit Reader(silt_input *input) : silt_file_iter{}, input_(input) {
    }

    template <class Body> silt_status guard(silt_error *err, Body body) {
        return error_.guard(SILT_ECORRUPT, "cannot read", input_->location, err, body);
    }

    void open(const silt_file_request &request) {
        pool_.limit = 64 * (SILT_MIB + static_cast<uint64_t>(input_->size));
        orc::ReaderOptions options;
        options.setMemoryPool(pool_).setErrorStream(silence_);
        auto declared = orc::createReader(std::make_unique<Source>(input_.get(), &error_), options);
        if (declared->getType().getKind() != orc::STRUCT) {
            throw std::runtime_error("it does not hold rows");
        }
        options.setSerializedFileTail(with_instants_only(declared->getSerializedFileTail()));
        file_ = orc::createReader(std::make_unique<Source>(input_.get(), &error_), options);
        schema_ = request.schema;
        if (request.describes) stored = describe_orc(declared->getType());
        zones_.instants = JavaZone(request.instant_zone);
        choose_stripes(request, choose_columns(declared->getType(), request));
    }

    silt_batch *next() {
        if (!vectors_ || next_row_ == end_row_) return nullptr;
        if (next_row_ == stripe_end_) start_stripe();
        vectors_->capacity = std::min(batch_rows_, most_rows_); // what the library reads at once
        if (!rows_->next(*vectors_) || rows_->getRowNumber() != static_cast<uint64_t>(next_row_)) {
            throw std::runtime_error("its stripes disagree with its footer");
        }
        size_t rows = vectors_->numElements;
        Owned<silt_batch> batch(silt_batch_shell(schema_, rows));
        const auto &fields = dynamic_cast<const orc::StructVectorBatch &>(*vectors_).fields;
        for (size_t i = 0; i < columns_.size(); i++) {
            batch->columns[i] = columns_[i].read(*fields[places_[i]], zones_).release();
        }
        position = next_row_;
        next_row_ += static_cast<int64_t>(rows);
        batch_rows_ = rows_for_width(silt_batch_memory(batch.get()) / rows);
        return batch.release();
    }

  private:
    orc::RowReaderOptions choose_columns(const orc::Type &root, const silt_file_request &request) {
        std::set<uint64_t> chosen;
        for (size_t i = 0; i < schema_->field_count; i++) {
            const silt_field &field = schema_->fields[i];
            const char *other = request.other_names ? request.other_names[i] : nullptr;
            size_t index = find_field(root, field.name);
            if (index == root.getSubtypeCount() && other) index = find_field(root, other);
            if (index == root.getSubtypeCount()) {
                throw std::runtime_error(std::string("it has no column '") + field.name + "'");
            }
            columns_.emplace_back(*root.getSubtype(index), field.type, field.name);
            allow_for(*root.getSubtype(index));
            places_.push_back(index);
            chosen.insert(index);
        }
        for (size_t &place : places_) {
            place = static_cast<size_t>(std::distance(chosen.begin(), chosen.find(place)));
        }
        orc::RowReaderOptions options;
        options.include(std::list<uint64_t>(chosen.begin(), chosen.end()));
        return options;
    }

    // Values may compress without bound, but the footer says how much there is of them.
    void allow_for(const orc::Type &column) {
        uint64_t last = column.getMaximumColumnId();
        for (uint64_t id = column.getColumnId(); id <= last; id++) {
            auto statistics = file_->getColumnStatistics(static_cast<uint32_t>(id));
            uint64_t bytes = total_length<orc::StringColumnStatistics>(*statistics) +
                             total_length<orc::BinaryColumnStatistics>(*statistics);
            pool_.limit = std::max({pool_.limit, bytes, statistics->getNumberOfValues() * 16});
            row_bytes_ += bytes / std::max<uint64_t>(file_->getNumberOfRows(), 1);
        }
    }

    template <class Statistics> static uint64_t total_length(const orc::ColumnStatistics &any) {
        const auto *statistics = dynamic_cast<const Statistics *>(&any);
        return statistics && statistics->hasTotalLength() ? statistics->getTotalLength() : 0;
    }

    void choose_stripes(const silt_file_request &request, orc::RowReaderOptions options) {
        uint64_t start = 0, previous = 0;
        for (uint64_t i = 0; i < file_->getNumberOfStripes(); i++) {
            auto stripe = file_->getStripe(i);
            int64_t first = file_rows;
            if (stripe->getNumberOfRows() == 0 || stripe->getOffset() <= previous ||
                __builtin_add_overflow(first, stripe->getNumberOfRows(), &file_rows)) {
                throw std::runtime_error("its list of stripes is damaged");
            }
            previous = stripe->getOffset();
            if ((request.starts_within ? file_rows - 1 : first) < request.first_row ||
                (request.end_row && first >= request.end_row))
                continue;
            if (!start) {
                start = previous;
                next_stripe_ = i;
                next_row_ = stripe_end_ = first;
            }
            end_row_ = file_rows;
            options.range(start, previous - start + 1);
        }
        if (!start) return;
        most_rows_ = std::min(SILT_BATCH_ROWS, static_cast<size_t>(end_row_ - next_row_));
        batch_rows_ = std::min<size_t>(256, rows_for_width(row_bytes_));
        rows_ = file_->createRowReader(options);
        vectors_ = rows_->createRowBatch(most_rows_);
    }

    void start_stripe() {
        auto stripe = file_->getStripe(next_stripe_++);
        stripe_end_ += static_cast<int64_t>(stripe->getNumberOfRows());
        if (std::ranges::any_of(columns_, &ColumnReader::needs_writer_zone)) {
            zones_.writer = JavaZone::named(stripe->getWriterTimezone());
        }
    }

    Owned<silt_input> input_;
    StoreError error_;
    BoundedPool pool_;
    std::ostream silence_{nullptr}; // or the library prints its doubts
    std::unique_ptr<orc::Reader> file_;
    std::unique_ptr<orc::RowReader> rows_;
    std::unique_ptr<orc::ColumnVectorBatch> vectors_;
    const silt_type *schema_ = nullptr;
    std::vector<ColumnReader> columns_;
    std::vector<size_t> places_; // of the columns, among those that the library reads
    Zones zones_;
    uint64_t next_stripe_ = 0;
    int64_t next_row_ = 0, stripe_end_ = 0, end_row_ = 0;
    size_t batch_rows_ = 0, most_rows_ = 0, row_bytes_ = 0;
};

} // namespace
} // namespace silt

silt_status silt_orc_read(silt_input *input, const silt_file_request *request, silt_file_iter **out,
                          silt_error *err) {
    return silt::open_reader<silt::Reader>(input, *request, out, err);
}
