"""Which memory the user means by a name. Every verb that takes one comes here."""

from collections.abc import Collection
from pathlib import Path

from memory_core.base.errors import UsageError
from memory_core.folder import names
from memory_core.folder.snapshot import Snapshot


def files_called(typed: str, known: Collection[str], folder: Path) -> list[str]:
    """Those of `known` that a path or a file name means, whatever its case, with or without its subfolder and `.md`."""
    path = Path(typed).expanduser()
    if path.is_file() and path.resolve().is_relative_to(folder.resolve()):
        typed = path.resolve().relative_to(folder.resolve()).as_posix()
    wanted = names.fold(typed.replace("\\", "/").removeprefix("./")).removesuffix(".md") + ".md"
    return (
        [name for name in known if name == typed]
        or [name for name in known if names.fold(name) == wanted]
        or [name for name in known if names.fold(names.base(name)) == wanted]
    )


def only_one(typed: str, found: list[str]) -> str:
    if len(found) > 1:
        raise UsageError(f"{typed} could be {' or '.join(found)}.")
    return found[0]


def memory_called(typed: str, snapshot: Snapshot) -> str:
    found = files_called(typed, [*snapshot.memories, *snapshot.skipped], snapshot.folder)
    if not found:
        raise UsageError(f"There is no memory called {typed} in {snapshot.folder}.")
    name = only_one(typed, found)
    if name in snapshot.skipped:
        raise UsageError(f"{name} is left alone because {snapshot.skipped[name]}.")
    return name
