#include "format/text/window.h"

#include <zlib.h>
#include <zstd.h>

#define READ_BYTES (256 * SILT_KIB)

typedef struct silt_inflation {
    ZSTD_DCtx *zstd; /* or else zlib */
    z_stream zlib;
    bool is_between_frames;
    size_t used, size;
    char packed[64 * SILT_KIB];
} inflation;

static void restart(silt_text_window *w, int64_t offset) {
    w->text.size = 0;
    w->at = w->end = silt_buf_reserve(&w->text, 1);
    w->text.data[0] = '\n';
    w->text_offset = w->input_offset = offset;
    w->is_final = false;
    inflation *z = w->inflation;
    if (!z) return;
    z->used = z->size = 0;
    z->is_between_frames = true;
    if (z->zstd) {
        ZSTD_DCtx_reset(z->zstd, ZSTD_reset_session_only);
    } else {
        inflateReset(&z->zlib);
    }
}

silt_status silt_window_open(silt_text_window *window, silt_input *input, silt_error *err) {
    *window = (silt_text_window){.input = input};
    const char *dot = strrchr(input->location, '.');
    silt_slice ending = silt_slice_of(dot ? dot + 1 : "");
    if (silt_slice_is_word(ending, "bz2") || silt_slice_is_word(ending, "xz") ||
        silt_slice_is_word(ending, "zip")) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "unpack it, or compress it with gzip or zstd",
                              "its compression, %s, is not supported", ending.data);
    }
    if (silt_slice_is_word(ending, "zst")) {
        window->inflation = SILT_NEW(inflation);
        window->inflation->zstd = ZSTD_createDCtx();
        SILT_ASSERT(window->inflation->zstd);
    } else if (silt_slice_is_word(ending, "gz") || silt_slice_is_word(ending, "gzip") ||
               silt_slice_is_word(ending, "deflate")) {
        window->inflation = SILT_NEW(inflation);
        int code = inflateInit2(&window->inflation->zlib, MAX_WBITS + 32); /* either header */
        SILT_ASSERT(code == Z_OK);
    }
    restart(window, 0);
    return silt_window_extend(window, err);
}

void silt_text_window_clear(silt_text_window *window) {
    if (window->inflation && !window->inflation->zstd) inflateEnd(&window->inflation->zlib);
    if (window->inflation) ZSTD_freeDCtx(window->inflation->zstd);
    free(window->inflation);
    silt_buf_clear(&window->text);
    silt_input_free(window->input);
}

static silt_status read_input(silt_text_window *w, char *bytes, size_t room, size_t *size,
                              silt_error *err) {
    *size = SILT_MIN(room, (size_t)(w->input->size - w->input_offset));
    SILT_TRY(w->input->read(w->input, w->input_offset, bytes, *size, err));
    w->input_offset += (int64_t)*size;
    return SILT_OK;
}

static bool inflate_some(inflation *z, ZSTD_outBuffer *out) {
    if (z->zstd) {
        ZSTD_inBuffer in = {z->packed, z->size, z->used};
        size_t wanted = ZSTD_decompressStream(z->zstd, out, &in);
        z->used = in.pos;
        z->is_between_frames = wanted == 0;
        return !ZSTD_isError(wanted);
    }
    if (z->is_between_frames) inflateReset(&z->zlib);
    z->zlib.next_in = (Bytef *)z->packed + z->used;
    z->zlib.avail_in = (uInt)(z->size - z->used);
    z->zlib.next_out = (Bytef *)out->dst + out->pos;
    z->zlib.avail_out = (uInt)(out->size - out->pos);
    int code = inflate(&z->zlib, Z_NO_FLUSH);
    z->used = z->size - z->zlib.avail_in;
    out->pos = out->size - z->zlib.avail_out;
    z->is_between_frames = code == Z_STREAM_END;
    return code == Z_OK || code == Z_STREAM_END;
}

static silt_status read_inflated(silt_text_window *w, ZSTD_outBuffer *out, silt_error *err) {
    inflation *z = w->inflation;
    while (out->pos < out->size) {
        if (z->used == z->size) {
            z->used = 0;
            SILT_TRY(read_input(w, z->packed, sizeof z->packed, &z->size, err));
        }
        w->is_final = z->size == 0 && z->is_between_frames;
        if (w->is_final) break;
        size_t before = out->pos;
        if (!inflate_some(z, out) ||
            (z->size == 0 && out->pos == before && !z->is_between_frames)) {
            return silt_fail_cure(err, SILT_ECORRUPT,
                                  "copy the file again, or rename it if it is not compressed",
                                  "its compressed data is damaged or cut short");
        }
    }
    return SILT_OK;
}

silt_status silt_window_extend(silt_text_window *w, silt_error *err) {
    size_t kept = (size_t)(w->end - w->at), most = SILT_MAX_RECORD_BYTES + strlen("\r\n");
    if (kept >= most) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "look for a quote or a bracket that is not closed, and check the "
                              "table's 'format'",
                              "the record is over the limit of 16 MiB");
    }
    w->text_offset = silt_window_offset(w);
    memmove(w->text.data, w->at, kept);
    w->text.size = kept;
    ZSTD_outBuffer out = {.size = SILT_MIN(SILT_MAX(READ_BYTES, kept), most - kept)};
    out.dst = silt_buf_reserve(&w->text, out.size + 1);
    silt_status status = w->inflation ? read_inflated(w, &out, err)
                                      : read_input(w, out.dst, out.size, &out.pos, err);
    if (!w->inflation) w->is_final = w->input_offset == w->input->size;
    w->text.size += out.pos;
    w->text.data[w->text.size] = '\n';
    w->at = w->text.data;
    w->end = w->at + w->text.size;
    return status;
}

silt_status silt_window_seek(silt_text_window *w, int64_t offset, silt_error *err) {
    if (offset < w->text_offset ||
        (!w->inflation && offset > w->text_offset + (int64_t)w->text.size)) {
        restart(w, w->inflation ? 0 : SILT_MIN(offset, w->input->size));
    }
    while (offset > w->text_offset + (int64_t)w->text.size) {
        if (w->is_final) return silt_fail(err, SILT_ECORRUPT, "it ends before the saved position");
        w->at = w->end;
        SILT_TRY(silt_window_extend(w, err));
    }
    w->at = w->text.data + (offset - w->text_offset);
    return SILT_OK;
}

silt_status silt_window_take_line(silt_text_window *w, silt_slice *out, silt_error *err) {
    for (;;) {
        const char *p = w->at;
        while (!silt_is_line_end(*p)) p++;
        const char *next = silt_window_after_line(w, p);
        if (next) {
            *out = (silt_slice){w->at, (size_t)(p - w->at)};
            w->at = next;
            return SILT_OK;
        }
        SILT_TRY(silt_window_extend(w, err));
    }
}
