"""A rule as a model proposes it, and the paragraph that asks for one."""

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

from memory_core.base.errors import describe_invalid
from memory_core.base.values import Value
from memory_core.rules.pattern import Call, Pattern, listed

# A command, a path, "path: text written" or an input's text; or else the tool's whole input.
Example = str | dict[str, Any]
_INPUT = TypeAdapter(dict[str, Any])
_Examples = Annotated[tuple[Example, ...], Field(max_length=50), BeforeValidator(listed)]


class Proposed(Pattern):
    memory: Annotated[str, AfterValidator(lambda name: name.removeprefix("./"))]
    catches: _Examples = ()
    spares: _Examples = ()

    @property
    def pattern(self) -> Pattern:
        return Pattern.model_validate(self.model_dump())

    def call(self, example: Example, top: str) -> Call:
        if isinstance(example, dict):
            return Call(self.tool, example, top)
        with suppress(ValidationError):  # The whole input may come as JSON inside a string.
            return Call(self.tool, _INPUT.validate_json(example), top)
        if self.kind == "shell":
            return Call(self.tool, {"command": example}, top)
        if self.kind == "file":
            path, _, text = example.partition(": ")
            return Call(self.tool, {"file_path": path.strip(), "content": text}, top)
        return Call(self.tool, {"input": example}, top)


class Malformed(Value):
    fault: str


def _or_malformed(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, Malformed):
        return value
    try:
        return Proposed.model_validate(value)
    except ValidationError as error:
        return Malformed(fault=describe_invalid(error))


# The type of a reply's "rules". A malformed one is turned away alone, so that it never costs the memory beside it.
ProposedRules = Annotated[
    tuple[Annotated[Proposed | Malformed, WrapValidator(_or_malformed)], ...], BeforeValidator(listed)
]


def paragraph() -> str:
    """For the fixed part of the writer's prompt and the dream's."""
    return (Path(__file__).parent / "prompt.md").read_text("utf-8").strip()
