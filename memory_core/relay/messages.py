"""What goes up to the relay, besides views and requests for a model."""

import re
from typing import Literal

from memory_core.screen.view import Safe
from memory_core.values import Value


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


class Stance(Value):
    """What the relay must know between jobs, so that it can pass most events by without starting Python."""

    type: Literal["stance"] = "stance"
    folders: tuple[str, ...] = ()
    # What Claude is told while we save for it.
    section: str | None = None
    # What it is told when we stop.
    release: str | None = None


class Signal(Value):
    """`deny` refuses the tool call; `dreaming` marks a job that `stop` cancels; `broken` ends automatic jobs."""

    type: Literal["deny", "dreaming", "stop", "broken"]
    text: str = ""
