#include "format/parquet/page_reader.h"

#include <snappy-c.h>
#include <zstd.h>

#include "base/crc32.h"

/* A header is longer only with statistics of long values. */
#define HEADER_BYTES (4 * SILT_KIB)
#define SPARE_BYTES ((int64_t)(64 * SILT_MIB))

/* A page's header is a struct in Thrift's compact protocol. */

enum { STOP, YES, NO, I16 = 4, I32, I64, BINARY = 8, STRUCT = 12 };
enum { FIELDS = 8, MAX_DEPTH = 4 };
enum { KIND = 1, UNCOMPRESSED_SIZE, SIZE, CHECKSUM, DATA_HEADER, DICTIONARY_HEADER = 7 };
enum { COUNT = 1, ENCODING, LEVEL_ENCODING };
enum { DATA_PAGE = 0, DICTIONARY_PAGE = 2 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

/* The 32-bit fields of a struct, by their ids. */
typedef struct {
    int32_t values[FIELDS];
    bool has[FIELDS];
} numbers;

static bool read_varint(cursor *in, uint64_t *out) {
    *out = 0;
    for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        *out |= (uint64_t)(*in->at & 0x7f) << shift;
        if (*in->at++ < 0x80) return true;
    }
    return false;
}

/* `inner` gets the header of the page's kind. False for what the format does not put here. */
static bool read_struct(cursor *in, int depth, numbers *out, numbers *inner) {
    for (size_t id = 0; depth < MAX_DEPTH && in->at < in->end;) {
        int type = *in->at & 15, step = *in->at++ >> 4;
        if (type == STOP || step == 0) return type == STOP;
        id += (size_t)step;
        uint64_t raw = 0;
        if (type == STRUCT) {
            bool is_wanted = inner && (id == DATA_HEADER || id == DICTIONARY_HEADER);
            if (!read_struct(in, depth + 1, is_wanted ? inner : &(numbers){0}, NULL)) return false;
        } else if (type == BINARY) {
            if (!read_varint(in, &raw) || raw > (size_t)(in->end - in->at)) return false;
            in->at += raw;
        } else if (type != YES && type != NO) {
            if (type < I16 || type > I64 || !read_varint(in, &raw)) return false;
            if (type != I32 || id >= FIELDS) continue;
            out->values[id] = (int32_t)((uint32_t)raw >> 1 ^ -((uint32_t)raw & 1));
            out->has[id] = true;
        }
    }
    return false;
}

void silt_page_source_clear(silt_page_source *source) {
    ZSTD_freeDCtx(SILT_TAKE(source->zstd));
}

void silt_page_reader_clear(silt_page_reader *pages) {
    silt_buf_clear(&pages->fetched);
    silt_buf_clear(&pages->page);
}

silt_status silt_page_reader_start(silt_page_reader *pages, silt_page_source *source,
                                   silt_chunk_place place, silt_error *err) {
    pages->source = source;
    pages->place = place;
    pages->fetched.size = pages->used = 0;
    bool fits = place.offset >= 0 && place.size >= 0 && place.offset <= source->input->size &&
                place.size <= source->input->size - place.offset;
    return fits ? SILT_OK : silt_fail(err, SILT_EUNSUPPORTED, "a column lies outside the file");
}

static size_t held(const silt_page_reader *pages) {
    return pages->fetched.size - pages->used;
}

/* Holds that many bytes afterwards, unless the chunk ends first. */
static silt_status fetch(silt_page_reader *pages, size_t size, silt_error *err) {
    if (held(pages) >= size || pages->place.size == 0) return SILT_OK;
    silt_input *input = pages->source->input;
    silt_buf *fetched = &pages->fetched;
    if (pages->used) memmove(fetched->data, fetched->data + pages->used, held(pages));
    fetched->size = held(pages);
    pages->used = 0;
    size_t least = input->is_remote ? SILT_MIB : 16 * SILT_KIB;
    size_t more = SILT_MAX(size - fetched->size + HEADER_BYTES, least);
    more = SILT_MIN(more, (size_t)pages->place.size);
    SILT_TRY(input->read(input, pages->place.offset, silt_buf_reserve(fetched, more), more, err));
    fetched->size += more;
    pages->place.offset += (int64_t)more;
    pages->place.size -= (int64_t)more;
    return SILT_OK;
}

static bool decompress(silt_page_reader *pages, silt_slice stored, char *to, size_t size) {
    silt_page_source *source = pages->source;
    if (pages->place.codec == SILT_ZSTD) {
        if (!source->zstd) source->zstd = ZSTD_createDCtx();
        SILT_ASSERT(source->zstd);
        return ZSTD_decompressDCtx(source->zstd, to, size, stored.data, stored.size) == size;
    }
    if (pages->place.codec == SILT_SNAPPY) {
        size_t made = size;
        return snappy_uncompress(stored.data, stored.size, to, &made) == SNAPPY_OK && made == size;
    }
    if (stored.size == size) memcpy(to, stored.data, size);
    return stored.size == size;
}

static bool is_usual(const numbers *header, const numbers *inner, int64_t most_bytes) {
    int32_t kind = header->values[KIND], size = header->values[UNCOMPRESSED_SIZE];
    return header->has[KIND] && (kind == DATA_PAGE || kind == DICTIONARY_PAGE) && size > 0 &&
           size <= most_bytes && header->values[SIZE] > 0 && inner->has[COUNT] &&
           inner->values[COUNT] >= 0 && inner->has[ENCODING] &&
           inner->has[LEVEL_ENCODING] == (kind == DATA_PAGE);
}

silt_status silt_page_reader_next(silt_page_reader *pages, silt_stored_page *out, silt_error *err) {
    SILT_TRY(fetch(pages, HEADER_BYTES, err));
    if (!held(pages)) return silt_fail(err, SILT_EUNSUPPORTED, "a column has too few pages");
    const uint8_t *start = (const uint8_t *)pages->fetched.data + pages->used;
    cursor in = {start, start + held(pages)};
    numbers header = {0}, inner = {0};
    if (!read_struct(&in, 0, &header, &inner) ||
        !is_usual(&header, &inner, pages->place.uncompressed_size + SPARE_BYTES)) {
        return silt_fail(err, SILT_EUNSUPPORTED, "a page has an unusual header");
    }
    pages->used += (size_t)(in.at - start);
    size_t stored_size = (size_t)header.values[SIZE];
    SILT_TRY(fetch(pages, stored_size, err));
    if (held(pages) < stored_size) return silt_fail(err, SILT_EUNSUPPORTED, "a page is cut short");
    silt_slice stored = {pages->fetched.data + pages->used, stored_size};
    pages->used += stored_size;
    if (header.has[CHECKSUM] && silt_crc32(0, stored) != (uint32_t)header.values[CHECKSUM]) {
        return silt_fail(err, SILT_EUNSUPPORTED, "a page has the wrong checksum");
    }
    size_t size = (size_t)header.values[UNCOMPRESSED_SIZE];
    char *bytes = silt_buf_reserve(&pages->page, size + SILT_SLACK);
    if (!decompress(pages, stored, bytes, size)) {
        return silt_fail(err, SILT_EUNSUPPORTED, "a page cannot be decompressed");
    }
    *out = (silt_stored_page){header.values[KIND] == DICTIONARY_PAGE,
                              (size_t)inner.values[COUNT],
                              inner.values[ENCODING],
                              inner.values[LEVEL_ENCODING],
                              {bytes, size}};
    return SILT_OK;
}
