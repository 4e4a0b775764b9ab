// One column of one row group, held in memory as compressed pages until the row group ends.
#pragma once

#include <arrow/util/compression.h>
#include <parquet/metadata.h>
#include <zstd.h>

#include "format/bridge.hh"

extern "C" {
#include "format/parquet/pages.h"
}

namespace silt {

// What the columns of a file share.
class Compressor {
  public:
    explicit Compressor(const silt_encoding &encoding);
    Compressor(const Compressor &) = delete;
    Compressor &operator=(const Compressor &) = delete;
    ~Compressor();

    parquet::Compression::type codec;
    arrow::util::CodecOptions options;
    silt_buf page{};

    std::string compress_page();

  private:
    // The library's coder would set a context of zstd up for each page.
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_{nullptr, ZSTD_freeCCtx};
    std::unique_ptr<arrow::util::Codec> coder_;
    silt_buf compressed_{};
};

class Chunk {
  public:
    Chunk(const silt_type *type, const std::vector<silt_level_step> &path, Compressor *compressor);
    Chunk(const Chunk &) = delete;
    Chunk &operator=(const Chunk &) = delete;
    ~Chunk();

    void add(const silt_column *column);
    int64_t held_bytes() const;

    // A chunk is ended, written once or more, and then emptied for the next row group.
    const silt_extremes &end();
    int64_t write(const std::shared_ptr<arrow::io::OutputStream> &sink,
                  parquet::ColumnChunkMetaDataBuilder *metadata) const; // gives the unpacked size
    void empty();

  private:
    struct Page {
        silt_page layout;
        int64_t size; // before compression
        std::string bytes;
    };

    void end_page(bool is_last);
    void describe_values(parquet::ColumnChunkMetaDataBuilder *metadata) const;

    Compressor *compressor_;
    silt_pages *open_;
    std::vector<Page> pages_;
    int64_t page_bytes_ = 0;
    silt_buf dictionary_{};
    silt_chunk_summary summary_{};
};

} // namespace silt
