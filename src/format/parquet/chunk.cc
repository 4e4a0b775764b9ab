#include "format/parquet/chunk.hh"

#include <arrow/buffer.h>
#include <arrow/memory_pool.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/statistics.h>

extern "C" {
#include "format/parquet/encodings.h"
}

namespace silt {
namespace {

using parquet::Encoding;

constexpr size_t kLongestBound = 4096; // as in Apache's writers

parquet::Compression::type parquet_codec(silt_codec codec) {
    switch (codec) {
    case SILT_ZSTD: return parquet::Compression::ZSTD;
    case SILT_SNAPPY: return parquet::Compression::SNAPPY;
    case SILT_LZ4: return parquet::Compression::LZ4_HADOOP;
    case SILT_GZIP: return parquet::Compression::GZIP;
    default: return parquet::Compression::UNCOMPRESSED;
    }
}

std::shared_ptr<arrow::Buffer> view(silt_slice bytes) {
    return std::make_shared<arrow::Buffer>(std::string_view(bytes.data, bytes.size));
}

std::string encode_bound(const silt_type *type, const silt_column *ends, size_t row) {
    SILT_LOCAL(silt_buf) plain{};
    silt_parquet_add_plain(type, ends, row, 1, &plain);
    size_t prefix = ends->type->storage == SILT_BYTES ? 4 : 0;
    return {plain.data + prefix, plain.size - prefix};
}

} // namespace

Compressor::Compressor(const silt_encoding &encoding) : codec(parquet_codec(encoding.codec)) {
    if (encoding.codec != SILT_ZSTD) {
        coder_ = parquet::GetCodec(codec, options);
        return;
    }
    options.compression_level = encoding.zstd_level;
    zstd_.reset(ZSTD_createCCtx());
    SILT_ASSERT(zstd_);
}

Compressor::~Compressor() {
    silt_buf_clear(&page);
    silt_buf_clear(&compressed_);
}

std::string Compressor::compress_page() {
    silt_slice from = silt_buf_slice(&page);
    if (zstd_) {
        size_t room = ZSTD_compressBound(from.size);
        size_t size = ZSTD_compressCCtx(zstd_.get(), silt_buf_reserve(&compressed_, room), room,
                                        from.data, from.size, options.compression_level);
        if (ZSTD_isError(size)) throw std::runtime_error(ZSTD_getErrorName(size));
        return {compressed_.data, size};
    }
    if (!coder_) return {from.data, from.size};
    auto size = static_cast<int64_t>(from.size);
    const auto *bytes = reinterpret_cast<const uint8_t *>(from.data);
    int64_t room = coder_->MaxCompressedLen(size, bytes);
    char *to = silt_buf_reserve(&compressed_, static_cast<size_t>(room));
    PARQUET_ASSIGN_OR_THROW(size,
                            coder_->Compress(size, bytes, room, reinterpret_cast<uint8_t *>(to)));
    return {to, static_cast<size_t>(size)};
}

Chunk::Chunk(const silt_type *type, const std::vector<silt_level_step> &path,
             Compressor *compressor)
    : compressor_(compressor), open_(silt_pages_new(type, path.data(), path.size())) {
}

Chunk::~Chunk() {
    empty();
    silt_pages_free(open_);
}

void Chunk::end_page(bool is_last) {
    silt_page layout = silt_pages_end_page(open_, is_last, &compressor_->page);
    if (layout.count == 0) return;
    if (SILT_MAX(layout.count, compressor_->page.size) > INT32_MAX) {
        throw std::runtime_error("its values are too large for a page, which holds 2 GiB");
    }
    auto size = static_cast<int64_t>(compressor_->page.size);
    pages_.push_back({layout, size, compressor_->compress_page()});
    page_bytes_ += static_cast<int64_t>(pages_.back().bytes.size());
}

void Chunk::add(const silt_column *column) {
    for (size_t row = 0; row < column->length;) {
        if (!silt_pages_add(open_, column, &row)) {
            throw std::runtime_error("NULL where the type or a map key forbids it");
        }
        if (silt_pages_is_full(open_)) end_page(false);
    }
}

// Values that are not compressed yet count for half.
int64_t Chunk::held_bytes() const {
    return page_bytes_ + static_cast<int64_t>(silt_pages_held_bytes(open_) / 2);
}

const silt_extremes &Chunk::end() {
    end_page(true);
    summary_ = silt_pages_end_chunk(open_, &dictionary_);
    return summary_.extremes;
}

// Parquet's bounds of floats leave NaN out, and Java's filters would then pass over it. INT96 has
// no order.
void Chunk::describe_values(parquet::ColumnChunkMetaDataBuilder *metadata) const {
    const parquet::ColumnDescriptor &column = *metadata->descr();
    if (column.sort_order() == parquet::SortOrder::UNKNOWN ||
        column.physical_type() == parquet::Type::FLOAT ||
        column.physical_type() == parquet::Type::DOUBLE) {
        return;
    }
    parquet::EncodedStatistics statistics;
    statistics.set_is_signed(column.sort_order() == parquet::SortOrder::SIGNED);
    statistics.set_null_count(summary_.extremes.nulls);
    if (const silt_column *ends = summary_.extremes.ends) {
        std::string least = encode_bound(summary_.type, ends, 0);
        std::string greatest = encode_bound(summary_.type, ends, 1);
        if (SILT_MAX(least.size(), greatest.size()) <= kLongestBound) {
            statistics.set_min(std::move(least)).set_max(std::move(greatest));
            statistics.is_min_value_exact = statistics.is_max_value_exact = true;
        }
    }
    metadata->SetStatistics(statistics);
}

int64_t Chunk::write(const std::shared_ptr<arrow::io::OutputStream> &sink,
                     parquet::ColumnChunkMetaDataBuilder *metadata) const {
    auto writer = parquet::PageWriter::Open(
        sink, compressor_->codec, metadata, -1, -1, arrow::system_memory_pool(), false, nullptr,
        nullptr, /*page_write_checksum_enabled=*/true, nullptr, nullptr, compressor_->options);
    int64_t size = 0;
    bool has_dictionary = summary_.dictionary_count > 0;
    if (has_dictionary) {
        size += writer->WriteDictionaryPage({view(silt_buf_slice(&dictionary_)),
                                             static_cast<int32_t>(summary_.dictionary_count),
                                             Encoding::PLAIN_DICTIONARY});
    }
    for (const Page &page : pages_) {
        size += writer->WriteDataPage(parquet::DataPageV1(
            view({page.bytes.data(), page.bytes.size()}), static_cast<int32_t>(page.layout.count),
            page.layout.has_indices ? Encoding::PLAIN_DICTIONARY : Encoding::PLAIN, Encoding::RLE,
            Encoding::RLE, page.size));
    }
    describe_values(metadata);
    writer->Close(has_dictionary, has_dictionary && !pages_.back().layout.has_indices);
    return size;
}

void Chunk::empty() {
    pages_.clear();
    page_bytes_ = 0;
    silt_buf_clear(&dictionary_);
    silt_extremes_clear(&summary_.extremes);
}

} // namespace silt
