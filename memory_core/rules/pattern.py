"""What a rule looks for, and the tool call that it looks at."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationInfo

from memory_core.base import secrets
from memory_core.base.text import digest, one_line
from memory_core.base.values import Value
from memory_core.rules import paths
from memory_core.rules.shell.programs import Runner

ANYTHING = "*"
LONGEST = 200
MOST_ALTERNATIVES = 100
_CHARACTERS_READ = 2_000_000

_SHELLS = ("Bash", "PowerShell")
# Bash stands for every tool that runs a command line.
RUN_COMMANDS = (*_SHELLS, "Monitor")
# As in Claude Code's own permission rules, Edit stands for every tool that changes a file.
_EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_KNOWN = (*_SHELLS, *_EDITORS, "Read", "Grep", "Glob", "WebFetch", "WebSearch", "Agent", "Skill")

_USUALLY_INSIDE: tuple[Runner, ...] = ("containers",)

Kind = Literal["shell", "file", "other"]


def kind_of(tool: str) -> Kind:
    if tool in _SHELLS:
        return "shell"
    if tool in _EDITORS or tool == "Read":
        return "file"
    return "other"


def is_known_tool(tool: str) -> bool:
    return tool in _KNOWN or tool.startswith("mcp__")


def _tool_name(name: str) -> str:
    name = name.strip()
    if not re.fullmatch(r"[A-Za-z][\w.:-]{0,199}|mcp__[\w.:*-]{1,195}", name):
        raise ValueError("give one tool's exact name, such as Bash, Edit or mcp__github__merge_pull_request")
    return next((known for known in _KNOWN if known.lower() == name.lower()), name)


def _literal(text: str, info: ValidationInfo) -> str:
    text = re.sub(r"\s+", " ", text)
    if not text.strip() or len(text) > LONGEST or not text.isprintable():
        raise ValueError(f"give 1 to {LONGEST} printable characters")
    # In an input's text a space at the edge counts: `CREATE ` is not in `created_at`.
    if kind_of(info.data.get("tool", "")) == "other":
        return text
    return text.strip()


def listed(value: Any) -> Any:
    """A model may write one item, or null, where a list belongs."""
    if value is None:
        return ()
    if isinstance(value, str | dict):
        return (value,)
    return value


_Literal = Annotated[str, AfterValidator(_literal)]
_Literals = Annotated[tuple[_Literal, ...], Field(max_length=MOST_ALTERNATIVES), BeforeValidator(listed)]


class Pattern(Value):
    """It catches a call of `tool` that fits `match` or one of `also`, has one of `having`, and none of `unless`."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    tool: Annotated[str, AfterValidator(_tool_name)]
    match: _Literal
    also: _Literals = ()
    having: _Literals = Field(default=(), alias="with")
    unless: _Literals = ()
    # For a rule on files: only those that exist already, or only those that do not.
    files: Literal["existing", "new"] | None = Field(default=None, exclude_if=lambda files: files is None)
    # The runners that it looks into for a command.
    inside: tuple[Runner, ...] = Field(default=_USUALLY_INSIDE, exclude_if=lambda inside: inside == _USUALLY_INSIDE)

    @property
    def kind(self) -> Kind:
        return kind_of(self.tool)

    @property
    def tools(self) -> tuple[str, ...]:
        """In the name of an MCP tool, `*` stands for any characters."""
        return {"Edit": _EDITORS, "Bash": RUN_COMMANDS}.get(self.tool, (self.tool,))

    def is_about(self, tool: str) -> bool:
        return tool in self.tools or ("*" in self.tool and paths.fits(self.tool, tool))

    @property
    def matches(self) -> tuple[str, ...]:
        return (self.match, *self.also)

    @property
    def words(self) -> str:
        """What it looks for, as a text to compare a memory with."""
        return " ".join([*self.matches, *self.having])

    @property
    def key(self) -> str:
        """Equal for two patterns that catch the same calls. The user consents to a key."""
        parts = [sorted(set(part)) for part in (self.matches, self.having, self.unless)]
        return digest(f"{self.tool}{parts}{self.files}")

    @property
    def label(self) -> str:
        text = f"{self.tool} {_either(self.matches)}"
        if self.having:
            text += f" with {_either(self.having)}"
        if self.unless:
            text += f" unless {_either(self.unless)}"
        if self.files:
            text += f" ({self.files} files only)"
        if "containers" not in self.inside:
            text += " (on this machine only)"
        return text

    def from_top(self, top: str) -> Self:
        """With each path that lies in the project spelt from the project's top."""
        if self.kind != "file":
            return self
        match, *also = (paths.from_top(glob, top) for glob in self.matches)
        unless = tuple(paths.from_top(glob, top) for glob in self.unless)
        return self.but(match=match, also=tuple(also), unless=unless)


