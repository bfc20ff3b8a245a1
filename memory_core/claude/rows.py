"""The rows of a transcript, as far as we read them. Each is one line of JSON, whose keys differ between versions."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, ValidationError

from memory_core.base.patterns import regex
from memory_core.base.values import Value

_Model = TypeVar("_Model", bound=Value)
# JavaScript writes half an emoji where it has cut a text short, which is not Unicode.
_PAIR_OR_HALF = regex(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")


class Block(Value):
    """One part of a message: text, a tool call, or a call's result."""

    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: "str | list[Block] | None" = None


class Message(Value):
    id: str | None = None
    content: str | list[Block] = ""
    stop_reason: str | None = None


class Origin(Value):
    kind: str = ""


class Attachment(Value):
    type: str = ""
    prompt: str | list[Block] = ""
    origin: Origin | None = None
    mode: str = Field("prompt", alias="commandMode")
    is_meta: bool | None = Field(None, alias="isMeta")


class Permission(Value):
    decision: str = ""
    source: str = ""


class Row(Value):
    type: str = ""
    uuid: str | None = None
    parent: str | None = Field(None, alias="parentUuid")
    at: Annotated[datetime, AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or UTC))] | None = Field(
        None, alias="timestamp"
    )
    cwd: str | None = None
    message: Message = Field(default_factory=Message)
    attachment: Attachment | None = None
    origin: Origin | None = None
    prompt_source: str | None = Field(None, alias="promptSource")
    entrypoint: str | None = None
    position: Any = Field(None, alias="turnPosition")
    is_meta: bool | None = Field(None, alias="isMeta")
    is_summary: bool | None = Field(None, alias="isCompactSummary")
    is_sidechain: bool | None = Field(None, alias="isSidechain")
    plan: str | None = Field(None, alias="planContent")
    plan_feedback: str | None = Field(None, alias="planFeedback")
    feedback: str | None = Field(None, alias="userFeedback")
    permission: Permission | None = Field(None, alias="permissionDecision")
    # These three are a `queue-operation`'s.
    operation: str = ""
    content: str | list[Block] | None = None
    reason: Any = None

    @property
    def text(self) -> str:
        return text_of(self.message.content)

    def blocks(self, type: str) -> list[Block]:
        content = self.message.content
        return [] if isinstance(content, str) else [block for block in content if block.type == type]


def text_of(content: str | list[Block] | None) -> str:
    if isinstance(content, list):
        return "\n".join(block.text for block in content if block.type == "text")
    return content or ""


def lines(transcript: Path) -> Iterator[bytes]:
    try:
        with transcript.open("rb", buffering=1 << 20) as file:
            yield from file
    except OSError:  # Claude Code deletes old transcripts when it likes, and evidence is optional.
        return


def parse(model: type[_Model], line: bytes) -> _Model | None:
    """None for a row of another shape, or one that is half written."""
    if b"\\ud" in line:
        line = _PAIR_OR_HALF.sub(lambda found: found[1] or b"?", line)
    try:
        return model.model_validate_json(line.decode("utf-8-sig", errors="replace"))
    except ValidationError:
        return None
