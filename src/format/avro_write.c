#include <snappy-c.h>
#include <stdatomic.h>
#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

#include "base/crc32.h"
#include "base/random.h"
#include "format/avro.h"

#define BLOCK_SIZE (256 * SILT_KIB)

void silt_avro_add_long(silt_buf *out, int64_t value) {
    uint64_t zigzag = (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
    for (; zigzag >= 0x80; zigzag >>= 7) silt_buf_add_char(out, (char)(zigzag | 0x80));
    silt_buf_add_char(out, (char)zigzag);
}

void silt_avro_add_bytes(silt_buf *out, silt_slice value) {
    silt_avro_add_long(out, (int64_t)value.size);
    silt_buf_add_slice(out, value);
}

/* Making a context takes longer than compressing a small manifest. */
static ZSTD_CCtx *_Atomic spare_zstd;

static void pack_zstd(silt_slice block, silt_buf *out) {
    size_t bound = ZSTD_compressBound(block.size);
    ZSTD_CCtx *zstd = atomic_exchange(&spare_zstd, NULL);
    if (!zstd) zstd = ZSTD_createCCtx();
    SILT_ASSERT(zstd);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1);
    /* Other readers verify only the checksum of the frame. */
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(zstd, silt_buf_reserve(out, bound), bound, block.data, block.size);
    ZSTD_freeCCtx(atomic_exchange(&spare_zstd, zstd));
    SILT_ASSERT(!ZSTD_isError(size));
    out->size = size;
}

static void pack_snappy(silt_slice block, silt_buf *out) {
    size_t size = snappy_max_compressed_length(block.size);
    snappy_status status =
        snappy_compress(block.data, block.size, silt_buf_reserve(out, size), &size);
    SILT_ASSERT(status == SNAPPY_OK);
    out->size = size;
    uint32_t sum = __builtin_bswap32(silt_crc32(0, block));
    silt_buf_add(out, &sum, sizeof sum);
}

static void pack_deflate(silt_slice block, silt_buf *out) {
    z_stream stream = {.next_in = (Bytef *)block.data, .avail_in = (uInt)block.size};
    int result = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    SILT_ASSERT(result == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, block.size);
    stream.next_out = (Bytef *)silt_buf_reserve(out, stream.avail_out);
    result = deflate(&stream, Z_FINISH);
    SILT_ASSERT(result == Z_STREAM_END);
    out->size = stream.total_out;
    deflateEnd(&stream);
}

static void pack_null(silt_slice block, silt_buf *out) {
    silt_buf_add_slice(out, block);
}

static const struct {
    const char *name;
    void (*pack)(silt_slice block, silt_buf *out); /* `out` is empty */
} codecs[] = {
    [SILT_AVRO_ZSTD] = {"zstandard", pack_zstd},
    [SILT_AVRO_SNAPPY] = {"snappy", pack_snappy},
    [SILT_AVRO_DEFLATE] = {"deflate", pack_deflate},
    [SILT_AVRO_UNCOMPRESSED] = {"null", pack_null},
};

void silt_avro_begin(silt_avro_writer *writer, const char *schema, silt_avro_codec codec) {
    const char *metadata[] = {
        "avro.schema", schema, "avro.codec", codecs[codec].name, SILT_AVRO_CHECKSUM_KEY, "00000000",
    };
    writer->codec = codec;
    silt_buf *file = &writer->file;
    file->size = 0;
    writer->marker[0] = silt_random();
    writer->marker[1] = silt_random();
    silt_buf_add_text(file, "Obj\1");
    silt_avro_add_long(file, SILT_COUNT(metadata) / 2);
    for (size_t i = 0; i < SILT_COUNT(metadata); i++) {
        silt_avro_add_bytes(file, silt_slice_of(metadata[i]));
    }
    writer->checksum_offset = file->size - SILT_AVRO_CHECKSUM_SIZE;
    silt_avro_add_long(file, 0);
    silt_buf_add(file, writer->marker, sizeof writer->marker);
}

static void end_block(silt_avro_writer *writer) {
    SILT_LOCAL(silt_buf) packed = {0};
    codecs[writer->codec].pack(silt_buf_slice(&writer->block), &packed);
    silt_avro_add_long(&writer->file, writer->block_records);
    silt_avro_add_bytes(&writer->file, silt_buf_slice(&packed));
    silt_buf_add(&writer->file, writer->marker, sizeof writer->marker);
    writer->block.size = 0;
    writer->block_records = 0;
}

void silt_avro_end_record(silt_avro_writer *writer) {
    writer->block_records++;
    if (writer->block.size >= BLOCK_SIZE) end_block(writer);
}

void silt_avro_checksum(silt_slice file, size_t offset, char out[SILT_AVRO_CHECKSUM_SIZE + 1]) {
    size_t end = offset + SILT_AVRO_CHECKSUM_SIZE;
    uint32_t sum = silt_crc32(0, (silt_slice){file.data, offset});
    sum = silt_crc32(sum, (silt_slice){file.data + end, file.size - end});
    (void)snprintf(out, SILT_AVRO_CHECKSUM_SIZE + 1, "%08x", sum);
}

silt_slice silt_avro_finish(silt_avro_writer *writer) {
    if (writer->block_records) end_block(writer);
    char sum[SILT_AVRO_CHECKSUM_SIZE + 1];
    silt_avro_checksum(silt_buf_slice(&writer->file), writer->checksum_offset, sum);
    memcpy(writer->file.data + writer->checksum_offset, sum, SILT_AVRO_CHECKSUM_SIZE);
    return silt_buf_slice(&writer->file);
}

void silt_avro_writer_clear(silt_avro_writer *writer) {
    silt_buf_clear(&writer->file);
    silt_buf_clear(&writer->block);
}
