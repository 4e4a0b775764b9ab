#include "format/orc/schema.hh"

#include <span>

namespace silt {
namespace {

std::unique_ptr<orc::Type> node(const silt_type *type, FieldPlace place);

std::unique_ptr<orc::Type> without_id(const silt_type *type, FieldPlace place) {
    orc::TypeKind kind = orc_kind(type);
    auto precision = static_cast<uint64_t>(type->precision);
    switch (kind) {
    case orc::CHAR:
    case orc::VARCHAR: return orc::createCharType(kind, precision);
    case orc::DECIMAL: return orc::createDecimalType(precision, static_cast<uint64_t>(type->scale));
    case orc::STRUCT: return orc_schema(type);
    case orc::LIST: return orc::createListType(node(type->element, place.inside(1)));
    case orc::MAP:
        return orc::createMapType(node(type->element->fields[0].type, place.inside(-1)),
                                  node(type->element->fields[1].type, place.inside(1)));
    default: return orc::createPrimitiveType(kind);
    }
}

std::unique_ptr<orc::Type> node(const silt_type *type, FieldPlace place) {
    auto made = without_id(type, place);
    made->setAttribute("paimon.id", std::to_string(place.id));
    return made;
}

using Bytes = std::span<char>;

Bytes take(Bytes &input, uint64_t size) {
    if (size > input.size()) throw std::runtime_error("its footer is damaged");
    return std::exchange(input, input.subspan(size)).first(size);
}

uint64_t take_varint(Bytes &input) {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        auto byte = static_cast<uint8_t>(take(input, 1)[0]);
        value |= uint64_t{byte & 0x7fU} << (shift % 64);
        if (byte < 0x80) return value;
    }
}

// Gives `visit` the bytes of each value of one field in a protobuf message.
template <class Visit> void each_value(Bytes message, uint64_t field, Visit visit) {
    enum { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };
    while (!message.empty()) {
        uint64_t tag = take_varint(message);
        Bytes value = message;
        switch (tag & 7) {
        case kVarint:
            take_varint(message);
            value = value.first(value.size() - message.size());
            break;
        case kFixed64: value = take(message, 8); break;
        case kFixed32: value = take(message, 4); break;
        case kSized: value = take(message, take_varint(message)); break;
        default: throw std::runtime_error("its footer is damaged");
        }
        if (tag >> 3 == field) visit(value);
    }
}

} // namespace

orc::TypeKind orc_kind(const silt_type *type) {
    switch (type->kind) {
    case SILT_BOOLEAN: return orc::BOOLEAN;
    case SILT_TINYINT: return orc::BYTE;
    case SILT_SMALLINT: return orc::SHORT;
    case SILT_INT:
    case SILT_TIME: return orc::INT;
    case SILT_BIGINT: return orc::LONG;
    case SILT_FLOAT: return orc::FLOAT;
    case SILT_DOUBLE: return orc::DOUBLE;
    case SILT_DECIMAL: return orc::DECIMAL;
    case SILT_CHAR: return orc::CHAR;
    case SILT_VARCHAR: return type->precision == SILT_UNBOUNDED ? orc::STRING : orc::VARCHAR;
    case SILT_BINARY:
    case SILT_VARBINARY: return orc::BINARY;
    case SILT_DATE: return orc::DATE;
    case SILT_TIMESTAMP: return orc::TIMESTAMP;
    case SILT_TIMESTAMP_LTZ: return orc::TIMESTAMP_INSTANT;
    case SILT_ARRAY: return orc::LIST;
    case SILT_MAP:
    case SILT_MULTISET: return orc::MAP;
    default: return orc::STRUCT;
    }
}

std::unique_ptr<orc::Type> orc_schema(const silt_type *row) {
    auto schema = orc::createStructType();
    for (const silt_field &field : std::span(row->fields, row->field_count)) {
        schema->addStructField(field.name, node(field.type, {field.id, field.id, 0}));
    }
    return schema;
}

std::string with_instants_only(std::string tail) {
    enum { kTailFooter = 2, kFooterTypes = 4, kTypeKind = 1 };
    each_value(tail, kTailFooter, [](Bytes footer) {
        each_value(footer, kFooterTypes, [](Bytes type) {
            each_value(type, kTypeKind, [](Bytes kind) {
                if (kind.size() == 1 && kind[0] == orc::TIMESTAMP) kind[0] = orc::TIMESTAMP_INSTANT;
            });
        });
    });
    return tail;
}

} // namespace silt
