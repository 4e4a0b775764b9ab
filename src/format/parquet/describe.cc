// The types of a Parquet file that another program wrote.
#include "format/parquet/schema.hh"

namespace silt {
namespace {

using parquet::LogicalType;
using parquet::Type;
using parquet::schema::GroupNode;
using parquet::schema::Node;

const silt_type *integer_type(const parquet::IntLogicalType &integer) {
    int bits = integer.bit_width() * (integer.is_signed() ? 1 : 2);
    if (bits > 64) return silt_type_decimal(20, 0);
    return silt_type_of(bits == 64 ? SILT_BIGINT : SILT_INT);
}

const silt_type *timestamp_type(const parquet::TimestampLogicalType &time) {
    int precision = time.time_unit() == LogicalType::TimeUnit::NANOS ? 9 : 6;
    return silt_type_sized(time.is_adjusted_to_utc() ? SILT_TIMESTAMP_LTZ : SILT_TIMESTAMP,
                           precision);
}

const silt_type *leaf_type(const parquet::schema::PrimitiveNode &node, silt_kind int96) {
    const LogicalType &logical = *node.logical_type();
    if (logical.is_int())
        return integer_type(static_cast<const parquet::IntLogicalType &>(logical));
    if (logical.is_timestamp()) {
        return timestamp_type(static_cast<const parquet::TimestampLogicalType &>(logical));
    }
    if (logical.is_decimal()) {
        const auto &decimal = static_cast<const parquet::DecimalLogicalType &>(logical);
        if (decimal.precision() <= 38)
            return silt_type_decimal(decimal.precision(), decimal.scale());
    }
    if (logical.is_date()) return silt_type_of(SILT_DATE);
    if (logical.is_time()) return silt_type_sized(SILT_TIME, 3);
    if (logical.is_string() || logical.is_enum() || logical.is_JSON()) {
        return silt_type_of(SILT_VARCHAR);
    }
    if (!logical.is_none() && !logical.is_null() && !logical.is_UUID() && !logical.is_BSON()) {
        throw UnknownType(logical.ToString());
    }
    switch (node.physical_type()) {
    case Type::BOOLEAN: return silt_type_of(SILT_BOOLEAN);
    case Type::INT32: return silt_type_of(SILT_INT);
    case Type::INT64: return silt_type_of(SILT_BIGINT);
    case Type::INT96: return silt_type_sized(int96, 9);
    case Type::FLOAT: return silt_type_of(SILT_FLOAT);
    case Type::DOUBLE: return silt_type_of(SILT_DOUBLE);
    default: return silt_type_of(SILT_VARBINARY);
    }
}

const silt_type *node_type(const Node &node, silt_kind int96, int depth);

const silt_type *row_type(const GroupNode &group, silt_kind int96, int depth) {
    auto field = [&](size_t i) -> const Node & { return *group.field(static_cast<int>(i)); };
    return describe_fields(
        static_cast<size_t>(group.field_count()), depth,
        [&](size_t i) -> const std::string & { return field(i).name(); },
        [&](size_t i) { return node_type(field(i), int96, depth + 1); });
}

const silt_type *node_type(const Node &node, silt_kind int96, int depth) {
    constexpr const char *kLegacy = "a list in the legacy form of two levels";
    if (node.is_repeated()) throw UnknownType(kLegacy);
    if (node.is_primitive()) {
        return leaf_type(static_cast<const parquet::schema::PrimitiveNode &>(node), int96);
    }
    const auto &group = static_cast<const GroupNode &>(node);
    bool is_list = node.logical_type()->is_list();
    if (!is_list && !node.logical_type()->is_map()) return row_type(group, int96, depth);
    if (group.field_count() != 1 || !group.field(0)->is_group()) throw UnknownType(kLegacy);
    const auto &repeated = static_cast<const GroupNode &>(*group.field(0));
    const silt_type *parts = row_type(repeated, int96, depth);
    if (parts->field_count != (is_list ? 1 : 2) || repeated.name() == "array" ||
        repeated.name().ends_with("_tuple")) {
        throw UnknownType(is_list ? kLegacy : "a map without values");
    }
    if (is_list) return silt_type_array(parts->fields[0].type);
    return silt_type_with_element(silt_type_map(parts->fields[0].type, parts->fields[1].type),
                                  silt_type_not_null(parts));
}

} // namespace

const silt_type *describe_parquet(const GroupNode &root, silt_kind int96) {
    return row_type(root, int96, 0);
}

} // namespace silt
