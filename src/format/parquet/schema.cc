#include "format/parquet/schema.hh"

namespace silt {
namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::Type;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using parquet::schema::NodeVector;

NodePtr leaf(const std::string &name, const silt_type *type, Repetition::type repetition, int id) {
    auto make = [&](Type::type physical,
                    const std::shared_ptr<const LogicalType> &logical = LogicalType::None(),
                    int length = -1) {
        return parquet::schema::PrimitiveNode::Make(name, repetition, logical, physical, length,
                                                    id);
    };
    switch (type->kind) {
    case SILT_BOOLEAN: return make(Type::BOOLEAN);
    case SILT_TINYINT: return make(Type::INT32, LogicalType::Int(8, true));
    case SILT_SMALLINT: return make(Type::INT32, LogicalType::Int(16, true));
    case SILT_INT: return make(Type::INT32);
    case SILT_BIGINT: return make(Type::INT64);
    case SILT_FLOAT: return make(Type::FLOAT);
    case SILT_DOUBLE: return make(Type::DOUBLE);
    case SILT_DECIMAL: {
        auto logical = LogicalType::Decimal(type->precision, type->scale);
        if (type->precision <= 18)
            return make(type->precision <= 9 ? Type::INT32 : Type::INT64, logical);
        return make(Type::FIXED_LEN_BYTE_ARRAY, logical,
                    silt_parquet_decimal_bytes(type->precision));
    }
    case SILT_CHAR:
    case SILT_VARCHAR: return make(Type::BYTE_ARRAY, LogicalType::String());
    case SILT_DATE: return make(Type::INT32, LogicalType::Date());
    case SILT_TIME:
        return make(Type::INT32, LogicalType::Time(true, LogicalType::TimeUnit::MILLIS));
    case SILT_TIMESTAMP:
    case SILT_TIMESTAMP_LTZ: {
        if (type->precision > 6) return make(Type::INT96);
        auto unit =
            type->precision <= 3 ? LogicalType::TimeUnit::MILLIS : LogicalType::TimeUnit::MICROS;
        return make(Type::INT64, LogicalType::Timestamp(type->kind == SILT_TIMESTAMP_LTZ, unit));
    }
    default: return make(Type::BYTE_ARRAY);
    }
}

NodeVector field_nodes(const silt_type *row);

NodePtr node(const std::string &name, const silt_type *type, bool nullable, FieldPlace place) {
    auto repetition = nullable ? Repetition::OPTIONAL : Repetition::REQUIRED;
    if (type->kind == SILT_ROW) {
        return GroupNode::Make(name, repetition, field_nodes(type), nullptr, place.id);
    }
    if (type->kind == SILT_ARRAY) {
        NodePtr element = node("element", type->element, type->element->nullable, place.inside(1));
        return GroupNode::Make(name, repetition,
                               {GroupNode::Make("list", Repetition::REPEATED, {element})},
                               LogicalType::List(), place.id);
    }
    if (type->storage == SILT_LIST) {
        const silt_field *parts = type->element->fields;
        NodeVector entry = {node("key", parts[0].type, false, place.inside(-1)),
                            node("value", parts[1].type, parts[1].type->nullable, place.inside(1))};
        return GroupNode::Make(name, repetition,
                               {GroupNode::Make("key_value", Repetition::REPEATED, entry)},
                               LogicalType::Map(), place.id);
    }
    return leaf(name, type, repetition, place.id);
} // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses count of shared pointers

NodeVector field_nodes(const silt_type *row) {
    NodeVector nodes;
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field &field = row->fields[i];
        nodes.push_back(
            node(field.name, field.type, field.type->nullable, {field.id, field.id, 0}));
    }
    return nodes;
}

} // namespace

std::shared_ptr<GroupNode> parquet_schema(const silt_type *row) {
    return std::static_pointer_cast<GroupNode>(
        GroupNode::Make("paimon_schema", Repetition::REQUIRED, field_nodes(row)));
}

} // namespace silt
