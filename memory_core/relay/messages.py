"""What goes up to the relay."""

import re
from typing import Literal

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
        return self.model_copy(update={"text": f"\n{fence}text\n{self.text}\n{fence}"})


class Orders(Value):
    """What the relay must know between jobs, so that it can pass most events by without starting Python."""

    type: Literal["orders"] = "orders"
    folders: tuple[str, ...] = ()
    # What Claude is told while we save for it.
    section: str | None = None
    # What it is told when we stop.
    release: str | None = None
    # Whether a headless turn waits for its save and its dream.
    waits: bool = False


class Ask(Value):
    """A request for one of the host's models."""

    type: Literal["ask"] = "ask"
    model: str
    fixed: str
    data: str
    max_tokens: int
    timeout_ms: int


class Alive(Value):
    """The launcher's first word. It names the interpreter once that is the environment's own."""

    type: Literal["alive"] = "alive"
    python: str | None = None


class Signal(Value):
    """`deny` refuses the tool call, and `dreaming` marks a job that `stop` cancels.

    `building` says that the environment is being set up, and `broken` ends automatic jobs.
    """

    type: Literal["deny", "dreaming", "stop", "building", "broken"]
    text: str = ""


# Everything that goes up. `hooks/protocol.ts` is generated from this and from `jobs.Job`.
Message = Alive | Ask | Band | Orders | Pane | Result | Signal
