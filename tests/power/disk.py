"""What a disk may hold after a power cut, worked out from the journal of faulty_disk.c.

The model grants less than any real file system does:

- Bytes that were not synced may be dropped, cut short, zeroed or garbled. After a failed sync they
  stay at risk for good, as on Linux.
- A creation, renaming or removal is safe once each directory that it touches has been synced. Until
  then it is kept or lost, whatever becomes of the others. Syncing a file does not save its name.
- A renaming is never half done.

A tree is a dictionary from paths, parents first, to contents, with None for a directory."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

LONG_AGO = (1e9, 1e9)


class Call(NamedTuple):
    name: str
    descriptor: tuple
    path: str
    data: bytes


def read_journal(file):
    text, at, calls = file.read_bytes(), 0, []
    while at < len(text):
        start = text.index(b"\n", at) + 1
        name, pid, fd, first, second = text[at:start].decode().split()
        middle = start + int(first)
        at = middle + int(second)
        calls.append(Call(name, (pid, fd), text[start:middle].decode(), text[middle:at]))
    return calls


def read_tree(root):
    return {
        str(path.relative_to(root)): None if path.is_dir() else path.read_bytes()
        for path in sorted(root.rglob("*"))
    }


class Planter:
    """Writes trees quickly, as links to one copy of each content. Files look old."""

    def __init__(self, folder):
        self.folder, self.known = folder, {}
        folder.mkdir()

    def plant(self, tree, root):
        os.mkdir(root)
        for path, data in tree.items():
            if data is None:
                os.mkdir(f"{root}/{path}")
                continue
            if data not in self.known:
                self.known[data] = self.folder / str(len(self.known))
                self.known[data].write_bytes(data)
                os.utime(self.known[data], LONG_AGO)
            os.link(self.known[data], f"{root}/{path}")


@dataclass(eq=False)
class File:
    data: bytes = b""
    safe: int = 0
    is_spoilt: bool = False
    harmed: bytes | None = None  # the same until the next write, so that trees repeat

    def after_cut(self, random):
        safe, rest = self.data[: self.safe], self.data[self.safe :]
        if rest and self.harmed is None:
            torn = rest[: random.randrange(len(rest))]
            fates = [b"", torn, torn.ljust(len(rest), b"\0"), random.randbytes(len(rest))]
            self.harmed = safe + random.choice(fates)
        return self.harmed if rest else safe

    def with_stale_bytes(self):
        """They can be read as a number, which is worse than if they cannot."""
        return self.data[: self.safe].ljust(len(self.data), b"9")


@dataclass(eq=False)
class Directory:
    at_first: dict = field(default_factory=dict)
    now: dict = field(default_factory=dict)


@dataclass(eq=False)
class Change:
    edits: list  # of (directory, name, what it then names or None)
    awaits: set  # the directories that are yet to be synced


def kind_of_sync(path, node):
    """Such as 'data file' or 'bucket directory'."""
    path = re.sub(r"\.silt[-$]|\.run-\d+-", ".", path)
    *parents, name = ["root", *filter(None, path.split("/"))]
    if isinstance(node, Directory):
        is_table = parents and parents[-1].endswith(".db") and name[0] != "."
        name = "table" if is_table else "database" if name.endswith(".db") else name
        return ("partition" if "=" in name else re.search("[a-z]+", name)[0]) + " directory"
    if parents[-2:-1] == ["_silt"]:
        return parents[-1] + " file"
    return re.search("(index-)?manifest(-list)?|[A-Za-z]+", name)[0] + " file"


class Disk:
    """Starts with all of a tree safe, and follows calls. Syncs of the kind `ignored` are lost."""

    def __init__(self, tree, ignored=None):
        self.root, self.ignored = Directory(), ignored
        self.changes, self.open, self.kinds = [], {}, set()
        for path, data in tree.items():
            directory, name = self.place(path)
            node = Directory() if data is None else File(data, len(data))
            directory.at_first[name] = directory.now[name] = node

    def find(self, path):
        node = self.root
        for name in filter(None, path.split("/")):
            node = node.now[name]
        return node

    def place(self, path):
        parent, _, name = path.rstrip("/").rpartition("/")
        return self.find(parent), name

    def change(self, *entries):
        edits = [(*self.place(path), node) for path, node in entries]
        for directory, name, node in edits:
            directory.now[name] = node
        self.changes.append(Change(edits, {directory for directory, _, _ in edits}))

    def sync(self, path, node):
        kind = kind_of_sync(path, node)
        self.kinds.add(kind)
        if kind == self.ignored:
            return
        if isinstance(node, Directory):
            for change in self.changes:
                change.awaits.discard(node)
        elif not node.is_spoilt:
            node.safe = len(node.data)

    def follow(self, call):
        match call.name:
            case "create" | "open":
                if call.name == "create":
                    self.change((call.path, File()))
                self.open[call.descriptor] = call.path, self.find(call.path)
            case "write":
                file = self.open[call.descriptor][1]
                file.data, file.harmed = file.data + call.data, None
            case "sync":
                self.sync(*self.open[call.descriptor])
            case "failed" if call.data == b"sync":
                self.open[call.descriptor][1].is_spoilt = True
            case "mkdir":
                self.change((call.path, Directory()))
            case "remove":
                self.change((call.path, None))
            case "link":
                self.change((call.data.decode(), self.find(call.path)))
            case "rename":
                self.change((call.path, None), (call.data.decode(), self.find(call.path)))

    def syncs_directory(self, call):
        return call.name == "sync" and isinstance(self.open[call.descriptor][1], Directory)

    def nodes(self, lost):
        entries = {}
        for change in self.changes:
            for directory, name, node in () if change in lost else change.edits:
                entries.setdefault(directory, dict(directory.at_first))[name] = node

        def walk(directory, prefix):
            for name, node in sorted(entries.get(directory, directory.at_first).items()):
                if node:
                    yield prefix + name, node
                if isinstance(node, Directory):
                    yield from walk(node, f"{prefix}{name}/")

        return walk(self.root, "")

    def tree(self, lost=(), contents=lambda file: file.data):
        """Without the changes `lost`. By default it is what a running system shows."""
        return {
            path: contents(node) if isinstance(node, File) else None
            for path, node in self.nodes(set(lost))
        }

    def cuts(self, random):
        """Some of what a cut now may leave. All that is at risk is lost; the newest change
        overtakes the others; the oldest is overtaken; chance decides; and only bytes are lost."""
        risked = [change for change in self.changes if change.awaits]
        by_chance = [change for change in risked if random.random() < 0.5]
        for lost in (risked, risked[:-1], risked[:1], by_chance):
            yield self.tree(lost, lambda file: file.after_cut(random))
        yield self.tree([], File.with_stale_bytes)


def likeness(tree):
    """The same for trees that differ only in the hidden files of atomic writes."""
    return hash(tuple(item for item in tree.items() if not item[0].endswith(".tmp")))
