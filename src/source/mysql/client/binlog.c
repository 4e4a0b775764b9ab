#include "source/mysql/client/binlog.h"

#include <inttypes.h>
#include <mysqld_error.h>
#include <zlib.h>
#include <zstd.h>

#include "base/crc32.h"
#include "source/mysql/wire.h"

#define MAX_EVENT_BYTES (1025 * SILT_MIB) /* MySQL's own limit is a gigabyte of rows */

enum {
    COMMAND_BINLOG_DUMP = 0x12,
    HEADER_BYTES = 19,
    TYPE_AT = 4,
    SIZE_AT = 9,
    CHECKSUM_BYTES = 4,
    FLAG_THREAD_SPECIFIC = 0x4,
    FLAG_IGNORABLE = 0x80,
    PAYLOAD_FIELD_COMPRESSION = 2,
    PAYLOAD_ZSTD = 0,
    /* MariaDB's: a query, and then the three kinds of rows in each of their two versions. */
    COMPRESSED_QUERY = 165,
    COMPRESSED_ROWS_V1 = 166,
    COMPRESSED_ROWS = 169,
    COMPRESSED_END = 172,
};

struct silt_binlog {
    silt_mysql_connection *connection;
    uint32_t server_id;
    silt_mysql_position position;
    bool has_checksums; /* in the current file */

    /* The compressed transaction that is being unpacked. Its input is the current packet. */
    bool unpacking;
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer packed;
    silt_buf unpacked;
};

silt_binlog *silt_binlog_new(const silt_mysql_config *config, const silt_mysql_connection *first) {
    silt_binlog *binlog = SILT_NEW(silt_binlog);
    binlog->connection = silt_mysql_connection_new(&config->login, true);
    silt_mysql_keep_to_server(binlog->connection, first);
    binlog->server_id = config->server_id;
    return binlog;
}

void silt_binlog_free(silt_binlog *binlog) {
    if (!binlog) return;
    silt_mysql_connection_free(binlog->connection);
    ZSTD_freeDCtx(binlog->zstd);
    silt_buf_clear(&binlog->unpacked);
    free(binlog);
}

void silt_binlog_interrupt(silt_binlog *binlog) {
    silt_mysql_interrupt(binlog->connection);
}

const silt_mysql_position *silt_binlog_position(const silt_binlog *binlog) {
    return &binlog->position;
}

silt_status silt_binlog_parse(silt_slice bytes, bool has_checksum, silt_binlog_event *out,
                              uint32_t *end_offset, silt_error *err) {
    size_t trailer = has_checksum ? CHECKSUM_BYTES : 0;
    if (bytes.size < HEADER_BYTES + trailer ||
        silt_little_endian(bytes.data + SIZE_AT, 4) != bytes.size) {
        return silt_fail(err, SILT_ECORRUPT, "an event has the wrong size");
    }
    size_t checked = bytes.size - trailer;
    if (has_checksum && silt_crc32(0, (silt_slice){bytes.data, checked}) !=
                            silt_little_endian(bytes.data + checked, CHECKSUM_BYTES)) {
        return silt_fail(err, SILT_ECORRUPT, "an event fails its checksum");
    }
    silt_wire wire = silt_wire_of((silt_slice){bytes.data, checked});
    out->time = (uint32_t)silt_wire_int(&wire, 4);
    out->type = (silt_binlog_type)silt_wire_int(&wire, 1);
    out->server_id = (uint32_t)silt_wire_int(&wire, 4);
    silt_wire_bytes(&wire, 4); /* size */
    *end_offset = (uint32_t)silt_wire_int(&wire, 4);
    uint64_t flags = silt_wire_int(&wire, 2);
    out->ignorable = flags & FLAG_IGNORABLE;
    out->needs_session = flags & FLAG_THREAD_SPECIFIC;
    out->body = silt_wire_rest(&wire);
    return SILT_OK;
}

static silt_status rotate(silt_binlog *binlog, silt_slice body, silt_error *err) {
    silt_wire wire = silt_wire_of(body);
    uint64_t offset = silt_wire_int(&wire, 8);
    return silt_mysql_position_at(silt_wire_rest(&wire), offset, &binlog->position, err);
}

/* The server drops a reader when another comes with its id. Coming back would only drop that one.
 * Only the message tells MySQL's error from a binlog that is gone. */
static silt_status stream_failed(const silt_binlog *binlog, silt_error *err) {
    unsigned code = silt_mysql_error_code(binlog->connection);
    bool is_unreadable = code == ER_MASTER_FATAL_ERROR_READING_BINLOG;
    if (code == ER_SLAVE_SAME_ID || (is_unreadable && strstr(err->message, "same server_uuid"))) {
        return silt_fail_cure(
            err, SILT_ESOURCE,
            "give each an id of its own, or leave server-id out and Silt picks one",
            "another replica or sync has connected to MySQL at %s with the same "
            "server id, %" PRIu32,
            silt_mysql_address(binlog->connection), binlog->server_id);
    }
    return is_unreadable ? (err->status = SILT_ENOTFOUND) : silt_error_status(err);
}

