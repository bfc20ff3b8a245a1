"""Splitting a command line into its commands and their words, as a POSIX shell would. Nothing is expanded.

`shlex` knows neither here-documents nor substitutions, and Claude writes most commit messages with both.
A line that a shell would refuse, such as one with an open quotation mark, is read as far as it goes.
"""

import posixpath
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from memory_core.base.patterns import regex

_DEEPEST = 40
_STEPS_TO_FINISH = 1_000
_LONGEST_DIRECTORY = 1_000
_PLAIN = regex(r"""[^\s;&|()<>'"`\\$]+""")
_PLAIN_WORDS = regex(r"""(?:(?!#)[^\s;&|()<>'"`\\$]++[ \t]++)++""")
_QUOTED = regex(r"""(?:[^"`\\$]++|\\.|\$(?![({]))++""", re.DOTALL)
_UNQUOTED_DOCUMENT = regex(r"(?:[^`\\$]++|\\.|\$(?!\())++", re.DOTALL)
_ESCAPE = regex(r"""\\(?:\n|(["`\\$]))""")
_BLANKS = regex(r"[ \t]+")
_SEPARATORS = regex(r"[\n;&()`]+")
# `$PROJECT/web` or `$(git rev-parse --show-toplevel)/web`, which most often lead from the project's top.
_COMPUTED_START = regex(r"\$(?:\([^()]*\)|\{[^{}]*\}|\w+)/?")
_REDIRECTION = regex(r"(?:\d{0,2}|&)(<<<|<<-?|>>|>\||[<>]&|<>|[<>])(?!\()")
_ANSI_QUOTED = regex(r"\$'((?:[^'\\]|\\.)*+)'?", re.DOTALL)
_VARIABLE = regex(r"\$\{[^{}\n]*\}")
_ARITHMETIC = regex(r"\$?\(\([^()\n]*\)\)")


@dataclass(slots=True, eq=False)
class Command:
    # Where it runs: an absolute path, or one from the project's top.
    directory: str = ""
    words: list[str] = field(default_factory=list)
    # Each operator and its target, such as `>` and `out.txt`.
    redirections: list[str] = field(default_factory=list)
    # Here-documents and here-strings.
    inputs: list[str] = field(default_factory=list)
    # The next command of its pipeline, and those whose output it takes by `$(…)` or `<(…)`.
    pipes_into: "Command | None" = None
    substituted: list["Command"] = field(default_factory=list)


class _HereDocument(NamedTuple):
    command: Command
    delimiter: str
    is_expanded: bool


@dataclass
class Effort:
    """How many more steps a line may take, the lines inside it included. Quoted text of any length is one step.

    It keeps the time bounded. What is left when it runs out is only cut at separators, with its quotes dropped.
    """

    steps: int = 6_000
    unread: list[str] = field(default_factory=list)


def commands(line: str, directory: str = "", effort: Effort | None = None) -> list[Command]:
    """Every command in the line, those inside substitutions and subshells included."""
    effort = effort or Effort()
    reader = _Reader(line, directory, effort)
    reader.read_commands("")
    effort.unread += _SEPARATORS.split(unquoted(reader.rest))
    return [command for command in reader.found if command.words or command.redirections]


def unquoted(line: str) -> str:
    """A shell reads n"p"m as npm."""
    return re.sub(r"""\\\r?\n|["'\\]""", "", line)


def directory_after(directory: str, target: str) -> str:
    """Where `cd target` leads."""
    target = posixpath.expanduser(re.sub(r"^\$(HOME\b|\{HOME\})", "~", target))
    if computed := _COMPUTED_START.match(target):
        directory, target = "", target[computed.end() :]
    return posixpath.normpath(posixpath.join(directory, target))[:_LONGEST_DIRECTORY]


