// The types of an ORC file that another program wrote.
#include "format/orc/schema.hh"

namespace silt {

const silt_type *describe_orc(const orc::Type &stored, int depth) {
    if (depth >= SILT_MAX_TYPE_DEPTH / 2) throw UnknownType("a type that is nested too deeply");
    auto part = [&](size_t i) {
        if (i >= stored.getSubtypeCount()) throw UnknownType("a damaged type");
        return describe_orc(*stored.getSubtype(i), depth + 1);
    };
    switch (stored.getKind()) {
    case orc::BOOLEAN: return silt_type_of(SILT_BOOLEAN);
    case orc::BYTE: return silt_type_of(SILT_TINYINT);
    case orc::SHORT: return silt_type_of(SILT_SMALLINT);
    case orc::INT: return silt_type_of(SILT_INT);
    case orc::LONG: return silt_type_of(SILT_BIGINT);
    case orc::FLOAT: return silt_type_of(SILT_FLOAT);
    case orc::DOUBLE: return silt_type_of(SILT_DOUBLE);
    case orc::STRING:
    case orc::VARCHAR: return silt_type_of(SILT_VARCHAR);
    case orc::CHAR: return silt_type_sized(SILT_CHAR, SILT_UNBOUNDED);
    case orc::BINARY: return silt_type_of(SILT_VARBINARY);
    case orc::DATE: return silt_type_of(SILT_DATE);
    case orc::TIMESTAMP: return silt_type_sized(SILT_TIMESTAMP, 9);
    case orc::TIMESTAMP_INSTANT: return silt_type_sized(SILT_TIMESTAMP_LTZ, 9);
    case orc::LIST: return silt_type_array(part(0));
    case orc::MAP: return silt_type_map(part(0), part(1));
    case orc::STRUCT:
        return describe_fields(
            stored.getSubtypeCount(), depth,
            [&](size_t i) -> const std::string & { return stored.getFieldName(i); }, part);
    case orc::DECIMAL:
        if (stored.getPrecision() < 1 || stored.getPrecision() > 38 ||
            stored.getScale() > stored.getPrecision()) {
            break;
        }
        return silt_type_decimal(static_cast<int32_t>(stored.getPrecision()),
                                 static_cast<int32_t>(stored.getScale()));
    default: break;
    }
    throw UnknownType(stored.toString());
}

} // namespace silt
