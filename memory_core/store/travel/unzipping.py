"""Reading a zip for `import`. It is read whole and checked before anything is merged, and never extracted."""

import re
import stat
import struct
import time
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from memory_core.base import limits
from memory_core.base.errors import FolderError, UsageError, describe_invalid
from memory_core.base.files import PRIVATE_FILE, usual_mode
from memory_core.base.patterns import regex
from memory_core.base.text import one_line
from memory_core.changes.archiving import Archived
from memory_core.changes.runs import Notice
from memory_core.folder import names
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, decoded
from memory_core.store.travel import zipping
from memory_core.store.travel.zipping import MANIFEST, FolderFacts, Manifest, ZippedFolder

# A garbled byte can also read as encryption, an unknown version, or an offset before the start of the file.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, RuntimeError, OverflowError, OSError)
_DRIVE = regex(r"[A-Za-z]:")
_CONTROL = regex(r"[\x00-\x1f\ud800-\udfff]")
_IS_UTF8 = 0x800
_UNIX = 3


class _RefusedError(Exception):
    pass


@dataclass(frozen=True)
class Unzipped:
    folders: list[ZippedFolder]
    is_of_all: bool
    preferences: tuple[zipping.Preference, ...]
    # Files in it that are no memories.
    left_out: list[Notice]


def read(path: Path) -> Unzipped:
    if not path.is_file():
        raise UsageError(f"{path} is not a file.")
    try:
        members = _members(path)
        return _sorted_out(members)
    except _RefusedError as error:
        raise FolderError(f"{path} {error}. Nothing was imported.") from None


def manifest_of(path: Path) -> Manifest | None:
    """None if the file is no export, or none that we can read."""
    try:
        with zipfile.ZipFile(path) as zipped, zipped.open(MANIFEST) as file:
            return _manifest(file.read(zipping.MANIFEST_BYTES))
    except (*_ZIP_FAULTS, KeyError, _RefusedError):
        return None


def is_inside(name: str) -> bool:
    """On any platform. Windows drops the dots and spaces that end a name, so `.. ` is `..` there."""
    parts = name.replace("\\", "/").split("/")
    return bool(parts[0]) and not any(_DRIVE.match(part) or (".." in part and not part.strip(". ")) for part in parts)


@dataclass(frozen=True)
class _Member:
    data: bytes
    mtime_ns: int
    mode: int | None


def _members(path: Path) -> dict[str, _Member]:
    too_large = _RefusedError(f"is too large: the limits are {zipping.TOO_LARGE}")
    if path.stat().st_size > zipping.MOST_BYTES:
        raise too_large
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                # Reading stops at the size that a member states, so one that lies cannot fill the memory.
                listed = archive.infolist()
                if len(listed) > zipping.MOST_FILES or sum(each.file_size for each in listed) > zipping.MOST_BYTES:
                    raise too_large
                files: dict[str, zipfile.ZipInfo] = {}
                for each in listed:
                    name = _checked_name(each)
                    if each.file_size > zipping.limit_of(name):
                        raise too_large
                    if name in files:
                        raise _RefusedError(f"is damaged: it holds {one_line(name, 80)} twice")
                    if not each.filename.endswith(("/", "\\")):
                        files[name] = each
                return {name: _read(archive, each) for name, each in files.items()}
        except _ZIP_FAULTS:
            raise _RefusedError("is damaged, or is not a zip") from None


def _checked_name(member: zipfile.ZipInfo) -> str:
    name = member.orig_filename
    if not member.flag_bits & _IS_UTF8:  # The zip tools of macOS write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    if not is_inside(name) or "\0" in name:
        raise _RefusedError(f"names a path outside the folder ({one_line(name, 80)})")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise _RefusedError(f"holds a symbolic link, which could lead outside the folder ({one_line(name, 80)})")
    if member.flag_bits & 1 or member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise _RefusedError("is encrypted, or is not compressed in the ordinary way")
    # Older tools on Windows separate with backslashes.
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in {"", "."})


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> _Member:
    with archive.open(member) as file:
        data = file.read(member.file_size + 1)
    if len(data) != member.file_size:
        raise zipfile.BadZipFile
    mode = member.external_attr >> 16 if member.create_system == _UNIX else None
    return _Member(data, int(time.mktime((*member.date_time, 0, 0, -1))) * 10**9, mode or None)


