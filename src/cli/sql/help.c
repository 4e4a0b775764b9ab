#include "cli/sql/help.h"

#include "cli/cli.h"

static const char help[] =
    "A statement ends with ';' and may take several lines.\n"
    "\n"
    "HELP            Print this.\n"
    "CLEAR           Clear the screen.\n"
    "EXIT, QUIT      Commit and stop the jobs, and leave.\n"
    "SET, RESET      SET 'execution.runtime-mode' = 'batch';  SET; lists all.\n"
    "CREATE CATALOG  CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = 'dir');\n"
    "USE             USE CATALOG c;  USE db;\n"
    "CREATE TABLE    CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, name STRING);\n"
    "                CREATE TEMPORARY TABLE s (n INT) WITH ('connector' = 'datagen');\n"
    "                CREATE TABLE t AS SELECT ...;  CREATE TABLE t AS TABLE s;\n"
    "CREATE          Also DATABASE and VIEW. ALTER and DROP change and remove.\n"
    "SHOW            CATALOGS, DATABASES, TABLES, VIEWS, JOBS, CREATE TABLE t\n"
    "DESCRIBE        DESCRIBE t; lists the columns of a table or view.\n"
    "SELECT          In streaming mode it prints changes until Ctrl-C.\n"
    "INSERT INTO     In streaming mode it starts a job. Several make one job in\n"
    "                EXECUTE STATEMENT SET BEGIN INSERT ...; INSERT ...; END;\n"
    "STOP JOB        STOP JOB 'id'; commits and stops a job.\n"
    "UPDATE, DELETE  Change rows in batch mode, as INSERT OVERWRITE and TRUNCATE do.\n"
    "EXPLAIN         EXPLAIN SELECT ...; shows how a statement would run.\n"
    "CALL            CALL sys.compact('db.t'); and other maintenance.\n"
    "\n"
    "Tab completes a word, Up and Ctrl-R recall statements, and Ctrl-D leaves.\n"
    "Ctrl-C cancels the query or the typed text, and never a job.\n";

static const char gateway_help[] =
    "\n"
    "Through a gateway, Flink runs the statements and takes all of its own. Jobs\n"
    "run on after EXIT, and STOP JOB commits only WITH SAVEPOINT.\n";

static const char service_help[] =
    "\n"
    "The service runs the statements. Its jobs and catalogs stay after EXIT.\n";

void silt_sql_print_help(const silt_engine *engine) {
    silt_cli_write(stdout, silt_slice_of(help));
    if (!engine->gateway) return;
    silt_cli_write(stdout, silt_slice_of(engine->is_flink ? gateway_help : service_help));
}
