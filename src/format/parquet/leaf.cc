#include "format/parquet/leaf.hh"

#include <algorithm>

#include "format/parquet/schema.hh"

namespace silt {
namespace {

using parquet::LogicalType;
using parquet::Type;

bool is_unsigned(const parquet::ColumnDescriptor &column) {
    const LogicalType &logical = *column.logical_type();
    return logical.is_int() && !static_cast<const parquet::IntLogicalType &>(logical).is_signed();
}

bool can_hold(const parquet::ColumnDescriptor &column, const silt_type *type) {
    Type::type physical = column.physical_type();
    bool is_integer = physical == Type::INT32 || physical == Type::INT64;
    bool is_bytes = physical == Type::BYTE_ARRAY || physical == Type::FIXED_LEN_BYTE_ARRAY;
    switch (type->kind) {
    case SILT_BOOLEAN: return physical == Type::BOOLEAN;
    case SILT_FLOAT: return physical == Type::FLOAT;
    case SILT_DOUBLE: return physical == Type::DOUBLE;
    case SILT_BIGINT: return physical == Type::INT64 || is_unsigned(column);
    case SILT_DECIMAL: return is_integer || is_bytes;
    case SILT_TIME: return is_integer;
    case SILT_TIMESTAMP:
    case SILT_TIMESTAMP_LTZ: return physical == Type::INT64 || physical == Type::INT96;
    default: return type->storage == SILT_BYTES ? is_bytes : physical == Type::INT32;
    }
}

int64_t nanos_of(LogicalType::TimeUnit::unit unit) {
    if (unit == LogicalType::TimeUnit::MILLIS) return 1000000;
    return unit == LogicalType::TimeUnit::MICROS ? 1000 : 1;
}

int64_t nanos_per_file_unit(const parquet::ColumnDescriptor &column, const silt_type *type) {
    const LogicalType &logical = *column.logical_type();
    if (logical.is_timestamp()) {
        return nanos_of(static_cast<const parquet::TimestampLogicalType &>(logical).time_unit());
    }
    if (logical.is_time()) {
        return nanos_of(static_cast<const parquet::TimeLogicalType &>(logical).time_unit());
    }
    if (column.physical_type() == Type::INT96) return 1;
    return type->kind == SILT_TIME || type->precision <= 3 ? 1000000 : 1000;
}

template <class Target, class Source, class Convert>
void append(silt_column *column, const Source *values, size_t count, Convert convert) {
    silt_column_reserve(column, count);
    Target *out = static_cast<Target *>(column->values) + column->length;
    bool overflows = false;
    for (size_t i = 0; i < count; i++) {
        silt_i128 value = convert(values[i]);
        out[i] = static_cast<Target>(value);
        overflows |= out[i] != value;
    }
    if (overflows) {
        throw std::runtime_error(std::string("a value is out of the range of ") +
                                 silt_type_name(column->type));
    }
    column->length += count;
}

silt_i128 decimal_of(const uint8_t *bytes, size_t size) {
    if (size < 1 || size > 16) throw std::runtime_error("a decimal has a bad length");
    return silt_i128_from_bytes(bytes, size);
}

} // namespace

LeafReader::LeafReader(const parquet::ColumnDescriptor *descriptor, const silt_type *type)
    : descriptor_(descriptor), type_(type) {
    bool scale_differs = type->kind == SILT_DECIMAL && descriptor->logical_type()->is_decimal() &&
                         descriptor->type_scale() != type->scale;
    if (!can_hold(*descriptor, type) || scale_differs) {
        throw std::runtime_error("the column '" + descriptor->path()->ToDotString() +
                                 "' does not hold the type " + silt_type_name(type));
    }
    if (type->kind == SILT_TIME || silt_type_is_timestamp(type)) {
        int64_t from = nanos_per_file_unit(*descriptor, type);
        int64_t to = type->kind == SILT_TIME ? 1000000 : type->storage == SILT_I64 ? 1000 : 1;
        multiplier_ = std::max<int64_t>(from / to, 1);
        divisor_ = std::max<int64_t>(to / from, 1);
    }
}

std::optional<silt_flat_layout> LeafReader::flat_layout() const {
    if (descriptor_->max_repetition_level() > 0 || descriptor_->max_definition_level() > 1 ||
        is_unsigned(*descriptor_) || divisor_ != 1) {
        return {};
    }
    auto as = [this](silt_flat_form form, int width) {
        return silt_flat_layout{type_, form, static_cast<size_t>(width),
                                descriptor_->max_definition_level() == 1};
    };
    Type::type physical = descriptor_->physical_type();
    silt_storage storage = type_->storage;
    int length = descriptor_->type_length();
    if (physical == Type::INT64 && storage == SILT_I64 && multiplier_ == 1000) {
        return as(SILT_FLAT_MILLIS, 8);
    }
    if (multiplier_ != 1) return {};
    if (physical == Type::BYTE_ARRAY && storage == SILT_BYTES) return as(SILT_FLAT_SAME, 0);
    if (physical == Type::FLOAT || (physical == Type::INT32 && storage == SILT_I32)) {
        return as(SILT_FLAT_SAME, 4);
    }
    if (physical == Type::DOUBLE || (physical == Type::INT64 && storage == SILT_I64)) {
        return as(SILT_FLAT_SAME, 8);
    }
    if (physical == Type::INT32 && storage != SILT_I128) return as(SILT_FLAT_INT32, 4);
    if (physical == Type::FIXED_LEN_BYTE_ARRAY && type_->kind == SILT_DECIMAL && length >= 1 &&
        length <= 16) {
        return as(SILT_FLAT_DECIMAL, length);
    }
    return {};
}

void LeafReader::start(std::shared_ptr<parquet::ColumnReader> reader) {
    reader_ = std::move(reader);
    values_.reset();
    held_ = taken_ = 0;
}

// Returns the number of values, which point into the page until the next call.
template <class Physical>
size_t LeafReader::decode(size_t levels, typename Physical::c_type *values) {
    definition_.resize(std::max(definition_.size(), held_ + levels));
    repetition_.resize(definition_.size());
    int64_t count = 0;
    held_ +=
        static_cast<size_t>(static_cast<parquet::TypedColumnReader<Physical> &>(*reader_).ReadBatch(
            static_cast<int64_t>(levels), &definition_[held_], &repetition_[held_], values,
            &count));
    return static_cast<size_t>(count);
}

template <class Physical, class Store> bool LeafReader::fetch_as(size_t levels, Store store) {
    using Value = typename Physical::c_type;
    scratch_.resize(std::max(scratch_.size(), levels * sizeof(Value) / 8 + 1));
    auto *values = reinterpret_cast<Value *>(scratch_.data());
    size_t before = held_;
    store(values, decode<Physical>(levels, values));
    return held_ > before;
}

template <class Physical> bool LeafReader::fetch_in_place(size_t levels) {
    silt_column *column = values_.get();
    silt_column_reserve(column, levels);
    size_t before = held_;
    auto *values = static_cast<typename Physical::c_type *>(column->values);
    column->length += decode<Physical>(levels, values + column->length);
    return held_ > before;
}

template <class Physical, class Convert>
bool LeafReader::fetch_integers(size_t levels, Convert convert) {
    auto scaled = [this, convert](const typename Physical::c_type &raw) {
        silt_i128 value = silt_i128{convert(raw)} * multiplier_;
        return divisor_ == 1 ? value : value / divisor_ - (value % divisor_ < 0);
    };
    return fetch_as<Physical>(levels, [&](const auto *values, size_t count) {
        silt_column *column = values_.get();
        switch (type_->storage) {
        case SILT_I8: return append<int8_t>(column, values, count, convert);
        case SILT_I16: return append<int16_t>(column, values, count, convert);
        case SILT_I32: return append<int32_t>(column, values, count, scaled);
        case SILT_I64: return append<int64_t>(column, values, count, scaled);
        default: return append<silt_i128>(column, values, count, scaled);
        }
    });
}

bool LeafReader::fetch_bytes(size_t levels) {
    silt_column *column = values_.get();
    if (descriptor_->physical_type() == Type::FIXED_LEN_BYTE_ARRAY) {
        auto width = static_cast<size_t>(descriptor_->type_length());
        return fetch_as<parquet::FLBAType>(levels, [&](const parquet::FLBA *values, size_t count) {
            for (size_t i = 0; i < count; i++) {
                silt_column_add_bytes(column,
                                      {reinterpret_cast<const char *>(values[i].ptr), width});
            }
        });
    }
    return fetch_as<parquet::ByteArrayType>(
        levels, [column](const parquet::ByteArray *values, size_t count) {
            silt_column_reserve(column, count);
            int64_t *offsets = column->offsets + column->length;
            for (size_t i = 0; i < count; i++) offsets[i + 1] = offsets[i] + values[i].len;
            silt_buf_extend(&column->bytes, static_cast<size_t>(offsets[count] - offsets[0]));
            char *bytes = column->bytes.data;
            for (size_t i = 0; i < count; i++) {
                if (values[i].len) std::memcpy(bytes + offsets[i], values[i].ptr, values[i].len);
            }
            column->length += count;
        });
}

// Reads up to `levels` more; false at the end of the row group.
bool LeafReader::fetch(size_t levels) {
    if (type_->storage == SILT_BYTES) return fetch_bytes(levels);
    bool same_unit = multiplier_ == 1 && divisor_ == 1;
    auto as_is = [](auto value) { return value; };
    if (is_unsigned(*descriptor_)) {
        auto as_unsigned = [](auto value) { return std::make_unsigned_t<decltype(value)>(value); };
        return descriptor_->physical_type() == Type::INT32
                   ? fetch_integers<parquet::Int32Type>(levels, as_unsigned)
                   : fetch_integers<parquet::Int64Type>(levels, as_unsigned);
    }
    switch (descriptor_->physical_type()) {
    case Type::BOOLEAN: return fetch_in_place<parquet::BooleanType>(levels);
    case Type::FLOAT: return fetch_in_place<parquet::FloatType>(levels);
    case Type::DOUBLE: return fetch_in_place<parquet::DoubleType>(levels);
    case Type::INT32:
        return same_unit && type_->storage == SILT_I32
                   ? fetch_in_place<parquet::Int32Type>(levels)
                   : fetch_integers<parquet::Int32Type>(levels, as_is);
    case Type::INT64:
        return same_unit && type_->storage == SILT_I64
                   ? fetch_in_place<parquet::Int64Type>(levels)
                   : fetch_integers<parquet::Int64Type>(levels, as_is);
    case Type::INT96:
        return fetch_integers<parquet::Int96Type>(levels, [](const parquet::Int96 &value) {
            int64_t of_day = 0;
            std::memcpy(&of_day, value.value.data(), 8);
            return silt_i128{static_cast<int32_t>(value.value[2]) - kJulianEpochDay} * kDayNanos +
                   of_day;
        });
    case Type::BYTE_ARRAY:
        return fetch_integers<parquet::ByteArrayType>(levels, [](const parquet::ByteArray &value) {
            return decimal_of(value.ptr, value.len);
        });
    default:
        return fetch_integers<parquet::FLBAType>(levels, [this](const parquet::FLBA &value) {
            return decimal_of(value.ptr, static_cast<size_t>(descriptor_->type_length()));
        });
    }
}

size_t LeafReader::find_end_of_rows(size_t rows) {
    size_t started = 0, at = 0;
    for (; at < held_ || fetch(SILT_BATCH_ROWS); at++) {
        if (repetition_[at] == 0 && started++ == rows) return at;
    }
    return started == rows ? at : 0;
}

Owned<silt_column> LeafReader::read(size_t rows) {
    if (!values_) values_.reset(silt_column_new(type_, rows));
    auto drop_taken = [this](std::vector<int16_t> &levels) {
        std::copy_n(levels.data() + taken_, held_ - taken_, levels.data());
    };
    drop_taken(definition_);
    drop_taken(repetition_);
    held_ -= taken_;
    if (descriptor_->max_repetition_level() == 0) {
        while (held_ < rows && fetch(rows - held_)) {}
        taken_ = held_;
    } else {
        taken_ = find_end_of_rows(rows);
    }
    if (taken_ < rows) throw std::runtime_error("a column has fewer rows than its row group");

    Owned<silt_column> values = std::move(values_);
    if (taken_ < held_) {
        auto ahead = static_cast<size_t>(std::count(
            &definition_[taken_], definition_.data() + held_, descriptor_->max_definition_level()));
        if (ahead > values->length) throw std::runtime_error("a column has too few values");
        values_.reset(silt_column_new(type_, ahead));
        silt_column_add_range(values_.get(), values.get(), values->length - ahead, ahead);
        silt_column_truncate(values.get(), values->length - ahead);
    }
    return values;
}

} // namespace silt
