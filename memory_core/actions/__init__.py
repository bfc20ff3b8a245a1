"""One file for each thing that a user can do. The shell, the slash commands and the buttons all come in here.

An action takes a workspace and plain values, and returns a result. It prints nothing and asks nothing.
"""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memory_core.changes.runs import Run

if TYPE_CHECKING:
    from memory_core.rules.offering import Offered


class Done(NamedTuple):
    """A run, and the folder that it was made in. With `memoryDir` set, saves and dreams have different ones."""

    folder: Path
    run: Run
    # What became of the rules that were proposed with it.
    rules: "Offered | None" = None
