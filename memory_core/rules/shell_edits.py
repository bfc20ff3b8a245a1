"""The edits that a command line makes by hand, such as `sed -i` or `cat > FILE <<EOF`, as the calls they stand for.

What another program writes does not count, since a rule on generated files must let the generator run.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from memory_core.rules import programs
from memory_core.rules.pattern import Call
from memory_core.rules.programs import Started

PRINTERS = ("echo", "printf", "cat")
IN_PLACE_EDITORS = ("sed", "gsed", "perl", "yq")

_IN_PLACE = re.compile(r"-[Eenprsuz0l]*i.*|--in-?place.*")
_SCRIPT_FOLLOWS = re.compile(r"-[Eilnprsuz0]*e|--expression")
_SUBSTITUTION = re.compile(r"(?<![A-Za-z])s([/|#@,!])((?:\\.|(?!\1)[^\\])*+)\1((?:\\.|(?!\1)[^\\])*+)\1", re.DOTALL)
_INSERTION = re.compile(r"(?:[\d,$]+|/(?:\\.|[^/\\])*+/) *[aic](.*)", re.DOTALL)
# The tool that it stands for, the path, and the rest of that tool's input.
_Edit = tuple[str, str, Mapping[str, object]]


def made_by(call: Call) -> Iterator[Call]:
    """A relative path is read from the top of the project, and from any `cd` earlier in the line."""
    directory = call.top.replace("\\", "/")
    for started in programs.started_by(call.command):
        if started.words[:1] == ("cd",):
            directory = _joined(directory, started.words[-1])
        for tool, path, given in _edits(started):
            if not path.startswith("/dev/"):
                yield Call(tool, {"file_path": _joined(directory, path), **given}, call.top)


def _edits(started: Started) -> Iterator[_Edit]:
    program = programs.name_of("".join(started.words[:1]))
    if program in IN_PLACE_EDITORS and any(map(_IN_PLACE.fullmatch, started.words[1:])):
        scripts, paths = _scripts_and_paths(started.words[1:])
        edits = [{"old_string": old, "new_string": new} for script in scripts for old, new in _replaced(script)]
        yield from (("Edit", path, {"edits": edits}) for path in paths)
    elif program == "tee" and started.command and started.command.inputs:
        yield from _teed(started, "\n".join(started.command.inputs))
    elif program in PRINTERS and started.command:
        text = "\n".join(started.command.inputs)
        if program != "cat":
            text = " ".join(started.words[1:]).replace("\\n", "\n")
        elif not text:
            return
        for operator, path in pairwise(started.command.redirections):
            if operator in {">", ">|", ">>"}:
                yield _tool(is_appended=operator == ">>"), path, {"content": text}
        for later in programs.piped_into(started):
            if later.words[:1] == ("tee",):
                yield from _teed(later, text)


def _teed(tee: Started, text: str) -> Iterator[_Edit]:
    tool = _tool(is_appended=not {"-a", "--append"}.isdisjoint(tee.words))
    yield from ((tool, word, {"content": text}) for word in tee.words[1:] if not word.startswith("-"))


def _tool(is_appended: bool) -> str:
    return "Edit" if is_appended else "Write"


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


def _joined(directory: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(directory, posixpath.expanduser(path)))
