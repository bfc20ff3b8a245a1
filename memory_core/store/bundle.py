"""The zip that `export` writes: a directory of Markdown files for each folder, and one manifest beside them."""

import io
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from memory_core.base import limits
from memory_core.base.errors import FolderError
from memory_core.base.text import encode
from memory_core.base.values import Stored, Value
from memory_core.changes.merge.lineage import Line
from memory_core.claude.machine import Scope
from memory_core.folder.snapshot import Note

MANIFEST = "dream-pass.json"
RULES = ".rules.json"
# As much as one folder may hold, both zipped and unzipped.
MOST_BYTES = limits.FOLDER_BYTES
MOST_FILES = 50_000
MANIFEST_BYTES = 50_000_000
TOO_LARGE = f"200 MB and {MOST_FILES:,} files in all, and 1 MB in one"

_OLDEST, _LATEST = (1980, 1, 2, 0, 0, 0), (2107, 1, 1, 0, 0, 0)


class Packed(Value):
    """What the manifest says of one folder."""

    # Its directory in the zip.
    name: str
    # The project's path on that machine, also from its home if it is there, and a hash of its repository's address.
    project: str = ""
    in_home: str = ""
    origin: str = ""
    # The folder's name under `projects/`.
    slug: str = ""
    agent: str = ""
    scope: Scope | None = None
    lines: dict[str, Line] = Field(default_factory=dict)
    forgotten: tuple[str, ...] = ()
    # Each file, and its time. A zip's own times are local, and good to two seconds.
    mtimes_ns: dict[str, int] = Field(default_factory=dict)


class Manifest(Stored):
    # Whether it was made with `--all`, even if the machine had one folder.
    is_of_all: bool = False
    folders: tuple[Packed, ...]


@dataclass(frozen=True)
class Parcel:
    about: Packed
    notes: dict[str, Note]
    rules: bytes | None = None


def zipped(parcels: Sequence[Parcel], *, is_of_all: bool) -> bytes:
    manifest = Manifest(is_of_all=is_of_all, folders=tuple(parcel.about for parcel in parcels))
    members = [(MANIFEST, manifest.model_dump_json().encode(), time.time_ns())]
    for parcel in parcels:
        members += [
            (f"{parcel.about.name}/{note.name}", encode(note.text), note.mtime_ns) for note in parcel.notes.values()
        ]
        if parcel.rules:
            members.append((f"{parcel.about.name}/{RULES}", parcel.rules, time.time_ns()))
    sizes = [len(data) for _, data, _ in members]
    if len(members) > MOST_FILES or sum(sizes) > MOST_BYTES or sizes[0] > MANIFEST_BYTES:
        raise FolderError(f"That is more than `import` takes: {TOO_LARGE}. Export the projects one by one.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data, mtime_ns in members:
            date = min(max(time.localtime(max(mtime_ns, 0) / 1e9)[:6], _OLDEST), _LATEST)
            member = zipfile.ZipInfo(name, date)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
