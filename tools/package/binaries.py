"""Copies programs and libraries out of the build, so that they need nothing of it."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.environment import prefix

GLIBC = re.compile(r"lib(c|m|dl|rt|pthread|resolv|util)\.so\.\d")

# Conda writes an environment's path, "@" here, into the libraries that it installs. These strings
# get the system's counterpart. Any other leads nowhere: left as it is, it would let whoever can
# create that path on the target supply configuration and plugins. That goes for openssl.cnf too,
# since a distribution's names options and modules that only its own OpenSSL has.
SYSTEM_PATHS = {
    b"@/ssl/cacert.pem": b"/etc/ssl/cert.pem",
    b"@/ssl/cert.pem": b"/etc/ssl/cert.pem",
    b"@/ssl/certs": b"/etc/ssl/certs",
    b"/etc/krb5.conf:@/etc/krb5.conf": b"/etc/krb5.conf",
    b"@/etc/gss/mech": b"/etc/gss/mech",
    b"@/etc/gss/mech.d/*.conf": b"/etc/gss/mech.d/*.conf",
    b"@/share/terminfo": b"/etc/terminfo:/lib/terminfo:/usr/share/terminfo",
}
NOWHERE = b"/nonexistent"

# What conda-forge's builds have of their own. Its ncurses looks for 78/xterm, not x/xterm.
PECULIARITIES = {
    "libtinfo.so.6": (b"%s/./%02x/%s", b"%s/%c/%s"),
    "libkrb5.so.3": (
        b"FILE:/opt/conda/var/krb5/user/%{euid}/client.keytab",
        b"FILE:/var/kerberos/krb5/user/%{euid}/client.keytab",
    ),
}


def run(*command: str | Path) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LD_")}
    return subprocess.check_output(command, text=True, env=environment | {"LC_ALL": "C"})


def needed_by(files: Iterable[Path]) -> dict[str, Path]:
    """The libraries that the loader brings in with the files, but for glibc's, by their names."""
    needed = {}
    listing = run("ldd", *(file.resolve() for file in files))
    for name, path in re.findall(r"^\t(\S+) => (.+?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
        if GLIBC.fullmatch(name):
            continue
        needed[name] = Path(path).resolve()
        if not needed[name].is_relative_to(prefix("build").resolve()):
            raise SystemExit(f"error: {name} does not come from the build environment: {path}")
    return needed


def overwrite(data: bytearray, start: int, end: int, text: bytes) -> None:
    """Replaces a C string. It may grow into the zeros that conda pads a path with."""
    room = max(end, start + len(text))
    assert not any(data[end : room + 1]), f"no room for {text!r}"
    data[start:room] = text.ljust(room - start, b"\0")


def rewrite_paths(file: Path) -> None:
    data = bytearray(file.read_bytes())
    for path in sorted({bytes(prefix("build")), bytes(prefix("build").resolve())}, key=len)[::-1]:
        while (found := data.find(path)) >= 0:
            start, end = data.rfind(0, 0, found) + 1, data.index(0, found)
            old = bytes(data[start:end])
            new = SYSTEM_PATHS.get(old.replace(path, b"@"), old.replace(path, NOWHERE))
            overwrite(data, start, end, new)
    if file.name in PECULIARITIES:
        old, new = PECULIARITIES[file.name]
        start = data.index(old + b"\0")
        overwrite(data, start, start + len(old), new)
    file.write_bytes(data)


def copy(source: Path, target: Path, libraries: Path) -> None:
    tools = prefix("build") / "bin"
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    run(tools / "x86_64-conda-linux-gnu-strip", "--strip-unneeded", target)
    # As DT_RPATH, which LD_LIBRARY_PATH does not override.
    path = "$ORIGIN/" + os.path.relpath(libraries, target.parent)
    run(tools / "patchelf", "--force-rpath", "--set-rpath", path, target)
    rewrite_paths(target)


def copy_all(files: dict[Path, Path], libraries: Path) -> None:
    """Makes each key a stripped copy of its value, which finds what it needs in `libraries`."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda target: copy(files[target], target, libraries), files))
