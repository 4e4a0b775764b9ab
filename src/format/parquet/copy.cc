#include "format/parquet/copy.hh"

#include <arrow/io/interfaces.h>
#include <parquet/schema.h>
#include <parquet/statistics.h>

namespace silt {
namespace {

using parquet::ColumnChunkMetaData;

constexpr int64_t kStart = kMagic.size(), kPieceBytes = 4 * SILT_MIB;

int64_t start_of(const ColumnChunkMetaData &chunk) {
    return chunk.has_dictionary_page() ? chunk.dictionary_page_offset() : chunk.data_page_offset();
}

void describe_moved(const ColumnChunkMetaData &chunk, int64_t shift,
                    parquet::ColumnChunkMetaDataBuilder *out) {
    if (auto statistics = chunk.encoded_statistics()) {
        statistics->set_is_signed(out->descr()->sort_order() == parquet::SortOrder::SIGNED);
        out->SetStatistics(*statistics);
    }
    std::map<parquet::Encoding::type, int32_t> dictionary, data;
    for (const parquet::PageEncodingStats &pages : chunk.encoding_stats()) {
        bool is_dictionary = pages.page_type == parquet::PageType::DICTIONARY_PAGE;
        (is_dictionary ? dictionary : data)[pages.encoding] = pages.count;
    }
    bool has_dictionary = chunk.has_dictionary_page();
    out->Finish(chunk.num_values(), has_dictionary ? start_of(chunk) + shift : 0, -1,
                chunk.data_page_offset() + shift, chunk.total_compressed_size(),
                chunk.total_uncompressed_size(), has_dictionary, data.size() > 1, dictionary, data);
}

} // namespace

// A footer that makes no sense leaves `metadata_` empty, for the reader to report.
RowGroups::RowGroups(silt_input *input, StoreError *error) : input_(input), error_(error) {
    uint32_t size = 0;
    int64_t tail = input->size - static_cast<int64_t>(sizeof size + kMagic.size());
    std::memcpy(&size, read(tail, sizeof size).data(), sizeof size);
    end_ = tail - size;
    if (end_ < kStart) return;
    std::string footer = read(end_, size);
    try {
        metadata_ = parquet::FileMetaData::Make(footer.data(), &size);
    } catch (const parquet::ParquetException &) {
        metadata_ = nullptr;
    }
}

std::string RowGroups::read(int64_t offset, int64_t size) const {
    std::string bytes(static_cast<size_t>(size), 0);
    bool is_read = error_->attempt([&](silt_error *err) {
        return input_->read(input_, offset, bytes.data(), bytes.size(), err);
    });
    if (!is_read) throw std::runtime_error("read");
    return bytes;
}

bool RowGroups::suit(const parquet::SchemaDescriptor &schema, parquet::Compression::type codec,
                     int64_t rows) const {
    if (!metadata_ || !metadata_->created_by().starts_with(kCreator) ||
        !metadata_->schema()->Equals(schema)) {
        return false;
    }
    int groups = metadata_->num_row_groups();
    int64_t offset = kStart, rows_left = rows;
    for (int i = 0; i < groups; i++) {
        auto group = metadata_->RowGroup(i);
        if (group->num_columns() != schema.num_columns() || group->num_rows() < 0 ||
            group->num_rows() > rows_left) {
            return false;
        }
        rows_left -= group->num_rows();
        for (int column = 0; column < group->num_columns(); column++) {
            auto chunk = group->ColumnChunk(column);
            int64_t size = chunk->total_compressed_size(), data = chunk->data_page_offset();
            if (chunk->compression() != codec || start_of(*chunk) != offset || size < 0 ||
                size > end_ - offset || data < offset || data >= offset + size) {
                return false;
            }
            offset += size;
        }
    }
    return offset == end_ && rows_left == 0 && groups > 0 &&
           silt_block_is_large(rows / groups, end_ / groups);
}

void RowGroups::copy(arrow::io::OutputStream *sink, parquet::FileMetaDataBuilder *footer) const {
    PARQUET_ASSIGN_OR_THROW(int64_t start, sink->Tell());
    for (int64_t offset = kStart; offset < end_; offset += kPieceBytes) {
        PARQUET_THROW_NOT_OK(sink->Write(read(offset, std::min(end_ - offset, kPieceBytes))));
    }
    for (int i = 0; i < metadata_->num_row_groups(); i++) {
        auto from = metadata_->RowGroup(i);
        parquet::RowGroupMetaDataBuilder *to = footer->AppendRowGroup();
        for (int column = 0; column < from->num_columns(); column++) {
            describe_moved(*from->ColumnChunk(column), start - kStart, to->NextColumnChunk());
        }
        to->set_num_rows(from->num_rows());
        to->Finish(from->total_byte_size());
    }
}

} // namespace silt
