#include "source/mysql/client/gtid_event.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "source/mysql/wire.h"

enum {
    UUID_BYTES = 16,
    MAX_TAG_BYTES = 32,
    FIELD_FLAGS = 0,
    FIELD_UUID = 1,
    FIELD_NUMBER = 2,
    FIELD_TAG = 3,

    MARIADB_STANDS_ALONE = 1,
    MARIADB_HAS_COMMIT_ID = 2,
    MARIADB_PREPARES_XA = 64,
    MARIADB_COMPLETES_XA = 128,
    MARIADB_EXTRA_STARTS_ALTER = 2,
    MARIADB_EXTRA_ROLLS_BACK_ALTER = 8,
    MARIADB_LIST_COUNT_BITS = 28,
};

/* Of MySQL's serialization library: the low bits that are set count the further bytes. */
static uint64_t read_varint(silt_wire *wire) {
    uint64_t first = silt_wire_int(wire, 1);
    size_t more = (size_t)__builtin_ctzll(~first);
    if (more == 8) return silt_wire_int(wire, 8);
    return (first | silt_wire_int(wire, more) << 8) >> (more + 1);
}

/* Any other would not read back from a stored position. */
static bool is_tag(silt_slice tag) {
    for (size_t i = 0; i < tag.size; i++) {
        uint8_t c = (uint8_t)tag.data[i];
        if (c >= 0x80 || !(isalpha(c) || c == '_' || (i && isdigit(c)))) return false;
    }
    return tag.size <= MAX_TAG_BYTES;
}

static bool spell_source(silt_slice uuid, silt_slice tag, char *out) {
    if (uuid.size != UUID_BYTES || !is_tag(tag)) return false;
    for (size_t i = 0; i < UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10) *out++ = '-';
        *out++ = "0123456789abcdef"[(uint8_t)uuid.data[i] >> 4];
        *out++ = "0123456789abcdef"[uuid.data[i] & 15];
    }
    if (tag.size) *out++ = ':';
    *(char *)mempcpy(out, tag.data, tag.size) = '\0';
    return true;
}

static void spell_mariadb_source(uint64_t domain, uint64_t server, silt_gtid *out) {
    snprintf(out->source, sizeof out->source, "%" PRIu64 "-%" PRIu64, domain, server);
}

/* A version, a size and the last field that may not be ignored, and then numbered fields. */
static bool read_tagged(silt_wire *wire, silt_gtid *out) {
    for (int i = 0; i < 3; i++) read_varint(wire);
    if (read_varint(wire) != FIELD_FLAGS) return false;
    read_varint(wire);
    if (read_varint(wire) != FIELD_UUID) return false;
    char uuid[UUID_BYTES];
    for (size_t i = 0; i < UUID_BYTES; i++) uuid[i] = (char)read_varint(wire);
    if (read_varint(wire) != FIELD_NUMBER) return false;
    out->number = read_varint(wire) >> 1; /* above its sign */
    size_t tag_size = read_varint(wire) == FIELD_TAG ? read_varint(wire) : 0;
    return spell_source((silt_slice){uuid, UUID_BYTES}, silt_wire_bytes(wire, tag_size),
                        out->source);
}

silt_status silt_binlog_read_gtid(const silt_binlog_event *event, silt_gtid *out, silt_error *err) {
    silt_wire wire = silt_wire_of(event->body);
    bool is_sound = true;
    out->source[0] = '\0';
    out->number = 0;
    if (event->type == SILT_BINLOG_GTID) {
        silt_wire_bytes(&wire, 1); /* flags */
        is_sound = spell_source(silt_wire_bytes(&wire, UUID_BYTES), silt_slice_of(""), out->source);
        out->number = silt_wire_int(&wire, 8);
    } else if (event->type == SILT_BINLOG_TAGGED_GTID) {
        is_sound = read_tagged(&wire, out);
    } else if (event->type == SILT_BINLOG_MARIADB_GTID) {
        out->number = silt_wire_int(&wire, 8);
        spell_mariadb_source(silt_wire_int(&wire, 4), event->server_id, out);
    }
    return is_sound && !wire.failed ? SILT_OK : silt_fail(err, SILT_ECORRUPT, "a GTID is damaged");
}

static bool add_mysql_list(silt_wire *wire, silt_gtids *out) {
    /* With tags, the first and the last byte of the count name the format. */
    uint64_t count = silt_wire_int(wire, 8), format = count >> 56;
    if (format) count = count << 8 >> 16;
    for (; count && format <= 1 && !wire->failed; count--) {
        char source[SILT_GTID_SOURCE_SIZE];
        silt_slice uuid = silt_wire_bytes(wire, UUID_BYTES);
        if (!spell_source(uuid, silt_wire_bytes(wire, format ? read_varint(wire) : 0), source))
            return false;
        for (uint64_t runs = silt_wire_int(wire, 8); runs; runs--) {
            uint64_t first = silt_wire_int(wire, 8), end = silt_wire_int(wire, 8);
            if (end <= first) return false;
            silt_gtids_add_run(out, source, first, end - 1);
        }
    }
    return format <= 1;
}

static bool add_mariadb_list(silt_wire *wire, silt_gtids *out) {
    uint64_t count = silt_wire_int(wire, 4) & ((1U << MARIADB_LIST_COUNT_BITS) - 1);
    for (; count && !wire->failed; count--) {
        silt_gtid gtid;
        uint64_t domain = silt_wire_int(wire, 4);
        spell_mariadb_source(domain, silt_wire_int(wire, 4), &gtid);
        gtid.number = silt_wire_int(wire, 8);
        silt_gtids_add(out, &gtid);
    }
    return true;
}

silt_status silt_binlog_add_listed_gtids(const silt_binlog_event *event, silt_gtids *out,
                                         silt_error *err) {
    silt_wire wire = silt_wire_of(event->body);
    bool is_mysql = event->type == SILT_BINLOG_PREVIOUS_GTIDS;
    if ((is_mysql ? add_mysql_list : add_mariadb_list)(&wire, out) && !wire.failed) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "a list of GTIDs is damaged");
}

void silt_mariadb_opening_clear(silt_mariadb_opening *opening) {
    silt_buf_clear(&opening->xid);
}

void silt_mariadb_read_opening(const silt_binlog_event *event, silt_mariadb_opening *out) {
    silt_wire wire = silt_wire_of(event->body);
    silt_wire_bytes(&wire, 8 + 4);
    uint64_t flags = silt_wire_int(&wire, 1);
    out->begins = !(flags & MARIADB_STANDS_ALONE);
    if (flags & MARIADB_HAS_COMMIT_ID) silt_wire_bytes(&wire, 8);
    if (flags & MARIADB_PREPARES_XA) {
        uint64_t format = silt_wire_int(&wire, 4);
        silt_wire sizes = silt_wire_of(silt_wire_bytes(&wire, 2));
        for (int part = 0; part < 2; part++) {
            silt_buf_add_text(&out->xid, "X'");
            silt_buf_add_hex(&out->xid, silt_wire_bytes(&wire, silt_wire_int(&sizes, 1)));
            silt_buf_add_text(&out->xid, "',");
        }
        silt_buf_printf(&out->xid, "%" PRIu64, format);
    } else if (!(flags & MARIADB_COMPLETES_XA)) {
        out->has_no_effect =
            silt_wire_int(&wire, 1) & (MARIADB_EXTRA_STARTS_ALTER | MARIADB_EXTRA_ROLLS_BACK_ALTER);
    }
}
