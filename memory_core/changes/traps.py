"""Holding a memory about a trap against the calls that were really made, before the checks see it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from memory_core.base.patterns import regex
from memory_core.base.text import one_line
from memory_core.changes.change import Change
from memory_core.changes.proof import Printed
from memory_core.claude import error_lines
from memory_core.claude.error_lines import Failure
from memory_core.folder.snapshot import Note

_CODE = regex(r"^ *```.*\n((?s:.*?))^ *```|``\s?([^\n]+?)\s?``|`([^`\n]+)`", re.MULTILINE)
# Outside backticks, a command gives itself away by a flag, a pipe into a shell, or a script's name.
_BARE_COMMAND = regex(r"(?<!\S)--?[A-Za-z][\w-]*|\| *(?:ba|z)?sh\b|(?<!\S)(?:\./[\w./-]*\w|[\w./-]+\.sh\b)")
_ADVICE = regex(r"\b(?:run|execute|try)(?:ning)?:? +([\w./-]+ [\w./-]*\w)", re.IGNORECASE)
_PLACEHOLDER = regex(r"<[^<>]+>|\{\w+\}|…|\.\.\.(?!\w)")
# A variable, a directory, or a file that is no script.
_CANNOT_BE_RUN = regex(r"\$?[A-Z][A-Z\d_]+|\S+/|[^\s=]*\.(?!(?:sh|bash|py|js|rb|pl|ps1|bat|cmd|exe)$)\w+")
_HOOK_CHARACTERS = 110


class Witness(NamedTuple):
    failures: Sequence[Failure]
    worked: Collection[str]
    instructions: Mapping[str, str]
    # How many conversations there are among those that printed lines with these keys, and these others.
    conversations_with: Callable[[Iterable[str], Iterable[str]], int]

    def weighed(self, change: Change) -> Change:
        """With each error verified or faulted, the commands that nobody saw work, and the fix in its index line."""
        printing = {each: self._printing(each.text) for each in change.errors}
        errors = tuple(self._verified(each, failures) for each, failures in printing.items())
        own = [failure for failures in printing.values() for failure in failures]
        text = f"{change.new_text}\n{change.title}\n{change.hook}"
        untried = [each for each in _commands_in(text, self.failures) if not self._is_accounted_for(each, own)]
        if not errors:  # It rests on the user's words. What matters is only that it takes no advice from an error.
            untried = [each for each in untried if any(each in failure.call.output for failure in self.failures)]
        change = change.but(errors=errors, untried=tuple(untried))
        return self._with_the_fix_listed(change, own) if own and change.kind == "added" else change

    def _printing(self, text: str) -> list[Failure]:
        return [each for each in self.failures if error_lines.is_part_of(text, _all_printed(each))]

    def _verified(self, error: Printed, failures: Sequence[Failure]) -> Printed:
        lines = [line for each in failures for line in each.call.errors if error_lines.is_part_of(error.text, line)]
        number = self.conversations_with(map(error_lines.key, lines), (each.conversation for each in failures))
        if number < 2:
            fault = f"failing calls did not print “{one_line(error.text, 80)}” in two conversations"
            return Printed(text=error.text, conversations=number, fault=fault)
        file, line = self._instruction(error.instruction, failures)
        return Printed(text=error.text, conversations=number, fault="", instruction=line, instruction_in=file)

    def _instruction(self, claimed: str, failures: Sequence[Failure]) -> tuple[str, str]:
        """The line that the model names, or one whose command is what failed and has never worked."""
        lines = [(file, one_line(line)) for file, text in self.instructions.items() for line in text.split("\n")]
        for file, line in lines:
            if len(claimed) >= error_lines.SHORTEST and one_line(claimed) in line:
                return file, line
        failed = {each.call.command for each in failures}
        for file, line in lines:
            for command in _code_in(line) or [line]:
                if " " in command and _is_among(command, failed) and not _is_among(command, self.worked):
                    return file, line
            if any(" " in command and command in line and command not in self.worked for command in failed):
                return file, line
        return "", ""

    def _is_accounted_for(self, code: str, own: Sequence[Failure]) -> bool:
        """It worked, or it is what failed, or the error itself, or no command at all."""
        if _CANNOT_BE_RUN.fullmatch(code) or _is_among(code, self.worked):
            return True
        if _is_among(code, {each.call.command for each in own}):
            return True
        lines = {line for each in own for line in each.call.errors}
        if code.isidentifier():
            return any(code in re.findall(r"\w+", line) for line in lines)
        is_an_error = error_lines.is_a_complaint(code) or code in lines
        return is_an_error and any(error_lines.is_part_of(code, _all_printed(each)) for each in own)

    def _with_the_fix_listed(self, change: Change, own: Sequence[Failure]) -> Change:
        """Claude reads the index, and seldom opens the memory."""
        note = Note(change.file, change.content or "")
        failed = {each.call.command for each in own}
        code = _code_in(f"{note.description}\n{note.body}")
        fixes = [each for each in code if _is_among(each, self.worked) and not _is_among(each, failed)]
        hook = change.hook or note.description
        if not fixes or any(_is_among(each, self.worked) and not _is_among(each, failed) for each in _code_in(hook)):
            return change.but(hook=hook)
        if not any(fix in hook for fix in fixes):
            hook = f"{one_line(hook, max(40, _HOOK_CHARACTERS - len(fixes[0])))} → `{fixes[0]}`".lstrip("→ ")
        return change.but(hook=hook)


def _all_printed(failure: Failure) -> str:
    return "\n".join([failure.call.output, *failure.call.errors])


def _code_in(text: str) -> list[str]:
    pieces = (line for found in _CODE.findall(text) for line in "".join(found).split("\n"))
    return [one_line(piece).removeprefix("$ ") for piece in pieces if piece.strip()]


def _commands_in(text: str, failures: Sequence[Failure]) -> Iterator[str]:
    yield from dict.fromkeys(_code_in(text))
    prose = _CODE.sub(" ", text)
    for quoted in error_lines.quoted_in(prose):
        if any(error_lines.is_part_of(quoted, _all_printed(each)) for each in failures):
            prose = prose.replace(quoted, " ")
    yield from _BARE_COMMAND.findall(prose)
    yield from (each for each in _ADVICE.findall(prose) if any(each in failure.call.output for failure in failures))


def _words(command: str) -> list[str]:
    return [word for word in re.split(r"""[\s'"();]+""", command) if word]


def _is_among(code: str, commands: Iterable[str]) -> bool:
    """Whether one of the commands has all its words, in their order. A placeholder stands for anything."""
    wanted = [_PLACEHOLDER.split(word) for word in _words(_PLACEHOLDER.sub("…", code))]
    patterns = [re.compile(".*".join(map(re.escape, pieces)) + "(?:=.*)?") for pieces in wanted if any(pieces)]
    longest = max((piece for pieces in wanted for piece in pieces), key=len, default="")
    for command in commands:
        if longest in command:
            words = iter(_words(command))
            if all(any(map(pattern.fullmatch, words)) for pattern in patterns):
                return True
    return False