def _sorted_out(members: dict[str, _Member]) -> Unzipped:
    shown = [name for name in members if not _is_hidden(name)]
    manifest, directories = _layout(members, shown)
    notes: dict[str, dict[str, Note]] = {directory: {} for directory in directories}
    left_out = []
    for path in shown:
        directory = next((each for each in directories if path.startswith(each)), None)
        if names.base(path) == MANIFEST:
            continue
        if directory is None:
            left_out.append(Notice(what=path, why="it is in none of the zip's folders"))
        elif why := _fault(path, members[path].data):
            left_out.append(Notice(what=path, why=why))
        else:
            name = path.removeprefix(directory)
            about, member = directories[directory], members[path]
            mtime_ns = min(max(about.mtimes_ns.get(name, member.mtime_ns), 0), time.time_ns())
            mode = _safe_mode(about.modes.get(name, member.mode))
            notes[directory][name] = Note(name, member.data.decode(), mtime_ns, mode)
    folders = []
    for directory, about in directories.items():
        if missing := sorted(name for name in about.mtimes_ns if directory + name not in members):
            raise _RefusedError(f"is damaged: it lacks {one_line(missing[0], 80)}, which its manifest lists")
        rules = members.get(directory + zipping.RULES)
        in_archive = f"{directory}{zipping.ARCHIVE}/"
        archived = [_archived(each.data) for path, each in members.items() if _is_json_in(in_archive, path)]
        folders.append(ZippedFolder(about, notes[directory], rules.data if rules else None, archived))
    return Unzipped(folders, manifest.is_of_all or len(folders) > 1, manifest.preferences, left_out)


def _safe_mode(stated: int | None) -> int | None:
    """A zip may close a file to others. It may not open one further than this machine would, nor close it to us."""
    return None if stated is None else stated & (usual_mode() | PRIVATE_FILE) | stat.S_IRUSR


def _is_json_in(directory: str, path: str) -> bool:
    return path.startswith(directory) and path.endswith(".json") and not names.base(path).startswith(".")


def can_hold(archived: Archived) -> bool:
    """Whether an import would take it. `restore` writes to its names."""
    data = archived.words.encode()
    are_inside = all(can_name(name) and not _is_hidden(name) for name in (archived.file, archived.index or INDEX))
    return are_inside and len(data) <= limits.FILE_BYTES and not _fault(archived.file, data)


def can_name(name: str) -> bool:
    return "\\" not in name and is_inside(name)


def _archived(data: bytes) -> Archived:
    try:
        found = Archived.model_validate_json(data)
    except ValidationError as error:
        raise _RefusedError(f"has a damaged archive, or a newer one ({describe_invalid(error)})") from None
    if not can_hold(found):
        raise _RefusedError(f"archives what is no memory, or lies outside the folder ({one_line(found.file, 80)})")
    mtime_ns = found.mtime_ns and min(max(found.mtime_ns, 0), time.time_ns())
    return found.but(mode=_safe_mode(found.mode), mtime_ns=mtime_ns)


def _is_hidden(path: str) -> bool:
    """Dot-folders, and the folders of macOS's resource forks, hold nothing that Claude Code reads."""
    return any(part.startswith((".", "__MACOSX")) for part in path.split("/"))


def _layout(members: dict[str, _Member], shown: list[str]) -> tuple[Manifest, dict[str, FolderFacts]]:
    """Each folder by its directory in the zip. The zip may have been unpacked and packed again, one level deeper."""
    by_depth = sorted(shown, key=lambda name: name.count("/"))
    if path := next((name for name in by_depth if names.base(name) == MANIFEST), None):
        manifest = _manifest(members[path].data)
        return manifest, {f"{path.removesuffix(MANIFEST)}{about.name}/": about for about in manifest.folders}
    indexes = [name for name in by_depth if names.fold(names.base(name)) == names.fold(INDEX)]
    if not indexes:
        raise _RefusedError(f"holds neither {MANIFEST} nor {INDEX}, so it is no export")
    directory = indexes[0][: -len(INDEX)]
    if not all(name.startswith(directory) for name in indexes):
        raise _RefusedError(f"holds several memory folders, and no {MANIFEST} that says whose they are")
    # A folder that was zipped by hand. Nothing says which side changed a file.
    about = FolderFacts(name="memory")
    return Manifest(folders=(about,)), {directory: about}


def _manifest(data: bytes) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise _RefusedError(f"is damaged, or comes from a newer dream-pass ({describe_invalid(error)})") from None
    if len({about.name for about in manifest.folders}) != len(manifest.folders) or not manifest.folders:
        raise _RefusedError("is damaged: its manifest names no folder, or one twice")
    for about in manifest.folders:
        parts = [about.name, *filter(None, [about.agent, about.slug])]
        paths = [
            *parts,
            *about.lines,
            *about.forgotten,
            *about.mtimes_ns,
            *about.directory_modes,
            *filter(None, [about.in_home]),
        ]
        if not all(map(is_inside, paths)) or any(re.search(r"[/\\\0]|^\.", part) for part in parts):
            raise _RefusedError("names a path outside the folder in its manifest")
    return manifest


def _fault(path: str, data: bytes) -> str | None:
    """The reasons for which a folder's own file would be left alone."""
    if not path.lower().endswith(".md"):
        return "it is not Markdown"
    if _CONTROL.search(path):
        return "its name is not text"
    try:
        decoded(path, data)
    except FolderError as error:
        return str(error)
    return None
