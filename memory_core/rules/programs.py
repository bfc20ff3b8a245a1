"""The programs that a command line starts, seen through `sudo`, `env`, `xargs`, `bash -c` and their like."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from memory_core.rules import shell

_DEEPEST = 8
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "while", "until", "do"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
# Programs that only run the rest of their line, each with its options that take a value.
# `uv run` and `npx` are not among them, since a correction is often to use those.
_WRAPPERS = {
    "sudo": {"-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group"},
    "doas": {"-u"},
    "env": {"-u", "-C", "--unset", "--chdir"},
    "command": set(),
    "builtin": set(),
    "exec": {"-a"},
    "time": {"-f", "-o"},
    "nohup": set(),
    "setsid": set(),
    "caffeinate": {"-t"},
    "nice": {"-n"},
    "ionice": {"-c", "-n"},
    "stdbuf": {"-i", "-o", "-e"},
    "timeout": {"-s", "-k", "--signal", "--kill-after"},
    "watch": {"-n", "--interval"},
    "xargs": {"-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"},
}


@dataclass(frozen=True)
class Started:
    # The program and its arguments.
    words: tuple[str, ...]
    # What else belongs to its command: variables set for it, wrappers, redirections and its input.
    around: tuple[str, ...]
    command: shell.Command | None = None


@lru_cache(maxsize=4)  # Every rule asks about the same line.
def started_by(line: str) -> tuple[Started, ...]:
    return tuple(_in_line(line, (), 0))


def piped_into(started: Started) -> Iterator[Started]:
    """What the next few commands of its pipeline start."""
    command = started.command
    for _ in range(_DEEPEST):
        command = command.pipes_into if command else None
        if command:
            yield from _in_command(command.words, (), command.inputs, 0)


def substituted_in(started: Started) -> Iterator[Started]:
    for command in started.command.substituted if started.command else ():
        yield from _in_command(command.words, (), command.inputs, 0)


def name_of(program: str) -> str:
    """`/usr/bin/npm` is `npm`, and `./scripts/deploy.sh` is `deploy.sh`. A virtual environment's `pip` is not `pip`."""
    if re.search(r"(^|/)\.?v?env[^/]*/(bin|Scripts)/", program):
        return program
    return re.split(r"[/\\]", program)[-1].removesuffix(".exe").removesuffix(".cmd")


def _in_line(line: str, around: tuple[str, ...], depth: int) -> Iterator[Started]:
    for command in shell.commands(line):
        for started in _in_command(command.words, (*around, *command.redirections), command.inputs, depth):
            yield replace(started, command=started.command or command)


def _in_command(words: list[str], around: tuple[str, ...], inputs: list[str], depth: int) -> Iterator[Started]:
    first = 0
    while first < len(words) and (words[first] in _KEYWORDS or _ASSIGNMENT.match(words[first])):
        first += 1
    around, words = (*around, *words[:first]), words[first:]
    yield Started(tuple(words), (*around, *inputs))
    if not words or depth == _DEEPEST:
        return
    program = name_of(words[0])
    if program in _WRAPPERS:
        rest = _wrapped(program, words)
        yield from _in_command(words[rest:], (*around, *words[:rest]), inputs, depth + 1)
    elif program == "eval":
        yield from _in_line(" ".join(words[1:]), around, depth + 1)
    elif program in _SHELLS:
        yield from _in_shell(words, around, inputs, depth + 1)
    elif program == "find":
        for at, word in enumerate(words[:200]):
            if word in {"-exec", "-execdir"}:
                yield from _in_command(words[at + 1 :], (*around, *words[:at]), [], _DEEPEST)


def _wrapped(wrapper: str, words: list[str]) -> int:
    """Where the wrapped command begins."""
    if wrapper == "command" and words[1:2] in (["-v"], ["-V"]):  # This only looks the program up.
        return len(words)
    at = 1
    while at < len(words) and words[at].startswith("-"):
        if words[at] in _WRAPPERS[wrapper]:
            at += 1
        at += 1
    if wrapper == "timeout":  # The duration comes first.
        at += 1
    return at


def _in_shell(words: list[str], around: tuple[str, ...], inputs: list[str], depth: int) -> Iterator[Started]:
    at = 1
    while at < len(words) and (words[at].startswith("-") or words[at] == "pipefail"):
        at += 1
    letters = "".join(word for word in words[1:at] if re.fullmatch(r"-[a-z]+", word))
    if "n" in letters:  # This only checks the syntax.
        return
    if "c" in letters:
        yield from _in_line("".join(words[at : at + 1]), around, depth)
    elif words[at:]:
        yield from _in_command(words[at:], around, inputs, depth)
    else:
        yield from _in_line("\n".join(inputs), around, depth)