static silt_status receive_event(silt_binlog *binlog, silt_binlog_event *out, silt_error *err) {
    silt_slice packet = {0};
    if (silt_mysql_receive(binlog->connection, &packet, err) != SILT_OK)
        return stream_failed(binlog, err);
    if (silt_mysql_is_eof(packet)) {
        return silt_fail_cure(err, SILT_EUNAVAILABLE,
                              "run the same command again: it resumes from its last commit",
                              "lost the connection to MySQL at %s: it ended the binlog stream",
                              silt_mysql_address(binlog->connection));
    }
    silt_slice bytes = {packet.data + 1, packet.size - 1};
    /* A file's first event names its algorithm in the byte before the place of the checksum. */
    if (bytes.size > HEADER_BYTES + CHECKSUM_BYTES && bytes.data[TYPE_AT] == SILT_BINLOG_FORMAT) {
        binlog->has_checksums = bytes.data[bytes.size - CHECKSUM_BYTES - 1] == 1;
    }
    uint32_t end = 0;
    SILT_TRY(silt_binlog_parse(bytes, binlog->has_checksums, out, &end, err));
    if (out->type == SILT_BINLOG_ROTATE) return rotate(binlog, out->body, err);
    if (out->type == SILT_BINLOG_FORMAT) binlog->position.file_time = out->time;
    /* Heartbeats are in no file, and events that are repeated or made up have an end of 0. */
    bool may_be_real =
        out->type != SILT_BINLOG_FORMAT && !silt_mysql_is_mariadb(binlog->connection);
    if (out->type != SILT_BINLOG_HEARTBEAT && (end || may_be_real)) {
        binlog->position.offset += (uint32_t)(end - binlog->position.offset);
    }
    return SILT_OK;
}

static silt_status start_unpacking(silt_binlog *binlog, silt_slice body, silt_error *err) {
    silt_wire wire = silt_wire_of(body);
    for (uint64_t field; (field = silt_wire_packed(&wire));) {
        silt_wire value = silt_wire_of(silt_wire_string(&wire));
        if (field == PAYLOAD_FIELD_COMPRESSION && silt_wire_packed(&value) != PAYLOAD_ZSTD) {
            return silt_fail(err, SILT_EUNSUPPORTED, "a transaction is not compressed with zstd");
        }
    }
    if (!binlog->zstd) binlog->zstd = ZSTD_createDCtx();
    SILT_ASSERT(binlog->zstd);
    ZSTD_DCtx_reset(binlog->zstd, ZSTD_reset_session_only);
    binlog->packed = (ZSTD_inBuffer){wire.at, silt_wire_rest(&wire).size, 0};
    binlog->unpacking = true;
    return SILT_OK;
}

/* Fills `unpacked` up to `size` bytes, or as far as the input goes. That size is only a claim, so
 * the memory grows with what comes. */
static silt_status unpack_to(silt_binlog *binlog, size_t size, silt_error *err) {
    silt_buf *unpacked = &binlog->unpacked;
    for (bool has_more = true; has_more && unpacked->size < size;) {
        size_t room = SILT_MIN(size - unpacked->size, SILT_MAX(unpacked->size, SILT_MIB));
        ZSTD_outBuffer output = {silt_buf_reserve(unpacked, room), room, 0};
        size_t result = ZSTD_decompressStream(binlog->zstd, &output, &binlog->packed);
        if (ZSTD_isError(result)) {
            return silt_fail(err, SILT_ECORRUPT, "a compressed transaction is damaged: %s",
                             ZSTD_getErrorName(result));
        }
        unpacked->size += output.pos;
        has_more = output.pos == room || binlog->packed.pos < binlog->packed.size;
    }
    return SILT_OK;
}

static silt_status check_unpacked_size(size_t size, silt_error *err) {
    if (size <= MAX_EVENT_BYTES) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT,
                     "a compressed event is damaged: it claims more than the limit of 1 GiB");
}

/* Ends `unpacking` when there are no more events. */
static silt_status unpack_event(silt_binlog *binlog, silt_binlog_event *out, silt_error *err) {
    binlog->unpacked.size = 0;
    SILT_TRY(unpack_to(binlog, HEADER_BYTES, err));
    binlog->unpacking = binlog->unpacked.size > 0;
    if (!binlog->unpacking) return SILT_OK;
    if (binlog->unpacked.size == HEADER_BYTES) {
        size_t size = silt_little_endian(binlog->unpacked.data + SIZE_AT, 4);
        SILT_TRY(check_unpacked_size(size, err));
        if (size > HEADER_BYTES) SILT_TRY(unpack_to(binlog, size, err));
    }
    uint32_t end = 0;
    return silt_binlog_parse(silt_buf_slice(&binlog->unpacked), false, out, &end, err);
}

/* Moves past the part of a compressed event that is plain, and gives the type that it stands for.
 */
