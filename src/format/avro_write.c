#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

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

void silt_avro_begin(silt_avro_writer *writer, const char *schema) {
    const char *metadata[] = {"avro.schema",          schema,    "avro.codec", "zstandard",
                              SILT_AVRO_CHECKSUM_KEY, "00000000"};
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
    size_t bound = ZSTD_compressBound(writer->block.size);
    SILT_AUTO_FREE char *packed = silt_realloc(NULL, bound, 1);
    /* Other readers verify only the checksum of the frame. */
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    SILT_ASSERT(zstd);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(zstd, packed, bound, writer->block.data, writer->block.size);
    ZSTD_freeCCtx(zstd);
    SILT_ASSERT(!ZSTD_isError(size));
    silt_avro_add_long(&writer->file, writer->block_records);
    silt_avro_add_bytes(&writer->file, (silt_slice){packed, size});
    silt_buf_add(&writer->file, writer->marker, sizeof writer->marker);
    writer->block.size = 0;
    writer->block_records = 0;
}

void silt_avro_end_record(silt_avro_writer *writer) {
    writer->block_records++;
    if (writer->block.size >= BLOCK_SIZE) end_block(writer);
}

void silt_avro_checksum(silt_slice file, size_t offset, char out[SILT_AVRO_CHECKSUM_SIZE + 1]) {
    const Bytef *bytes = (const Bytef *)file.data;
    size_t end = offset + SILT_AVRO_CHECKSUM_SIZE;
    uLong sum = crc32_z(crc32_z(0, bytes, offset), bytes + end, file.size - end);
    (void)snprintf(out, SILT_AVRO_CHECKSUM_SIZE + 1, "%08x", (uint32_t)sum);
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
