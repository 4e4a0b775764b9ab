#include "source/table/cursor.h"

#include "base/clock.h"

#define POSITION_VERSION 1
#define CHECK_INTERVAL_MS 1000
#define REMOTE_CHECK_MS 10000
#define REMOTE_DISCOVERY_MS 1000
#define CURE_START_ANEW "start the read anew; a job, with 'pipeline.resume' = 'false'"

void silt_cursor_clear(silt_cursor *cursor) {
    free(SILT_TAKE(cursor->previous));
}

silt_status silt_cursor_read(const silt_cursor *cursor, int64_t id, silt_snapshot *out,
                             silt_error *err) {
    silt_status status = silt_snapshot_read(cursor->layout, id, out, err);
    if (status != SILT_ENOTFOUND) return status;
    SILT_AUTO_FREE char *path = silt_layout_path(cursor->layout, "changelog/changelog-%ld", id);
    return silt_snapshot_file_read(cursor->layout, path, out, err);
}

static silt_status read_creation(const silt_layout *layout, int64_t *out_ms, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "schema/schema-0");
    SILT_AUTO(json_t) json = NULL;
    silt_status status = silt_json_file_read(layout, path, &json, err);
    if (status == SILT_ENOTFOUND) return silt_fail(err, status, "it has been dropped or renamed");
    SILT_TRY(status);
    *out_ms = silt_json_int(json, "timeMillis", 0);
    return SILT_OK;
}

silt_status silt_cursor_check_table(const silt_cursor *cursor, silt_error *err) {
    int64_t created_ms = 0;
    SILT_TRY(read_creation(cursor->layout, &created_ms, err));
    if (created_ms == cursor->created_ms) return SILT_OK;
    return silt_fail_cure(err, SILT_ECONFLICT, CURE_START_ANEW,
                          "it has been dropped and created again");
}

static silt_status fail_rolled_back(int64_t id, silt_error *err) {
    return silt_fail_cure(err, SILT_ECONFLICT, CURE_START_ANEW,
                          "it has been rolled back to before snapshot %ld, which was read already",
                          id);
}

static silt_status fail_expired(int64_t id, silt_error *err) {
    return silt_fail_cure(err, SILT_ENOTFOUND,
                          "start the read anew, with a 'consumer-id' so that expiry waits for it",
                          "snapshot %ld has expired before it was read", id);
}

/* The commit before the next must be the one that was read, unless it has expired. */
static silt_status check_previous(const silt_cursor *cursor, silt_error *err) {
    SILT_TRY(silt_cursor_check_table(cursor, err));
    if (cursor->next == 1) return SILT_OK;
    SILT_LOCAL(silt_snapshot) stored = {0};
    int64_t id = cursor->next - 1, latest = 0;
    silt_status status = silt_snapshot_read(cursor->layout, id, &stored, err);
    if (status == SILT_ENOTFOUND) {
        SILT_TRY(silt_snapshot_latest_id(cursor->layout, &latest, err));
        return latest > id ? SILT_OK : fail_rolled_back(id, err);
    }
    SILT_TRY(status);
    bool stands = !cursor->previous || strcmp(cursor->previous, stored.delta.name) == 0;
    return stands ? SILT_OK : fail_rolled_back(id, err);
}

/* Why the next snapshot is not there: it is yet to come, or it has gone. */
static silt_status check_missing(const silt_cursor *cursor, silt_error *err) {
    int64_t earliest = 0;
    SILT_TRY(check_previous(cursor, err));
    SILT_TRY(silt_snapshot_earliest_id(cursor->layout, &earliest, err));
    if (earliest <= cursor->next) return SILT_OK;
    SILT_LOCAL(silt_snapshot) kept = {0};
    silt_status status = silt_cursor_read(cursor, cursor->next, &kept, err);
    return status == SILT_ENOTFOUND ? fail_expired(cursor->next, err) : status;
}

