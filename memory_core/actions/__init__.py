"""One file for each thing that a user can do. The shell, the slash commands and the buttons all come in here.

An action takes a workspace and plain values, and returns a result. It prints nothing and asks nothing.
"""

from dataclasses import dataclass
from pathlib import Path

from memory_core.changes.runs import Run


@dataclass(frozen=True)
class Done:
    """A run, and the folder that it was made in. With `memoryDir` set, saves and dreams have different ones."""

    folder: Path
    run: Run
