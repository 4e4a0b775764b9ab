"""Builds a clone, and offers machines that have only what it installed or packaged."""

import os
import shlex
import shutil
import subprocess

import pytest

from harness import ENVIRONMENT, silt
from tools.environment import ROOT, prefix

NAMESPACE = ["unshare", "--map-root-user", "--mount"]
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


class Machine:
    """This system in a mount namespace, with a plain environment and no trace of the build.

    `mounts` are pairs of a path and where it appears. `prefix` is where Silt is.
    """

    def __init__(self, prefix, mounts=(), path=SYSTEM_PATH, root=None):
        self.prefix, self.mounts, self.path, self.root = prefix, list(mounts), path, root

    def command(self, *args, mounts=(), **variables):
        steps = [["mount", "--rbind", *pair] for pair in [*self.mounts, *mounts]]
        steps += [["mount", "-t", "tmpfs", "none", path] for path in hidden_folders()]
        script = " && ".join([*(shlex.join(map(str, step)) for step in steps), 'exec "$@"'])
        variables = {**ENVIRONMENT, "PATH": self.path, "TERM": "screen", **variables}
        start = ["env", "-i", *(f"{name}={value}" for name, value in variables.items())]
        if self.root:
            start += [shutil.which("unshare"), f"--root={self.root}"]
        return [*NAMESPACE, "sh", "-c", script, "sh", *start, *map(str, args)]

    def run(self, *args, status=0, **options):
        program, *rest = self.command(*args, **options)
        return silt(*rest, program=program, status=status)

    def shell(self, script, **options):
        return self.run("sh", "-ec", script, **options).stdout

    def require(self, *programs):
        for program in programs:
            if not shutil.which(program, path="/usr/bin:/bin"):
                pytest.skip(f"the system has no {program}")


def hidden_folders():
    """Innermost first, in case one holds the other."""
    return sorted([ROOT, prefix("build").parent.parent], reverse=True)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A folder with the tarball and a DESTDIR, both from a clone of the working tree."""
    probe = subprocess.run(
        [*NAMESPACE, "mount", "-t", "tmpfs", "none", ROOT], capture_output=True, text=True
    )
    if probe.returncode:
        pytest.skip(f"cannot hide the build in a mount namespace: {probe.stderr.strip()}")

    folder = tmp_path_factory.mktemp("built")
    origin, clone = folder / "origin.git", folder / "clone"
    ignored = ("GIT_", "MAKE", "MFLAGS", "SUDO_", "CCACHE_BASEDIR")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}

    def run(*command, cwd=ROOT, **more):
        subprocess.run(command, cwd=cwd, env=env | more, check=True)

    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    git = ["git", *identity, f"--git-dir={origin}", f"--work-tree={ROOT}"]
    run("git", "init", "--quiet", "--bare", origin)
    run(*git, "add", "--all", GIT_CONFIG_GLOBAL=os.devnull)
    run(*git, "commit", "--quiet", "--message=The working tree", GIT_CONFIG_GLOBAL=os.devnull)
    run("git", "clone", "--quiet", origin.as_uri(), clone)
    run("make", "-j2", "install", "package", f"DESTDIR={folder}/dest dir", cwd=clone)
    for tarball in clone.glob("build/*.tar.gz"):
        shutil.move(tarball, folder)
    shutil.rmtree(clone)
    shutil.rmtree(origin)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def installed(built):
    """After `make install` with the default prefix."""
    return Machine("/usr/local", [(built / "dest dir/usr/local", "/usr/local")])


@pytest.fixture(scope="session")
def unpacked(built):
    """The tarball, unpacked, run, moved to a path with spaces, and on PATH through a link."""
    [tarball] = built.glob("*.tar.gz")
    subprocess.run(["tar", "-xf", tarball], cwd=built, check=True)
    first = built / tarball.name.removesuffix(".tar.gz")
    version = silt("version", program=first / "bin/silt").stdout.split()[1]
    assert first.name == f"silt-{version}-linux-x86_64"
    moved = first.rename(built / "my software")
    (built / "links").mkdir()
    (built / "links/silt").symlink_to(moved / "bin/silt")
    return Machine(moved, path=f"{built}/links:/usr/bin:/bin")


@pytest.fixture(params=["unpacked", "installed"])
def machine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def bare(unpacked, tmp_path):
    """A root directory with nothing but Silt and the oldest glibc that it claims to run on."""
    root = tmp_path / "root"
    for name in ("lib64", "opt/silt", "proc", "dev", "tmp", "etc"):
        (root / name).mkdir(parents=True)
    glibc = prefix("build") / "x86_64-conda-linux-gnu/sysroot/lib64"
    assert (glibc / "libc-2.28.so").exists()
    for name in ("ld-linux-x86-64", "libc", "libm", "libdl", "libpthread", "librt", "libresolv"):
        shutil.copy(next(glibc.glob(f"{name}.so.?")), root / "lib64")
    mounts = [(unpacked.prefix, root / "opt/silt"), *((f"/{n}", root / n) for n in ("proc", "dev"))]
    return Machine("/opt/silt", mounts, "/opt/silt/bin", root)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
