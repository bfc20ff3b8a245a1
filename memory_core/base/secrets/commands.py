"""Passwords on command lines. The same flag means a port to one program and a password to another."""

import re

from memory_core.base.secrets import statements
from memory_core.base.secrets import values as shapes
from memory_core.base.secrets.labels import Label
from memory_core.base.secrets.values import Span

_LONGEST_COMMAND = 300
# What comes just before the password, by how the program's name begins.
_FLAGS = {
    ("mysql", "mariadb"): r" -p",
    ("sqlcmd", "mosquitto", "ipmitool", "unzip"): r" -P ?",
    ("redis-cli",): r" (?:-a|AUTH) ",
    ("ldap",): r" -w ?",
    ("sshpass",): r"^ -p ?",
    ("mongo", "docker login", "az login"): r" -p ",
    ("curl",): r" (?:-u ?|--user[ =])[\"']?[\w.@-]*:",
    ("smbclient",): r" -U ?[\"']?[\w.@\\-]+%",
    ("openssl",): r" -pass\w* pass:",
    ("htpasswd",): r"^ -\w*b\w* \S+ \S+ ",
    ("identified",): r"(?i)^ (?:with \w+ )?by (?=[\"'])",
}


def passwords(text: str, label: Label) -> list[Span]:
    command = text[label.end : label.end + _LONGEST_COMMAND]
    command = re.split(r"(?<!\\)(?<!\\\r)\n| \| | && |`", command, maxsplit=1)[0]
    flag = next(flag for programs, flag in _FLAGS.items() if label.word.startswith(programs))
    found = re.search(flag, command)
    if found is None:
        return []
    # The padding lets a quotation mark open right after a flag's letter.
    value = statements.candidate(" " * found.end() + command[found.end() :], found.end())
    if value is None or len(value.text) < 4 or not shapes.is_literal(value.text):
        return []
    # `-p 27017:27017` after an image's name publishes a port.
    if re.fullmatch(r"\d{1,5}(?::\d+)?", value.text):
        return []
    return [(label.end + value.span[0], label.end + value.span[1])]
