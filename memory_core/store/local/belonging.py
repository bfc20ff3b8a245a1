"""Which project and repository each memory folder belongs to, so that we know it again after a move."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import AwareDatetime

from memory_core.base import failures, state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.claude.identity import Identity

_NAME = "belonging.json"


class Belonging(Stored):
    folder: Path | None = None
    project: Path | None = None
    repository: Identity | None = None
    seen_at: AwareDatetime | None = None
    # Folders that are not to be offered here: they have been, or they are those of another clone.
    passed_over: frozenset[Path] = frozenset()
    # The folder that `move` took this one's memory to.
    moved_to: Path | None = None
    # The latest transcript that we saw of the project's conversations.
    transcript: Path | None = None
    # When we found Claude Code's directory for the project gone, and whether the user has been asked about that.
    gone_at: AwareDatetime | None = None
    is_asked: bool = False


def of(folder: Path) -> Record[Belonging]:
    return Record(state.of_folder(folder, _NAME), Belonging)


def kin(folders: Iterable[Path]) -> set[Path]:
    """These folders, and all that `move` has copied them from or to, by any number of moves. All are resolved."""
    moves = [{folder.resolve(), each.moved_to.resolve()} for folder, each in every().items() if each.moved_to]
    found = {folder.resolve() for folder in folders}
    while more := {folder for move in moves if move & found for folder in move} - found:
        found |= more
    return found


def every() -> dict[Path, Belonging]:
    """By folder. A record that cannot be read hides no other."""
    found = {}
    for path in sorted(state.directory().glob(f"folders/*/{_NAME}")):
        with failures.going_on("A folder's project is not known"):
            belonging = Record(path, Belonging).load()
            if belonging.folder:
                found[belonging.folder] = belonging
    return found
