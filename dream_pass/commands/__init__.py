"""One verb to a file. The shell and `/dream` both call these, and only differ in how they show the output."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory_core import names
from memory_core.errors import UsageError
from memory_core.runs import Run, Texts
from memory_core.screen import report
from memory_core.snapshot import Snapshot


@dataclass(frozen=True)
class Output:
    text: str
    exit_code: int = 0

    @classmethod
    def of_run(cls, run: Run, texts: Texts | None = None) -> "Output":
        return cls(report.details(run, texts), int(run.status == "failed"))

    @classmethod
    def of_json(cls, data: dict[str, Any], exit_code: int = 0) -> "Output":
        return cls(json.dumps({"version": 1, **data}, indent=2), exit_code)


def memory_called(typed: str, snapshot: Snapshot) -> str:
    """The memory that the user means, whatever its case, with or without its subfolder and `.md`."""
    path = Path(typed).expanduser()
    if path.is_file() and path.resolve().is_relative_to(snapshot.folder.resolve()):
        typed = path.resolve().relative_to(snapshot.folder.resolve()).as_posix()
    wanted = names.fold(typed.replace("\\", "/").removeprefix("./")).removesuffix(".md") + ".md"
    known = [*snapshot.memories, *snapshot.skipped]
    found = (
        [name for name in known if name == typed]
        or [name for name in known if names.fold(name) == wanted]
        or [name for name in known if names.fold(names.base(name)) == wanted]
    )
    if len(found) != 1:
        raise UsageError(
            f"{typed} could be {' or '.join(found)}."
            if found
            else f"There is no memory called {typed} in {snapshot.folder}."
        )
    if found[0] in snapshot.skipped:
        raise UsageError(f"{found[0]} is left alone because {snapshot.skipped[found[0]]}.")
    return found[0]
