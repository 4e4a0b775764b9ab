#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/sync.h"

enum { LOG_EVERY_MS = 10000, BAR_WIDTH = 16 };

static void add_count(silt_buf *line, double count) {
    if (count < 1e4) {
        silt_buf_printf(line, "%.0f", count);
    } else if (count < 1e6) {
        silt_buf_printf(line, "%.0fk", count / 1e3);
    } else {
        silt_buf_printf(line, "%.1fM", count / 1e6);
    }
}

static void add_duration(silt_buf *line, int64_t seconds) {
    if (seconds < 120) {
        silt_buf_printf(line, "%" PRId64 " s", seconds);
    } else if (seconds < 7200) {
        silt_buf_printf(line, "%" PRId64 " min", seconds / 60);
    } else {
        silt_buf_printf(line, "%.1f h", (double)seconds / 3600);
    }
}

/* The server's estimate can be far too low, so the bar stops just short of its end. */
static void describe_copy(const silt_job_progress *progress, bool with_bar, silt_buf *line) {
    double rows = (double)progress->copy_rows, estimate = (double)progress->copy_row_estimate;
    double share = rows < estimate * 0.99 ? rows / estimate : rows > 0 ? 0.99 : 0;
    double rate = rows * 1000 / (double)SILT_MAX(progress->copy_ms, 1);
    if (with_bar) {
        int filled = (int)(share * BAR_WIDTH);
        silt_buf_add_char(line, '[');
        for (int i = 0; i < BAR_WIDTH; i++) silt_buf_add_char(line, i < filled ? '#' : '.');
        silt_buf_add_text(line, "] ");
    }
    silt_buf_printf(line, "%d%%, ", (int)(share * 100));
    add_count(line, rows);
    silt_buf_add_text(line, " rows, ");
    add_count(line, rate);
    silt_buf_add_text(line, " rows/s");
    if (rows > 0 && rows < estimate) {
        silt_buf_add_text(line, ", ");
        add_duration(line, (int64_t)((estimate - rows) / rate) + 1);
        silt_buf_add_text(line, " left");
    }
    silt_buf_printf(line, ": %s", progress->copying);
}

static void describe_following(const silt_job_progress *progress, silt_buf *line) {
    silt_buf_add_text(line, "following ");
    if (progress->tables_ready < progress->tables) {
        silt_buf_printf(line, "%zu of ", progress->tables_ready);
    }
    silt_buf_printf(line, "%zu table%s: ", progress->tables, progress->tables == 1 ? "" : "s");
    add_count(line, (double)progress->changes);
    silt_buf_add_text(line, " changes, lag ");
    add_duration(line, progress->lag_ms / 1000);
}

void silt_sync_display_start(silt_sync_display *display) {
    *display = (silt_sync_display){.on_terminal = silt_cli_has_terminal(),
                                   .logged_at_ms = silt_steady_ms()};
}

/* An idle job logs nothing. */
static bool is_worth_logging(silt_sync_display *display, const silt_job_progress *progress) {
    if (!display->has_announced_following && progress->tables_ready == progress->tables) {
        return display->has_announced_following = true;
    }
    return silt_steady_ms() - display->logged_at_ms >= LOG_EVERY_MS &&
           (progress->copying || progress->changes != display->logged_changes);
}

void silt_sync_display_update(silt_sync_display *display, const silt_job_progress *progress) {
    if (!display->on_terminal && (progress->is_reconnecting || !progress->tables)) return;
    if (!display->on_terminal && !is_worth_logging(display, progress)) return;
    SILT_LOCAL(silt_buf) line = {0};
    if (progress->is_reconnecting) {
        silt_buf_add_text(&line, "waiting for MySQL");
    } else if (progress->copying) {
        describe_copy(progress, display->on_terminal, &line);
    } else {
        describe_following(progress, &line);
    }
    if (display->on_terminal) {
        silt_cli_set_status_line(silt_buf_text(&line));
        return;
    }
    silt_log(SILT_LOG_INFO, "%s%s", progress->copying ? "copying, " : "", silt_buf_text(&line));
    display->logged_at_ms = silt_steady_ms();
    display->logged_changes = progress->changes;
}