@dataclass(frozen=True, eq=False)
class Call:
    tool: str
    input: Mapping[str, Any]
    # The top of the project, which a path's glob is relative to.
    top: str = ""
    # Where a relative path starts, if not there.
    cwd: str = ""
    # Whether it is about to be made, so that the disk shows what it would change.
    is_live: bool = False

    @property
    def command(self) -> str:
        return _text(self.input.get("command"))

    @property
    def named_path(self) -> str:
        return _text(self.input.get("file_path") or self.input.get("notebook_path"))

    @cached_property
    def path(self) -> str:
        """With forward slashes, and from the project's top if it is below that."""
        return self.named_path and paths.in_project(self.named_path, self.cwd, self.top)

    @property
    def file(self) -> Path:
        return Path(paths.whole(self.named_path, self.cwd, self.top))

    @property
    def is_of_existing_file(self) -> bool:
        """Where the disk cannot tell, a Write is taken to make a new file."""
        return os.path.isfile(self.file) if self.is_live else self.tool != "Write"

    @cached_property
    def written(self) -> list[tuple[str, str]]:
        """Each piece of text that it replaces, and what it puts there."""
        if self.tool == "Write":
            return [(self._text_now(), _text(self.input.get("content")))]
        if self.tool == "NotebookEdit" and self.input.get("edit_mode") != "insert":
            return [(_cell(self._text_now(), self.input.get("cell_id")), _text(self.input.get("new_source")))]
        edits = self.input.get("edits")
        if not isinstance(edits, list):
            edits = [self.input]
        pieces = []
        for edit in edits:
            if isinstance(edit, Mapping):
                new = edit.get("new_string") or edit.get("content") or edit.get("new_source")
                pieces.append((_text(edit.get("old_string")), _text(new)))
        return pieces

    @cached_property
    def text(self) -> str:
        """The whole input, as `name: value` lines."""
        return _flattened(self.input)

    @property
    def summary(self) -> str:
        """One line that is safe to keep and to show."""
        shown = self.text
        if self.tool in RUN_COMMANDS and self.command:
            shown = self.command
        elif kind_of(self.tool) == "file" and self.path:
            shown = self.path
        return one_line(secrets.mask(shown[:10_000]), 160)

    def repeats(self, other: "Call") -> bool:
        """Claude describes a command in new words each time, and that does not make it another."""
        if self.tool in RUN_COMMANDS and other.tool in RUN_COMMANDS and self.command:
            return self.command.strip() == other.command.strip()
        return (self.tool, self.input) == (other.tool, other.input)

    def _text_now(self) -> str:
        """Empty if it cannot be read, so that all which the call writes counts as new."""
        if not (self.is_live and self.is_of_existing_file):
            return ""
        try:
            with self.file.open(encoding="utf-8", errors="replace") as file:
                return file.read(_CHARACTERS_READ)
        except OSError:
            return ""


def _cell(notebook: str, cell_id: object) -> str:
    try:
        return "".join(next(cell["source"] for cell in json.loads(notebook)["cells"] if cell.get("id") == cell_id))
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration):
        return ""


def _either(texts: tuple[str, ...]) -> str:
    return " or ".join(f"`{text}`" for text in texts)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return ""


def _flattened(value: object) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{name}: {_flattened(item)}" for name, item in value.items())
    if isinstance(value, list):
        return "\n".join(map(_flattened, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)
