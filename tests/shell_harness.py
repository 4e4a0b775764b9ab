"""Drives a running `silt sql`, through a pipe or in a real terminal."""

import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from harness import environment, parse_lines, wait_for
from tools.environment import SILT, prefix


class Piped:
    """A program whose standard input stays open."""

    def __init__(self, *args, program=(SILT, "sql"), cwd=None, env=None):
        self.folder = tempfile.TemporaryDirectory()
        self.files = [Path(self.folder.name, name) for name in ("out", "err")]
        with self.files[0].open("wb") as out, self.files[1].open("wb") as err:
            self.process = subprocess.Popen(
                [*program, *map(str, args)],
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                cwd=cwd,
                env=environment(env),
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self.folder.cleanup()

    @property
    def out(self):
        """The whole lines so far."""
        text = self.files[0].read_bytes()
        return text[: text.rfind(b"\n") + 1].decode()

    @property
    def err(self):
        return self.files[1].read_text()

    @property
    def rows(self):
        return parse_lines(self.out)

    def send(self, text):
        self.process.stdin.write(text.encode())
        self.process.stdin.flush()

    def until(self, condition, what="the program", **options):
        def check():
            has_ended = self.process.poll() is not None
            value = condition()
            assert value or not has_ended, "the program has ended"
            return value

        try:
            return wait_for(check, what, **options)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.out[-2000:]}\n{self.err}") from None

    def ask(self, query):
        """With --format jsonl: the rows of a batch query."""
        before = len(self.rows)
        self.send(f"{query}; SHOW CURRENT CATALOG;\n")
        self.until(lambda: any("current catalog name" in row for row in self.rows[before:]))
        return self.rows[before:-1]

    def wait(self, status=0):
        assert self.process.wait(60) == status, self.err

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        self.wait()


class Terminal:
    """The shell in a window of a tmux server of its own, with `home` as its HOME and directory."""

    def __init__(self, home, *args, width=100, program=(SILT, "sql")):
        self.home = home
        self.folder = tempfile.TemporaryDirectory()  # a socket's path must be short
        shell = shlex.join(["sh", "-c", 'echo $$ > pid; exec "$@"', "sh", *map(str, program)])
        command = f"trap : INT; LC_ALL=C {shell} {shlex.join(map(str, args))}; "
        command += "echo status $?; stty -a; exec cat"
        self.tmux("new-session", "-d", "-x", width, "-y", 60, "-c", home, "sh", "-c", command)

    def __enter__(self):
        self.until_prompt()
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")
        self.folder.cleanup()

    def tmux(self, *args, text=None):
        socket = Path(self.folder.name, "socket")
        command = [prefix("build") / "bin" / "tmux", "-u", "-f", "/dev/null", "-S", socket]
        env = environment({"HOME": str(self.home), "TMPDIR": self.folder.name, "LC_ALL": "C.UTF-8"})
        env.pop("SILT_HISTORY", None)
        command += map(str, args)
        return subprocess.check_output(command, input=text, env=env, encoding="utf-8")

    @property
    def pid(self):
        return int((self.home / "pid").read_text())

    @property
    def screen(self):
        """With what has scrolled off it."""
        return self.tmux("capture-pane", "-p", "-S", "-").rstrip()

    @property
    def temporary_files(self):
        """A batch query has some while it runs."""
        return [path for path in Path(self.folder.name).iterdir() if path.name != "socket"]

    def paste(self, text):
        self.tmux("load-buffer", "-", ";", "paste-buffer", "-r", text=text)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def until(self, condition):
        try:
            return wait_for(lambda: condition(screen := self.screen) and screen, "the screen")
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.screen}") from None

    def until_shown(self, text):
        return self.until(lambda screen: text in screen)

    def until_ends(self, text):
        return self.until(lambda screen: screen.endswith(text))

    def until_prompt(self):
        return self.until_ends("Silt SQL>")

    def run(self, statement):
        """Gives what one statement adds to the screen."""
        before = len(self.screen)
        self.paste(statement + "\n")
        return self.until(lambda s: len(s) > before and s.endswith("\n\nSilt SQL>"))[before:]

    def until_left(self, status=0):
        """Checks that the terminal is as the shell found it."""
        screen = self.until_shown("iexten")
        assert f"status {status}" in screen, screen
        assert " icanon " in screen
        assert " echo " in screen
        return screen
