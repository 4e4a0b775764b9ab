"""What an installed Silt does once the checkout and the environments are gone."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import Lake
from shell_harness import Piped, Terminal
from tools.environment import ROOT, SILT, prefix
from tools.mysql_server import MySQLServer
from tools.stores.minio import MinIO

QUERY = """
    SET 'table.local-time-zone' = 'Asia/Shanghai';
    CREATE TABLE shop.copied WITH ('file.format' = 'orc') AS SELECT * FROM shop.orders;
    SELECT id, name, CAST(at AS STRING) AS at FROM shop.copied ORDER BY id
"""
ROWS = [
    {"id": 1, "name": "茶", "at": "2024-07-01 08:00:00"},
    {"id": 2, "name": "米", "at": "1988-07-01 09:00:00"},  # summer time
]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """For 127.0.0.1, and its own authority. The key is beside it."""
    path = tmp_path_factory.mktemp("tls") / "public.crt"
    command = [prefix("build") / "bin/openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc"]
    command += ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-out", path, "-keyout", path.with_name("private.key")]
    subprocess.run(command, check=True, capture_output=True)
    return path


@pytest.fixture(scope="module")
def shop(built, certificate):
    """The URL of a database whose user logs in with caching_sha2_password, which is a plugin."""
    tls = [f"--ssl-cert={certificate}", f"--ssl-key={certificate.with_name('private.key')}"]
    with MySQLServer("8.4", tls) as server:
        server.execute(
            "CREATE DATABASE shop",
            "CREATE TABLE shop.orders (id INT PRIMARY KEY, name TEXT CHARSET gbk, at TIMESTAMP)",
            "SET time_zone = '+00:00'",
            "INSERT INTO shop.orders VALUES (1, '茶', '2024-07-01'), (2, '米', '1988-07-01')",
        )
        yield server.url("shop")


@pytest.fixture(scope="module")
def minio(built, certificate):
    with MinIO(certificate.parent) as server:
        yield server


def query(machine):
    flags = ["--warehouse", "lake", "--format", "jsonl"]
    output = machine.run("silt", "sql", *flags, "-e", QUERY).stdout
    return [json.loads(line) for line in output.splitlines()]


def test_it_syncs_and_queries(machine, shop):
    machine.run("sh", "-c", '[ -e "$0" ] || [ -e "$1" ]', SILT, prefix("build"), status=1)
    machine.run("silt", "sync", shop, "lake", "--once")
    assert query(machine) == ROWS
    machine.run("silt", "verify", shop, "lake")


def test_it_needs_only_glibc(bare, shop):
    bare.run("silt", "sync", shop, "lake", "--once")
    assert query(bare) == ROWS


def test_the_shell_knows_the_systems_terminals(machine, tmp_path):
    with Terminal(tmp_path, program=machine.command("silt", "sql")) as terminal:
        terminal.paste("SELECT 6 * ;")
        terminal.press("Left", "7", "End", "Enter")
        screen = terminal.until_shown(" 42 |")
        assert "SELECT 6 * 7;" in screen
        assert "dumb" not in screen


@pytest.mark.parametrize(
    "bundle",
    ["etc/ssl/certs/ca-certificates.crt", "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"],
)
def test_it_trusts_the_systems_authorities(bare, shop, minio, certificate, bundle):
    sync = ["silt", "sync", f"{shop}?ssl-mode=verify_identity", "lake", "--once"]
    assert "not trusted" in bare.run(*sync, status=1).stderr
    lake = Lake(*minio.warehouse("lake"))
    listing = ["silt", "sql", "--warehouse", lake.path, *lake.flags, "-e", "SHOW DATABASES"]
    assert "certificate" in bare.run(*listing, status=1).stderr
    (bare.root / bundle).parent.mkdir(parents=True)
    shutil.copy(certificate, bare.root / bundle)
    bare.run(*sync)
    bare.run(*listing)


def test_kerberos_reads_the_systems_configuration(bare, unpacked):
    Path("realm.c").write_text("""
        #include <krb5.h>
        #include <stdio.h>
        int main(void) {
            krb5_context context;
            char *realm;
            return krb5_init_context(&context) || krb5_get_default_realm(context, &realm) ||
                   puts(realm) < 0;
        }""")
    library = unpacked.prefix / "lib/silt/libkrb5.so.3"
    command = [prefix("build") / "bin/gcc", f"-I{prefix('build')}/include", "realm.c", library]
    subprocess.run([*command, "-o", bare.root / "realm"], check=True)
    (bare.root / "etc/krb5.conf").write_text("[libdefaults]\ndefault_realm = LAKE.TEST\n")
    assert bare.run("/realm", LD_LIBRARY_PATH="/opt/silt/lib/silt").stdout == "LAKE.TEST\n"


def test_an_example_compiles_by_pkg_config_and_by_cmake(machine):
    machine.require("cc", "c++", "pkg-config", "cmake", "make")
    Path("Makefile").write_text(
        "by_pkg_config:\n\tcc -o $@ changelog.c $(shell pkg-config --cflags --libs silt)\n"
    )
    # In C++ and with a use of its library, of which the system's is older than Silt's.
    Path("more.cc").write_text('#include <string>\nstd::string text(100, *"x");\n')
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.13)
        project(example C CXX)
        find_package(silt 99 QUIET)
        if(silt_FOUND)
          message(FATAL_ERROR "a later version was found")
        endif()
        find_package(silt 0.1 REQUIRED)
        add_executable(by_cmake changelog.c more.cc)
        target_link_libraries(by_cmake silt::silt)
    """)
    found = {}
    if machine.prefix != "/usr/local":
        found = {"PKG_CONFIG_PATH": machine.prefix / "lib/pkgconfig"}
        found["CMAKE_PREFIX_PATH"] = machine.prefix
    example = Path(machine.prefix, "share/doc/silt/examples/tally/changelog.c")
    machine.run("cp", example, ".")
    machine.shell("make; cmake -B build; cmake --build build", **found)
    if not found:
        machine.run("cc", "changelog.c", "-lsilt")
    for program in ("./by_pkg_config", "build/by_cmake"):
        assert "Every change:\n+I(" in machine.shell(f"rm -rf lake; {program}")


def test_the_systemd_unit_syncs_until_it_is_stopped(installed, shop, tmp_path):
    installed.require("systemd-analyze")
    folder = "/usr/local/share/doc/silt/packaging"
    installed.run("cp", f"{folder}/silt-sync@.service", "silt-sync@shop.service")
    verdict = installed.run("systemd-analyze", "verify", "--man=no", "./silt-sync@shop.service")
    assert "silt" not in verdict.stdout + verdict.stderr

    # A shell stands in for systemd: it splits $OPTIONS in the same way.
    unit = (ROOT / "packaging/silt-sync@.service").read_text()
    start = unit.split("ExecStart=")[1].splitlines()[0]
    script = f". {folder}/shop.env; SOURCE={shlex.quote(shop)} WAREHOUSE=lake"
    script += f' OPTIONS="${{OPTIONS/5s/100ms}}"; exec {start}'
    with Piped(program=installed.command("bash", "-c", script)) as service:
        service.until(Path("lake/shop.db/orders/snapshot/LATEST").exists)
        service.until(lambda: Lake("lake").rows("TABLE shop.orders"))
        service.stop()
    assert query(installed) == ROWS
