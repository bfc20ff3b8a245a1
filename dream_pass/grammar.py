"""What a row of the table of verbs is made of. The shell's parser and `/dream`'s are both built from these."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal, NamedTuple

from dream_pass.verbs import Call, Output, Question
from memory_core.base.errors import UsageError


class Word(NamedTuple):
    """An argument that the verb needs, such as a memory's name."""

    name: str
    placeholder: str
    help: str
    may_have_spaces: bool = False


@dataclass(frozen=True)
class Flag:
    """A switch or, if it has a placeholder, an option that takes a value."""

    name: str
    spelling: str
    help: str
    placeholder: str = ""
    default: Any = None
    parse: Callable[[str], Any] = str
    short: str = ""
    is_required: bool = False
    is_shell_only: bool = False
    # It means something only beside `--all`.
    needs_all: bool = False

    @property
    def unset(self) -> Any:
        return self.default if self.placeholder else False


@dataclass(frozen=True)
class Phrase:
    """One way to say a verb after `/dream`. The pattern's groups, and `values`, are the verb's arguments."""

    usage: str
    pattern: str
    purpose: str
    values: Mapping[str, Any] = field(default_factory=dict)


class Verb(NamedTuple):
    name: str
    purpose: str
    # "module.function" in `dream_pass.verbs`. It is imported when called, since every job pays for its imports.
    handler: str
    word: Word | None = None
    flags: tuple[Flag, ...] = ()
    # The names of flags of which only one may be given.
    exclusive: tuple[str, ...] = ()
    # Only where `/dream` has words of its own for it.
    phrases: tuple[Phrase, ...] = ()
    only_in: Literal["shell", "slash"] | None = None
    takes_folder: bool = True
    # Takes the place of `handler` when `--all` is given.
    handler_for_all: str = ""

    @property
    def slash_phrases(self) -> tuple[Phrase, ...]:
        if self.only_in == "shell":
            return ()
        if self.phrases:
            return self.phrases
        usage, pattern = self.name, re.escape(self.name)
        if self.word:
            usage += f" {self.word.placeholder}"
            pattern += f" +(?P<{self.word.name}>.+)"
        usage += "".join(f" {flag.spelling} {flag.placeholder}" for flag in self.flags if flag.is_required)
        return (Phrase(usage, pattern, self.purpose),)

    @property
    def function(self) -> Callable[..., Output | Question]:
        return _imported(self.handler)

    def perform(self, call: Call, values: Mapping[str, Any]) -> Output | Question:
        arguments = {flag.name: flag.unset for flag in self.flags} | dict(values)
        if arguments.pop("is_for_all", False):
            return _imported(self.handler_for_all)(call, **arguments)
        for flag in self.flags:
            if flag.needs_all and arguments.pop(flag.name):
                raise UsageError(f"{flag.spelling} needs --all.")
        return self.function(call, **arguments)


def _imported(handler: str) -> Callable[..., Output | Question]:
    module, _, name = handler.partition(".")
    function: Callable[..., Output | Question] = getattr(import_module(f"dream_pass.verbs.{module}"), name)
    return function


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(f"{text!r} is not a whole number")
    return int(text)


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"{text!r} is not one of {', '.join(choices)}")
        return text.lower()

    return parse
