"""A run's directory: `run.json`, `DREAM.md`, and `files.zip` with each file before and after."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memory_core.base import limits
from memory_core.base.errors import FolderError
from memory_core.base.text import encode, one_line, printable
from memory_core.changes.runs import Draft, Run, Texts
from memory_core.folder.snapshot import Snapshot

RECORD = "run.json"
SUMMARY = "DREAM.md"
# One zip, because Claude's Grep and Glob would find loose copies and read stale facts from them.
COPIES = "files.zip"


def contents(draft: Draft, run: Run, snapshot: Snapshot) -> dict[str, bytes]:
    return {COPIES: zipped(_members(draft, snapshot)), **described(run)}


def described(run: Run) -> dict[str, bytes]:
    rows = [f"- {changed.action} `{changed.file}`: {changed.why}".removesuffix(": ") for changed in run.files]
    rows += [f"- {outcome}: {notice.what}" for outcome, notice in run.notices]
    summary = "\n".join([f"# {run.kind.capitalize()} {run.id}", "", *(printable(one_line(row)) for row in rows), ""])
    return {RECORD: run.model_dump_json(indent=1).encode(), SUMMARY: summary.encode()}


def zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return buffer.getvalue()


def texts(directory: Path, run: Run) -> Texts:
    """Each touched file's text before and after the run."""
    try:
        with zipfile.ZipFile(directory / COPIES) as archive:
            held = set(archive.namelist())

            def text(member: str) -> str | None:
                return archive.read(member).decode() if member in held else None

            return {
                changed.file: (text(f"before/{changed.file}"), text(f"after/{changed.file}")) for changed in run.files
            }
    except FileNotFoundError:
        raise FolderError(f"The copies from {run.id} have been pruned.") from None
    except zipfile.BadZipFile:
        raise FolderError(f"{directory / COPIES} is damaged.") from None


def _members(draft: Draft, snapshot: Snapshot) -> Iterator[tuple[str, bytes]]:
    is_whole = draft.run.is_dream
    for note in snapshot.notes.values() if is_whole else (write.before for write in draft.writes if write.before):
        yield f"before/{note.name}", encode(note.text)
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
        if write.after is not None:
            yield f"after/{write.name}", encode(write.after)
