"""Finding out why nothing happens, and what to do about it."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from importlib import metadata
from itertools import islice

from memory_core.actions import list as listing
from memory_core.actions import review, saving
from memory_core.actions.examine import examine
from memory_core.base import notices, secrets, state
from memory_core.base.errors import DreamPassError
from memory_core.base.text import count, one_line
from memory_core.base.values import now
from memory_core.claude import auto_dream
from memory_core.claude.workspace import Workspace
from memory_core.folder import loading
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import require_index
from memory_core.llm import spending
from memory_core.store import archive
from memory_core.store.commit import syncing
from memory_core.store.folder import Store
from memory_core.store.runs import backup
from memory_core.store.runs.history import Past
from memory_core.store.runs.timeline import timeline
from memory_core.store.waiting import queue

OLDEST_HOST = (2, 1, 337)
_LISTED = 10
_DEPENDENCIES = ("pydantic", "platformdirs", "psutil")

# Whether all is well, and the sentence that says so or says what to do.
Diagnosis = tuple[bool, str]


def doctor(workspace: Workspace, host_version: str = "", plan_usage: Sequence[float] = ()) -> list[Diagnosis]:
    def _saving(dreams: Workspace) -> Iterator[Diagnosis]:
        now_saving = saving.who_saves(dreams.for_saves(), plan_usage=plan_usage)
        yield now_saving.state.is_well, now_saving.sentence

    results = [_host(host_version or _installed_host()), (True, f"Python {platform.python_version()}"), _environment()]
    # The stored files come after the rest, which may set a damaged one aside.
    for look_at in (_saving, _folder, _locks, _queue, _sizes, _spending, _errors, _stored_files):
        try:
            results += look_at(workspace)
        except (DreamPassError, OSError) as error:
            results.append((False, str(error)))
    results += [(False, notice) for notice in notices.take(" ".join(sentence for _, sentence in results))]
    return list(dict.fromkeys(results))


def _installed_host() -> str:
    program = os.environ.get("CLAUDE_CODE_EXECPATH") or shutil.which("claude")
    with suppress(OSError, subprocess.SubprocessError):
        if program:
            return subprocess.run(
                [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=20
            ).stdout
    return ""


def _host(version: str) -> Diagnosis:
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", version)
    if found is None:
        return True, "Claude Code is not on PATH. The command line works without it."
    if tuple(map(int, found.groups())) < OLDEST_HOST:
        return (
            False,
            f"Claude Code {found[0]} is older than {'.'.join(map(str, OLDEST_HOST))}. Please update: `claude update`.",
        )
    return True, f"Claude Code {found[0]}"


def _environment() -> Diagnosis:
    try:
        versions = ", ".join(f"{name} {metadata.version(name)}" for name in _DEPENDENCIES)
    except metadata.PackageNotFoundError as error:
        return (
            False,
            f"The environment at {sys.prefix} lacks {error.name}. Install it there, or delete the environment.",
        )
    return True, f"Environment {sys.prefix} ({versions})"


def _folder(workspace: Workspace) -> Iterator[Diagnosis]:
    if workspace.location.off:
        yield False, f"Auto-memory is switched off ({workspace.location.off}). Switch it on with /memory."
        return
    snapshot = Store.of(workspace).read()
    if not snapshot.notes and not snapshot.skipped:
        yield True, f"Folder {workspace.folder} is empty so far. The first save starts it."
        return
    yield True, f"Folder {workspace.folder} ({count(len(snapshot.memories), 'memory', 'memories')})"
    if not os.access(workspace.folder, os.W_OK):
        yield False, "The folder is read-only. Make it writable."
    require_index(snapshot)
    if not loading.measure(snapshot.notes[INDEX].saved).fits():
        yield (
            False,
            "The index is too long for Claude Code to load whole. `/dream` or `dream-pass run` mends that.",
        )


def _locks(workspace: Workspace) -> Iterator[Diagnosis]:
    store = Store.of(workspace)
    if store.is_dreaming:
        yield True, "A dream is running. `/dream stop`, in the conversation that started it, cancels it."
    elif auto_dream.is_dreaming(workspace.folder):
        yield (
            True,
            "Claude Code's own auto-dream holds its lock. Dreams are skipped until it ends, an hour at most.",
        )
    else:
        yield True, "No lock is held."
    for pending in syncing.Unfinished.of(store.directory).foreign_commits if store.directory.is_dir() else ():
        yield not syncing.has_files_aside(store.folder, pending), syncing.about_foreign(pending)
    if waiting := review.total(workspace):
        yield True, f"{review.in_words(waiting)}: `/dream review`."


def _queue(workspace: Workspace) -> Iterator[Diagnosis]:
    turns = queue.queued(workspace.for_saves().folder)
    if not turns:
        yield True, "No turn waits to be saved."
        return
    yield True, f"{count(len(turns), 'turn waits', 'turns wait')} to be saved by the next conversation here:"
    for turn in turns[:_LISTED]:
        sentence = f'  {turn.at.astimezone():%Y-%m-%d %H:%M} "{one_line(secrets.mask(turn.typed), 80)}"'
        if turn.failure:
            sentence += f" ({count(turn.attempts, 'try', 'tries')} so far: {turn.failure.rstrip('.')})"
        yield True, sentence


def _sizes(workspace: Workspace) -> Iterator[Diagnosis]:
    for each in workspace.both():
        store = Store.of(each)
        if store.directory.is_dir():
            copies = sum(path.stat().st_size for path in store.directory.glob(f"*/{backup.COPIES}"))
            yield (
                True,
                f"The history holds {count(len(store.history.names()), 'change')}, with {_size(copies)} of backups.",
            )
        if (items := archive.paths(store)) or store.directory.is_dir():
            kept = listing.archive_in_words(listing.archived(each))
            size = _size(sum(path.stat().st_size for path in items))
            yield True, f"The archive holds {kept}, and takes {size} in {archive.home(store)}."


def _size(size: int) -> str:
    if size < 1_000_000:
        return f"{size / 1_000:,.1f} KB"
    return f"{size / 1_000_000:,.1f} MB"


def _stored_files(workspace: Workspace) -> Iterator[Diagnosis]:
    examined = examine(workspace)
    yield from ((False, fault) for fault in examined.faults)
    if not examined.faults:
        yield True, f"Read {count(examined.files, 'stored file')}, and none is damaged."


def _spending(workspace: Workspace) -> Iterator[Diagnosis]:
    cap = workspace.options.daily_tokens
    if reason := spending.pause(cap):
        yield (
            False,
            f"Automatic work is paused: {reason}. Wait, or raise dailyTokens. Typed commands still work.",
        )
    else:
        yield True, f"{spending.ledger().load().today.counted:,} of today's {cap:,} tokens are spent."


def _is_recent(past: Past) -> bool:
    return not past.is_unreadable and now() - past.run.at < timedelta(days=7)


def _errors(workspace: Workspace) -> Iterator[Diagnosis]:
    lately = [past.run for past in islice(timeline(Store.of(workspace)), 50) if _is_recent(past)]
    failed = [run for run in lately if run.status == "failed"][:3]
    for run in failed:
        is_over = any(later.kind == run.kind and later.status != "failed" and later.at > run.at for later in lately)
        advice = (
            "It has worked since." if is_over else "Try again; if it fails again, check your login and read the log."
        )
        yield is_over, f"{run.at.astimezone():%Y-%m-%d %H:%M} A {run.kind} failed ({run.note.rstrip('.')}). {advice}"
    yield True, f"{'' if failed else 'Nothing has failed lately. '}The log is {state.log_file()}"