/* What a reader makes of a snapshot must not outlast it in a power cut. Its writer has yet to sync
 * it, or has died, unless it has a successor. A reader may lack the means, and then goes without.
 */
static void secure(const silt_layout *layout, int64_t id) {
    silt_error ignored;
    bool has_successor = false;
    if (layout->store->is_remote) return;
    (void)!silt_snapshot_exists(layout, id + 1, &has_successor, &ignored);
    if (!has_successor) (void)!silt_metadata_sync(layout, "snapshot", &ignored);
}

silt_status silt_cursor_place(silt_cursor *cursor, int64_t next, silt_error *err) {
    SILT_TRY(read_creation(cursor->layout, &cursor->created_ms, err));
    silt_cursor_clear(cursor);
    cursor->next = next;
    if (next == 1) return SILT_OK;
    SILT_LOCAL(silt_snapshot) previous = {0};
    silt_status status = silt_snapshot_read(cursor->layout, next - 1, &previous, err);
    if (status == SILT_OK) silt_cursor_pass(cursor, &previous);
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

json_t *silt_cursor_position(const silt_cursor *cursor) {
    return json_pack("{si sI sI ss*}", "version", POSITION_VERSION, "created",
                     (json_int_t)cursor->created_ms, "next", (json_int_t)cursor->next, "previous",
                     cursor->previous);
}

int64_t silt_position_next_snapshot(const json_t *position) {
    return silt_json_int(position, "next", 0);
}

silt_status silt_cursor_restore(silt_cursor *cursor, const json_t *position, silt_error *err) {
    silt_cursor_clear(cursor);
    cursor->next = silt_position_next_snapshot(position);
    cursor->created_ms = silt_json_int(position, "created", 0);
    cursor->previous = silt_strdup(silt_json_text(position, "previous"));
    if (silt_json_int(position, "version", 0) != POSITION_VERSION || cursor->next < 1) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, CURE_START_ANEW,
                              "the saved position is not one that this version of Silt can read");
    }
    return check_missing(cursor, err);
}

silt_status silt_cursor_peek(silt_cursor *cursor, silt_snapshot *out, silt_error *err) {
    int64_t now_ms = silt_steady_ms();
    if (now_ms < cursor->look_at_ms) return SILT_OK;
    silt_status status = silt_cursor_read(cursor, cursor->next, out, err);
    if (status == SILT_OK) return check_previous(cursor, err);
    if (status != SILT_ENOTFOUND) return status;
    const silt_layout *layout = cursor->layout;
    bool is_sparing = layout->store->is_remote &&
                      !silt_options_get(&layout->options, "continuous.discovery-interval");
    int64_t interval_ms = is_sparing ? REMOTE_DISCOVERY_MS : layout->config.discovery_ms;
    cursor->look_at_ms = now_ms + SILT_MIN(interval_ms, INT64_MAX - now_ms);
    if (now_ms < cursor->check_at_ms) return SILT_OK;
    cursor->check_at_ms = now_ms + (layout->store->is_remote ? REMOTE_CHECK_MS : CHECK_INTERVAL_MS);
    return check_missing(cursor, err);
}

void silt_cursor_pass(silt_cursor *cursor, const silt_snapshot *snapshot) {
    secure(cursor->layout, snapshot->id);
    silt_cursor_clear(cursor);
    cursor->next = snapshot->id + 1;
    cursor->previous = silt_strdup(snapshot->delta.name);
}

void silt_cursor_explain(const silt_cursor *cursor, const silt_snapshot *snapshot,
                         silt_error *err) {
    silt_error reason;
    int64_t earliest = 0;
    silt_status status = check_previous(cursor, &reason);
    if (status == SILT_OK) status = silt_snapshot_earliest_id(cursor->layout, &earliest, &reason);
    if (status == SILT_OK && earliest > snapshot->id) status = fail_expired(snapshot->id, &reason);
    if (status != SILT_OK) *err = reason;
}
