"""A rule as a model proposes it, and the tests that it must pass by its own examples."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from memory_core.base import secrets
from memory_core.base.errors import describe_invalid
from memory_core.base.patterns import regex
from memory_core.base.values import Value
from memory_core.rules import matching
from memory_core.rules.pattern import ANYTHING, LONGEST, Call, Pattern, listed
from memory_core.rules.shell import commands, reading, stand_ins
from memory_core.rules.shell.programs import Runner

# A command, a path, "path: text written" or an input's text; or else the tool's whole input.
Example = str | dict[str, Any]
_REGULAR_EXPRESSION = regex(r"^\^|\\[sbdw][+*]?(?![a-z])|\(\?|\.\+")
_INPUT = TypeAdapter(dict[str, Any])
_Examples = Annotated[tuple[Example, ...], Field(max_length=50), BeforeValidator(listed)]


class Proposed(Pattern):
    memory: Annotated[str, AfterValidator(lambda name: name.removeprefix("./"))]
    catches: _Examples = ()
    spares: _Examples = ()

    @property
    def pattern(self) -> Pattern:
        return Pattern.model_validate(self.model_dump())

    @property
    def as_given(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def call(self, example: Example, top: str) -> Call:
        if isinstance(example, dict):
            return Call(self.tool, example, top)
        with suppress(ValidationError):  # The whole input may come as JSON inside a string.
            return Call(self.tool, _INPUT.validate_json(example), top)
        if self.kind == "shell" or (self.tool in stand_ins.PROGRAMS and _is_a_command(example)):
            return Call("Bash" if self.kind != "shell" else self.tool, {"command": example}, top)
        if self.kind == "file":
            path, _, text = example.partition(": ")
            return Call(self.tool, {"file_path": path.strip(), "content": text}, top)
        return Call(self.tool, {"input": example}, top)

    def as_meant(self, top: str) -> "Proposed":
        """The first reading of it that passes its examples. Only they can tell some things."""
        spelt = self.from_top(top)
        return next((each for each in spelt._readings() if not any(each._faults(top))), spelt)

    def faults(self, top: str) -> list[str]:
        return list(self.as_meant(top)._faults(top))

    def without_its_misses(self, top: str) -> "Proposed":
        """With only the examples that it does catch, if it catches any."""
        caught = (each for each in self.catches if not self.but(catches=(each,)).faults(top))
        return self.but(catches=tuple(caught) or self.catches)

    def _readings(self) -> Iterator["Proposed"]:
        """Whether it looks into each kind of runner, and whether a word may be inside another, or in an argument."""
        texts: list[dict[str, object]] = [{}]
        if self.kind != "file":
            texts.append({"having": tuple(map(_anywhere, self.having))})
        if self.kind == "other":
            texts.append({**texts[-1], "match": _anywhere(self.match), "also": tuple(map(_anywhere, self.also))})
        for changed in texts:
            for inside in self._runners():
                yield self.but(**changed, inside=inside)

    def _runners(self) -> list[tuple[Runner, ...]]:
        """A rule on a whole program is often a wish to have it launched some other way: `uv run python`."""
        both: tuple[Runner, ...] = ("containers", "launchers")
        if self.kind != "shell" or "inside" in self.model_fields_set:
            return [self.inside]
        if not self.having and any(len(commands.words_of(match)) == 1 for match in self.matches):
            return [("containers",), both, (), ("launchers",)]
        return [both, ("launchers",), (), ("containers",)]

    def _faults(self, top: str) -> Iterator[str]:
        if fault := fault_of(self):
            yield fault
            return
        if self.kind == "shell" and ANYTHING in self.matches and not self.having:
            yield "it would catch every command"
        if not self.catches:
            yield "it has no example to catch"
        # An example does not say whether its file exists, so either may be what tells it from another.
        anywhere = self.but(files=None)
        for call in (self.call(example, top) for example in self.catches):
            if not matching.catches(anywhere, call):
                yield f"it misses its own example, `{call.summary}`"
        for call in (self.call(example, top) for example in self.spares):
            if not self.files and matching.catches(self, call):
                yield f"it catches `{call.summary}`, which it should spare"


class Malformed(Value):
    fault: str
    memory: str = ""
    as_given: str = ""

    def faults(self, top: str) -> list[str]:
        return [f"it is malformed ({self.fault})"]


def fault_of(pattern: Pattern) -> str | None:
    """Why it cannot be a rule, whoever wrote it."""
    if kind := secrets.kind_in("\n".join([*pattern.matches, *pattern.having, *pattern.unless])):
        return f"it holds {kind}"
    for match in pattern.matches:
        if pattern.kind != "other" and _REGULAR_EXPRESSION.search(match):
            return "a match is literal, not a regular expression"
        if pattern.kind == "shell" and len(reading.commands(match)) != 1:
            return "a match is the opening words of one command, with no `|`, `&&` or `;`"
    if pattern.files and pattern.kind != "file":
        return "only a rule on Edit, Write or Read can be limited to existing or new files"
    if pattern.tool == "Read" and pattern.having:
        return "Read writes no text for `with` to find"
    return None


def _is_a_command(example: str) -> bool:
    """For a rule on files or addresses, an example may be a command that stands for the tool."""
    program, space, _ = example.partition(" ")
    return bool(space) and program in stand_ins.EVERY_PROGRAM


def _anywhere(text: str) -> str:
    return f"*{text.strip('*')[: LONGEST - 2]}*"


def _or_malformed(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, Malformed):
        return value
    try:
        return Proposed.model_validate(value)
    except ValidationError as error:
        memory = str(value.get("memory", "")).removeprefix("./") if isinstance(value, dict) else ""
        return Malformed(fault=describe_invalid(error), memory=memory, as_given=json.dumps(value, default=str))


# The type of a reply's "rules". A malformed one is turned away alone, so that it never costs the memory beside it.
ProposedRules = Annotated[
    tuple[Annotated[Proposed | Malformed, WrapValidator(_or_malformed)], ...], BeforeValidator(listed)
]


def paragraph(name: str = "propose") -> str:
    """For the writer's prompt and the dream's."""
    return (Path(__file__).parent / "prompts" / f"{name}.md").read_text("utf-8").strip()
