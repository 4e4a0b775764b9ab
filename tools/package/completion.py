"""Completion for bash and zsh."""

import re
from shlex import quote

from tools.environment import ROOT
from tools.package.commands import Command, Flag

# By the name that the help gives to a flag's value.
FILES = {"FILE"}
DIRECTORIES = {"WAREHOUSE", "PATH", "DIR", "DIRECTORY"}


def bash_values(flag: Flag) -> str:
    """What `compgen` takes to list them."""
    if flag.value in FILES | DIRECTORIES:
        return "-f" if flag.value in FILES else "-d"
    return f"-W {quote(' '.join(flag.choices))}"


def for_bash(commands: list[Command]) -> str:
    flags, values = [], []
    for command in commands:
        names = " ".join([*(flag.spellings[-1] for flag in command.flags), "--help"])
        flags.append(f"    {command.name}) flags={quote(names)} ;;")
        for flag in command.flags:
            if flag.value:
                cases = " | ".join(f"{command.name}:{spelling}" for spelling in flag.spellings)
                values.append(f"    {cases}) offer=({bash_values(flag)}) ;;")
    return (
        (ROOT / "packaging" / "silt.bash.in")
        .read_text()
        .replace("@COMMANDS@", " ".join(command.name for command in commands))
        .replace("@FLAGS@", "\n".join(flags))
        .replace("@VALUES@", "\n".join(values))
    )


def zsh_text(text: str) -> str:
    return re.sub(r"[][:\\]", r"\\\g<0>", text)


def zsh_specification(flag: Flag, spelling: str) -> str:
    repeats = "*" if "may repeat" in flag.help else ""
    if not flag.value:
        return f"{repeats}{spelling}[{zsh_text(flag.help)}]"
    action = f"({' '.join(flag.choices)})" if flag.choices else " "
    if flag.value in FILES | DIRECTORIES:
        action = "_files" if flag.value in FILES else "_directories"
    joined = "=" if spelling.startswith("--") else ""
    return f"{repeats}{spelling}{joined}[{zsh_text(flag.help)}]:{zsh_text(flag.value)}:{action}"


def for_zsh(commands: list[Command]) -> str:
    summaries = [f"    {quote(f'{command.name}:{command.summary}')}" for command in commands]
    flags = []
    for command in commands:
        specifications = "".join(
            f"    {quote(zsh_specification(flag, spelling))}\n"
            for flag in command.flags
            for spelling in flag.spellings
        )
        flags.append(f"{command.name}) flags=(\n{specifications}) ;;")
    return (
        (ROOT / "packaging" / "silt.zsh.in")
        .read_text()
        .replace("@COMMANDS@", "\n".join(summaries))
        .replace("@FLAGS@", "\n".join(flags))
    )
