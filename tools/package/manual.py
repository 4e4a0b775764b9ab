"""The man page: packaging/silt.1.in, with the commands filled in."""

import re

from tools.environment import ROOT
from tools.package.commands import Command


def escape(text: str) -> str:
    for plain, escaped in [("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq")]:
        text = text.replace(plain, escaped)
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def section(command: Command) -> str:
    lines = [f".SS {command.name}", rf"\fB{escape(command.usage)}\fR", ".PP", escape(command.about)]
    for flag in command.flags:
        names = ", ".join(rf"\fB{escape(spelling)}\fR" for spelling in flag.spellings)
        value = rf" \fI{escape(flag.value)}\fR" if flag.value else ""
        lines += [".TP", names + value, escape(flag.help)]
    return "\n".join(lines)


def page(commands: list[Command], version: str) -> str:
    template = (ROOT / "packaging" / "silt.1.in").read_text()
    sections = "\n".join(map(section, commands))
    return template.replace("@VERSION@", version).replace("@COMMANDS@", sections)
