"""A primary and its replica."""

import contextlib

from sync_load import reset_binlog
from tools.mysql_server import MySQLServer


class Pair:
    def __init__(self, primary, replica):
        self.primary, self.replica = primary, replica
        self.is_mariadb = primary.is_mariadb
        self.word = "SLAVE" if primary.version in ("5.7", "mariadb") else "REPLICA"

    def link(self):
        """Starts both histories anew."""
        self.pause()
        self.replica.execute(f"RESET {self.word} ALL")
        for server in (self.primary, self.replica):
            reset_binlog(server)
        source = "MASTER" if self.word == "SLAVE" else "SOURCE"
        settings = [f"HOST = '{self.primary.host}'", f"PORT = {self.primary.port}", "USER = 'root'"]
        settings += ["USE_GTID = slave_pos" if self.is_mariadb else "AUTO_POSITION = 1"]
        self.replica.execute(
            "SET GLOBAL gtid_slave_pos = ''" if self.is_mariadb else "DO 0",
            f"CHANGE {'MASTER' if self.word == 'SLAVE' else 'REPLICATION SOURCE'} TO "
            + ", ".join(f"{source}_{setting}" for setting in settings),
            "FLUSH BINARY LOGS",  # so that no file or offset is the same on both
            f"START {self.word}",
        )

    def executed(self, server):
        return server.execute(
            "SELECT @@gtid_binlog_state" if self.is_mariadb else "SELECT @@GLOBAL.gtid_executed"
        )[0][0]

    def catch_up(self):
        wait = "MASTER_GTID_WAIT" if self.is_mariadb else "WAIT_FOR_EXECUTED_GTID_SET"
        self.replica.execute(f"START {self.word}")
        assert self.replica.execute(f"SELECT {wait}('{self.executed(self.primary)}', 60)") == [(0,)]

    def pause(self):
        self.replica.execute(f"STOP {self.word}")

    def promote(self, source):
        self.pause()
        source.server, source.url = self.replica, self.replica.url(source.name)

    def on_replica(self, source, *statements):
        """As its own transactions, which MariaDB wants in a domain of their own."""
        domain = "SET gtid_domain_id = 7" if self.is_mariadb else "DO 0"
        self.replica.execute(domain, *statements, database=source.name)


@contextlib.contextmanager
def two_servers(version):
    options = ["--log-slave-updates", "--skip-slave-start", "--relay-log=relay"]
    if version != "mariadb":
        options += ["--gtid-mode=ON", "--enforce-gtid-consistency"]
    with (
        MySQLServer(version, options) as primary,
        MySQLServer(version, [*options, "--server-id=2"]) as replica,
    ):
        yield Pair(primary, replica)
