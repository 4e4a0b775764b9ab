"""A private MySQL or MariaDB server for the demo, the benchmarks and the tests.

with MySQLServer("8.4") as server:
    server.execute("CREATE DATABASE shop")
    print(server.url("shop"))
"""

import contextlib
import ctypes
import os
import platform
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, Self

import pymysql

from tools.environment import prefix

ENVIRONMENTS = {
    "5.7": "mysql57",
    "8.0": "mysql80",
    "8.4": "mysql84",
    "9": "mysql9",
    "mariadb": "mariadb",
}
START_SECONDS = 120
PORT_ATTEMPTS = 5
PR_SET_PDEATHSIG = 1
LIBC = ctypes.CDLL(None)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def die_with_parent() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class MySQLServer:
    """Listens on loopback, logs rows, and leaves nothing behind.

    The administrator is `root`, with no password. `user` has only the privileges that a sync
    needs. `options` are further flags for mysqld, and override the defaults. The server ends
    with the thread that started it.
    """

    host = "127.0.0.1"
    user = "cdc"
    password = "cdc-secret"

    def __init__(self, version: str = "8.4", options: Sequence[str] = ()) -> None:
        self.version = version
        self.options = list(options)
        self.port = 0
        self.is_mariadb = version == "mariadb"
        if (
            self.is_mariadb
            and platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm"
        ):
            raise unittest.SkipTest("MariaDB comes from Debian 12's packages")
        self._prefix = prefix(ENVIRONMENTS[version]) / ("usr" if self.is_mariadb else "")
        self._directory: Path | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self._directory = Path(tempfile.mkdtemp(prefix="silt-mysql-"))
            self._initialize()
            self._start_on_free_port()
            account = f"'{self.user}'@'%'"
            self.execute(
                "SET sql_log_bin = 0",
                *(
                    ["INSTALL COMPONENT 'file://component_classic_hashing'"]
                    if self.version == "9"
                    else []
                ),
                f"CREATE USER {account} IDENTIFIED BY '{self.password}'",
                f"GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {account}",
            )
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        # A second Ctrl-C waits until the cleaning is done.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            if self._process:
                self._process.kill()
                self._process.wait()
            if self._directory:
                shutil.rmtree(self._directory, ignore_errors=True)
            self._process = self._directory = None
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    @property
    def data_directory(self) -> Path:
        """Also holds the binlog, as binlog.000001 and so on."""
        return self._path("data")

    def program(self, name: str) -> list[str]:
        """How to start one of the programs of this version, such as mysql or mysqlbinlog."""
        if not self.is_mariadb:
            return [str(self._prefix / "bin" / name)]
        libraries = (
            top / "lib" / "x86_64-linux-gnu" for top in (self._prefix, self._prefix.parent)
        )
        path = self._prefix / ("sbin" if name == "mysqld" else "bin") / name
        return ["env", "LD_LIBRARY_PATH=" + ":".join(map(str, libraries)), str(path)]

    def client(self, name: str = "mysql") -> list[str]:
        """The start of a command line that logs a client program in as the administrator."""
        login = [f"--host={self.host}", f"--port={self.port}", "--user=root"]
        return [*self.program(name), "--no-defaults", *login]

    def url(self, database: str) -> str:
        return f"mysql://{self.user}:{self.password}@{self.host}:{self.port}/{database}"

    def connect(self, database: str | None = None) -> Any:
        """A PyMySQL connection as the administrator, with autocommit on."""
        return pymysql.connect(
            host=self.host,
            port=self.port,
            user="root",
            database=database,
            charset="utf8mb4",
            autocommit=True,
            ssl_disabled=True,
        )

    def execute(self, *statements: str, database: str | None = None) -> list[tuple[Any, ...]]:
        """Runs statements on one new connection, and returns the rows of the last."""
        with self.connect(database) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall())

    def stop(self) -> None:
        """Shuts down cleanly, and keeps the data."""
        assert self._process
        self._process.terminate()
        self._process.wait()

    def kill(self) -> None:
        """Crashes, and keeps the data."""
        assert self._process
        self._process.kill()
        self._process.wait()

    def restart(self) -> None:
        """Stops if it runs, and comes back on the same port with the current `options`."""
        self.stop()
        if not self._start():
            raise self._failure("did not start again")

    def _path(self, name: str) -> Path:
        assert self._directory, "the server is not running"
        return self._directory / name

    def _failure(self, what: str) -> RuntimeError:
        log = self._path("log").read_text(errors="replace")
        return RuntimeError(f"MySQL {self.version} {what}:\n{log[-4000:]}")

    def _spawn(
        self, *flags: str, stdin: IO[bytes] | int = subprocess.DEVNULL
    ) -> subprocess.Popen[bytes]:
        command = [
            *self.program("mysqld"),
            "--no-defaults",
            f"--basedir={self._prefix}",
            f"--datadir={self.data_directory}",
            f"--tmpdir={self._path('')}",
            "--secure-file-priv=",
            "--innodb-use-native-aio=0",
            *(["--user=root"] if os.geteuid() == 0 else []),
            *flags,
        ]
        with self._path("log").open("wb") as log:
            # In a session of its own, so that Ctrl-C reaches the owner and not the server.
            self._process = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=die_with_parent,
            )
        return self._process

    def _initialize(self) -> None:
        """Making a data directory takes seconds, so the environment keeps one to copy."""
        fixed = [flag for flag in self.options if flag.startswith("--lower-case-table-names")]
        template = self._prefix / "".join(["empty-data", *fixed])
        if template.exists():
            shutil.copytree(template, self.data_directory)
            return
        self._create_data(fixed)
        (self.data_directory / "auto.cnf").unlink(missing_ok=True)  # holds the server's UUID
        with tempfile.TemporaryDirectory(dir=self._prefix) as staging:
            copy = shutil.copytree(self.data_directory, Path(staging, "data"))
            with contextlib.suppress(OSError):  # another process was faster
                copy.rename(template)

    def _create_data(self, fixed: Sequence[str]) -> None:
        if self.is_mariadb:
            self.data_directory.mkdir()
            parts = ["system_tables", "performance_tables", "system_tables_data"]
            scripts = [self._prefix / "share" / "mysql" / f"mysql_{part}.sql" for part in parts]
            opening = b"CREATE DATABASE mysql;\nUSE mysql;\nSET @auth_root_socket = NULL;\n"
            self._path("setup").write_bytes(opening + b"".join(map(Path.read_bytes, scripts)))
            with self._path("setup").open("rb") as setup:
                process = self._spawn("--bootstrap", *fixed, stdin=setup)
        else:
            process = self._spawn("--initialize-insecure", "--innodb-doublewrite=0", *fixed)
        if process.wait() != 0:
            raise self._failure("could not create its data directory")

    def _start_on_free_port(self) -> None:
        # Another process can take the port between the probe and the server's bind.
        for _ in range(PORT_ATTEMPTS):
            self.port = free_port()
            if self._start():
                return
            if "Address already in use" not in self._path("log").read_text(errors="replace"):
                break
        raise self._failure("did not start")

    def _start(self) -> bool:
        process = self._spawn(
            f"--bind-address={self.host}",
            f"--port={self.port}",
            f"--socket={self._path('socket')}",
            f"--pid-file={self._path('pid')}",
            *([] if self.version in ("5.7", "mariadb") else ["--mysqlx=OFF"]),
            "--server-id=1",
            "--log-bin=binlog",
            "--binlog-format=ROW",
            "--character-set-server=utf8mb4",
            # The data is thrown away, so it need not survive a power cut.
            "--sync-binlog=0",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-doublewrite=0",
            *self.options,
        )
        deadline = time.monotonic() + START_SECONDS
        while process.poll() is None:
            # The socket file is made after the port is bound, so the port is this server's.
            if self._path("socket").exists() and self._answers():
                return True
            if time.monotonic() > deadline:
                raise self._failure(f"did not answer within {START_SECONDS} s")
            time.sleep(0.05)
        return False

    def _answers(self) -> bool:
        try:
            self.connect().close()
        except pymysql.err.OperationalError:
            return False
        return True
