#include <signal.h>
#include <stdio.h>

#include "base/suggest.h"
#include "cli/cli.h"
#include "cli/serve.h"
#include "cli/sql.h"
#include "cli/sync.h"
#include "sql/duck/api.h"

static silt_status print_version(int argc, char **argv, silt_error *err) {
    silt_usage usage = {.usage = "version", .about = "Prints Silt's version."};
    SILT_TRY(silt_cli_parse(&usage, argc, argv, err));
    puts("silt " SILT_VERSION);
    return SILT_OK;
}

static const struct {
    const char *name;
    silt_status (*run)(int argc, char **argv, silt_error *err);
    const char *summary;
} commands[] = {
    {"sync", silt_cli_sync, "Mirror a MySQL database into a warehouse"},
    {"mysql_sync_table", silt_cli_mysql_sync_table, "Sync one table, as Paimon's action does"},
    {"mysql_sync_database", silt_cli_mysql_sync_database,
     "Sync many tables, as Paimon's action does"},
    {"status", silt_cli_status, "Show how a warehouse's tables and syncs are doing"},
    {"verify", silt_cli_verify, "Compare a warehouse with MySQL, and repair it"},
    {"reread", silt_cli_reread, "Have a sync read a table again"},
    {"sql", silt_cli_sql, "Run Flink SQL on a warehouse"},
    {"serve", silt_cli_serve, "Host jobs, a SQL gateway and a web console"},
    {"version", print_version, "Print the version"},
};

static void print_commands(FILE *to) {
    fputs("Silt keeps a live copy of MySQL in Paimon tables and queries it with Flink SQL.\n\n"
          "Usage: silt COMMAND [OPTION]...\n\nCommands:\n",
          to);
    for (size_t i = 0; i < SILT_COUNT(commands); i++) {
        fprintf(to, "  %-20s %s\n", commands[i].name, commands[i].summary);
    }
    fputs("\n'silt COMMAND --help' lists a command's options.\n", to);
}

static silt_status run(int argc, char **argv, silt_error *err) {
    SILT_AUTO_FREE char *name = silt_strdup(strcmp(argv[0], "--version") ? argv[0] : "version");
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_commands(stdout);
        return SILT_OK;
    }
    /* Paimon takes its actions' names with either separator. */
    for (char *dash = name + 1; *name && (dash = strchr(dash, '-'));) *dash = '_';
    silt_suggestion near = {.typed = name};
    for (size_t i = 0; i < SILT_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) return commands[i].run(argc - 1, argv + 1, err);
        silt_suggestion_offer(&near, commands[i].name);
    }
    /* The word is not repeated: it may be a URL with a password. */
    silt_error_format(err, SILT_EUSAGE, "the first argument is not a command");
    if (near.best) {
        silt_error_cure(err, "did you mean 'silt %s'?", near.best);
    } else {
        silt_error_cure(err, "'silt --help' lists the commands");
    }
    return SILT_EUSAGE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_commands(stderr);
        return 2;
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error like a full disk */
    silt_cli_start_log();
    silt_duck_bind_to_itself();
    silt_error err = {0};
    silt_status status = run(argc - 1, argv + 1, &err);
    if (status == SILT_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        status = silt_fail(&err, SILT_EIO, "cannot write to standard output");
    }
    if (status == SILT_OK) return 0;
    silt_cli_print_error(&err);
    return status == SILT_EUSAGE ? 2 : 1;
}
