"""Erasing that is not done yet, as empty marks in our state. A mark's name is a run's id or a digest, and no words."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from memory_core.base import files, state
from memory_core.base.text import digest
from memory_core.changes.runs import Run

# A secret that a run took out, or what a run took out because the user asked Claude to forget it.
Kind = Literal["secret", "spoken"]


class Owed:
    def __init__(self, folder: Path, kind: Kind) -> None:
        self._directory = state.of_folder(folder, f"to-erase-{kind}")

    def add(self, marks: Iterable[str]) -> None:
        for mark in marks:
            files.make_private_directory(self._directory)
            (self._directory / mark).touch(files.PRIVATE_FILE)

    def marks(self) -> set[str]:
        try:
            return set(os.listdir(self._directory))
        except FileNotFoundError:
            return set()

    def drop(self, marks: Iterable[str]) -> None:
        for mark in marks:
            (self._directory / mark).unlink(missing_ok=True)

    def marks_of(self, run: Run) -> set[str]:
        """A change that was held is marked by its own mark, since its run is not known until it is accepted."""
        return self.marks() & {run.id, *(each.mark for each in run.marks)} if run.id and not run.undoes else set()


def offer_id(run: Run) -> str:
    """What `review` calls the question whether to erase the copies of what this run took out."""
    return f"x{digest(run.id)[:5]}"
