"""Every file that we store. `doctor` reads each one, and `forget` scrubs each that can hold words.

A new file needs a row here, and one in docs/storage.md. Locks and empty marks hold nothing, and need neither.
Nor does `last-seen/`, in our state for a folder: it is a cache that holds only what the folder itself holds.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from memory_core.base import damage, state
from memory_core.folder.names import BACKUP

# The folder's `.dream-backup/`, our state for that folder, our state for the whole machine, and the log's directory.
Place = Literal["store", "folder", "machine", "log"]


class StoredFile(NamedTuple):
    place: Place
    pattern: str
    # Its model, under `memory_core`; or `zip` or `text`. By name, since some models live in the layers above.
    format: str
    # What the user has lost if it is damaged.
    loss: str
    holds_words: bool = False
    # Whether it stays when its project has gone. All else in our state for a folder is a record of what went on there.
    outlasts_project: bool = False


_RUN = "[0-9]*"

FILES = (
    StoredFile("store", f"{_RUN}/run.json", "changes.runs:Run", "That change cannot be shown or undone.", True),
    StoredFile("store", f"{_RUN}/files.zip", "zip", "That change has no diff and cannot be undone.", True),
    StoredFile("store", f"{_RUN}/DREAM.md", "text", "It only repeats run.json, so nothing is lost.", True),
    StoredFile("store", "archive/*.zip", "zip", "That memory cannot be restored from the archive.", True),
    StoredFile(
        "folder",
        "archive/*.zip",
        "zip",
        "That memory cannot be restored from the archive.",
        True,
        outlasts_project=True,
    ),
    StoredFile(
        "store", "inbox.json", "store.waiting.inbox:Inbox", "Some held changes may be missing from review.", True
    ),
    StoredFile(
        "store", "vetoes.json", "changes.vetoes:Vetoes", "What you rejected or had forgotten could come back.", True
    ),
    StoredFile("store", "ancestry.json", "store.travel.ancestry:Ancestry", "The next import may hold more for review."),
    # A journal lives in `pending-*/`, which every job clears first. Only one that is set aside is ever here.
    StoredFile(
        "store", "journal.json", "store.commit.journal:Journal", "The change that it was for has been cleared up.", True
    ),
    StoredFile(
        "folder",
        "queue.json",
        "store.waiting.queue_file:Queued",
        "Some turns may not have been saved.",
        True,
        outlasts_project=True,
    ),
    StoredFile(
        "folder",
        "switch.json",
        "store.local.switch:Switch",
        "Type `/memory-fork on` or `off` again.",
        outlasts_project=True,
    ),
    StoredFile("folder", "preview.json", "store.waiting.preview:Preview", "The last preview must be made again.", True),
    StoredFile(
        "folder", "quiet.json", "store.runs.quiet:QuietRuns", "The log lacks the runs that wrote nothing.", True
    ),
    StoredFile("folder", "news.json", "store.local.news:News", "Open conversations may have missed a change.", True),
    StoredFile("folder", "anchors.json", "code.anchors:Anchors", "Dreams will check the memories afresh.", True),
    StoredFile("folder", "watch.json", "store.local.seen:Seen", "Dreams will read the folder afresh.", True),
    StoredFile("folder", "learnt.json", "store.local.learnt:Learnt", "A dream may read old conversations again."),
    StoredFile(
        "folder",
        "activity.json",
        "store.local.activity:Activity",
        "Turns and reads are counted afresh, and what you hid from the band may show again.",
        True,
    ),
    StoredFile(
        "folder",
        "belonging.json",
        "store.local.belonging:Belonging",
        "The next conversation here writes it anew.",
        outlasts_project=True,
    ),
    StoredFile(
        "folder",
        "rules.json",
        "rules.book:Book",
        "This folder's rules are off until you add them again.",
        True,
        outlasts_project=True,
    ),
    StoredFile(
        "machine", "rules-everywhere.json", "rules.everywhere:Everywhere", "Promoted rules hold only in their projects."
    ),
    StoredFile(
        "machine",
        "imported-preferences.json",
        "store.travel.preferences:ImportedPreferences",
        "Import the zip again to be offered its preferences.",
        True,
    ),
    StoredFile("machine", "spending.json", "llm.spending:Spending", "The count of tokens starts again from zero."),
    StoredFile("machine", "machine.json", "base.machine:Machine", "It is written anew."),
    StoredFile("machine", "reported.json", "claude.reported:Reported", "The next conversation writes it anew."),
    StoredFile(
        "machine",
        "conversations/*-turns.json",
        "claude.noted:Noted",
        "A dream may hear a prompt that you rewound, and that conversation counts as having read outside text.",
        True,
    ),
    StoredFile("log", "dream-pass.log*", "text", "Nothing depends on it.", True),
)


class Found(NamedTuple):
    path: Path
    # None for a file of no known kind, such as a sync tool's conflicted copy or a write that was cut short.
    kind: StoredFile | None

    @property
    def is_set_aside(self) -> bool:
        return damage.is_set_aside(self.path)


def outlasts_project(name: str) -> bool:
    """Of a file or a directory in our state for a folder."""
    return any(kind.outlasts_project and kind.pattern.partition("/")[0] == name for kind in FILES)


def of_folder(folder: Path) -> Iterator[Found]:
    """Not the JavaScript mod's backups, nor a commit in progress."""
    store = folder / BACKUP
    paths = []
    for entry in sorted(store.glob("*")):
        if entry.name.startswith(("pending", "still-open")) or entry.name == ".gitignore" or _is_legacy(entry):
            continue
        paths += [entry, *sorted(entry.glob("*"))]
    yield from _found("store", store, paths)
    own_state = state.of_folder(folder, "")
    yield from _found("folder", own_state, sorted([*own_state.glob("*"), *own_state.glob("archive/[!.]*")]))


def of_machine() -> Iterator[Found]:
    top, logs = state.directory(), state.log_file().parent
    yield from _found("machine", top, sorted([*top.glob("*"), *top.glob("conversations/*")]))
    yield from _found("log", logs, sorted(logs.glob("*")))


def _found(place: Place, top: Path, paths: list[Path]) -> Iterator[Found]:
    kinds = [kind for kind in FILES if kind.place == place]
    for path in paths:
        if path.suffix != ".lock" and path.is_file() and not path.is_symlink():
            name = path.with_name(damage.original_name(path)).relative_to(top).as_posix()
            yield Found(path, next((kind for kind in kinds if fnmatchcase(name, kind.pattern)), None))


def _is_legacy(entry: Path) -> bool:
    is_ours = any(entry.glob("run.json*")) or any(entry.glob("files.zip*"))
    return entry.name[0].isdigit() and entry.is_dir() and not is_ours
