// Streams a Parquet file a page at a time, and assembles nested columns from their leaves' levels.
// Silt's own decoder reads the columns that it can, and the library the others.
#include <optional>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "format/parquet/leaf.hh"
#include "format/parquet/schema.hh"

extern "C" {
#include "format/parquet/parquet.h"
}

namespace silt {
namespace {

using parquet::schema::GroupNode;
using parquet::schema::Node;

constexpr int64_t kSpareBytes = 64 * SILT_MIB;
// Of a batch whose every row is the longest entry of each dictionary.
constexpr size_t kMostRepeatedBytes = 64 * SILT_MIB;

class Source final : public arrow::io::RandomAccessFile {
  public:
    Source(silt_input *input, StoreError *error) : input_(input), error_(error) {
    }

    using arrow::io::RandomAccessFile::ReadAt;
    arrow::Result<int64_t> ReadAt(int64_t offset, int64_t size, bool may_be_short,
                                  void *out) override {
        if (offset < 0 || size < 0 || (may_be_short ? 0 : size) > input_->size - offset) {
            return arrow::Status::IOError("an offset lies outside the file");
        }
        size = std::min(size, input_->size - offset);
        bool read = error_->attempt([&](silt_error *err) {
            return input_->read(input_, offset, out, static_cast<size_t>(size), err);
        });
        if (!read) return arrow::Status::IOError("read");
        return size;
    }
    arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t size,
                                                         bool may_be_short) override {
        ARROW_ASSIGN_OR_RAISE(auto buffer,
                              arrow::AllocateResizableBuffer(std::min(size, input_->size),
                                                             arrow::system_memory_pool()));
        ARROW_ASSIGN_OR_RAISE(size, ReadAt(offset, size, may_be_short, buffer->mutable_data()));
        ARROW_RETURN_NOT_OK(buffer->Resize(size));
        return std::shared_ptr<arrow::Buffer>(std::move(buffer));
    }
    arrow::Result<int64_t> Read(int64_t size, void *out) override {
        ARROW_ASSIGN_OR_RAISE(size, ReadAt(position_, size, true, out));
        position_ += size;
        return size;
    }
    arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
        ARROW_ASSIGN_OR_RAISE(auto buffer, ReadAt(position_, size, true));
        position_ += buffer->size();
        return buffer;
    }
    arrow::Status Seek(int64_t position) override {
        position_ = position;
        return arrow::Status::OK();
    }
    arrow::Result<int64_t> Tell() const override {
        return position_;
    }
    arrow::Result<int64_t> GetSize() override {
        return input_->size;
    }
    arrow::Status Close() override {
        return arrow::Status::OK();
    }
    bool closed() const override {
        return false;
    }

  private:
    silt_input *input_;
    StoreError *error_;
    int64_t position_ = 0;
};

// The library allocates whatever a page's header asks for.
class BoundedPool final : public arrow::ProxyMemoryPool {
  public:
    int64_t limit = 0;

    BoundedPool() : arrow::ProxyMemoryPool(arrow::system_memory_pool()) {
    }

    using arrow::ProxyMemoryPool::Allocate;
    using arrow::ProxyMemoryPool::Reallocate;
    arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t **out) override {
        if (size > limit) return refuse();
        return arrow::ProxyMemoryPool::Allocate(size, alignment, out);
    }
    arrow::Status Reallocate(int64_t old_size, int64_t size, int64_t alignment,
                             uint8_t **memory) override {
        if (size > limit) return refuse();
        return arrow::ProxyMemoryPool::Reallocate(old_size, size, alignment, memory);
    }

  private:
    static arrow::Status refuse() {
        return arrow::Status::Invalid("a length is over the limit that the file's footer sets");
    }
};

// Where a value sits in the levels of the leaves below it.
struct Depth {
    int repetition = 0; // a level at most this starts a new value,
    int exists = 0;     // provided that the lists around it are not empty: it is defined this far.
    int is_set = 0;     // Defined this far, it is not NULL.
};

