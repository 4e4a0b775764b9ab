#include "base/log.h"
#include "source/mysql/supply/internal.h"

silt_part *silt_mysql_supply_part(silt_mysql_supply *self, size_t stream,
                                  const silt_stream *shape) {
    while (self->streams.count <= stream) SILT_PUSH(&self->streams, NULL);
    if (!self->streams.items[stream]) {
        SILT_AUTO_FREE char *name = silt_stream_name(shape);
        self->streams.items[stream] = silt_parts_get(&self->parts, name);
    }
    return self->streams.items[stream];
}

silt_status silt_mysql_supply_admit(const silt_mysql_supply *self, const silt_stream *stream,
                                    silt_error *err) {
    const silt_declaration *declared = &self->format.declared;
    if (self->supply.key.count && !silt_declaration_has_key(declared, stream)) {
        return silt_fail_cure(err, SILT_EINVALID, "declare the table with its new primary key",
                              "%s.%s no longer has the primary key that was declared",
                              stream->database, stream->table);
    }
    if (!stream->key.count && !self->format.appends &&
        self->reading.config->startup.mode >= SILT_START_LATEST) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "leave out 'scan.startup.mode'",
                              "%s.%s has no primary key, so it can be followed only from a copy",
                              stream->database, stream->table);
    }
    return silt_declaration_check_types(declared, stream, err);
}

static void give(silt_mysql_supply *self, silt_part *part, silt_step_kind kind, silt_step *out) {
    out->kind = kind;
    out->part = part->name;
    part->is_loose = self->has_news = true;
    self->is_settled = false;
}

static silt_status refuse_reread(const silt_part *part, const char *reason, silt_error *err) {
    return silt_fail_cure(err, SILT_ESOURCE, "start the read anew",
                          "%s has to be read again, and its rows would come twice: %s", part->name,
                          reason ? reason : "it was not read to the end");
}

/* The reason is static. */
static silt_status give_up(silt_mysql_supply *self, silt_part *part, size_t stream,
                           const char *reason, silt_error *err) {
    if (self->format.appends) return refuse_reread(part, reason, err);
    silt_stream_mark_clear(&part->mark);
    part->is_void = true;
    self->is_settled = false;
    silt_feed_request_reread(self->feed, (silt_reread){stream, reason, true});
    return SILT_OK;
}

static silt_status take_shape(silt_mysql_supply *self, silt_part *part, silt_event *event,
                              silt_error *err) {
    const char *stale = NULL;
    SILT_TRY(silt_mysql_supply_admit(self, &event->shape, err));
    SILT_TRY(silt_part_reshape(part, &self->format, &event->shape, &stale, err));
    part->is_gone = false;
    self->has_news = true;
    if (!stale || event->kind == SILT_EVENT_RESTART || self->format.appends) return SILT_OK;
    return give_up(self, part, event->stream, stale, err);
}

static silt_status take_restart(silt_mysql_supply *self, silt_part *part, silt_event *event,
                                silt_step *out, silt_error *err) {
    if (part->has_rows && self->format.appends) return refuse_reread(part, event->reason, err);
    if (part->has_rows && event->reason) {
        silt_log(event->is_routine ? SILT_LOG_INFO : SILT_LOG_WARN, "reading %s again: %s",
                 part->name, event->reason);
    }
    SILT_TRY(take_shape(self, part, event, err));
    silt_stream_mark_clear(&part->mark);
    silt_tally_clear(&part->occurrences);
    part->is_void = false;
    part->is_copying = true;
    give(self, part, self->format.appends ? SILT_STEP_IDLE : SILT_STEP_COPY, out);
    return SILT_OK;
}

static silt_status take_rows(silt_mysql_supply *self, silt_part *part, const silt_event *event,
                             silt_step *out, silt_error *err) {
    if (part->is_void) return SILT_OK;
    silt_status status = silt_part_convert(part, &self->format, event, out, err);
    if (status == SILT_OK) {
        part->has_rows = true;
        give(self, part, SILT_STEP_ROWS, out);
        return SILT_OK;
    }
    silt_step_clear(out);
    if (status != SILT_ENOTFOUND) return status;
    return give_up(self, part, event->stream, "a row that was never read has been deleted", err);
}

static void take_copied(silt_mysql_supply *self, silt_part *part, silt_step *out) {
    if (part->is_void) return;
    part->is_copying = false;
    part->has_rows = true;
    give(self, part, self->format.appends ? SILT_STEP_IDLE : SILT_STEP_COPIED, out);
}

static void empty(silt_mysql_supply *self, silt_part *part, silt_step *out) {
    part->is_copying = false;
    if (self->format.appends) return;
    part->has_rows = false;
    self->emptied = part;
    give(self, part, SILT_STEP_COPY, out);
}

/* Its rows stay, as in Flink, unless they are only a part of a copy. */
static void take_gone(silt_mysql_supply *self, silt_part *part, silt_step *out) {
    if (!part->is_gone) silt_log(SILT_LOG_WARN, "%s is gone from MySQL", part->name);
    if (part->is_copying) empty(self, part, out);
    silt_stream_mark_clear(&part->mark);
    part->is_gone = self->has_news = true;
    part->is_void = false;
}

static void take_checkpoint(silt_mysql_supply *self, const silt_event *event) {
    size_t named = 0, present = 0;
    SILT_EACH(mark, &event->marks) {
        silt_part *part =
            mark->stream < self->streams.count ? self->streams.items[mark->stream] : NULL;
        if (!part || mark->progress || part->is_void || part->is_gone) continue;
        silt_stream_mark placed = *mark;
        if (!placed.position) placed.position = event->position;
        /* What tells a keyless table's rows apart is not saved, so it always starts with a copy. */
        if (part->shape.key.count || self->format.appends)
            silt_stream_mark_set(&part->mark, &placed);
        part->is_loose = false;
        part->has_rows = true;
        named++;
    }
    SILT_EACH(part, &self->streams) present += *part && !(*part)->is_gone;
    self->is_settled = named == present;
    self->has_moved = true;
}

silt_status silt_mysql_supply_take(silt_mysql_supply *self, silt_event *event, silt_step *out,
                                   silt_error *err) {
    if (event->kind == SILT_EVENT_CHECKPOINT) {
        take_checkpoint(self, event);
        return SILT_OK;
    }
    bool is_known = event->stream < self->streams.count && self->streams.items[event->stream];
    if (!is_known && !event->shape.table) return SILT_OK;
    silt_part *part = silt_mysql_supply_part(self, event->stream, &event->shape);
    if (self->reading.kind == SILT_MYSQL_ONE_COPY && part->has_rows && !part->is_copying)
        return SILT_OK;
    switch (event->kind) {
    case SILT_EVENT_SHAPE: return take_shape(self, part, event, err);
    case SILT_EVENT_RESTART: return take_restart(self, part, event, out, err);
    case SILT_EVENT_ROWS: return take_rows(self, part, event, out, err);
    case SILT_EVENT_COPIED: take_copied(self, part, out); break;
    case SILT_EVENT_GONE:
        if (part->is_copying && part->has_rows && self->format.appends)
            return silt_fail(err, SILT_ESOURCE, "%s was dropped while it was read", part->name);
        take_gone(self, part, out);
        break;
    case SILT_EVENT_MOVED: /* its rows come again, under the new name */
        part->is_gone = true;
        silt_stream_mark_clear(&part->mark);
        if (part->has_rows) empty(self, part, out);
        break;
    default: break; /* no re-read waits for approval here */
    }
    return SILT_OK;
}
