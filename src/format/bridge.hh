// What the C++ side of the format layer shares: Silt's C types, their owners, and the boundary at
// which exceptions become statuses.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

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

// The parts of lists and maps have no ids of their own; Paimon derives them from the field's.
struct FieldPlace {
    int id, owner, depth;

    FieldPlace inside(int sign) const {
        constexpr int64_t base = 536870911;
        return {static_cast<int>(base + sign * (int64_t{1024} * owner + depth + 1)), owner,
                depth + 1};
    }
};

// Names the column in whatever `body` throws.
template <class Body> void in_column(const silt_field &field, Body body) {
    try {
        body();
    } catch (const std::runtime_error &thrown) {
        throw std::runtime_error(std::string("column '") + field.name + "': " + thrown.what());
    }
}

// Thrown for a stored type that Silt lacks.
struct UnknownType : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// A ROW for silt_file_iter's `stored`. Only a file's own columns survive an unknown type.
template <class Name, class Type>
const silt_type *describe_fields(size_t count, int depth, Name name, Type type) {
    if (depth >= SILT_MAX_TYPE_DEPTH / 2) throw UnknownType("a type that is nested too deeply");
    if (depth > 0 && count == 0) throw UnknownType("a group without fields");
    std::vector<silt_field> fields(count);
    std::vector<std::string> unknown(count);
    for (size_t i = 0; i < count; i++) {
        fields[i].name = name(i).c_str();
        try {
            fields[i].type = type(i);
        } catch (const UnknownType &thrown) {
            if (depth > 0) throw;
            unknown[i] = thrown.what();
            fields[i].type = silt_type_of(SILT_VARBINARY);
            fields[i].description = unknown[i].c_str();
        }
    }
    return silt_type_row(fields.data(), count);
}

// Puts a class with guard, open and next behind silt_file_iter.
template <class Reader>
silt_status open_reader(silt_input *input, const silt_file_request &request, silt_file_iter **out,
                        silt_error *err) {
    static constexpr auto reader_of = [](silt_iter *iter) {
        return static_cast<Reader *>(reinterpret_cast<silt_file_iter *>(iter));
    };
    auto reader = std::make_unique<Reader>(input);
    reader->iter.next = [](silt_iter *iter, silt_batch **batch, silt_error *error) {
        return reader_of(iter)->guard(error, [&] { *batch = reader_of(iter)->next(); });
    };
    reader->iter.destroy = [](silt_iter *iter) { delete reader_of(iter); };
    SILT_TRY(reader->guard(err, [&] { reader->open(request); }));
    *out = reader.release();
    return SILT_OK;
}

// What the writers of Parquet and ORC both have.
class ColumnarWriter : public silt_file_writer {
  public:
    StoreError error;

    ~ColumnarWriter() {
        for (silt_extremes &column : extremes_) silt_extremes_clear(&column);
    }

  protected:
    void start(const silt_type *schema) {
        schema_ = schema;
        extremes_.resize(schema->field_count);
        extremes = extremes_.data();
    }

    const silt_type *schema_ = nullptr;
    std::vector<silt_extremes> extremes_;
};

template <class Writer, class Body>
silt_status guard_writer(silt_file_writer *self, silt_error *err, Body body) {
    Writer &writer = *static_cast<Writer *>(self);
    return writer.error.guard(SILT_EINVALID, "cannot write", Writer::kFormat, err,
                              [&] { body(writer); });
}

// Puts a class with open, add, estimated_size, close, and perhaps end_group and copy_groups, behind
// silt_file_writer.
template <class Writer, class... Arguments>
silt_status open_writer(silt_file_writer **out, silt_error *err, const Arguments &...arguments) {
    auto writer = std::make_unique<Writer>();
    writer->write = [](silt_file_writer *self, const silt_batch *batch, silt_error *error) {
        return guard_writer<Writer>(self, error, [batch](Writer &w) { w.add(batch); });
    };
    if constexpr (requires { writer->end_group(); }) {
        writer->end_block = [](silt_file_writer *self, silt_error *error) {
            return guard_writer<Writer>(self, error, [](Writer &w) { w.end_group(); });
        };
    }
    if constexpr (requires { writer->copy_groups(nullptr, 0); }) {
        writer->copy = [](silt_file_writer *self, silt_input *input, int64_t rows, bool *is_copied,
                          silt_error *error) {
            return guard_writer<Writer>(
                self, error, [&](Writer &w) { *is_copied = w.copy_groups(input, rows); });
        };
    }
    writer->finish = [](silt_file_writer *self, silt_error *error) {
        return guard_writer<Writer>(self, error, [](Writer &w) { w.close(); });
    };
    writer->size = [](silt_file_writer *self) {
        return static_cast<Writer *>(self)->estimated_size();
    };
    writer->destroy = [](silt_file_writer *self) { delete static_cast<Writer *>(self); };
    SILT_TRY(guard_writer<Writer>(writer.get(), err, [&](Writer &w) { w.open(arguments...); }));
    *out = writer.release();
    return SILT_OK;
}

} // namespace silt
