"""Command lines of Paimon's actions, which Silt and Java both take."""

from harness import silt


def command(source, *flags, table=None, into=None, conf=None):
    """With a `table` pattern, mysql_sync_table into `into` or t; else mysql_sync_database."""
    server = source.server
    settings = {
        "hostname": server.host,
        "port": server.port,
        "username": server.user,
        "password": server.password,
        "database-name": source.name,
        "server-time-zone": "UTC",
        **({"table-name": table} if table else {}),
        **(conf or {}),
    }
    words = ["mysql_sync_table", "--table", into or "t"] if table else ["mysql_sync_database"]
    words += ["--warehouse", source.lake.path, "--database", source.name]
    return [*words, *repeated("--mysql_conf", *(f"{k}={v}" for k, v in settings.items())), *flags]


def repeated(flag, *values):
    return [word for value in values for word in (flag, value)]


def run(source, *flags, status=0, **options):
    """Runs Silt's action with --once, and returns its log."""
    return silt(*command(source, "--once", *flags, **options), status=status).stderr


def tables(source):
    return sorted(path.name for path in (source.lake.path / f"{source.name}.db").iterdir())


def binlog_end(source):
    """The options that start an action at this moment."""
    status = "BINARY LOG" if source.server.version in ("8.4", "9") else "MASTER"
    file, offset, *_ = source.execute(f"SHOW {status} STATUS")[0]
    return {
        "scan.startup.mode": "specific-offset",
        "scan.startup.specific-offset.file": file,
        "scan.startup.specific-offset.pos": offset,
    }
