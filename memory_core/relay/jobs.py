"""What comes down from the relay: an event, the options, and the host's facts."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import AwareDatetime, Field

from memory_core.actions import saving
from memory_core.base import log
from memory_core.base.patterns import regex
from memory_core.base.values import Value
from memory_core.changes.runs import Tokens
from memory_core.claude import attendance, locate, options
from memory_core.claude.error_lines import Call
from memory_core.claude.locate import Location
from memory_core.claude.reported import Loaded, Policy
from memory_core.claude.who_saves import WhoSaves
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX
from memory_core.screen.view import Press

_NAMED_FOLDER = regex(r"`((?:[A-Za-z]:[\\/]|[\\/]|~/)[^`\n]*)`")


class Facts(Value):
    session: str
    # Where Claude Code was started. The folder stays as it was then, whatever `cd` follows.
    launched_in: Path
    version: str
    is_interactive: bool
    # Where the conversation is drawn: a terminal, the desktop app, an editor, a phone. Nowhere under `-p`.
    surfaces: tuple[str, ...] = ()
    # Whether one of them has asked us to draw. Until then it is sent plain lines.
    has_drawn: bool = False
    model: str = ""
    # Whether a fork would read the conversation from the API's cache.
    is_cache_warm: bool = False
    # Whether one of the user's permission rules denies writing in the memory folder.
    is_writing_denied: bool = False
    transcript: Path | None = None
    # The id of the latest prompt's row.
    prompt_row: str = ""
    # The process of the Claude Code whose hook or shell started this one, if any did.
    started_by: str = ""
    # The `memory` section of the system prompt, which names the folder.
    memory_section: str | None = None
    is_memory_enabled: bool | None = None
    # None until the host has loaded its instructions.
    loaded: Loaded | None = None
    # Sent as a conversation starts.
    policy: Policy | None = None
    plan_usage: tuple[float, ...] = ()
    # Whether Claude has been told that memory is written for it.
    is_told: bool = False
    # Whether a dream that this Claude Code started is running.
    is_dreaming: bool = False
    # That of the table of files which the relay holds, if it holds one.
    anchored_basis: str | None = None

    @property
    def is_attended(self) -> bool:
        return self.is_interactive or bool(self.surfaces)

    @property
    def has_screen(self) -> bool:
        return self.is_interactive or (bool(self.surfaces) and self.has_drawn)

    @cached_property
    def is_kept(self) -> bool:
        """Whether Claude Code keeps a transcript of this conversation. If it does not, we keep none either."""
        return attendance.is_kept(self.transcript, self.prompt_row)

    def is_a_persons(self, workspace: Workspace) -> bool:
        """Whether the prompts are the user's word: someone attends the run, or set a waiting variable for it."""
        if self.is_attended:
            return True
        return workspace.options.waits and not attendance.has_inherited_waiting(self.started_by)

    def has_recall(self, workspace: Workspace) -> bool:
        """Only the system prompt tells: with recall on, its section on memory does not mention the index."""
        if not self.memory_section:
            return False
        return workspace.folder == workspace.for_saves().folder and INDEX not in self.memory_section

    def who_saves(self, workspace: Workspace) -> WhoSaves:
        return saving.who_saves(
            workspace, is_attended=self.is_attended, plan_usage=self.plan_usage, is_denied=self.is_writing_denied
        )


class ToolCall(Value):
    tool: str
    path: str = ""
    command: str = ""
    has_failed: bool = False
    # Both ends of what a command printed.
    output: str = ""

    @cached_property
    def outcome(self) -> Call:
        return Call.of(self.tool, self.command or self.path, self.output, has_failed=self.has_failed)


class Utterance(Value):
    role: str
    text: str


class Hello(Value):
    kind: Literal["hello"]


class Prompted(Value):
    """A prompt has entered the conversation, and holds one of the words of a request to remember or forget."""

    kind: Literal["prompted"]
    # Its row's, which the turn that follows has too.
    id: str
    at: AwareDatetime
    typed: str
    previous_answer: str = ""


class Reply(Value):
    """A call's result in which the user may have had a hand."""

    row: str
    call: ToolCall | None = None
    # Its text, if that may hold the reason for a No.
    error: str = ""
    # Claude Code's record of a question of Claude's.
    answers: Any = None
    # Whether it came with text, which may be the note with a Yes.
    has_text_beside: bool = False


class Usage(Value):
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cache_creation_input_tokens: int | None = 0
    cache_read_input_tokens: int | None = 0

    @property
    def tokens(self) -> Tokens:
        return Tokens(
            input=self.input_tokens or 0,
            output=self.output_tokens or 0,
            cache_write=self.cache_creation_input_tokens or 0,
            cache_read=self.cache_read_input_tokens or 0,
        )


class Turn(Value):
    kind: Literal["turn"]
    at: AwareDatetime
    typed: tuple[str, ...]
    # The id of each of those prompts' rows.
    prompt_ids: tuple[str, ...] = ()
    replies: tuple[Reply, ...] = ()
    answer: str
    previous_answer: str = ""
    calls: tuple[ToolCall, ...] = ()
    # Of the turns that have ended since the last of these events.
    usage: tuple[Usage, ...] = ()