static silt_binlog_type pass_plain_part(unsigned type, silt_wire *wire) {
    silt_wire_bytes(wire, 8); /* thread and duration, or table and flags */
    if (type == COMPRESSED_QUERY) {
        uint64_t database_size = silt_wire_int(wire, 1);
        silt_wire_bytes(wire, 2);
        silt_wire_bytes(wire, silt_wire_int(wire, 2) + database_size + 1);
        return SILT_BINLOG_QUERY;
    }
    bool has_extra = type >= COMPRESSED_ROWS;
    unsigned change = (type - COMPRESSED_ROWS_V1) % 3; /* write, update, delete */
    if (has_extra) silt_wire_bytes(wire, silt_wire_int(wire, 2) - 2);
    silt_wire_bytes(wire, (silt_wire_packed(wire) + 7) / 8 * (change == 1 ? 2 : 1));
    return (has_extra ? SILT_BINLOG_WRITE_ROWS : SILT_BINLOG_WRITE_ROWS_V1) + change;
}

/* The rest is a byte that counts those of the size, the size, and a zlib stream. */
static silt_status inflate_event(silt_binlog *binlog, silt_binlog_event *event, silt_error *err) {
    silt_wire wire = silt_wire_of(event->body);
    event->type = pass_plain_part(event->type, &wire);
    binlog->unpacked.size = 0;
    silt_buf_add(&binlog->unpacked, event->body.data, (size_t)(wire.at - event->body.data));
    silt_slice digits = silt_wire_bytes(&wire, silt_wire_int(&wire, 1) & 7);
    uLongf size = silt_big_endian(digits.data, digits.size), inflated = size;
    silt_slice stream = silt_wire_rest(&wire);
    SILT_TRY(check_unpacked_size(size, err));
    if (wire.failed || !silt_wire_can_inflate(stream, size) ||
        uncompress((Bytef *)silt_buf_extend(&binlog->unpacked, size), &inflated,
                   (const Bytef *)stream.data, stream.size) != Z_OK ||
        inflated != size) {
        return silt_fail(err, SILT_ECORRUPT, "a compressed event is damaged");
    }
    event->body = silt_buf_slice(&binlog->unpacked);
    return SILT_OK;
}

silt_status silt_binlog_next(silt_binlog *binlog, silt_binlog_event *out, silt_error *err) {
    for (;;) {
        if (binlog->unpacking) SILT_TRY(unpack_event(binlog, out, err));
        if (binlog->unpacking) return SILT_OK;
        SILT_TRY(receive_event(binlog, out, err));
        if ((int)out->type >= COMPRESSED_QUERY && (int)out->type < COMPRESSED_END)
            return inflate_event(binlog, out, err);
        if (out->type != SILT_BINLOG_PAYLOAD) return SILT_OK;
        SILT_TRY(start_unpacking(binlog, out->body, err));
    }
}

static silt_status request_dump(silt_binlog *binlog, const silt_mysql_position *start,
                                int64_t heartbeat_ms, silt_error *err) {
    /* MySQL 8.0.26 renamed both variables. MariaDB sends its GTIDs only to those who ask. */
    SILT_AUTO_FREE char *setup =
        silt_sprintf("SET @master_binlog_checksum = 'CRC32', @source_binlog_checksum = 'CRC32', "
                     "@mariadb_slave_capability = 4, "
                     "@master_heartbeat_period = %" PRId64 ", @source_heartbeat_period = %" PRId64,
                     heartbeat_ms * 1000000, heartbeat_ms * 1000000);
    SILT_TRY(silt_mysql_query(binlog->connection, setup, NULL, err));
    binlog->has_checksums = true;

    SILT_LOCAL(silt_buf) request = {0};
    silt_wire_add_int(&request,
                      start->offset > UINT32_MAX ? SILT_BINLOG_FIRST_OFFSET : start->offset, 4);
    silt_wire_add_int(&request, 0, 2); /* wait at the end */
    silt_wire_add_int(&request, binlog->server_id, 4);
    silt_buf_add_text(&request, start->file);
    return silt_mysql_send(binlog->connection, COMMAND_BINLOG_DUMP, silt_buf_slice(&request), err);
}

/* The request holds only 32 bits of offset: a later start is reached by reading up to it. */
static silt_status reach_start(silt_binlog *binlog, const silt_mysql_position *start,
                               silt_error *err) {
    silt_binlog_event event = {0};
    while (event.type != SILT_BINLOG_FORMAT) SILT_TRY(receive_event(binlog, &event, err));
    if (start->file_time && start->file_time != event.time) {
        return silt_fail(err, SILT_ENOTFOUND, "the binlog has been reset");
    }
    while (silt_mysql_is_before(&binlog->position, start)) {
        SILT_TRY(receive_event(binlog, &event, err));
    }
    return SILT_OK;
}

silt_status silt_binlog_open(silt_binlog *binlog, const silt_mysql_position *start,
                             int64_t heartbeat_ms, silt_error *err) {
    binlog->unpacking = false;
    silt_mysql_disconnect(binlog->connection);
    SILT_TRY(silt_mysql_connect(binlog->connection, err));
    SILT_TRY(request_dump(binlog, start, heartbeat_ms, err));
    return reach_start(binlog, start, err);
}
