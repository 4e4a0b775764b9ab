#pragma once

#include <parquet/metadata.h>

#include "format/bridge.hh"

namespace silt {

// The row groups of a file, which another can take over without decoding them. Their checksums
// come along.
class RowGroups {
  public:
    RowGroups(silt_input *input, StoreError *error);

    // Whether Silt wrote them in this way, and they are large enough to stay as they are.
    bool suit(const parquet::SchemaDescriptor &schema, parquet::Compression::type codec,
              int64_t rows) const;
    void copy(arrow::io::OutputStream *sink, parquet::FileMetaDataBuilder *footer) const;

  private:
    std::string read(int64_t offset, int64_t size) const;

    silt_input *input_;
    StoreError *error_;
    std::shared_ptr<parquet::FileMetaData> metadata_;
    int64_t end_ = 0;
};

inline constexpr std::string_view kMagic = "PAR1", kCreator = "silt version ";

} // namespace silt
