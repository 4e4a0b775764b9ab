// Writes a Parquet file: row groups of chunks, and a footer that the library encodes.
#include <algorithm>

#include <arrow/io/interfaces.h>
#include <parquet/file_writer.h>

#include "format/parquet/chunk.hh"
#include "format/parquet/copy.hh"
#include "format/parquet/schema.hh"

extern "C" {
#include "format/parquet/parquet.h"
}

namespace silt {
namespace {

using parquet::schema::GroupNode;
using parquet::schema::Node;

// Row groups are the unit of parallel reading and of skipping.
constexpr int64_t kRowGroupRows = 512 * 1024;

class Sink final : public arrow::io::OutputStream {
  public:
    Sink(silt_output *output, StoreError *error) : output_(output), error_(error) {
    }

    using arrow::io::OutputStream::Write;
    arrow::Status Write(const void *data, int64_t size) override {
        bool written = error_->attempt([&](silt_error *err) {
            return output_->write(output_, data, static_cast<size_t>(size), err);
        });
        return written ? arrow::Status::OK() : arrow::Status::IOError("write");
    }
    arrow::Result<int64_t> Tell() const override {
        return output_->size;
    }
    arrow::Status Close() override {
        return arrow::Status::OK();
    }
    bool closed() const override {
        return false;
    }

  private:
    silt_output *output_;
    StoreError *error_;
};

const Node &child_of(const Node &node, size_t index) {
    return *static_cast<const GroupNode &>(node).field(static_cast<int>(index));
}

using Path = std::vector<silt_level_step>;

void find_leaves(const silt_type *type, const Node &node, Path path, std::vector<Path> &out) {
    path.push_back({node.is_optional(), 0});
    if (type->storage == SILT_LIST) {
        const Node &repeated = child_of(node, 0);
        find_leaves(type->element, type->kind == SILT_ARRAY ? child_of(repeated, 0) : repeated,
                    path, out);
    } else if (type->storage == SILT_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            path.back().child = i;
            find_leaves(type->fields[i].type, child_of(node, i), path, out);
        }
    } else {
        out.push_back(path);
    }
}

class Writer final : public ColumnarWriter {
  public:
    static constexpr const char *kFormat = "Parquet";

    void open(silt_output *output, const silt_encoding &encoding, const silt_type *schema) {
        start(schema);
        output_ = output;
        block_bytes_ = encoding.block_bytes;
        compressor_ = std::make_unique<Compressor>(encoding);
        auto root = parquet_schema(schema);
        stored_.Init(root);
        for (size_t i = 0; i < schema->field_count; i++) add_field(i, *root, encoding);
        footer_ = parquet::FileMetaDataBuilder::Make(
            &stored_, parquet::WriterProperties::Builder()
                          .version(parquet::ParquetVersion::PARQUET_1_0)
                          ->compression(compressor_->codec)
                          ->created_by(std::string(kCreator) + SILT_VERSION)
                          ->build());
        sink_ = std::make_shared<Sink>(output, &error);
        PARQUET_THROW_NOT_OK(sink_->Write(kMagic));
    }

    void add(const silt_batch *batch) {
        for (size_t i = 0; i < schema_->field_count; i++) {
            extremes_[i].nulls += static_cast<int64_t>(batch->columns[i]->null_count);
            in_column(schema_->fields[i], [&] {
                for (const auto &chunk : fields_[i].chunks) chunk->add(batch->columns[i]);
            });
        }
        rows_ += static_cast<int64_t>(batch->rows);
        if (held_bytes() >= block_bytes_ || rows_ >= kRowGroupRows) end_group();
    }

    void end_group() {
        if (rows_ == 0) return;
        for (size_t i = 0; i < fields_.size(); i++) end_chunks(i);
        parquet::RowGroupMetaDataBuilder *group = footer_->AppendRowGroup();
        int64_t bytes = 0;
        for (const Field &field : fields_) {
            for (const auto &chunk : fields_[field.source].chunks) {
                bytes += chunk->write(sink_, group->NextColumnChunk());
            }
        }
        group->set_num_rows(std::exchange(rows_, 0));
        group->Finish(bytes);
        for (const Field &field : fields_) {
            for (const auto &chunk : field.chunks) chunk->empty();
        }
    }

    bool copy_groups(silt_input *input, int64_t rows) {
        RowGroups groups(input, &error);
        if (!groups.suit(stored_, compressor_->codec, rows)) return false;
        end_group();
        groups.copy(sink_.get(), footer_.get());
        return true;
    }

    int64_t estimated_size() const {
        return output_->size + held_bytes();
    }

    void close() {
        end_group();
        for (size_t i = 0; i < fields_.size(); i++) {
            if (fields_[i].source == i) continue;
            silt_extremes_clear(&extremes_[i]);
            silt_extremes_merge(&extremes_[i], &extremes_[fields_[i].source]);
        }
        parquet::WriteFileMetaData(*footer_->Finish(), sink_.get());
    }

  private:
    // A column that repeats another has no chunks: those of its source are written twice.
    struct Field {
        size_t source;
        std::vector<std::unique_ptr<Chunk>> chunks;
    };

    void add_field(size_t index, const GroupNode &root, const silt_encoding &encoding) {
        const silt_type *type = schema_->fields[index].type;
        size_t source = index < encoding.repeated_count ? encoding.repeated[index] : index;
        Field &field = fields_.emplace_back();
        field.source = schema_->fields[source].type == type ? source : index;
        std::vector<Path> paths;
        if (field.source == index) find_leaves(type, child_of(root, index), {}, paths);
        for (const Path &path : paths) {
            field.chunks.push_back(std::make_unique<Chunk>(type, path, compressor_.get()));
        }
    }

    void end_chunks(size_t field) {
        for (const auto &chunk : fields_[field].chunks) {
            silt_extremes values{};
            in_column(schema_->fields[field], [&] { values = chunk->end(); });
            values.nulls = 0;
            if (!silt_type_is_nested(schema_->fields[field].type)) {
                silt_extremes_merge(&extremes_[field], &values);
            }
        }
    }

    int64_t held_bytes() const {
        int64_t bytes = 0;
        for (const Field &field : fields_) {
            for (const auto &chunk : fields_[field.source].chunks) bytes += chunk->held_bytes();
        }
        return bytes;
    }

    silt_output *output_ = nullptr;
    int64_t block_bytes_ = 0, rows_ = 0;
    std::unique_ptr<Compressor> compressor_;
    parquet::SchemaDescriptor stored_;
    std::vector<Field> fields_;
    std::shared_ptr<Sink> sink_;
    std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
};

} // namespace
} // namespace silt

silt_status silt_parquet_writer_open(silt_output *output, const silt_encoding *encoding,
                                     const silt_type *schema, silt_file_writer **out,
                                     silt_error *err) {
    return silt::open_writer<silt::Writer>(out, err, output, *encoding, schema);
}
