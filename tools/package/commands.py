"""Reads the commands and their flags from the program's help."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

COMMAND = re.compile(r"  (\w+) +(.+)")
FLAG = re.compile(r"  (?:(-\w), )?(--[\w.-]+) (\S*) +(.+)")


@dataclass
class Flag:
    spellings: list[str]
    value: str  # its name; empty for a switch
    help: str
    choices: list[str]


@dataclass
class Command:
    name: str
    summary: str
    usage: str
    about: str
    flags: list[Flag]


def fields(pattern: re.Pattern[str], line: str) -> tuple[str, ...]:
    match = pattern.fullmatch(line)
    if not match:
        raise SystemExit(f"error: cannot read this line of the help: {line}")
    return match.groups("")


def read_flag(line: str, usage: str) -> Flag:
    letter, name, value, text = fields(FLAG, line)
    choices = re.search(rf"{re.escape(name)} (\w+(?:\|\w+)+)", usage)
    words = choices[1].split("|") if choices else ["true", "false"] if value == "BOOL" else []
    return Flag([letter, name] if letter else [name], value, text, words)


def read_command(program: Path, name: str, summary: str) -> Command:
    text = subprocess.check_output([program, name, "--help"], text=True)
    head, options = text.split("\n\nOptions:\n")
    usage, about = head.removeprefix("Usage: ").split("\n\n", 1)
    flags = [read_flag(line, usage) for line in options.splitlines()]
    return Command(name, summary, usage, about, flags)


def read_commands(program: Path) -> list[Command]:
    text = subprocess.check_output([program, "--help"], text=True)
    lines = text.split("Commands:\n")[1].split("\n\n")[0].splitlines()
    return [read_command(program, *fields(COMMAND, line)) for line in lines]
