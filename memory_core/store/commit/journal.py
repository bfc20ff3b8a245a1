"""What a commit is about to do, written down first. And what can stand in for that, should it be damaged."""

import hashlib
from contextlib import suppress
from pathlib import Path

from memory_core.base.errors import FolderError
from memory_core.base.records import parse
from memory_core.base.text import encode
from memory_core.base.values import Stored, Value
from memory_core.changes.runs import PersonalWrite, Run
from memory_core.folder.names import INDEX
from memory_core.store.runs import backup

JOURNAL = "journal.json"


class Step(Value):
    name: str
    # Fingerprints. None is absence.
    before: str | None
    after: str | None


class Journal(Stored):
    steps: tuple[Step, ...]
    personal: PersonalWrite | None = None
    # To tell our lines from someone else's, should they save over the index that we wrote.
    index_after: str = ""
    # Of the directory that it was written in. A sync tool's copy of that directory has another.
    inode: int = 0


def turn(name: str, before: str | None, after: str | None) -> int:
    """Creates, rewrites, the index, deletes: at no moment does an entry lead nowhere."""
    if after is None:
        return 3
    if name == INDEX:
        return 2
    return 0 if before is None else 1


def fingerprint(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def read(pending: Path) -> Journal | None:
    """None if there is none that can be read."""
    with suppress(OSError, FolderError):
        return parse(Journal, (pending / JOURNAL).read_bytes(), pending / JOURNAL)
    return None


def rebuilt(run_directory: Path) -> Journal | None:
    """A run's record and copies, which are written before the journal, hold all that it does."""
    record = run_directory / backup.RECORD
    try:
        texts = backup.texts(run_directory, parse(Run, record.read_bytes(), record))
    except (OSError, FolderError):
        return None
    steps = []
    for name in sorted(texts, key=lambda name: turn(name, *texts[name])):
        before, after = (None if text is None else encode(text) for text in texts[name])
        steps.append(Step(name=name, before=fingerprint(before), after=fingerprint(after)))
    _, index_after = texts.get(INDEX, (None, None))
    return Journal(steps=tuple(steps), index_after=index_after or "")


def in_last_backup(directory: Path) -> set[str | None]:
    """The fingerprints of the copies that the newest run keeps."""
    with suppress(OSError, FolderError, ValueError):
        return set(map(fingerprint, backup.unzipped(max(directory.glob(f"[0-9]*/{backup.COPIES}"))).values()))
    return set()
