#pragma once

#include <orc/Type.hh>

#include "format/bridge.hh"

namespace silt {

orc::TypeKind orc_kind(const silt_type *type);

// The schema that Paimon's OrcTypeUtil gives for a ROW.
std::unique_ptr<orc::Type> orc_schema(const silt_type *row);

// See silt_file_iter's `stored`.
const silt_type *describe_orc(const orc::Type &stored, int depth = 0);

// The library's serialized tail of a file, with every TIMESTAMP column declared an instant.
std::string with_instants_only(std::string tail);

} // namespace silt
