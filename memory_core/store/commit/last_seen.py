"""The folder as we last saw it, so that what others change in it can be recorded and taken back.

It is kept in our state, where nothing that wipes the folder reaches it: a list of the files, and one compressed copy
of each text, named by its digest. It holds only what the folder holds, and it is a cache. Without it, the next look
is a first sight, which is no run.
"""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import Field, ValidationError

from memory_core.base import files, secrets, state
from memory_core.base.errors import FolderError
from memory_core.base.text import digest, encode
from memory_core.base.values import Stored
from memory_core.changes.outside import Difference
from memory_core.folder import snapshot
from memory_core.folder.snapshot import Note, Snapshot

DIRECTORY = "last-seen"
_LISTING = "files.json"


class Stamp(NamedTuple):
    digest: str
    size: int
    mtime_ns: int
    mode: int | None
    is_index: bool
    has_secret: bool = False

    def is_of(self, note: Note) -> bool:
        return (self.digest, self.mtime_ns, self.mode) == (note.digest, note.mtime_ns, note.mode)


class Listing(Stored):
    folder: str = ""
    files: dict[str, Stamp] = Field(default_factory=dict)
    # The newest run that this takes into account.
    run: str = ""


class LastSeen:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._directory = state.of_folder(folder, DIRECTORY)
        self._path = self._directory / _LISTING
        try:
            self._listing = Listing.model_validate_json(self._path.read_bytes())
            self.at: datetime | None = datetime.fromtimestamp(self._path.stat().st_mtime, UTC)
        except (OSError, ValidationError):
            self._listing, self.at = Listing(), None

    @staticmethod
    def digest_of(folder: Path) -> str:
        """It changes whenever a look or a run finds the folder changed. Nothing is parsed for it."""
        try:
            return digest(state.of_folder(folder, DIRECTORY).joinpath(_LISTING).read_text("utf-8", "replace"))
        except OSError:
            return ""

    @property
    def run(self) -> str:
        return self._listing.run

    def changed_files(self, present: Snapshot | None = None) -> dict[str, Note | None]:
        """Each file that is not as we saw it, or None if it has gone. Only a new size or time has a file read."""
        known = self._listing.files
        found: dict[str, Note | None] = {}
        names = [*present.notes, *present.skipped] if present else snapshot.markdown_files(self._folder)
        for name in dict.fromkeys([*names, *known]):
            stamp = known.get(name)
            if present and (note := present.notes.get(name)):
                if stamp is None or not stamp.is_of(note):
                    found[name] = note
                continue
            try:
                if stamp is None or not self._is_untouched(name, stamp):
                    found[name] = snapshot.read_note(name, self._folder / name)
            except (FileNotFoundError, NotADirectoryError, FolderError):
                if stamp:
                    found[name] = None
            except OSError:  # Another program has it open, which does not say that it has changed.
                continue
        # Where case is ignored, a file that was renamed to another case still answers to its old name.
        return found | dict.fromkeys(known.keys() - set(names))

    def finds_no_change(self) -> bool:
        """A look that needs no lock, since it records nothing but its time."""
        try:
            if self.at is None or self.changed_files():
                return False
            self.take_in({}, self.run)
        except (FolderError, OSError):  # The door's own look meets the same, and deals with it.
            return False
        return True

    def differences(self, changed: Mapping[str, Note | None]) -> dict[str, Difference]:
        """Those whose text is not the same. A file whose copy we have lost is being seen for the first time."""
        found = {}
        for name, note in changed.items() if self.at else ():
            stamp = self._listing.files.get(name)
            if stamp is None:
                found[name] = Difference(None, note)
            elif (note is None or note.digest != stamp.digest) and (before := self._note(name, stamp)):
                found[name] = Difference(before, note)
        return found

    def texts_with_secrets(self, present: Snapshot | None = None) -> Iterator[str]:
        """Those of the folder that give away a random-looking value, now or when we last looked."""
        for name, stamp in self._listing.files.items():
            if stamp.has_secret and (note := self._note(name, stamp)):
                yield note.text
        yield from (note.text for note in self.changed_files(present).values() if note and _has_secret(note))

    def outline(self, differences: Mapping[str, Difference]) -> Snapshot:
        """The folder as it was, with the texts of only the indexes and these files."""
        notes = {}
        for name, stamp in self._listing.files.items():
            note = self._note(name, stamp) if stamp.is_index or name in differences else None
            notes[name] = note or Note(name, "")
        return Snapshot(self._folder, notes)

    def take_in(self, changed: Mapping[str, Note | None], run: str) -> None:
        """Remember these files as they are now."""
        if self.at and not changed:
            os.utime(self._path)
            return
        files.make_private_directory(self._directory)
        stamps = dict(self._listing.files)
        outdated = {stamps.pop(name).digest for name in changed if name in stamps}
        for name, note in changed.items():
            if note:
                data = encode(note.saved)
                facts = note.mtime_ns, note.mode, note.is_index, _has_secret(note)
                stamps[name] = Stamp(note.digest, len(data), *facts)
                if note.digest not in outdated:
                    with open(self._copy(note.digest), "wb", opener=files.open_private) as file:
                        file.write(gzip.compress(data, compresslevel=1))
        self._listing = Listing.model_construct(folder=str(self._folder.resolve()), files=stamps, run=run)
        files.replace_file(self._path, self._listing.model_dump_json().encode())
        self._drop_copies(outdated if self.at else self._every_copy())
        self.at = datetime.now(UTC)

    def drop_spare_copies(self) -> None:
        """Those that a job left behind when it was killed."""
        self._drop_copies(self._every_copy())

    def _is_untouched(self, name: str, stamp: Stamp) -> bool:
        status = os.lstat(f"{self._folder}/{name}")
        return (status.st_size, status.st_mtime_ns, status.st_mode & 0o7777) == (stamp.size, stamp.mtime_ns, stamp.mode)

    def _note(self, name: str, stamp: Stamp) -> Note | None:
        try:
            note = Note(
                name, gzip.decompress(self._copy(stamp.digest).read_bytes()).decode(), stamp.mtime_ns, stamp.mode
            )
        except (OSError, EOFError, zlib.error, ValueError):
            return None
        return note if note.digest == stamp.digest else None

    def _copy(self, text_digest: str) -> Path:
        return self._directory / f"{text_digest}.gz"

    def _every_copy(self) -> set[str]:
        return {path.stem for path in self._directory.glob("*.gz")}

    def _drop_copies(self, digests: Iterable[str]) -> None:
        for each in set(digests) - {stamp.digest for stamp in self._listing.files.values()}:
            with suppress(FileNotFoundError):
                self._copy(each).unlink()


def drop(folder: Path) -> None:
    """For a folder that is no more."""
    with suppress(FileNotFoundError):
        shutil.rmtree(state.of_folder(folder, DIRECTORY))


def _has_secret(note: Note) -> bool:
    return secrets.gives_away_a_random_one(note.text)


def every_folder() -> list[Path]:
    """Those that we have looked at on this machine."""
    found = []
    for path in sorted(state.directory().glob(f"folders/*/{DIRECTORY}/files.json")):
        with suppress(OSError, ValidationError):  # It is only a cache.
            found.append(Listing.model_validate_json(path.read_bytes()).folder)
    return [Path(folder) for folder in found if folder]
