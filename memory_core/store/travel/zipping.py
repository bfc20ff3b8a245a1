"""The zip that `export` writes: a directory of Markdown files for each folder, and one manifest beside them."""

import os
import stat
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import Field

from memory_core.base import limits
from memory_core.base.errors import FolderError
from memory_core.base.files import PRIVATE_FILE, flush_to_disk
from memory_core.base.values import Stored, Value
from memory_core.changes.archiving import Archived
from memory_core.changes.merge.lineage import Lineage
from memory_core.claude.machine import Scope
from memory_core.folder import names
from memory_core.folder.snapshot import Note, most_bytes

MANIFEST = "dream-pass.json"
RULES = ".rules.json"
ARCHIVE = ".archive"
# As much as one folder may hold, both zipped and unzipped.
MOST_BYTES = limits.FOLDER_BYTES
MOST_FILES = 50_000
MANIFEST_BYTES = 50_000_000
TOO_LARGE = f"200 MB and {MOST_FILES:,} files in all, and 1 MB in one"

_OLDEST, _LATEST = (1980, 1, 2, 0, 0, 0), (2107, 1, 1, 0, 0, 0)


class FolderFacts(Value):
    """What the manifest says of one folder."""

    # Its directory in the zip.
    name: str
    # The project's path on that machine, also from its home if it is there, and a hash of its repository's address.
    project: str = ""
    in_home: str = ""
    origin: str = ""
    # A hash of the folder's own path there.
    place: str = ""
    # The folder's name under `projects/`.
    slug: str = ""
    agent: str = ""
    scope: Scope | None = None
    lines: dict[str, Lineage] = Field(default_factory=dict)
    forgotten: tuple[str, ...] = ()
    # Each file, and its time. A zip's own times are local, and good to two seconds.
    mtimes_ns: dict[str, int] = Field(default_factory=dict)
    # The permissions of each file, and of the folder (".") and its subfolders. Windows has none to tell of.
    modes: dict[str, int] = Field(default_factory=dict)
    directory_modes: dict[str, int] = Field(default_factory=dict)


class Preference(Value):
    """A line of the personal file, and the memory that it was promoted from, if that is in the zip."""

    words: str
    folder: str = ""
    memory: str = ""


class Manifest(Stored):
    # Whether it was made with `--all`, even if the machine had one folder.
    is_of_all: bool = False
    # The number of the machine that made it. Release 0.2.0 did not say.
    machine: str = ""
    folders: tuple[FolderFacts, ...]
    preferences: tuple[Preference, ...] = ()


@dataclass(frozen=True)
class ZippedFolder:
    about: FolderFacts
    notes: dict[str, Note]
    rules: bytes | None = None
    archived: Sequence[Archived] = ()


def write(path: Path, manifest: Manifest, folders: Sequence[ZippedFolder]) -> None:
    """Whole or not at all, and for its owner alone to read."""
    descriptor, part = tempfile.mkstemp(dir=path.parent, prefix=".dream-pass-", suffix=".part")
    try:
        with open(descriptor, "wb") as file:
            with zipfile.ZipFile(file, "w") as zipped:
                _fill(zipped, _members(manifest, folders))
            file.flush()
            flush_to_disk(file.fileno())
        os.replace(part, path)
    except OSError as error:
        raise FolderError(f"{path} could not be written ({error.strerror}), so nothing was exported.") from None
    finally:
        Path(part).unlink(missing_ok=True)


def limit_of(name: str) -> int:
    """Our own store, in a folder that was zipped by hand, holds larger files. They are not imported."""
    parts = name.split("/")
    if parts[-1] == MANIFEST or names.BACKUP in parts or ARCHIVE in parts:
        return MANIFEST_BYTES
    return most_bytes(parts[-1])


def _members(manifest: Manifest, folders: Sequence[ZippedFolder]) -> Iterator[Note]:
    def ours(name: str, text: str) -> Note:
        return Note(name, text, time.time_ns(), PRIVATE_FILE)

    yield ours(MANIFEST, manifest.model_dump_json())
    for folder in folders:
        home = folder.about.name
        yield from (replace(note, name=f"{home}/{note.name}") for note in folder.notes.values())
        if folder.rules:
            yield ours(f"{home}/{RULES}", folder.rules.decode())
        yield from (
            ours(f"{home}/{ARCHIVE}/{each.id}.json", each.model_dump_json(indent=1)) for each in folder.archived
        )


def _fill(zipped: zipfile.ZipFile, members: Iterable[Note]) -> None:
    total = 0
    for number, each in enumerate(members, 1):
        data = each.saved.encode()
        total += len(data)
        if number > MOST_FILES or total > MOST_BYTES or len(data) > limit_of(each.name):
            raise FolderError(f"That is more than `import` takes: {TOO_LARGE}. Export the projects one by one.")
        date = min(max(time.localtime(max(each.mtime_ns, 0) / 1e9)[:6], _OLDEST), _LATEST)
        member = zipfile.ZipInfo(each.name, date)
        member.external_attr = (stat.S_IFREG | (each.mode or PRIVATE_FILE) & 0o777) << 16
        zipped.writestr(member, data, zipfile.ZIP_DEFLATED)
