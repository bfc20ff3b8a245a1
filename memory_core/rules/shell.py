"""Splitting a command line into its commands and their words, as a POSIX shell would. Nothing is expanded.

`shlex` knows neither here-documents nor substitutions, and Claude writes most commit messages with both.
A line that a shell would refuse, such as one with an open quotation mark, is read as far as it goes.
"""

import re
from dataclasses import dataclass, field

_DEEPEST = 40
_PLAIN = re.compile(r"""[^\s;&|()<>'"`\\$]+""")
_QUOTED = re.compile(r"""[^"`\\$]+""")
_REDIRECTION = re.compile(r"(?:\d{0,2}|&)(<<<|<<-?|>>|>\||[<>]&|<>|[<>])(?!\()")
_ANSI_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*+)'?", re.DOTALL)
_VARIABLE = re.compile(r"\$\{[^{}\n]*\}")
_ARITHMETIC = re.compile(r"\$?\(\([^()\n]*\)\)")


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    # Each operator and its target, such as `>` and `out.txt`.
    redirections: list[str] = field(default_factory=list)
    # Here-documents and here-strings.
    inputs: list[str] = field(default_factory=list)
    # The next command of its pipeline, and those whose output it takes by `$(…)` or `<(…)`.
    pipes_into: "Command | None" = None
    substituted: list["Command"] = field(default_factory=list)


@dataclass(frozen=True)
class _HereDocument:
    command: Command
    delimiter: str
    is_expanded: bool


def commands(line: str) -> list[Command]:
    """Every command in the line, those inside substitutions and subshells included."""
    reader = _Reader(line)
    reader.read_commands("")
    return [command for command in reader.found if command.words or command.redirections]


class _Reader:
    def __init__(self, line: str, depth: int = 0) -> None:
        self.found: list[Command] = []
        self._line = line
        self._at = 0
        self._depth = depth
        self._awaited: list[_HereDocument] = []

    def read_commands(self, closer: str) -> None:
        command = self._begin()
        while self._at < len(self._line):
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
                    command = self._begin()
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
                command = self._begin()
            elif self._skip("|&") or self._skip("|"):
                command.pipes_into = self._begin()
                command = command.pipes_into
            elif character in ";&)":
                self._at += 1
                command = self._begin()
            else:
                command.words.append(self._read_word(closer))
                command.substituted += self.found[known:]

    def read_quoted(self, closer: str) -> str:
        """Between double quotation marks, where only substitutions and a few escapes are special."""
        pieces = []
        while self._at < len(self._line) and not (closer and self._skip(closer)):
            if plain := self._take(_QUOTED):
                pieces.append(plain[0])
            else:
                pieces.append(self._read_special(escapable='"`\\$\n'))
        return "".join(pieces)

    def _read_word(self, closer: str) -> str:
        pieces = []
        while self._at < len(self._line):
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
                pieces.append(self.read_quoted('"'))
            elif quoted := self._take(_ANSI_QUOTED):
                pieces.append(quoted[1])
            else:
                pieces.append(self._read_special(escapable=None))
        return "".join(pieces)

    def _read_special(self, escapable: str | None) -> str:
        """A substitution, a variable or an escape. The first two stay in the word as they were written."""
        start = self._at
        if self._take(_ARITHMETIC) or self._take(_VARIABLE):
            pass
        elif self._skip("$("):
            self._read_nested(")")
        elif self._skip("`"):
            self._read_nested("`")
        elif self._skip("\\"):
            escaped = self._line[self._at : self._at + 1]
            self._at += 1
            if escapable is None or escaped in escapable:
                return escaped.replace("\n", "")
        else:
            self._at += 1
        return self._line[start : self._at]

    def _read_redirection(self, command: Command, operator: str, closer: str) -> None:
        while self._skip(" ") or self._skip("\t"):
            pass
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
                inner = _Reader(text, self._depth + 1)
                inner.read_quoted("")
                self.found += inner.found

    def _read_nested(self, closer: str) -> None:
        if self._depth < _DEEPEST:
            self._depth += 1
            self.read_commands(closer)
            self._depth -= 1

    def _begin(self) -> Command:
        self.found.append(Command())
        return self.found[-1]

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
