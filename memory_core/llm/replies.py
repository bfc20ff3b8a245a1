"""Reading the JSON out of a model's reply. Nothing is repaired: a cut-off reply must not become a plan."""

import json
import re
from collections import Counter
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, ConfigDict, ValidationError, model_validator

from memory_core.base.errors import ReplyError, describe_invalid
from memory_core.base.patterns import regex
from memory_core.base.text import plain
from memory_core.base.values import Value
from memory_core.llm.prompts import Prompt

_FENCED = regex(r"^```[A-Za-z]*[ \t]*\n(\s*\{.*?\})\s*^```[ \t]*$", re.MULTILINE | re.DOTALL)
_TO_THE_END = regex(r"^\{.*", re.MULTILINE | re.DOTALL)
# What is left from where the parser stopped, if the text merely ends too soon: nothing, or the start of a string.
_UNFINISHED = regex(r'(?:"(?:[^"\\]|\\.)*+\\?|\\?u[0-9A-Fa-f]{0,4})?')

# A file's name in a reply.
Name = Annotated[str, AfterValidator(lambda name: name.removeprefix("./"))]


class NotJsonError(ReplyError):
    pass


class UnfinishedError(NotJsonError):
    """It is JSON as far as it goes."""


class Part(Value):
    """A piece of a reply. A null is taken as absence."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class Reply(Part):
    # An unknown key at the top means another shape, such as an error, and must not read as "nothing to do".
    model_config = ConfigDict(extra="forbid")


R = TypeVar("R", bound=Reply)


def parse(text: str, shape: type[R], prompt: Prompt | None = None) -> R:
    data = _object_in(plain(text).strip())
    if prompt and _echoes(text, data, prompt):
        raise NotJsonError("it repeats the prompt")
    try:
        return shape.model_validate_json(json.dumps(data))
    except ValidationError as error:
        hint = f" (the keys are {', '.join(shape.model_fields)})" if data.keys() - shape.model_fields.keys() else ""
        raise ReplyError(describe_invalid(error) + hint) from None


def _object_in(text: str) -> dict[str, Any]:
    fenced = [] if text.startswith("{") else _FENCED.findall(text)
    if len(fenced) > 1:
        raise NotJsonError("it holds several JSON objects")
    bare = _TO_THE_END.search(text)
    try:
        data = json.loads(fenced[0] if fenced else bare[0] if bare else text, object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        if bare and isinstance(error, json.JSONDecodeError) and _UNFINISHED.fullmatch(error.doc, error.pos):
            raise UnfinishedError("it is not JSON, since it is cut off") from None
        raise NotJsonError(f"it is not JSON: {error}") from None
    if not isinstance(data, dict):
        raise ReplyError("it is not a JSON object")
    return data


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ReplyError(f"the key {key!r} occurs twice")
    return dict(pairs)


def _echoes(text: str, data: dict[str, Any], prompt: Prompt) -> bool:
    """An error or a refusal may quote our prompt, example and all."""
    example = json.loads(_FENCED.findall(prompt.fixed)[0])
    repeats_example = any(
        item in example.get(key, ())
        for key, items in data.items()
        if isinstance(items, list)
        for item in items
        if isinstance(item, dict)
    )
    return repeats_example or data == example or prompt.fixed[:80] in text
