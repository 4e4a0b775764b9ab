#include "source/mysql/capture/xa.h"

#define MAX_HELD_BYTES (64 * SILT_MIB)

static void branch_clear(silt_xa_branch *branch) {
    silt_buf_clear(&branch->xid);
    silt_buf_clear(&branch->events);
}

void silt_xa_log_clear(silt_xa_log *log) {
    SILT_EACH(branch, &log->branches) branch_clear(branch);
    free(log->branches.items);
    *log = (silt_xa_log){0};
}

static silt_xa_branch *open_branch(const silt_xa_log *log) {
    return log->is_open ? &log->branches.items[log->branches.count - 1] : NULL;
}

const silt_mysql_position *silt_xa_first_start(const silt_xa_log *log) {
    const silt_mysql_position *first = NULL;
    SILT_EACH(branch, &log->branches) {
        if (!first || silt_mysql_is_before(&branch->start, first)) first = &branch->start;
    }
    return first;
}

void silt_xa_start(silt_xa_log *log, silt_slice xid, const silt_mysql_position *start) {
    silt_xa_take(log, xid, NULL);
    silt_xa_branch branch = {.start = *start};
    silt_buf_add_slice(&branch.xid, xid);
    SILT_PUSH(&log->branches, branch);
    log->is_open = true;
}

silt_slice silt_xa_end(silt_xa_log *log) {
    const silt_xa_branch *branch = open_branch(log);
    log->is_open = false;
    return branch ? silt_buf_slice(&branch->xid) : silt_slice_of("");
}

bool silt_xa_give_up(silt_xa_log *log) {
    silt_xa_branch *branch = open_branch(log);
    if (!branch) return false;
    log->held_bytes -= branch->events.size;
    silt_buf_clear(&branch->events);
    branch->is_incomplete = true;
    return true;
}

bool silt_xa_hold(silt_xa_log *log, const silt_binlog_event *event) {
    silt_xa_branch *branch = open_branch(log);
    if (!branch) return false;
    if (branch->is_incomplete || log->held_bytes + event->body.size > MAX_HELD_BYTES) {
        return silt_xa_give_up(log);
    }
    size_t before = branch->events.size;
    silt_wire_add_int(&branch->events, event->type, 1);
    silt_wire_add_int(&branch->events, event->time, 4);
    silt_wire_add_int(&branch->events, event->body.size, 4);
    silt_buf_add_slice(&branch->events, event->body);
    log->held_bytes += branch->events.size - before;
    return true;
}

bool silt_xa_take(silt_xa_log *log, silt_slice xid, silt_buf *out) {
    SILT_EACH(branch, &log->branches) {
        if (!silt_slice_equal(silt_buf_slice(&branch->xid), xid)) continue;
        bool is_complete = !branch->is_incomplete;
        log->held_bytes -= branch->events.size;
        if (out) {
            *out = branch->events;
            branch->events = (silt_buf){0};
        }
        branch_clear(branch);
        *branch = log->branches.items[--log->branches.count];
        log->is_open = false;
        return is_complete;
    }
    return false;
}

bool silt_xa_next(silt_wire *events, silt_binlog_event *out) {
    *out = (silt_binlog_event){.type = (silt_binlog_type)silt_wire_int(events, 1)};
    out->time = (uint32_t)silt_wire_int(events, 4);
    out->body = silt_wire_bytes(events, silt_wire_int(events, 4));
    return !events->failed;
}
