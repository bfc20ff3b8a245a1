"""A run's directory: `run.json`, `DREAM.md`, and `files.zip` with each file before and after."""

import io
import struct
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast, get_args

from memory_core.base import damage, limits
from memory_core.base.damage import DamagedError
from memory_core.base.errors import FolderError
from memory_core.base.files import PRIVATE_FILE, patiently
from memory_core.base.text import encode, one_line, printable
from memory_core.changes.runs import Draft, Run, RunKind, Texts
from memory_core.folder.snapshot import Snapshot

RECORD = "run.json"
SUMMARY = "DREAM.md"
# One zip, because Claude's Grep and Glob would find loose copies and read stale facts from them.
COPIES = "files.zip"

# A garbled byte can also read as encryption, an unknown compression, or an offset before the start of the file.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, RuntimeError, OverflowError, OSError)


def contents(draft: Draft, run: Run, snapshot: Snapshot) -> dict[str, bytes]:
    return {COPIES: zipped(_members(draft, snapshot)), **described(run)}


def described(run: Run) -> dict[str, bytes]:
    rows = [f"- {changed.action} `{changed.file}`: {changed.why}".removesuffix(": ") for changed in run.files]
    rows += [f"- {outcome}: {notice.what}" for outcome, notice in run.notices]
    summary = "\n".join([f"# {run.kind.capitalize()} {run.id}", "", *(printable(one_line(row)) for row in rows), ""])
    return {RECORD: run.model_dump_json(indent=1).encode(), SUMMARY: summary.encode()}


def kind_in_summary(directory: Path) -> RunKind | None:
    """What the run was, for when its record cannot say."""
    with suppress(OSError):
        heading = (directory / SUMMARY).read_bytes()[:40].decode(errors="replace").lower()
        for kind in get_args(RunKind):
            if heading.startswith(f"# {kind} "):
                return cast(RunKind, kind)
    return None


def zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    # Left to itself, zipfile takes the date from SOURCE_DATE_EPOCH or the clock, and fails on one before 1980.
    date = max(time.localtime()[:6], (1980, 1, 1, 0, 0, 0))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members:
            member = zipfile.ZipInfo(name, date)
            member.external_attr = PRIVATE_FILE << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """A zip of ours. Damage can show at any read, and in many ways; each becomes a `DamagedError`."""
    with patiently(lambda: path.open("rb")) as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except _ZIP_FAULTS:
            raise DamagedError(f"{path} is damaged.") from None


def unzipped(path: Path) -> dict[str, bytes]:
    """Every member. A damaged zip is set aside."""
    try:
        with opened(path) as archive:
            return {member: archive.read(member) for member in archive.namelist()}
    except DamagedError:
        raise DamagedError(damage.sentence(path, damage.set_aside(path))) from None


def texts(directory: Path, run: Run) -> Texts:
    """Each touched file's text before and after the run."""
    path = directory / COPIES
    wanted = [f"{side}/{changed.file}" for changed in run.files for side in ("before", "after")]
    try:
        with opened(path) as archive:
            found = {member: archive.read(member).decode() for member in set(archive.namelist()).intersection(wanted)}
    except FileNotFoundError:
        if damage.aside(path).exists():
            raise DamagedError(damage.sentence(path, damage.aside(path))) from None
        raise FolderError(f"The copies from {run.id} have been pruned, or have not been synced.") from None
    except DamagedError:
        raise DamagedError(damage.sentence(path, damage.set_aside(path))) from None
    # What was forgotten is named in that run's record, and has no copy.
    for changed in run.files if run.kind != "forget" else ():
        # Without this, a garbled name would read as a file that the run created, and undo would delete it.
        if changed.mtime_ns is not None and f"before/{changed.file}" not in found:
            raise DamagedError(f"{path} lacks the copy of {changed.file} that {RECORD} names, so one is damaged.")
    return {each.file: (found.get(f"before/{each.file}"), found.get(f"after/{each.file}")) for each in run.files}


def _members(draft: Draft, snapshot: Snapshot) -> Iterator[tuple[str, bytes]]:
    is_whole = draft.run.is_dream
    for note in snapshot.notes.values() if is_whole else (write.before for write in draft.writes if write.before):
        yield f"before/{note.name}", encode(note.saved)
    for name in sorted(snapshot.others) if is_whole else ():
        path = snapshot.folder / name
        with suppress(OSError):  # We never change these, so one that cannot be copied is at no risk.
            if (
                name.isprintable()
                and path.is_file()
                and not path.is_symlink()
                and path.stat().st_size <= limits.FILE_BYTES
            ):
                yield f"before/{name}", path.read_bytes()
    for write in draft.writes:
        if write.note:
            yield f"after/{write.name}", encode(write.note.saved)