class _Reader:
    def __init__(self, line: str, directory: str, effort: Effort, depth: int = 0) -> None:
        self.found: list[Command] = []
        self._line = line
        self._at = 0
        self._effort = effort
        self._depth = depth
        self._directory = self._directory_before = directory
        self._awaited: list[_HereDocument] = []

    def read_commands(self, closer: str) -> None:
        command = self._begin()
        while self._goes_on():
            character = self._line[self._at]
            if character == closer:
                self._at += 1
                return
            if self._skip("\\\n") or self._skip("\\\r\n") or self._take(_ARITHMETIC):
                continue
            known = len(self.found)
            if self._skip("\n"):
                self._read_here_documents()
                if command.words or command.redirections:  # A pipeline may go on in the next line.
                    command = self._after(command)
            elif character.isspace():
                self._at += 1
            elif character == "#":
                self._at = self._end_of("\n")
            elif redirection := self._take(_REDIRECTION):
                self._read_redirection(command, redirection[1], closer)
            elif self._skip("<(") or self._skip(">("):
                self._read_nested(")")
                command.substituted += self.found[known:]
            elif self._skip("("):
                self._read_nested(")")
                command = self._begin()
            elif self._skip("||"):
                command = self._after(command)
            elif self._skip("|&") or self._skip("|"):
                command.pipes_into = self._begin()
                command = command.pipes_into
            elif character in ";&)":
                self._at += 1
                command = self._after(command)
            else:
                command.words += self._read_words(closer)
                command.substituted += self.found[known:]

    def read_substitutions(self) -> None:
        """In a here-document, nothing else is special."""
        while self._goes_on():
            if not self._take(_UNQUOTED_DOCUMENT):
                self._read_special()

    @property
    def rest(self) -> str:
        return self._line[self._at :]

    def _read_quoted(self) -> str:
        """Between double quotation marks, where only substitutions and a few escapes are special."""
        pieces = []
        while self._goes_on() and not self._skip('"'):
            if plain := self._take(_QUOTED):
                pieces.append(_ESCAPE.sub(lambda escape: escape[1] or "", plain[0]))
            else:
                pieces.append(self._read_special())
        return "".join(pieces)

    def _read_words(self, closer: str) -> list[str]:
        """One word, or in one step a run of plain ones."""
        if run := self._take(_PLAIN_WORDS):
            return run[0].split()
        return [self._read_word(closer)]

    def _read_word(self, closer: str) -> str:
        pieces = []
        while self._goes_on():
            character = self._line[self._at]
            if character.isspace() or character in ";&|()<>" or character == closer:
                break
            if plain := self._take(_PLAIN):
                pieces.append(plain[0])
            elif self._skip("'"):
                end = self._end_of("'")
                pieces.append(self._line[self._at : end])
                self._at = end + 1
            elif self._skip('"'):
                pieces.append(self._read_quoted())
            elif quoted := self._take(_ANSI_QUOTED):
                pieces.append(quoted[1])
            else:
                pieces.append(self._read_special())
        return "".join(pieces)

    def _read_special(self) -> str:
        """A substitution, a variable or an escape. The first two stay in the word as they were written."""
        start = self._at
        if self._take(_ARITHMETIC) or self._take(_VARIABLE):
            pass
        elif self._skip("$("):
            self._read_nested(")")
        elif self._skip("`"):
            self._read_nested("`")
        elif self._skip("\\"):
            self._at += 1
            return self._line[start + 1 : self._at].replace("\n", "")
        else:
            self._at += 1
        return self._line[start : self._at]

    def _read_redirection(self, command: Command, operator: str, closer: str) -> None:
        self._take(_BLANKS)
        start = self._at
        target = self._read_word(closer)
        if operator == "<<<":
            command.inputs.append(target)
        elif operator.startswith("<<"):
            is_bare = self._line[start : self._at] == target
            self._awaited.append(_HereDocument(command, target, is_expanded=is_bare))
        elif not (operator.endswith("&") and target.isdecimal()):  # `2>&1` names no file, and `1` is no argument.
            command.redirections += [operator, target]

    def _read_here_documents(self) -> None:
        awaited, self._awaited = self._awaited, []
        for document in awaited:
            rows = []
            while self._at < len(self._line):
                end = self._end_of("\n")
                row = self._line[self._at : end]
                self._at = end + 1
                if row.strip() == document.delimiter:
                    break
                rows.append(row)
            text = "\n".join(rows)
            document.command.inputs.append(text)
            if document.is_expanded and self._depth < _DEEPEST:
                inner = _Reader(text, self._directory, self._effort, self._depth + 1)
                inner.read_substitutions()
                self.found += inner.found

    def _read_nested(self, closer: str) -> None:
        """It is a shell of its own, so its `cd` ends with it."""
        if self._depth < _DEEPEST:
            directory = self._directory
            self._depth += 1
            self.read_commands(closer)
            self._depth -= 1
            self._directory = directory

    def _after(self, ended: Command) -> Command:
        match [word for word in ended.words if word not in {"{", "then", "do", "--", "-P"}]:
            case ["popd"] | ["cd", "-"]:
                self._directory, self._directory_before = self._directory_before, self._directory
            case ["cd" | "pushd", target]:
                self._directory, self._directory_before = directory_after(self._directory, target), self._directory
        return self._begin()

    def _begin(self) -> Command:
        self.found.append(Command(self._directory))
        return self.found[-1]

    def _goes_on(self) -> bool:
        """Once the effort is spent, it goes on to the end of the command, so that none is read as two halves."""
        self._effort.steps -= 1
        if self._at >= len(self._line):
            return False
        if self._effort.steps > 0:
            return True
        return self._effort.steps > -_STEPS_TO_FINISH and not _SEPARATORS.match(self._line, self._at)

    def _skip(self, text: str) -> bool:
        is_there = self._line.startswith(text, self._at)
        if is_there:
            self._at += len(text)
        return is_there

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._line, self._at)
        if found:
            self._at = found.end()
        return found

    def _end_of(self, character: str) -> int:
        end = self._line.find(character, self._at)
        if end < 0:
            return len(self._line)
        return end
