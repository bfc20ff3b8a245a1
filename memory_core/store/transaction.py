"""Changing several files as one, beside editors that know nothing of our locks.

Invariants:
- No file in the folder is ever overwritten or deleted. It is renamed aside into `pending/`, and its
  bytes are compared there, where no new save can reach it. Its successor is linked in, which fails
  if someone has taken the name meanwhile.
- `pending/journal.json` exists before the first such rename and until the last copy is dealt with.
- Renaming `pending/run` into the history is the commit. With `run` still there, recovery rolls
  back; without it, recovery only clears up. Every step of either may be repeated.
- A copy set aside is dropped only if it holds bytes that we know. Any other is put in the folder.
"""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from memory_core.base.records import parse
from memory_core.base.text import encode, lines
from memory_core.base.values import Stored, Value
from memory_core.changes.runs import Write
from memory_core.folder import index
from memory_core.folder.names import BACKUP, INDEX
from memory_core.store.disk import Disk

log = logging.getLogger(__name__)


class RaceError(Exception):
    """Someone else saved one of the files while we were at work. It has been rolled back."""


class _Step(Value):
    name: str
    before: str | None
    after: str | None


class _Journal(Stored):
    steps: tuple[_Step, ...]
    # To tell our lines from someone else's, should they save over the index that we wrote.
    index_after: str = ""


class Transaction:
    def __init__(self, folder: Path, disk: Disk) -> None:
        self._folder = folder
        self._disk = disk
        self._pending = folder / BACKUP / "pending"
        self._journal = self._pending / "journal.json"
        self._run = self._pending / "run"

    def apply(self, writes: Sequence[Write], record: Mapping[str, bytes], destination: Path) -> None:
        """Make the writes and file `record` at `destination`, or do neither."""
        ordered = sorted(writes, key=_turn)
        try:
            journal = self._prepare(ordered, record)
            for number, step in enumerate(journal.steps):
                self._advance(number, step)
            # A handle opened before the rename writes into the copy set aside.
            for number, step in enumerate(journal.steps):
                self._verify(number, step)
            self._disk.sync(self._folder)
            self._disk.move(self._run, destination)
        finally:
            try:
                self.recover()
            except OSError:
                log.exception("Clearing up is left to the next run")

    def recover(self) -> None:
        """Finish whatever a run left in `pending/`, be it this one or one that was killed."""
        if not self._pending.exists():
            return
        if data := self._disk.read(self._journal):
            journal = parse(_Journal, data, self._journal)
            is_committed = not self._run.exists()
            for number, step in reversed(list(enumerate(journal.steps))):
                if is_committed:
                    self._rescue(self._copy("old", number), step.before, step.name)
                else:
                    self._retreat(number, step, journal)
            self._disk.sync(self._folder)
            self._disk.sync(self._pending.parent)
            self._disk.remove(self._journal)
        self._disk.remove_directory(self._pending)

    def _prepare(self, writes: Sequence[Write], record: Mapping[str, bytes]) -> _Journal:
        self._disk.make_directory(self._run)
        for name, data in record.items():
            self._disk.create(self._run / name, data)
        steps = []
        for number, write in enumerate(writes):
            before, after = (None if text is None else encode(text) for text in write.texts)
            steps.append(_Step(name=write.name, before=_hash(before), after=_hash(after)))
            if after is not None:
                mode = write.before.mode if write.before else write.mode
                self._disk.create(self._copy("new", number), after, mode, write.mtime_ns)
        index_after = next((write.after or "" for write in writes if write.name == INDEX), "")
        journal = _Journal(steps=tuple(steps), index_after=index_after)
        self._disk.create(self._pending / "journal.part", journal.model_dump_json().encode())
        self._disk.move(self._pending / "journal.part", self._journal)
        self._disk.sync(self._pending)
        return journal

    def _advance(self, number: int, step: _Step) -> None:
        path = self._folder / step.name
        try:
            if step.before:
                self._disk.move(path, self._copy("old", number))
                self._verify(number, step)
            elif not path.parent.is_dir():
                self._disk.make_directory(path.parent)
            if step.after:
                self._disk.link(self._copy("new", number), path)
        except (FileNotFoundError, FileExistsError) as error:
            raise RaceError(step.name) from error

    def _verify(self, number: int, step: _Step) -> None:
        if step.before and self._holds(self._copy("old", number)) != step.before:
            raise RaceError(step.name)

    def _rescue(self, copy: Path, expected: str | None, name: str) -> None:
        if self._holds(copy) not in {None, expected}:
            self._put_back(copy, name)

    def _retreat(self, number: int, step: _Step, journal: _Journal) -> None:
        path, old, withdrawn = (
            self._folder / step.name,
            self._copy("old", number),
            self._copy("withdrawn", number),
        )
        # An earlier recovery may have withdrawn someone's save and been killed before it could look.
        self._rescue(withdrawn, step.after, step.name)
        if step.after and self._holds(path) == step.after and (old.exists() or not step.before):
            self._disk.move(path, withdrawn)
            self._rescue(withdrawn, step.after, step.name)
        if step.name == INDEX and old.exists():
            self._put_back_index(old, journal.index_after)
        elif old.exists():
            self._put_back(old, step.name)

    def _put_back(self, copy: Path, name: str) -> None:
        """Return a copy to its name or, if other text has taken that, to a name beside it."""
        path = self._folder / name
        self._disk.make_directory(path.parent)
        for attempt in count():
            target = path.with_name(f"{path.stem}.kept-{attempt}.md") if attempt else path
            with suppress(FileExistsError):
                self._disk.link(copy, target)
            if self._holds(target) == self._holds(copy):
                break
        if attempt:
            log.warning("%s was saved by someone else during a run; the other text is in %s", name, target.name)
        self._disk.remove(copy)

    def _put_back_index(self, old: Path, ours: str) -> None:
        """Claude Code invents an index when it finds none. The owner's returns, with any new lines of that one."""
        path = self._folder / INDEX
        while True:
            own = self._disk.read(old) or b""
            copies = self._disk.list(self._pending)
            rivals = [name for name in copies if name.startswith("rival-")]
            united = _united(own, [self._disk.read(self._pending / name) or b"" for name in rivals], ours)
            present = self._disk.read(path)
            if present == united:
                break
            if present is not None:
                self._disk.move(path, self._copy("rival", len(rivals)))
                continue
            source = old if united == own else self._copy("united", sum(name.startswith("united-") for name in copies))
            if source != old:
                self._disk.create(source, united, old.stat().st_mode & 0o7777)
            with suppress(FileExistsError):
                self._disk.link(source, path)
        self._disk.remove(old)

    def _holds(self, path: Path) -> str | None:
        return _hash(self._disk.read(path))

    def _copy(self, role: str, number: int) -> Path:
        return self._pending / f"{role}-{number}"


def _turn(write: Write) -> int:
    """Creates, rewrites, the index, deletes: at no moment does an entry lead nowhere."""
    if write.after is None:
        return 3
    return 2 if write.name == INDEX else 1 if write.before else 0


def _hash(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _united(own: bytes, rivals: Sequence[bytes], ours: str) -> bytes:
    text, *others = (data.decode(errors="surrogateescape") for data in [own, *rivals])
    known = {line.strip() for line in [*lines(text), *lines(ours)]}
    new = {line.strip(): line for other in others for line in lines(other) if line.strip() not in known}
    return index.appended(text, new.values()).encode(errors="surrogateescape")
