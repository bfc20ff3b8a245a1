"""What goes up to the relay."""

import re
from typing import Literal

from pydantic import Field

from memory_core.base.values import Value
from memory_core.screen.view import Band, Pane, Safe


class Result(Value):
    """A command's output. Claude does not read it."""

    type: Literal["result"] = "result"
    text: Safe = ""
    exit_code: int = 0

    def for_screen(self) -> "Result":
        """On a screen the host draws it as Markdown, which would eat diffs, links and alignment."""
        if not re.search(r"[\n\[<*]|\b_|_\b", self.text):
            return self
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.text))])
        return self.but(text=f"\n{fence}text\n{self.text}\n{fence}")


class Orders(Value):
    """What the relay must know between jobs, so that it can pass most events by without starting Python."""

    type: Literal["orders"] = "orders"
    folders: tuple[str, ...] = ()
    # What Claude is told in the system prompt, if we save for it, and with each prompt for as long as we do.
    section: str | None = None
    reminder: str | None = None
    # What it is told when we stop.
    release: str | None = None
    # Whether a headless turn waits for its save and its dream.
    waits: bool = False
    # A prompt that holds one of these, in lower case, is shown to Python as its turn starts.
    request_words: tuple[str, ...] = ()
    # The file that says what other conversations have changed, and the words that introduce that to Claude.
    news_file: str | None = None
    news_heading: str = ""
    # While a question is open: what Claude is told of the tool that reads them.
    questions_tool: str | None = None


class MayWrite(Value):
    """Asks what the user's permission rules say about a Write of this path."""

    type: Literal["may-write"] = "may-write"
    path: str


class MayRead(Value):
    """The same about a Read."""

    type: Literal["may-read"] = "may-read"
    path: str


class Written(Value):
    """Claude's Write or Edit is on disk. This is the tool's result, and what Claude is told beside it."""

    type: Literal["written"] = "written"
    before: str | None
    after: str
    note: str


class Clue(Value):
    """A text has the clue if it has each of `words` whole, and each of `parts` anywhere. All are in lower case."""

    words: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


class Sieve(Value):
    # One that ends in `*` is the start of a name, in lower case.
    tools: tuple[str, ...]
    kind: Literal["shell", "file", "other"]
    # The command, the path or the input has one of these, and the whole input has one of `having`, if any.
    matches: tuple[Clue, ...]
    having: tuple[Clue, ...]
    # For a command that has one of these, the directory that it runs in is searched too.
    with_directory: tuple[Clue, ...]
    # The sessions and conversations in which its rule is quiet.
    quiet_in: tuple[str, ...]


class Watch(Value):
    """The relay shows Python a call only if it passes one of these."""

    type: Literal["watch"] = "watch"
    sieves: tuple[Sieve, ...] = ()
    # The project's top. The folders above it are no clue.
    top: str = ""
    # The sieves are out of date once one of these files is newer than this time.
    files: tuple[str, ...] = ()
    as_of_ms: int = 0


class Ruling(Value):
    """A rule stops the call, or puts it to the user."""

    type: Literal["ruling"] = "ruling"
    decision: Literal["deny", "ask"]
    reason: str


class Anchored(Value):
    """The files that a memory comes with. The relay shows Python no Read or change of any other."""

    type: Literal["anchored"] = "anchored"
    top: str = ""
    # Any Read or change of one of these counts, and a change of one of the others that has one of its names.
    opening: tuple[str, ...] = ()
    changing: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # For each error line that a memory quotes, words that any printing of it has, in lower case.
    errors: tuple[str, ...] = ()
    # A digest of what the table was made from, which comes back with each job.
    basis: str = ""


class Occurrences(Value):
    """Asks how often each of these texts stands in the conversation, or in this subagent's."""

    type: Literal["occurrences"] = "occurrences"
    agent: str
    texts: tuple[str, ...]


class Shown(Value):
    """What to add to a tool's result, and whether it is worth asking again in this conversation."""

    type: Literal["shown"] = "shown"
    texts: tuple[str, ...] = ()
    has_room: bool = True


class AskPart(Value):
    role: Literal["user", "assistant"]
    text: str
    is_cached: bool


class Ask(Value):
    """A request for one of the host's models. Parts that are all the user's go as one message."""

    type: Literal["ask"] = "ask"
    model: str
    parts: tuple[AskPart, ...]
    max_tokens: int
    timeout_ms: int


class Alive(Value):
    """The launcher's first word. It names the interpreter once that is the environment's own."""

    type: Literal["alive"] = "alive"
    python: str | None = None


class Signal(Value):
    """`deny` refuses the tool call, and `dreaming` marks a job that `stop` cancels.

    `building` says that the environment is being set up, and `broken` ends automatic jobs.
    `failed` is for the standard error of a headless run.
    """

    type: Literal["deny", "dreaming", "stop", "building", "broken", "failed"]
    text: str = ""


# Everything that goes up. `hooks/protocol.ts` is generated from this and from `jobs.Job`.
Message = (
    Alive
    | Anchored
    | Ask
    | Band
    | MayRead
    | MayWrite
    | Occurrences
    | Orders
    | Pane
    | Result
    | Ruling
    | Shown
    | Signal
    | Watch
    | Written
)