class ColumnReader {
  public:
    ColumnReader(const parquet::SchemaDescriptor &schema, const Node &node, const silt_type *type,
                 Depth depth)
        : type_(type), depth_(depth) {
        depth_.is_set += node.is_optional();
        if (type->storage == SILT_LIST) {
            const Node &repeated = only_child(node);
            if (!repeated.is_repeated()) mismatch(node);
            Depth inside = {depth_.repetition + 1, depth_.is_set + 1, depth_.is_set + 1};
            children_.emplace_back(schema,
                                   type->kind == SILT_ARRAY ? only_child(repeated) : repeated,
                                   type->element, inside);
        } else if (type->storage == SILT_STRUCT) {
            if (!node.is_group() || type->field_count == 0) mismatch(node);
            const auto &group = static_cast<const GroupNode &>(node);
            for (size_t i = 0; i < type->field_count; i++) {
                int index = group.FieldIndex(type->fields[i].name);
                if (index < 0) mismatch(node);
                children_.emplace_back(schema, *group.field(index), type->fields[i].type, depth_);
            }
        } else {
            index_ = node.is_primitive() ? schema.ColumnIndex(node) : -1;
            if (index_ < 0 || schema.Column(index_)->max_repetition_level() != depth_.repetition) {
                mismatch(node);
            }
            leaf_.emplace(schema.Column(index_), type);
        }
    }

    int index() const {
        return index_;
    }

    std::optional<silt_flat_layout> flat_layout() const {
        return leaf_ ? leaf_->flat_layout() : std::nullopt;
    }

    // The uncompressed bytes of the column in this row group.
    int64_t size(const parquet::RowGroupReader &group) const {
        int64_t bytes = 0;
        for (const ColumnReader &child : children_) bytes += child.size(group);
        if (!leaf_) return bytes;
        bytes = group.metadata()->ColumnChunk(index_)->total_uncompressed_size();
        if (bytes < 0 || bytes >> 40) throw std::runtime_error("a column's size is out of range");
        return bytes;
    }

    void start(parquet::RowGroupReader &group) {
        for (ColumnReader &child : children_) child.start(group);
        if (leaf_) leaf_->start(group.Column(index_));
    }

    Owned<silt_column> read(size_t rows) {
        if (leaf_) return spread(*leaf_, leaf_->read(rows));
        Owned<silt_column> column(silt_column_new(type_, 0));
        for (size_t i = 0; i < children_.size(); i++) {
            Owned<silt_column> child = children_[i].read(rows);
            silt_column_free(std::exchange(column->children[i], child.release()));
        }
        outline(column.get());
        return column;
    }

  private:
    [[noreturn]] void mismatch(const Node &node) const {
        throw std::runtime_error("the column '" + node.name() + "' does not hold the type " +
                                 silt_type_name(type_));
    }

    const Node &only_child(const Node &node) const {
        if (!node.is_group() || static_cast<const GroupNode &>(node).field_count() != 1)
            mismatch(node);
        return *static_cast<const GroupNode &>(node).field(0);
    }

    const LeafReader &first_leaf() const {
        return leaf_ ? *leaf_ : children_[0].first_leaf();
    }

    // Puts the NULLs between a leaf's values.
    Owned<silt_column> spread(const LeafReader &leaf, Owned<silt_column> dense) const {
        size_t levels = leaf.level_count(), used = 0;
        if (dense->length == levels) return dense;
        Owned<silt_column> column(silt_column_new(type_, levels));
        bool is_bytes = type_->storage == SILT_BYTES;
        size_t width = silt_storage_width(type_->storage);
        if (is_bytes) std::swap(column->bytes, dense->bytes);
        for (size_t i = 0; i < levels; i++) {
            if (leaf.definition(i) < depth_.exists) continue;
            bool is_set = leaf.definition(i) >= depth_.is_set;
            if (is_set && used++ == dense->length)
                throw std::runtime_error("a column has too few values");
            size_t row = column->length++;
            char *slot = static_cast<char *>(column->values) + row * width;
            if (is_bytes) {
                column->offsets[row + 1] = dense->offsets[used];
            } else if (is_set) {
                std::memcpy(slot, static_cast<char *>(dense->values) + (used - 1) * width, width);
            } else {
                std::memset(slot, 0, width);
            }
            if (!is_set) silt_column_set_null(column.get(), row);
        }
        return column;
    }

    // Fills in the NULLs of a row or list, and a list's offsets.
    void outline(silt_column *column) const {
        const LeafReader &leaf = first_leaf();
        bool is_list = type_->storage == SILT_LIST;
        silt_column_reserve(column, leaf.level_count());
        int64_t elements = 0;
        for (size_t i = 0; i < leaf.level_count(); i++) {
            int defined = leaf.definition(i), repeated = leaf.repetition(i);
            if (repeated <= depth_.repetition && defined >= depth_.exists) {
                column->length++;
                if (defined < depth_.is_set) silt_column_set_null(column, column->length - 1);
            }
            if (!is_list || column->length == 0) continue;
            elements += repeated <= depth_.repetition + 1 && defined > depth_.is_set;
            column->offsets[column->length] = elements;
        }
        for (size_t i = 0; i < children_.size(); i++) {
            if (column->children[i]->length !=
                (is_list ? static_cast<size_t>(elements) : column->length)) {
                throw std::runtime_error("the parts of a nested column disagree");
            }
        }
    }

