"""Small JSON files that several processes update."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock
from pydantic import ValidationError

from memory_core.base.errors import FolderError, describe_invalid
from memory_core.base.values import Stored

T = TypeVar("T", bound=Stored)


def parse(model: type[T], data: bytes, path: Path) -> T:
    try:
        return model.model_validate_json(data)
    except ValidationError as error:
        raise FolderError(
            f"{path} is damaged, or comes from a newer dream-pass ({describe_invalid(error)}). "
            "Update the plugin, or move that file away."
        ) from None


def replace_file(path: Path, data: bytes) -> None:
    """For our own files, under a lock: readers see the old bytes or the new."""
    part = path.with_name(f"{path.name}.part")
    with part.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    part.replace(path)


@dataclass(frozen=True)
class Record(Generic[T]):
    path: Path
    model: type[T]

    def load(self) -> T:
        try:
            return parse(self.model, self.path.read_bytes(), self.path)
        except FileNotFoundError:
            return self.model()

    def update(self, change: Callable[[T], T]) -> T:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock"), timeout=30):
            old = self.load()
            new = change(old)
            if new != old:
                replace_file(self.path, new.model_dump_json(indent=1).encode())
            return new

    def set(self, **fields: object) -> T:
        return self.update(lambda value: value.model_copy(update=fields))
