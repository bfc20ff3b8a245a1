"""Searching every file that we store, and rewriting those that hold something that must go."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from memory_core.base.damage import DamagedError
from memory_core.base.files import patiently, replace_file
from memory_core.base.records import lock_of
from memory_core.base.text import encode
from memory_core.store import stored
from memory_core.store.runs import backup
from memory_core.store.stored import Found


class Eraser(Protocol):
    """Each method returns what is to be left. `run_id` is that of the run in whose directory the file lies."""

    def from_json(self, value: Any) -> Any: ...

    def from_text(self, text: str) -> str:
        """The log, a summary, or JSON that is damaged."""

    def from_copy(self, name: str, text: str, run_id: str) -> str | None:
        """A file's copy in a zip. None if all of it goes."""

    def marks(self, members: Collection[str], changed: Collection[str], run_id: str) -> Iterable[str]:
        """Empty members to add to a run's zip, given those that are changed or gone."""


@dataclass
class Outcome:
    # Zips that cannot be searched, and so may still hold it.
    damaged: list[Path] = field(default_factory=list)
    # Files that could not be read or written, each with the reason.
    failed: dict[Path, str] = field(default_factory=dict)

    def add_failure(self, path: Path, error: OSError) -> None:
        self.failed[path] = error.strerror or str(error)


def everything(folders: Iterable[Path]) -> list[Found]:
    """All that can hold words, for this machine and these folders. A folder's runs are in it oldest first."""
    found = [*stored.of_machine(), *(each for folder in folders for each in stored.of_folder(folder))]
    return [each for each in found if each.kind is None or each.kind.holds_words]


def erase(eraser: Eraser, files: Iterable[Found], outcome: Outcome) -> None:
    """One that fails stops no other."""
    for found in files:
        try:
            _erase(eraser, found)
        except FileNotFoundError:
            continue
        except DamagedError:
            outcome.damaged.append(found.path)
        except OSError as error:
            outcome.add_failure(found.path, error)


def _erase(eraser: Eraser, found: Found) -> None:
    path = found.path
    if ".zip" in path.name:
        _erase_from_zip(eraser, path)
    elif found.kind and path.suffix == ".json" and path.name != backup.RECORD:
        with lock_of(path):
            _erase_from_file(eraser, path)
    else:
        _erase_from_file(eraser, path)


def _erase_from_file(eraser: Eraser, path: Path) -> None:
    text = patiently(path.read_bytes).decode(errors="replace")
    left = _left_of(eraser, text, path.name)
    if left == text:
        return
    if path.name.startswith("dream-pass.log"):
        path.write_bytes(encode(left))  # In place, since other jobs have it open.
    else:
        replace_file(path, encode(left))


def _left_of(eraser: Eraser, text: str, file_name: str) -> str:
    try:
        value = json.loads(text)
        left = eraser.from_json(value)
    except (ValueError, RecursionError):
        # In JSON that is damaged, a line break is still spelt out, and would join two words.
        spaced = text.replace("\\n", " \n") if ".json" in file_name else text
        left = eraser.from_text(spaced)
        return text if left == spaced else left
    return text if left == value else json.dumps(left, indent=1, ensure_ascii=False)


def _erase_from_zip(eraser: Eraser, path: Path) -> None:
    """A dream's backup holds the whole folder, so only one member is in memory at a time."""
    run_id = path.parent.name
    changes: dict[str, str | None] = {}
    for member, data in _members(path):
        text = data.decode(errors="surrogateescape")
        if "/" not in member and member.endswith(".json"):
            left: str | None = _left_of(eraser, text, member)
        else:
            left = eraser.from_copy(member.partition("/")[2], text, run_id)
        if left != text:
            changes[member] = left
    if not changes:
        return
    with backup.opened(path) as zipped:
        members = set(zipped.namelist())
    marks = sorted(set(eraser.marks(members, changes, run_id)) - members)
    replace_file(path, backup.zipped(_changed(_members(path), changes, marks)))


def _members(path: Path) -> Iterator[tuple[str, bytes]]:
    with backup.opened(path) as zipped:
        for member in zipped.namelist():
            yield member, zipped.read(member)


def _changed(
    members: Iterable[tuple[str, bytes]], changes: Mapping[str, str | None], marks: Iterable[str]
) -> Iterator[tuple[str, bytes]]:
    for member, data in members:
        if member not in changes:
            yield member, data
        elif (text := changes[member]) is not None:
            yield member, text.encode(errors="surrogateescape")
    for mark in marks:
        yield mark, b""