    const silt_type *type_;
    Depth depth_;
    std::vector<ColumnReader> children_;
    std::optional<LeafReader> leaf_;
    int index_ = -1;
};

std::optional<silt_chunk_place> place_of(const parquet::ColumnChunkMetaData &chunk) {
    int64_t offset = chunk.data_page_offset();
    if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0) {
        offset = std::min(offset, chunk.dictionary_page_offset());
    }
    auto with = [&](silt_codec codec) {
        return silt_chunk_place{codec, offset, chunk.total_compressed_size(),
                                chunk.total_uncompressed_size()};
    };
    if (chunk.crypto_metadata()) return {};
    switch (chunk.compression()) {
    case parquet::Compression::UNCOMPRESSED: return with(SILT_UNCOMPRESSED);
    case parquet::Compression::ZSTD: return with(SILT_ZSTD);
    case parquet::Compression::SNAPPY: return with(SILT_SNAPPY);
    default: return {};
    }
}

// One of the file's own columns. The library takes over a chunk where Silt's decoder gives up.
class FieldReader {
  public:
    FieldReader(const parquet::SchemaDescriptor &schema, const Node &node, const silt_type *type,
                silt_page_source *source, StoreError *error)
        : general_(schema, node, type, Depth{}), source_(source), error_(error) {
        if (auto layout = general_.flat_layout()) flat_.reset(silt_flat_reader_new(*layout));
    }

    // Returns the uncompressed bytes of the column in this row group, which must outlive its rows.
    int64_t start(parquet::RowGroupReader &group) {
        group_ = &group;
        rows_read_ = 0;
        int64_t bytes = general_.size(group);
        if (flat_) {
            auto chunk = group.metadata()->ColumnChunk(general_.index());
            auto place = place_of(*chunk);
            if (place && chunk->num_values() == group.metadata()->num_rows() &&
                try_flat([&](silt_error *err) {
                    return silt_flat_start(flat_.get(), source_, *place, err);
                })) {
                return bytes;
            }
        }
        hand_over();
        return bytes;
    }

    Owned<silt_column> read(size_t rows) {
        silt_column *column = nullptr;
        if (flat_ && !try_flat([&](silt_error *err) {
                return silt_flat_read(flat_.get(), rows, &column, err);
            })) {
            hand_over();
        }
        rows_read_ += rows;
        return column ? Owned<silt_column>(column) : general_.read(rows);
    }

    size_t longest_entry() const {
        return flat_ ? silt_flat_longest_entry(flat_.get()) : 0;
    }

  private:
    // False if the decoder gives up.
    template <class Call> bool try_flat(Call call) {
        silt_status status = SILT_OK;
        bool is_store_well = error_->attempt([&](silt_error *err) {
            status = call(err);
            return status == SILT_EUNSUPPORTED ? SILT_OK : status;
        });
        if (!is_store_well) throw std::runtime_error("read");
        return status == SILT_OK;
    }

    void hand_over() {
        flat_.reset();
        general_.start(*group_);
        for (size_t row = 0; row < rows_read_; row += kSkippedRows) {
            general_.read(std::min(kSkippedRows, rows_read_ - row));
        }
    }

    static constexpr size_t kSkippedRows = 256;
    using Free = decltype([](silt_flat_reader *reader) { silt_flat_reader_free(reader); });

    ColumnReader general_;
    std::unique_ptr<silt_flat_reader, Free> flat_;
    silt_page_source *source_;
    StoreError *error_;
    parquet::RowGroupReader *group_ = nullptr;
    size_t rows_read_ = 0;
};

class Reader final : public silt_file_iter {
  public:
    explicit Reader(silt_input *input) : silt_file_iter{}, input_(input), pages_{input, nullptr} {
    }

    ~Reader() {
        silt_page_source_clear(&pages_);
    }

    template <class Body> silt_status guard(silt_error *err, Body body) {
        return error_.guard(SILT_ECORRUPT, "cannot read", input_->location, err, body);
    }

