#pragma once

#include <parquet/schema.h>

#include "format/bridge.hh"

extern "C" {
#include "format/parquet/encodings.h"
}

namespace silt {

constexpr int64_t kJulianEpochDay = SILT_JULIAN_EPOCH_DAY;
constexpr int64_t kDayNanos = SILT_DAY_SECONDS * SILT_SECOND_NANOS;

// The schema that Paimon's ParquetSchemaConverter gives for a ROW.
std::shared_ptr<parquet::schema::GroupNode> parquet_schema(const silt_type *row);

// See silt_file_iter's `stored`. INT96 becomes `int96`, a kind of timestamp.
const silt_type *describe_parquet(const parquet::schema::GroupNode &root, silt_kind int96);

} // namespace silt
