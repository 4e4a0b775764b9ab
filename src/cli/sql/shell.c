#include "cli/sql/shell.h"

#include "cli/cli.h"
#include "cli/sql/editor.h"
#include "cli/sql/excerpt.h"

static void run_statement(silt_client *client, silt_script *script) {
    silt_error err = {0};
    silt_result_kind kind = SILT_RESULT_END;
    silt_status status = silt_client_step(client, script, &kind, &err);
    if (status == SILT_ECANCELLED) {
        silt_cli_say("[INFO] The statement was cancelled.\n");
    } else if (status != SILT_OK) {
        silt_print_script_error("[ERROR] Could not execute SQL statement. Reason:\n", &err,
                                script->text);
    } else if (kind == SILT_RESULT_DONE) {
        silt_cli_say("[INFO] Execute statement succeeded.\n");
    }
    if (!client->has_exited && (status != SILT_OK || kind != SILT_RESULT_END)) silt_cli_say("\n");
}

/* The shell's own commands need no semicolon. */
static void complete_command(silt_buf *text) {
    static const char *const commands[] = {"HELP", "CLEAR", "EXIT", "QUIT"};
    for (size_t i = 0; i < SILT_COUNT(commands); i++) {
        if (!silt_slice_is_word(silt_slice_trim(silt_buf_slice(text)), commands[i])) continue;
        text->data[text->size - 1] = ';';
    }
}

/* Runs the statements that are complete, and leaves in `text` the start of another. */
static void run_typed(silt_client *client, silt_editor *editor, silt_buf *text) {
    complete_command(text);
    silt_slice all = silt_buf_slice(text);
    /* A long statement that is being pasted is not looked through again after every line. */
    bool may_end = all.size < 4 * SILT_KIB || all.data[all.size - 2] == ';';
    if (!may_end && silt_editor_has_input(editor)) return;
    size_t complete = silt_complete_statements(all);
    if (complete) silt_editor_remember(editor, (silt_slice){all.data, complete});
    for (size_t at = 0; at < complete && !client->has_exited && !silt_client_must_end(client);) {
        silt_script script = {{all.data, silt_statement_end(all, at)}, at};
        if (!script.text.size) break;
        run_statement(client, &script);
        at = script.offset;
    }
    text->size = silt_holds_statement(all, complete) ? all.size - complete : 0;
    memmove(text->data, all.data + complete, text->size);
}

void silt_shell_run(silt_client *client) {
    atomic_store(&client->is_interactive, true);
    silt_cli_catch_interrupts();
    SILT_AUTO(silt_editor) editor = silt_editor_new(client->engine);
    SILT_LOCAL(silt_buf) text = {0};
    const char *gateway = client->engine->gateway;
    silt_cli_say("Silt " SILT_VERSION
                 "%s%s. Enter HELP; for the statements, or EXIT; to leave.\n\n",
                 gateway ? " on " : "", gateway ? gateway : "");
    while (!client->has_exited && !silt_cli_stop_requested()) {
        if (silt_client_take_interrupt(client)) {
            silt_editor_discard_input(editor);
            text.size = 0;
        }
        silt_client_announce(client, true);
        silt_edit_outcome outcome = silt_editor_read(editor, &text);
        silt_client_announce(client, false);
        if (outcome == SILT_EDIT_END) break;
        if (outcome == SILT_EDIT_LINE) run_typed(client, editor, &text);
    }
    silt_cli_catch_signals();
    silt_error err;
    if (client->engine->check_finished(client->engine, &err) != SILT_OK) {
        silt_cli_say("[WARNING] %s\n", err.message);
    }
    silt_cli_say("[INFO] Exiting Silt SQL...\n");
}