    void open(const silt_file_request &request) {
        parquet::ReaderProperties properties(&pool_);
        pool_.limit = kSpareBytes + input_->size;
        // No text or list of the metadata is longer than the file.
        auto most = static_cast<int32_t>(std::min<int64_t>(input_->size, INT32_MAX));
        properties.set_thrift_string_size_limit(
            std::min(most, properties.thrift_string_size_limit()));
        properties.set_thrift_container_size_limit(
            std::min(most, properties.thrift_container_size_limit()));
        properties.enable_buffered_stream();
        properties.set_buffer_size(input_->is_remote ? 1 << 20 : 1 << 16);
        properties.set_page_checksum_verification(true);
        file_ = parquet::ParquetFileReader::Open(std::make_shared<Source>(input_.get(), &error_),
                                                 properties);
        metadata_ = file_->metadata();
        for (int i = 0; i < metadata_->num_row_groups(); i++) {
            int64_t rows = metadata_->RowGroup(i)->num_rows();
            if (rows < 0 || __builtin_add_overflow(file_rows, rows, &file_rows)) {
                throw std::runtime_error("a row count is out of range");
            }
        }
        schema_ = request.schema;
        first_row_ = request.first_row;
        end_row_ = request.end_row ? request.end_row : INT64_MAX;
        const GroupNode &root = *metadata_->schema()->group_node();
        starts_within_ = request.starts_within;
        if (request.describes) {
            bool shifts = !request.is_int96_utc && root.name() != "paimon_schema" &&
                          metadata_->created_by().starts_with("parquet-mr");
            stored = describe_parquet(root, shifts ? SILT_TIMESTAMP_LTZ : SILT_TIMESTAMP);
        }
        for (size_t i = 0; i < schema_->field_count; i++) {
            const silt_field &field = schema_->fields[i];
            const char *other = request.other_names ? request.other_names[i] : nullptr;
            int index = root.FieldIndex(field.name);
            if (index < 0 && other) index = root.FieldIndex(other);
            if (index < 0)
                throw std::runtime_error(std::string("it has no column '") + field.name + "'");
            columns_.emplace_back(*metadata_->schema(), *root.field(index), field.type, &pages_,
                                  &error_);
        }
    }

    silt_batch *next() {
        while (next_row_ == group_end_) {
            if (next_group_ == metadata_->num_row_groups() || next_row_ >= end_row_) return nullptr;
            start_group(next_group_++);
        }
        size_t rows =
            std::min({batch_rows_, most_rows_, static_cast<size_t>(group_end_ - next_row_)});
        Owned<silt_batch> batch(silt_batch_shell(schema_, rows));
        for (size_t i = 0; i < columns_.size(); i++) {
            batch->columns[i] = columns_[i].read(rows).release();
            if (batch->columns[i]->length != rows)
                throw std::runtime_error("a column has bad levels");
        }
        position = next_row_;
        next_row_ += static_cast<int64_t>(rows);
        // A dictionary hides how wide the rows are, so learn it from what comes out.
        batch_rows_ = rows_for_width(std::max(row_bytes_, silt_batch_memory(batch.get()) / rows));
        return batch.release();
    }

  private:
    void start_group(int index) {
        int64_t rows = metadata_->RowGroup(index)->num_rows(), bytes = 0;
        group_end_ += rows;
        if (rows == 0 || (starts_within_ ? group_end_ - 1 : next_row_) < first_row_) {
            next_row_ = group_end_;
            return;
        }
        group_ = file_->RowGroup(index);
        size_t widest = 1;
        for (FieldReader &column : columns_) {
            bytes += column.start(*group_);
            widest += column.longest_entry();
        }
        most_rows_ = std::max<size_t>(kMostRepeatedBytes / widest, 1);
        // A dictionary's entry of 4 bytes takes 16 once decoded.
        pool_.limit = std::max(pool_.limit, kSpareBytes + 4 * bytes);
        row_bytes_ = static_cast<size_t>(bytes / rows);
        batch_rows_ = std::min(batch_rows_, rows_for_width(row_bytes_));
    }

    Owned<silt_input> input_;
    silt_page_source pages_;
    StoreError error_;
    BoundedPool pool_;
    std::unique_ptr<parquet::ParquetFileReader> file_;
    std::shared_ptr<parquet::FileMetaData> metadata_;
    std::shared_ptr<parquet::RowGroupReader> group_;
    const silt_type *schema_ = nullptr;
    std::vector<FieldReader> columns_;
    int next_group_ = 0;
    bool starts_within_ = false;
    int64_t first_row_ = 0, end_row_ = 0, next_row_ = 0, group_end_ = 0;
    size_t batch_rows_ = 256, most_rows_ = 0, row_bytes_ = 0;
};

} // namespace
} // namespace silt

silt_status silt_parquet_read(silt_input *input, const silt_file_request *request,
                              silt_file_iter **out, silt_error *err) {
    return silt::open_reader<silt::Reader>(input, *request, out, err);
}
