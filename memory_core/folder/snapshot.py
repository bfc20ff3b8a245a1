"""A memory folder as it was at one moment."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from memory_core.base import limits
from memory_core.base.errors import FolderError
from memory_core.base.patterns import regex
from memory_core.base.text import digest, is_text, one_line, plain, saved_like
from memory_core.folder import copies, frontmatter, names
from memory_core.folder.names import INDEX

_INDEX_NAME = regex(r"memory([-_.].*)?|(.*[-_])?index([-_].*)?", re.IGNORECASE)
_LISTED_LINK = regex(r"^[ \t]*(?:[-*+|]|\d+\.)[^\n\[]*\[[^\n\]]*\]\(", re.MULTILINE)
# A line of equals signs alone also underlines a heading, so all three markers must be there.
_CONFLICT = regex(
    r"^<{7}(?: [^\n]*)?\n(?:(?!<{7}|={7}$)[^\n]*\n)*+={7}\n(?:(?![<>]{7})[^\n]*\n)*+>{7}[^\n]*\n?",
    re.MULTILINE,
)
_FENCE_LINE = regex(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_ABOUT_CONFLICTS = regex(r"conflict|konflikt|conflit|конфликт|冲突|競合", re.IGNORECASE)


@dataclass(frozen=True)
class Note:
    """One Markdown file."""

    name: str
    # With its BOM and line endings, so that it encodes to the file's bytes. It is for copying, and `text` for reading.
    saved: str
    mtime_ns: int = 0
    mode: int | None = None

    @cached_property
    def text(self) -> str:
        return plain(self.saved)

    @cached_property
    def header(self) -> dict[str, str]:
        return frontmatter.read(self.text)

    @cached_property
    def digest(self) -> str:
        return digest(self.saved)

    @property
    def body(self) -> str:
        return self.text[self._body_start :]

    @cached_property
    def _body_start(self) -> int:
        """To keep the body itself would double the room that a folder takes."""
        return len(self.text) - len(frontmatter.split(self.text).body)

    @property
    def description(self) -> str:
        """The header's description, or else the first line."""
        stated = self.header.get("description")
        return one_line(stated or self.body.lstrip("# \t\n").partition("\n")[0])

    @property
    def type(self) -> str:
        """The header's type, or else the one that the name begins with."""
        if "type" in self.header:
            return self.header["type"].partition("#")[0].strip().lower()
        prefix = re.match(r"(user|feedback|project|reference)[_-]", names.base(self.name).lower())
        return prefix[1] if prefix else ""

    @property
    def is_personal(self) -> bool:
        """Whether it speaks in the user's name."""
        return self.type in {"user", "feedback"}

    @property
    def is_locked(self) -> bool:
        return frontmatter.is_true(self.header.get("locked"))

    @cached_property
    def conflicts(self) -> list[str]:
        """Each passage that git could not merge, with its markers."""
        if "<<<<<<<" not in self.text:
            return []
        found = []
        for conflict in _CONFLICT.finditer(self.text):
            before = self.text[: conflict.start()]
            is_fenced = len(_FENCE_LINE.findall(before)) % 2 == 1
            # A note about conflicts may show one as an example.
            if not (is_fenced and _ABOUT_CONFLICTS.search(before)):
                found.append(conflict[0])
        return found

    @property
    def has_conflict_markers(self) -> bool:
        return bool(self.conflicts)

    @property
    def origins(self) -> list[str]:
        """The conversations that it came from."""
        stated = f"{self.header.get('originsessionid', '')} {self.header.get('mergedsessionids', '')}"
        return re.findall(r"\w[\w-]*", stated)

    @property
    def is_index(self) -> bool:
        if self.name == INDEX or names.OVERFLOW.fullmatch(self.name):
            return True
        is_named_so = _INDEX_NAME.fullmatch(names.stem(self.name))
        return bool(is_named_so and "type" not in self.header and _LISTED_LINK.search(self.text))


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    notes: Mapping[str, Note]
    # Markdown files that we leave alone, each with the reason.
    skipped: Mapping[str, str] = field(default_factory=dict)
    # Everything that is there but is not a note, skipped files and symbolic links included.
    others: frozenset[str] = frozenset()
    # Those of the skipped files that a sync tool made.
    conflicted_copies: frozenset[str] = frozenset()
    # Paths that an index links to, which the folder lacks and the project has.
    in_project: frozenset[str] = frozenset()

    @cached_property
    def indexes(self) -> dict[str, Note]:
        return {name: note for name, note in self.notes.items() if note.is_index}

    @cached_property
    def memories(self) -> dict[str, Note]:
        return {
            name: note
            for name, note in self.notes.items()
            if name not in self.indexes and not names.is_documentation(name)
        }

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Every name that is taken, by its folded form."""
        return {names.fold(name): name for name in [*self.others, *self.notes]}

    @cached_property
    def subfolders(self) -> set[str]:
        """Those that hold a file, at any depth."""
        found = set()
        for name in [*self.others, *self.notes]:
            while name := names.directory(name):
                found.add(name)
        return found

    @property
    def digest(self) -> str:
        return digest("".join(name + note.digest for name, note in self.notes.items()))

    def text(self, name: str) -> str | None:
        return self.notes[name].text if name in self.notes else None

    def saved(self, name: str) -> str | None:
        return self.notes[name].saved if name in self.notes else None

    def with_texts(self, texts: Mapping[str, str | None]) -> "Snapshot":
        """The folder as it would be with these files written, or deleted where the text is None."""
        return self.with_saved(
            {name: None if text is None else saved_like(self.saved(name) or text, text) for name, text in texts.items()}
        )

    def with_saved(self, files: Mapping[str, str | None]) -> "Snapshot":
        """The same, for texts that bring their own BOM and line endings."""
        notes = dict(self.notes)
        for name, saved in files.items():
            if saved is None:
                notes.pop(name, None)
            elif saved != self.saved(name):
                notes[name] = Note(name, saved)
        return replace(self, notes=notes)


def take(folder: Path, earlier: Snapshot | None = None) -> Snapshot:
    """Read the folder. Notes unchanged since `earlier` are shared with it, parsed headers and all."""
    entries = _listing(folder)
    notes, skipped = {}, {}
    for name, entry in entries.items():
        if not name.lower().endswith(".md"):
            continue
        try:
            note = read_note(name, entry.path)
        except FileNotFoundError:
            continue
        except (FolderError, OSError) as error:
            skipped[name] = getattr(error, "strerror", None) or str(error)
        else:
            known = earlier.notes.get(name) if earlier else None
            notes[name] = known if known and known == note else note
    conflicted = copies.among({name: note.text for name, note in notes.items()})
    for name, original in conflicted.items():
        skipped[name] = f"it is a sync tool's conflicted copy of {original}"
        del notes[name]
    return Snapshot(folder, notes, skipped, frozenset(entries.keys() - notes.keys()), frozenset(conflicted))


def markdown_files(folder: Path) -> list[str]:
    """The names that `take` would read. No file is opened."""
    return [name for name in _listing(folder) if name.lower().endswith(".md")]


def read_note(name: str, path: Path | str) -> Note:
    """A FolderError says why the file must be left alone."""
    status = os.lstat(path)  # Not pathlib, which would double the time that a large folder takes to read.
    if not stat.S_ISREG(status.st_mode):
        raise FolderError("it is a symbolic link" if stat.S_ISLNK(status.st_mode) else "it is not a plain file")
    if not name.isprintable() and any(character < " " or "\ud800" <= character <= "\udfff" for character in name):
        raise FolderError("its name is not text")
    if status.st_size > most_bytes(name):
        raise FolderError(f"it is over {most_bytes(name) // 1_000_000} MB")
    with open(path, "rb", buffering=0) as file:
        return decoded(name, file.readall(), status.st_mtime_ns, status.st_mode & 0o7777)


def decoded(name: str, data: bytes, mtime_ns: int = 0, mode: int | None = None) -> Note:
    """Where bytes become a note. A FolderError says why they cannot."""
    try:
        saved = data.decode()
    except UnicodeDecodeError:
        raise FolderError("it is not UTF-8") from None
    if "\0" in saved:
        raise FolderError("it is not UTF-8 text")
    if not is_text(saved):
        raise FolderError("its lines end in a bare CR; save it with LF or CRLF")
    if len(data) > limits.FILE_BYTES and saved.count("\n") > limits.INDEX_FILE_LINES:
        raise FolderError(f"it has over {limits.INDEX_FILE_LINES:,} lines")
    return Note(name, saved, mtime_ns, mode)


def most_bytes(name: str) -> int:
    return limits.INDEX_FILE_BYTES if name == INDEX else limits.FILE_BYTES


def _listing(folder: Path) -> dict[str, os.DirEntry[str]]:
    entries = {}
    files = total = 0
    for name, entry in _walk(folder, "") if folder.is_dir() else ():
        # Where the file system ignores case, Claude Code loads `memory.md` as its index.
        is_the_index = name.lower() == INDEX.lower() and _is_same(entry, folder / INDEX)
        entries[INDEX if is_the_index else name] = entry
        if name.lower().endswith(".md") and not names.OVERFLOW.fullmatch(name) and not is_the_index:
            files += 1
            total += min(_size(entry), limits.FILE_BYTES)
        if files > limits.MEMORIES or len(entries) > 5 * limits.MEMORIES:
            raise FolderError(f"{folder} holds more than {limits.MEMORIES:,} memories, which is the limit.")
        if total > limits.FOLDER_BYTES:
            raise FolderError(f"{folder} holds more than 200 MB of memories, which is the limit.")
    return dict(sorted(entries.items()))


def _walk(directory: Path, prefix: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(directory) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(Path(entry.path), f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry


def _is_same(entry: os.DirEntry[str], path: Path) -> bool:
    try:
        return os.path.samestat(os.lstat(entry.path), path.lstat())
    except FileNotFoundError:
        return False


def _size(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_size
    except FileNotFoundError:  # Someone is saving it by renaming.
        return 0


def require_index(snapshot: Snapshot) -> None:
    if INDEX in snapshot.skipped:
        raise FolderError(f"{snapshot.folder / INDEX} is left alone because {snapshot.skipped[INDEX]}.")
    if INDEX not in snapshot.notes:
        other = snapshot.spellings.get(names.fold(INDEX))
        hint = f" Claude Code does not load {other}: rename it." if other else ""
        raise FolderError(f"There is no {INDEX} in {snapshot.folder}, so there is nothing to do.{hint}")