class TakenBack(Value):
    """The user has rewound the conversation, or Esc has put their prompt back in the box."""

    kind: Literal["taken-back"]
    rows: tuple[str, ...]


class Compaction(Value):
    kind: Literal["compaction"]
    messages: tuple[Utterance, ...]


class FileWrite(Value):
    """A Write or an Edit that the host has allowed, and that may be in the memory folder."""

    kind: Literal["write"]
    path: str
    cwd: Path
    is_subagent: bool
    # A Write has the content, and an Edit the rest.
    content: str | None = None
    old: str = ""
    new: str = ""
    replaces_all: bool = False
    # The turn so far.
    typed: tuple[str, ...] = ()
    replies: tuple[Reply, ...] = ()
    calls: tuple[ToolCall, ...] = ()


class Failure(Value):
    id: str
    tool: str
    input: dict[str, Any]
    error: str


class Checked(Value):
    """A call that holds a rule's words, and that the host would not deny by itself."""

    kind: Literal["check"]
    id: str
    tool: str
    input: dict[str, Any]
    cwd: str
    # The subagent that makes it, if one does.
    agent: str = ""
    # Its input in the conversation, where no other hook has put a wrapper before it.
    as_written: dict[str, Any] | None = None
    # Those that failed of the calls that Claude made last, and how many turns have ended since.
    just_failed: tuple[Failure, ...] = ()
    turns_since: int = 0


class Opened(Value):
    """Claude has read or changed a file in a way that the last `Anchored` may list, for the first time."""

    kind: Literal["opened"]
    path: str
    cwd: Path
    # The text before and after, if it was a change.
    change: str = ""
    # The subagent that did, if one did.
    agent: str = ""


class Erred(Value):
    """A call has printed words of an error line that the last `Anchored` lists."""

    kind: Literal["erred"]
    call: ToolCall
    agent: str = ""


class RulesChanged(Value):
    """One of the files that the last `Watch` named is newer than it."""

    kind: Literal["rules-changed"]


class Command(Value):
    kind: Literal["command"]
    name: str
    arguments: str


class Questioned(Value):
    """Claude has called our tool: to read the open questions, or with an `id`, to pass on an answer."""

    kind: Literal["questions"]
    id: str = ""
    words: str = ""
    is_subagent: bool = False
    # The turn so far.
    typed: tuple[str, ...] = ()
    replies: tuple[Reply, ...] = ()


class Pressed(Value):
    kind: Literal["press"]
    press: Press


# A plugin that is installed from a folder runs from it. After `git pull`, an open conversation has the old relay
# and the new Python. Raise this number when a message changes in a way that the old relay would misread.
PROTOCOL = 3


class Envelope(Value):
    """The one part of a job that every relay's can be read as. The first release sent no number."""

    protocol: int = 1


Event = (
    Hello
    | Prompted
    | Turn
    | TakenBack
    | Compaction
    | FileWrite
    | Checked
    | Opened
    | Erred
    | RulesChanged
    | Command
    | Questioned
    | Pressed
)


class Job(Envelope):
    sent: dict[str, Any] = Field(alias="event")
    facts: Facts
    options: dict[str, Any]

    @cached_property
    def event(self) -> Event:
        """Validated as its own kind alone. A validator for all of them would take every job a while to build."""
        kinds: dict[str, type[Event]] = {
            get_args(each.model_fields["kind"].annotation)[0]: each for each in get_args(Event)
        }
        return kinds[self.sent["kind"]].model_validate(self.sent)

    def workspace(self) -> Workspace:
        """With the folder that Claude Code reads."""
        return Workspace(
            self._location(),
            options.read(self.options, os.environ),
            project=self.facts.launched_in,
            config=locate.config_directory(os.environ),
            session=self.facts.session,
            transcript=self.facts.transcript,
            loaded=self.facts.loaded,
        )

    def keep_report(self, workspace: Workspace) -> None:
        """For the shell, which cannot ask the host."""
        try:
            locate.keep_report(workspace.folder, self.facts.policy or Policy(), self.facts.launched_in, os.environ)
        except OSError as error:
            log.warning(f"What Claude Code reported could not be kept for the shell: {error}")

    def _location(self) -> Location:
        # The section lingers when memory is switched off later, and another mod can remove it.
        settings = {"Claude Code's settings": {"autoMemoryEnabled": self.facts.is_memory_enabled}}
        off = locate.switched_off(settings, os.environ)
        named = _NAMED_FOLDER.search(self.facts.memory_section or "")
        if named is None:
            return locate.locate(self.facts.launched_in, os.environ)._replace(off=off)
        folder = Path(named[1]).expanduser()
        worked_out = locate.work_out(self.facts.launched_in, os.environ)
        if folder == worked_out.folder:
            return worked_out._replace(off=off)
        return Location(folder, "Claude Code, which names it in the system prompt", off)
