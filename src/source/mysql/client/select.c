#include "source/mysql/client/select.h"

#include "source/mysql/wire.h"

enum { COMMAND_PREPARE = 0x16, COMMAND_EXECUTE = 0x17, COMMAND_CLOSE = 0x19 };
enum { TYPE_FROM_END = 6 }; /* MariaDB has one more text at the start of a column's definition */

/* Reads column definitions up to the packet that ends them. */
static silt_status read_types(silt_mysql_select *select, silt_error *err) {
    select->types.size = 0;
    for (;;) {
        silt_slice packet = {0};
        SILT_TRY(silt_mysql_receive(select->connection, &packet, err));
        if (silt_mysql_is_eof(packet)) return SILT_OK;
        if (packet.size < TYPE_FROM_END)
            return silt_fail(err, SILT_ECORRUPT, "MySQL sent a truncated column");
        silt_buf_add_char(&select->types, packet.data[packet.size - TYPE_FROM_END]);
    }
}

static silt_status prepare(silt_mysql_select *select, silt_slice sql, silt_error *err) {
    silt_slice packet = {0};
    SILT_TRY(silt_mysql_send(select->connection, COMMAND_PREPARE, sql, err));
    SILT_TRY(silt_mysql_receive(select->connection, &packet, err));
    silt_wire wire = silt_wire_of(packet);
    silt_wire_bytes(&wire, 1);
    select->statement = (uint32_t)silt_wire_int(&wire, 4);
    return read_types(select, err);
}

silt_status silt_mysql_select_start(silt_mysql_connection *connection, silt_slice sql,
                                    silt_mysql_select *out, silt_error *err) {
    out->connection = connection;
    SILT_TRY(prepare(out, sql, err));
    SILT_LOCAL(silt_buf) request = {0};
    silt_wire_add_int(&request, out->statement, 4);
    silt_wire_add_int(&request, 0, 1); /* no cursor */
    silt_wire_add_int(&request, 1, 4); /* iterations */
    SILT_TRY(silt_mysql_send(connection, COMMAND_EXECUTE, silt_buf_slice(&request), err));
    silt_slice column_count = {0};
    SILT_TRY(silt_mysql_receive(connection, &column_count, err));
    /* After the count, MariaDB may say that the columns are as prepared, and leave them out. */
    silt_wire wire = silt_wire_of(column_count);
    silt_wire_packed(&wire);
    bool are_left_out = wire.at < wire.end && !*wire.at;
    return are_left_out ? silt_mysql_receive(connection, &column_count, err) : read_types(out, err);
}

void silt_mysql_select_clear(silt_mysql_select *select) {
    silt_buf_clear(&select->types);
}

silt_status silt_mysql_select_next(silt_mysql_select *select, silt_slice *out, silt_error *err) {
    silt_slice packet = {0};
    SILT_TRY(silt_mysql_receive(select->connection, &packet, err));
    if (!silt_mysql_is_eof(packet)) {
        *out = (silt_slice){packet.data + 1, packet.size - 1};
        return out->size ? SILT_OK : silt_fail(err, SILT_ECORRUPT, "MySQL sent an empty row");
    }
    *out = silt_slice_of("");
    silt_slice statement = {(const char *)&select->statement, sizeof select->statement};
    return silt_mysql_send(select->connection, COMMAND_CLOSE, statement, err);
}
