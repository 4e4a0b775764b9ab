#include "stand_in.h"

#include "source/mysql/capture/cascade.h"

enum { MARIADB = 1, BEFORE_IMAGES = 2, STAMPS = 4, FOLDS_NAMES = 8, BITS_TO_BYTES = 16 };

bool (*stand_in_next_packet)(silt_slice *out);
static bool is_mariadb;

/* The names are the linker's. NOLINTBEGIN(bugprone-reserved-identifier) */

silt_status __wrap_silt_mysql_connect(silt_mysql_connection *connection, silt_error *error) {
    (void)connection, (void)error;
    return SILT_OK;
}

bool __wrap_silt_mysql_is_mariadb(const silt_mysql_connection *connection) {
    (void)connection;
    return is_mariadb;
}

silt_status __wrap_silt_mysql_send(silt_mysql_connection *connection, uint8_t command,
                                   silt_slice argument, silt_error *error) {
    (void)connection, (void)command, (void)argument, (void)error;
    return SILT_OK;
}

silt_status __wrap_silt_mysql_receive(silt_mysql_connection *connection, silt_slice *out,
                                      silt_error *error) {
    (void)connection;
    if (stand_in_next_packet && stand_in_next_packet(out)) return SILT_OK;
    return silt_fail(error, SILT_EUNAVAILABLE, "the input has ended");
}

/* It knows a few character sets, though none of their characters. Other results are empty. */
silt_status __wrap_silt_mysql_query(silt_mysql_connection *connection, const char *sql,
                                    silt_mysql_result *out, silt_error *error) {
    static const char *const answers[][2] = {
        {"NAME = 'gb18030'", "4"}, {"NAME = 'ujis'", "3"}, {"NAME = 'sjis'", "2"},
        {"SELECT MAXLEN", "1"},    {"ID = 8", "latin1"},   {"ID = 5", "utf16"},
        {"ID = ", "utf8mb4"},
    };
    (void)connection, (void)error;
    if (out) silt_mysql_result_clear(out);
    for (size_t i = 0; out && !out->rows && i < SILT_COUNT(answers); i++) {
        if (!strstr(sql, answers[i][0])) continue;
        out->rows = out->columns = 1;
        SILT_PUSH(&out->cells, silt_slice_of(answers[i][1]));
    }
    return SILT_OK;
}

silt_status __wrap_silt_feed_put(silt_feed *feed, silt_event *event, silt_error *error) {
    (void)feed, (void)error;
    if (event->rows) check_batch(event->rows);
    if (event->rows && event->times) check_column(event->times, event->rows->rows);
    if (event->shape.fills) check_batch(event->shape.fills);
    /* A checkpoint that lacked these could not be resumed from. */
    if (event->kind == SILT_EVENT_CHECKPOINT) SILT_ASSERT(event->position);
    SILT_EACH(mark, &event->marks) SILT_ASSERT(mark->detail);
    silt_event_free(event);
    return SILT_OK;
}

/* NOLINTEND(bugprone-reserved-identifier) */

static void interrupt(silt_source *source) {
    (void)source;
}

void stand_in_open(stand_in *self, silt_slice *input) {
    unsigned kind = fuzz_byte(input), flags = fuzz_byte(input);
    is_mariadb = kind & MARIADB;
    self->config = (silt_mysql_config){.login = {.host = "stand-in", .user = "u"},
                                       .database = "d",
                                       .stamps_rows = kind & STAMPS,
                                       .allows_keyless = true};
    self->source.interrupt = interrupt;
    silt_capture *capture = &self->capture;
    *capture = (silt_capture){
        .config = &self->config,
        .connection = silt_mysql_connection_new(&self->config.login, false),
        .server = {.name = "server",
                   .is_mariadb = is_mariadb,
                   .has_gtids = true,
                   .folds_names = kind & FOLDS_NAMES},
        .mapping.flags = flags | (kind & BITS_TO_BYTES ? SILT_MAP_BITS_TO_BYTES : 0),
        .lineage.is_known = true,
        .feed = silt_feed_new(&self->source,
                              (silt_feed_options){.before_images = kind & BEFORE_IMAGES})};
    capture->charsets.connection = capture->connection;
    MUST(silt_zone_find("Europe/Paris", &capture->mapping.zone, &err));
    MUST(silt_mysql_position_at(silt_slice_of("binlog.000001"), SILT_BINLOG_FIRST_OFFSET,
                                &capture->position, &err));
    self->table = silt_capture_track(capture, "d", "t");
}

void stand_in_clear(stand_in *self) {
    silt_feed_free(self->capture.feed);
    silt_capture_clear(&self->capture);
}

bool stand_in_define(stand_in *self, silt_slice create) {
    silt_capture *capture = &self->capture;
    SILT_LOCAL(silt_ddl_description) description = {0};
    uint64_t mode = is_mariadb ? SILT_MODE_MARIADB : 0;
    if (!accepted(silt_ddl_parse_create(create, mode, &description, &err)) ||
        !accepted(silt_cascades_link(capture, self->table, &description, &err))) {
        return false;
    }
    silt_capture_define(capture, self->table, SILT_TAKE(description.table));
    silt_capture_set_phase(capture, self->table, SILT_LIVE);
    return accepted(silt_capture_reshape(capture, self->table, NULL, &err));
}
