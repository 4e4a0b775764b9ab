// What the C++ side of the format layer shares: Silt's C types, their owners, and the boundary at
// which exceptions become statuses.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

extern "C" {
#include "base/calendar.h"
#include "column/text.h"
#include "format/binary_row.h"
#include "format/data_file.h"
}

namespace silt {

struct Release {
    void operator()(silt_column *column) const {
        silt_column_free(column);
    }
    void operator()(silt_batch *batch) const {
        silt_batch_free(batch);
    }
    void operator()(silt_input *input) const {
        silt_input_free(input);
    }
};

template <class T> using Owned = std::unique_ptr<T, Release>;

// The store's own error, kept aside while a library unwinds with one of its own.
class StoreError {
  public:
    template <class Call> bool attempt(Call call) {
        failed_ = failed_ || call(&error_) != SILT_OK;
        return !failed_;
    }

    // Runs `body`, and reports whatever it throws as `status` unless the store failed first.
    template <class Body>
    silt_status guard(silt_status status, const char *doing, const char *what, silt_error *err,
                      Body body) const noexcept {
        try {
            body();
        } catch (const std::exception &thrown) {
            if (!failed_) return silt_fail(err, status, "%s %s: %s", doing, what, thrown.what());
        }
        return failed_ ? silt_error_copy(err, &error_) : SILT_OK;
    }

  private:
    silt_error error_{};
    bool failed_ = false;
};

// How many rows to read next so that batches stay near SILT_BATCH_BYTES.
inline size_t rows_for_width(size_t row_bytes) {
    size_t rows = SILT_BATCH_BYTES / SILT_MAX(row_bytes, 1);
    return SILT_MAX(SILT_MIN(rows, SILT_BATCH_ROWS), 1);
}

} // namespace silt
