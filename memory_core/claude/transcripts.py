"""Reading what the user typed out of Claude Code's transcripts, streamed."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field, ValidationError

from memory_core.base.values import Value
from memory_core.claude import attendance, quotes
from memory_core.claude.quotes import Said

# How transcripts from before `origin` show that the user did not type a row.
_PLUMBING = (
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "[Request interrupted",
    "[dream-pass",
    "[memory-fork",
    "Caveat: The messages below",
    "This session is being continued",
)


class _Part(Value):
    type: str = ""
    text: str = ""


class _Origin(Value):
    kind: str = ""


class _Message(Value):
    content: str | list[_Part] = ""


class _Attachment(Value):
    type: str = ""
    prompt: str | list[_Part] = ""
    origin: _Origin | None = None


class _Row(Value):
    type: str = ""
    uuid: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    origin: _Origin | None = None
    message: _Message | None = None
    attachment: _Attachment | None = None
    prompt_source: str | None = Field(None, alias="promptSource")
    entrypoint: str | None = None
    is_meta: bool | None = Field(None, alias="isMeta")
    is_summary: bool | None = Field(None, alias="isCompactSummary")
    is_sidechain: bool | None = Field(None, alias="isSidechain")

    def typed(self, session: str) -> str:
        if self.is_meta or self.is_summary or self.is_sidechain:
            return ""
        if self.attachment and self.attachment.type == "queued_command":
            origin = self.attachment.origin or self.origin
            return _text(self.attachment.prompt) if origin and origin.kind == "human" else ""
        if self.type != "user" or self.message is None:
            return ""
        text = _text(self.message.content)
        if self.origin:
            return text if self.origin.kind == "human" else ""
        if self._came_from_a_program():
            return text if attendance.was_a_persons(session, self.entrypoint or "") else ""
        return "" if text.lstrip().startswith(_PLUMBING) else text

    def _came_from_a_program(self) -> bool:
        if self.prompt_source:
            return self.prompt_source == "sdk"
        # Before `promptSource`, only the entry point showed it, and plumbing rows had the same one.
        is_plumbing = self.message is not None and _text(self.message.content).lstrip().startswith(_PLUMBING)
        return (self.entrypoint or "").startswith("sdk") and not is_plumbing


def typed_in(paths: Iterable[Path]) -> list[Said]:
    """The user's messages, oldest first. Rows that a forked conversation repeats count once."""
    seen: set[str] = set()
    return sorted((said for path in paths for said in _typed(path, seen)), key=lambda said: said.at)


def is_a_persons(path: Path) -> bool:
    """Whether a person typed anything in it. It reads no further than their first message."""
    return next(_typed(path, set()), None) is not None


def working_directory(path: Path) -> Path | None:
    """Where the conversation began."""
    for line in _lines(path):
        if b'"cwd"' in line and (row := _parse(line)) and row.cwd:
            return Path(row.cwd)
    return None


def _typed(path: Path, seen: set[str]) -> Iterator[Said]:
    answer = b""
    for line in _lines(path):
        # Nearly all of a transcript is tool traffic, and searching is far cheaper than parsing.
        # Inside a JSON string these quotation marks would be escaped, so no typed text matches.
        if b'"tool_result"' in line:
            continue
        if b'"user"' not in line and b'"queued_command"' not in line:
            answer = line if b'"assistant"' in line and b'"text"' in line else answer
            continue
        row = _parse(line)
        if row is None or row.uuid in seen or not (text := quotes.typed_part(row.typed(path.stem))):
            continue
        if row.uuid:
            seen.add(row.uuid)
        agreed = _parse(answer) if quotes.is_assent(text) else None
        proposal = quotes.proposal_in(_text(agreed.message.content)) if agreed and agreed.message else ""
        at = row.timestamp or datetime.fromtimestamp(path.stat().st_mtime, UTC)
        yield Said(text=text, at=at if at.tzinfo else at.replace(tzinfo=UTC), session=path.stem, proposal=proposal)


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb", buffering=1 << 20) as file:
            yield from file
    except OSError:  # Claude Code deletes old transcripts when it likes, and evidence is optional.
        return


def _parse(line: bytes) -> _Row | None:
    try:
        return _Row.model_validate_json(line.decode("utf-8-sig", errors="replace"))
    except ValidationError:  # The last line may be half written.
        return None


def _text(content: str | list[_Part]) -> str:
    return content if isinstance(content, str) else "\n".join(part.text for part in content if part.type == "text")
