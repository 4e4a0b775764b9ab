/* The binlog, from the packet to the decoded rows, through the follower that a sync runs.
 *
 * Input: two bytes for stand_in_open, a CREATE TABLE, and then an event in each part, without its
 * checksum. Its size and checksum are put right, unless its flags say otherwise. */
#include <zstd.h>

#include "base/crc32.h"
#include "source/mysql/capture/follow.h"
#include "stand_in.h"

enum { TYPE_AT = 4, SIZE_AT = 9, HIGH_FLAGS_AT = 18, HEADER_BYTES = 19 };

/* Flags that no server sets. */
enum { SEND_AS_IT_IS = 0x80, COMPRESS_BODY = 0x40 };

static silt_slice events;
static char *packet;

static void add_body(silt_slice body, bool compresses, silt_buf *out) {
    if (!compresses) {
        silt_buf_add_slice(out, body);
        return;
    }
    silt_buf_add_char(out, 0); /* the end of a compressed transaction's fields */
    size_t room = ZSTD_compressBound(body.size);
    out->size += ZSTD_compress(silt_buf_reserve(out, room), room, body.data, body.size, 1);
}

static void frame(silt_slice event, silt_buf *out) {
    if (event.size < HEADER_BYTES || event.data[HIGH_FLAGS_AT] & SEND_AS_IT_IS) {
        silt_buf_add_slice(out, event);
        return;
    }
    size_t start = out->size;
    silt_buf_add(out, event.data, HEADER_BYTES);
    add_body((silt_slice){event.data + HEADER_BYTES, event.size - HEADER_BYTES},
             event.data[HIGH_FLAGS_AT] & COMPRESS_BODY, out);
    size_t size = out->size - start;
    memcpy(out->data + start + SIZE_AT, &(uint32_t){(uint32_t)size + 4}, 4);
    silt_wire_add_int(out, silt_crc32(0, (silt_slice){out->data + start, size}), 4);
}

static bool next_packet(silt_slice *out) {
    if (!events.size) return false;
    SILT_LOCAL(silt_buf) bytes = {0};
    silt_buf_add_char(&bytes, 0);
    frame(fuzz_part(&events), &bytes);
    free(packet);
    packet = memcpy(silt_alloc(bytes.size, 1), bytes.data, bytes.size);
    *out = (silt_slice){packet, bytes.size};
    return true;
}

/* What a checkpoint stores of the GTIDs must be readable on the next run. */
static void check_lineage(const silt_lineage *lineage) {
    SILT_LOCAL(silt_buf) text = {0};
    SILT_LOCAL(silt_gtids) again = {0};
    silt_gtids_print(&lineage->executed, &text);
    MUST(silt_gtids_parse(silt_buf_text(&text), &again, &err));
    SILT_ASSERT(silt_gtids_count_missing(&again, &lineage->executed) == 0);
    SILT_ASSERT(silt_gtids_count_missing(&lineage->executed, &again) == 0);
}

void fuzz_binlog(silt_slice input) {
    SILT_LOCAL(stand_in) mysql = {0};
    stand_in_open(&mysql, &input);
    if (!stand_in_define(&mysql, fuzz_part(&input))) return;
    events = input;
    stand_in_next_packet = next_packet;
    SILT_LOCAL(silt_follower) follower = {0};
    silt_follower_init(&follower, &mysql.capture);
    if (accepted(silt_follower_open(&follower, 1000, &err))) {
        while (accepted(silt_follower_step(&follower, &err))) continue;
    }
    check_lineage(&mysql.capture.lineage);
    stand_in_next_packet = NULL;
    free(SILT_TAKE(packet));
}
