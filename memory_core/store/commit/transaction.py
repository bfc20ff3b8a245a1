"""Changing several files as one, beside editors that know nothing of our locks.

Invariants:
- No file in the folder is ever overwritten or deleted. It is renamed aside into `pending/`, and its
  bytes are compared there, where no new save can reach it. Its successor is linked in, which fails
  if someone has taken the name meanwhile.
- `pending/journal.json` exists before the first such rename and until the last copy is dealt with.
- Renaming `pending/run` into the history is the commit. With `run` still there, recovery rolls
  back; without it, recovery only clears up. Every step of either may be repeated.
- A copy set aside is dropped only if it holds bytes that we know. Any other is put in the folder. One that another
  program still has open waits in `still-open/` until it is closed, so that a late write is kept too.
- The personal file may be on another disk, so it is replaced in place, last, and its old text is in the journal.

Each machine has a `pending/` of its own, `pending-<its number>/`, so that none takes a synced copy for a crash.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from memory_core.base import damage, log, machine, notices
from memory_core.base.damage import DamagedError
from memory_core.base.files import PRIVATE_FILE, may_be_in_use
from memory_core.base.records import parse
from memory_core.base.text import encode, plain, saved_like
from memory_core.changes.runs import PersonalWrite, Write
from memory_core.folder.index import merge
from memory_core.folder.names import INDEX
from memory_core.store.commit import journal as journals
from memory_core.store.commit import open_files
from memory_core.store.commit.disk import Disk
from memory_core.store.commit.journal import JOURNAL, Journal, Step, fingerprint
from memory_core.store.commit.syncing import STILL_OPEN


class RaceError(Exception):
    """Someone else saved one of the files while we were at work. It has been rolled back."""


class StuckError(Exception):
    """A file could not be moved, although we waited. The change has been rolled back."""

    def __init__(self, name: str, why: str) -> None:
        self.name = name
        self.why = why


class Transaction:
    def __init__(self, folder: Path, disk: Disk, pending: Path) -> None:
        self._folder = folder
        self._disk = disk
        self._pending = pending
        self._journal = self._pending / JOURNAL
        self._run = self._pending / "run"
        self._still_open = pending.with_name(f"{STILL_OPEN}-{machine.number()}")

    def apply(
        self, writes: Sequence[Write], record: Mapping[str, bytes], destination: Path, personal: PersonalWrite | None
    ) -> None:
        """Make the writes and file `record` at `destination`, or do neither."""
        ordered = sorted(writes, key=lambda write: journals.turn(write.name, *write.texts))
        try:
            journal = self._prepare(ordered, record, personal)
            for number, step in enumerate(journal.steps):
                self._advance(number, step)
            # A handle opened before the rename writes into the copy set aside.
            for number, step in enumerate(journal.steps):
                self._verify(number, step)
            if personal and not self._replace(personal.path, personal.before, personal.after):
                raise RaceError(personal.path.name)
            self._disk.sync(self._folder)
            self._disk.move(self._run, destination)
        finally:
            try:
                self.recover()
            except OSError as error:
                log.error("Clearing up is left to the next run", error)

    def recover(self) -> None:
        """Finish whatever a run left in `pending/`, be it this one or one that was killed."""
        if not self._pending.exists():
            return
        if journal := self._read_journal():
            is_committed = not self._run.exists()
            if is_committed:
                self._clear_up(journal)
            else:
                self._roll_back(journal)
            self._disk.sync(self._folder)
            self._disk.sync(self._pending.parent)
            with suppress(FileNotFoundError):
                self._disk.remove(self._journal)
        self._disk.remove_directory(self._pending)

    def keep_late_writes(self) -> None:
        """Look again at the files that were open when we replaced them."""
        copies = sorted(path for path in self._still_open.glob("*/**/*") if path.is_file())
        still_open = open_files.among(copies)
        for copy in copies:
            holder, *parts = copy.relative_to(self._still_open).parts
            name = "/".join(parts) + ".md"
            self._rescue(copy, holder.partition("-")[0], name)
            if copy not in still_open or not copy.exists():
                self._disk.remove_directory(self._still_open / holder)
        if self._still_open.exists() and not any(path.is_file() for path in self._still_open.rglob("*")):
            self._disk.remove_directory(self._still_open)

    def let_go_of_open_files(self) -> None:
        """They are copies too, which `forget` must not leave."""
        self.keep_late_writes()
        if self._still_open.exists():
            self._disk.remove_directory(self._still_open)

    def _clear_up(self, journal: Journal) -> None:
        steps = {self._copy("old", number): step for number, step in enumerate(journal.steps)}
        still_open = open_files.among([copy for copy in steps if copy.exists()])
        for copy, step in steps.items():
            self._rescue(copy, step.before, step.name)
            if copy in still_open and copy.exists():
                # Without `.md`, so that Claude's searches for memories pass it by.
                kept = self._still_open / f"{step.before}-{copy.stat().st_ino}" / step.name[: -len(".md")]
                self._disk.make_private_directory(kept.parent)
                self._disk.move(copy, kept)

    def _roll_back(self, journal: Journal) -> None:
        # A journal that was copied here, with a repository for instance, must not lead to a write outside the folder.
        if journal.personal and journal.inode == self._pending.stat().st_ino:
            self._replace(journal.personal.path, journal.personal.after, journal.personal.before)
        for number, step in reversed(list(enumerate(journal.steps))):
            self._retreat(number, step, journal)

    def _replace(self, path: Path, old: str, new: str) -> bool:
        """False if the file does not hold `old`. It may be a link into a repository of dotfiles, and stays one."""
        real = path.resolve()
        part = real.with_name(f".{real.name}.part")
        mode = real.stat().st_mode & 0o7777 if real.exists() else None
        self._disk.make_directory(real.parent)
        part.unlink(missing_ok=True)
        try:
            self._disk.create(part, encode(new), mode)
            if (self._disk.read(real) or b"") != encode(old):
                return False
            if new or path.is_symlink():
                self._disk.move(part, real)
            else:
                self._disk.remove(real)
            return True
        finally:
            part.unlink(missing_ok=True)

    def _read_journal(self) -> Journal | None:
        data = self._disk.read(self._journal)
        if data is None and not (self._run.exists() and any(self._pending.glob("old-*"))):
            return None  # Nothing had been moved yet, or all has been dealt with.
        try:
            return parse(Journal, data or b"", self._journal)
        except DamagedError:
            kept = damage.keep_copy(self._pending.parent / JOURNAL, data or b"")
        if journal := journals.rebuilt(self._run):
            return journal
        self._return_nameless_copies(kept)
        return None

    def _return_nameless_copies(self, kept: Path) -> None:
        """Nothing says what the copies were called. Each whose bytes are nowhere else goes into the folder."""
        known = {self._holds(path) for path in self._folder.rglob("*.md")}
        if not self._run.exists():
            known |= journals.in_last_backup(self._pending.parent)
        for copy in sorted(self._pending.iterdir()):
            if copy.name.startswith(("old-", "withdrawn-", "rival-")) and self._holds(copy) not in known:
                name = f"recovered-{(self._holds(copy) or '')[:8]}.md"
                self._put_back(copy, name)
                damage.tell(f"A file that was named in {kept.name} is now {self._folder / name}. Please rename it.")

    def _prepare(self, writes: Sequence[Write], record: Mapping[str, bytes], personal: PersonalWrite | None) -> Journal:
        self._disk.make_private_directory(self._run)
        for name, data in record.items():
            self._disk.create(self._run / name, data, PRIVATE_FILE)
        steps = []
        for number, write in enumerate(writes):
            before, after = (None if text is None else encode(text) for text in write.texts)
            steps.append(Step(name=write.name, before=fingerprint(before), after=fingerprint(after)))
            if after is not None:
                self._disk.create(self._copy("new", number), after, write.mode, write.mtime_ns)
        index_after = next((write.after or "" for write in writes if write.name == INDEX), "")
        journal = Journal(
            steps=tuple(steps), personal=personal, index_after=index_after, inode=self._pending.stat().st_ino
        )
        self._disk.create(self._pending / "journal.part", journal.model_dump_json().encode())
        self._disk.move(self._pending / "journal.part", self._journal)
        self._disk.sync(self._pending)
        return journal

    def _advance(self, number: int, step: Step) -> None:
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
        except OSError as error:
            if may_be_in_use(error):
                raise StuckError(step.name, _why_stuck(error)) from error
            raise

    def _verify(self, number: int, step: Step) -> None:
        if step.before and self._holds(self._copy("old", number)) != step.before:
            raise RaceError(step.name)

    def _rescue(self, copy: Path, expected: str | None, name: str) -> None:
        if self._holds(copy) not in {None, expected}:
            self._put_back(copy, name)

    def _retreat(self, number: int, step: Step, journal: Journal) -> None:
        path, old, withdrawn = (
            self._folder / step.name,
            self._copy("old", number),
            self._copy("withdrawn", number),
        )
        # An earlier recovery may have withdrawn someone's save and been killed before it could look.
        self._rescue(withdrawn, step.after, step.name)
        # A file that we never moved is not read, since another program may have it open.
        if step.after and (old.exists() or not step.before) and self._holds(path) == step.after:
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
            notices.tell(f"Another program wrote to {name} while we changed it. The other text is in {target.name}.")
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
        return fingerprint(self._disk.read(path))

    def _copy(self, role: str, number: int) -> Path:
        return self._pending / f"{role}-{number}"


def _why_stuck(error: OSError) -> str:
    if os.name == "nt" or not isinstance(error, PermissionError):
        return "another program has it open"
    return "it is write-protected, or its folder is"


def _united(own: bytes, rivals: Sequence[bytes], ours: str) -> bytes:
    saved, *others = (data.decode(errors="surrogateescape") for data in [own, *rivals])
    text = plain(saved)
    written = merge.keys(merge.family({INDEX: plain(ours)}))
    for other in others:
        sides = merge.family({INDEX: text}), merge.family({INDEX: plain(other)})
        text = merge.Merge(written, *sides, may_go=lambda *_: False).result().texts[INDEX] or ""
    return saved_like(saved, text).encode(errors="surrogateescape")
