/* What a sync needs of a server and an account, checked before anything is written. */
#pragma once

#include "source/mysql/client/connection.h"
#include "source/mysql/client/gtid.h"

typedef struct {
    char name[64]; /* see silt_mysql_server_name */
    bool is_mariadb;
    bool has_gtids;       /* every new transaction gets one */
    silt_strings origins; /* of the transactions that it has, or will make */
    silt_gtids purged;    /* those that it has, though not in its binlog; MariaDB does not tell */
    int64_t retention_s;  /* of the binlog, or 0 if it is kept for ever */
    bool folds_names;     /* database and table names match in any letter case */
    silt_strings logged_only;  /* --binlog-do-db */
    silt_strings never_logged; /* --binlog-ignore-db */
} silt_mysql_server;

void silt_mysql_server_clear(silt_mysql_server *server);

/* Checks the version, the binlog's settings and the replication privileges. */
SILT_CHECKED silt_status silt_mysql_check_server(silt_mysql_connection *connection,
                                                 silt_mysql_server *out, silt_error *err);

/* Adds the transactions that the server has now. */
SILT_CHECKED silt_status silt_mysql_executed_gtids(silt_mysql_connection *connection,
                                                   silt_gtids *out, silt_error *err);

/* Whether it is a replica that applies what it receives. */
SILT_CHECKED silt_status silt_mysql_is_replicating(silt_mysql_connection *connection, bool *out,
                                                   silt_error *err);

/* Fails unless the database exists, the account may read in it, and its changes are logged. */
SILT_CHECKED silt_status silt_mysql_list_tables(silt_mysql_connection *connection,
                                                const silt_mysql_server *server,
                                                const char *database, silt_strings *out,
                                                silt_error *err);

/* The zone in which the server shows TIMESTAMP values by default. */
SILT_CHECKED silt_status silt_mysql_server_zone(silt_mysql_connection *connection,
                                                const silt_zone **out, silt_error *err);

/* Gives `err` the cure of granting a privilege on `database`, or with NULL on all. */
void silt_mysql_advise_grant(silt_mysql_connection *connection, const char *privilege,
                             const char *database, silt_error *err);
