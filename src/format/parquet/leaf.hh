#pragma once

#include <optional>
#include <vector>

#include <parquet/column_reader.h>

#include "format/bridge.hh"

extern "C" {
#include "format/parquet/flat.h"
}

namespace silt {

// Reads one Parquet column, a whole number of rows at a time, into Silt's storage for a type.
class LeafReader {
  public:
    // Throws if the file's type cannot hold `type`.
    LeafReader(const parquet::ColumnDescriptor *descriptor, const silt_type *type);

    // How Silt's own decoder would read the column, if it can.
    std::optional<silt_flat_layout> flat_layout() const;

    void start(std::shared_ptr<parquet::ColumnReader> reader);

    // Reads `rows` rows and returns those of their values that are not NULL.
    Owned<silt_column> read(size_t rows);

    // The levels of the rows last read.
    size_t level_count() const {
        return taken_;
    }
    int definition(size_t i) const {
        return descriptor_->max_definition_level() ? definition_[i] : 0;
    }
    int repetition(size_t i) const {
        return descriptor_->max_repetition_level() ? repetition_[i] : 0;
    }

  private:
    bool fetch(size_t levels);
    template <class Physical, class Store> bool fetch_as(size_t levels, Store store);
    template <class Physical, class Convert> bool fetch_integers(size_t levels, Convert convert);
    template <class Physical> bool fetch_in_place(size_t levels);
    template <class Physical> size_t decode(size_t levels, typename Physical::c_type *values);
    bool fetch_bytes(size_t levels);
    size_t find_end_of_rows(size_t rows);

    const parquet::ColumnDescriptor *descriptor_;
    const silt_type *type_;
    int64_t multiplier_ = 1, divisor_ = 1; // from the file's unit of time to the storage's
    std::shared_ptr<parquet::ColumnReader> reader_;
    // Read from the file. Repeated columns read past the rows asked for to find where they end.
    std::vector<int16_t> definition_, repetition_;
    Owned<silt_column> values_;
    size_t held_ = 0, taken_ = 0;
    std::vector<uint64_t> scratch_;
};

} // namespace silt
