"""What a command line does in place of another tool, as the calls that it stands for.

`sed -i` stands for an Edit, `cat FILE` for a Read, and `curl URL` for a WebFetch. What any other program writes
does not count, since a rule on generated files must let the generator run.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from memory_core.base.patterns import regex
from memory_core.rules.pattern import Call
from memory_core.rules.shell import programs
from memory_core.rules.shell.commands import Line
from memory_core.rules.shell.programs import Runner, Started

_IN_PLACE_EDITORS = ("sed", "gsed", "perl", "yq")
_COPIERS = ("cp", "mv")
# These write where `>` sends them.
REDIRECTED = (*programs.PRINTERS, "sed", "awk", "jq")
# The other programs that can stand for each tool.
PROGRAMS = {
    "Edit": (*_IN_PLACE_EDITORS, *_COPIERS, "tee"),
    "Write": (*_COPIERS, "tee"),
    "Read": ("cat", "bat", "less", "more", "nl", "tac"),
    "WebFetch": ("curl", "wget", "http", "https", "xh", "lynx", "w3m"),
}
EVERY_PROGRAM = sorted({*REDIRECTED, *(name for names in PROGRAMS.values() for name in names)})

_LONGEST_SCRIPT = 10_000
_IN_PLACE = regex(r"-[Eenprsuz0l]*i.*|--in-?place.*")
_SCRIPT_FOLLOWS = regex(r"-[Eilnprsuz0]*e|--expression")
_SUBSTITUTION = regex(r"(?<![A-Za-z])s([/|#@,!])((?:\\.|(?!\1)[^\\])*+)\1((?:\\.|(?!\1)[^\\])*+)\1", re.DOTALL)
_INSERTION = regex(r"(?:[\d,$]+|/(?:\\.|[^/\\])*+/) *[aic](.*)", re.DOTALL)
_ADDRESS = regex(r"https?://|[\w-]+\.[\w.-]+/")
# The tool that it stands for, and that tool's input.
_StandIn = tuple[str, Mapping[str, object]]


def made_by(line: Line) -> list[tuple[Call, frozenset[Runner]]]:
    """Each with the runners that it was found inside."""
    call, found = line.call, []
    for program in EVERY_PROGRAM:
        for started in line.by_program.get(program, ()):
            for tool, given in (*_edits(started), *_reads(started), *_fetches(started)):
                found.append((Call(tool, given, call.top, started.command.directory, call.is_live), started.inside))
    return found


def _edits(started: Started) -> Iterator[_StandIn]:
    program, arguments = started.program, started.words[1:]
    if program in _IN_PLACE_EDITORS and any(map(_IN_PLACE.fullmatch, arguments)):
        scripts, files = _scripts_and_paths(arguments)
        pieces = [piece for script in scripts for piece in _replaced(script[:_LONGEST_SCRIPT])]
        old, new = ("\n".join(piece[side] for piece in pieces) for side in (0, 1))
        for path in dict.fromkeys(files):
            yield "Edit", {"file_path": path, "old_string": old, "new_string": new}
    elif program == "tee" and started.inputs:
        text, is_appended = "\n".join(started.inputs), not {"-a", "--append"}.isdisjoint(arguments)
        yield from (_written(path, text, is_appended=is_appended) for path in _operands(started))
    elif program in _COPIERS and len(operands := _operands(started)) > 1:
        *sources, target = operands
        if not target.endswith("/") and "." in posixpath.basename(target).rstrip("."):
            yield _written(target, "")
        else:
            yield from (_written(posixpath.join(target, posixpath.basename(source)), "") for source in sources)
    elif program in REDIRECTED:
        text = programs.printed_by([program, *arguments], started.inputs) or ""
        for operator, path in dict.fromkeys(pairwise(started.command.redirections)):
            if operator in {">", ">|", ">>"} and not path.startswith("/dev/"):
                yield _written(path, text, is_appended=operator == ">>")


def _reads(started: Started) -> Iterator[_StandIn]:
    """Only a file that is shown whole. To look at a part of a large file is often what the user asked for."""
    is_sent_on = started.command.pipes_into or not {">", ">>"}.isdisjoint(started.command.redirections)
    if started.program in PROGRAMS["Read"] and not is_sent_on:
        yield from (("Read", {"file_path": path}) for path in _operands(started))


def _fetches(started: Started) -> Iterator[_StandIn]:
    if started.program in PROGRAMS["WebFetch"]:
        yield from (("WebFetch", {"url": word}) for word in _operands(started) if _ADDRESS.match(word))


def _written(path: str, text: str, *, is_appended: bool = False) -> _StandIn:
    if is_appended:
        return "Edit", {"file_path": path, "new_string": text}
    return "Write", {"file_path": path, "content": text}


def _operands(started: Started) -> list[str]:
    return [word for word in started.words[1:] if word and not word.startswith("-")]


def _scripts_and_paths(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """A script follows each `-e`. With none, it is the first argument."""
    scripts, rest = [], []
    for before, word in pairwise(["", *words]):
        if _SCRIPT_FOLLOWS.fullmatch(before):
            scripts.append(word)
        elif word and not word.startswith("-"):
            rest.append(word)
    if scripts:
        return scripts, rest
    return rest[:1], rest[1:]


def _replaced(script: str) -> list[tuple[str, str]]:
    """Each piece of text that it takes out, and what it puts there. A script that only deletes has none."""
    if inserted := _INSERTION.fullmatch(script):
        return [("", inserted[1])]
    return [(old.replace("\\", ""), new.replace("\\", "")) for _, old, new in _SUBSTITUTION.findall(script)]
