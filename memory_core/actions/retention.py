"""We keep no record of a conversation for longer than Claude Code keeps its transcript.

When                                     What goes
a transcript has gone, or never was      what was typed and run in that conversation. A request that waits stays
a project's whole directory has gone     all that we hold for its folder, but for the archive, the rules and
                                         waiting requests. It may have been renamed, so the user is asked, once
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memory_core.base import failures, state
from memory_core.base.values import now
from memory_core.claude import noted
from memory_core.claude.workspace import Workspace
from memory_core.rules import places
from memory_core.store import stored
from memory_core.store.commit import last_seen
from memory_core.store.local import activity, belonging
from memory_core.store.local.belonging import Belonging
from memory_core.store.runs import quiet
from memory_core.store.waiting import queue
from memory_core.store.waiting.queue_file import Exchange

# Whether the conversation with this id has no transcript.
IsGone = Callable[[str], bool]

# One file that cannot be changed must neither shield the others nor stop the conversation.
_LEFT = "A record that should have gone is left to the next start"


class LeftOver(NamedTuple):
    """What we still hold for a project whose directory has gone."""

    folder: Path
    project: Path | None
    archived: int
    rules: int
    requests: int


def note_transcript(workspace: Workspace) -> None:
    """One that we have seen, so that we know where to look for the others, and notice when all have gone."""
    record = belonging.of(workspace.folder)
    if workspace.transcript and record.load().transcript != workspace.transcript:
        record.set(folder=workspace.folder, transcript=workspace.transcript)


@contextmanager
def leaving_no_words(workspace: Workspace, ended_at: datetime) -> Iterator[None]:
    """Around the job of a turn, in a conversation that Claude Code keeps off the disk."""
    is_cancelled = True
    try:
        yield
        is_cancelled = False
    finally:
        # While the conversation goes on, another job sees to a later turn, and to one that waits out a rate limit.
        def is_done_with(exchange: Exchange) -> bool:
            is_anothers = exchange.at > ended_at or exchange.is_throttled
            return exchange.typed_in == workspace.session and (is_cancelled or not is_anothers)

        queue.keep_only_requests(workspace.folder, is_done_with)
        for each in workspace.for_dreams().both():
            _drop_records(each.folder, lambda session: session == workspace.session)


def drop_gone_conversations(workspace: Workspace) -> None:
    """Of every project, since one that has been purged may never be opened again."""
    with failures.going_on(_LEFT):
        _drop_gone_conversations(workspace, belonging.every())
        state.drop_old_conversations()


def _drop_gone_conversations(workspace: Workspace, known: dict[Path, Belonging]) -> None:
    kept = {workspace.session, *(path.stem for path in _transcripts(workspace, known))}

    def is_gone(session: str) -> bool:
        return bool(session) and session not in kept

    with failures.going_on(_LEFT):
        noted.drop_words(is_gone)
    for folder in dict.fromkeys([*(each.folder for each in workspace.for_dreams().both()), *known]):
        with failures.going_on(_LEFT):
            queue.keep_only_requests(folder, lambda each: is_gone(each.typed_in) and queue.is_abandoned(each))
            _drop_records(folder, is_gone)


def drop_gone_projects(workspace: Workspace) -> None:
    """Before we look at the folder, or its loss would be recorded as a run, with a copy of every memory."""
    for folder, known in belonging.every().items():
        with failures.going_on(_LEFT):
            if _has_gone(folder, known, workspace.session):
                _drop_project(folder, is_in_use=folder == workspace.folder)


def question() -> LeftOver | None:
    """The next project to ask about. It counts as asked."""
    for folder, known in belonging.every().items():
        if known.gone_at and not known.is_asked:
            belonging.of(folder).set(is_asked=True)
            if left := _left_over(folder, known):
                return left
    return None


def delete_left_over(folder: Path) -> None:
    """What has come since the directory went is not what the user was asked about."""
    known = belonging.of(folder).load()
    if (gone_at := known.gone_at) is None:
        return
    for path in _archived(folder, gone_at):
        path.unlink(missing_ok=True)
    if places.book(folder).exists():
        from memory_core.rules import retention

        retention.delete_rules(folder, gone_at)
    queue.drop_turns(folder, gone_at)
    if not folder.parent.exists():
        _remove_state(folder, known)


def _transcripts(workspace: Workspace, known: dict[Path, Belonging]) -> Iterator[Path]:
    """Some people have several directories for Claude Code, and our state serves them all."""
    configs = {each.transcript.parent.parent for each in known.values() if each.transcript}
    configs |= {folder.parent.parent for folder in known if folder.parent.parent.name == "projects"}
    if workspace.config:
        configs.add(workspace.config / "projects")
    for projects in configs:
        yield from projects.glob("*/*.jsonl")
    if workspace.options.transcripts_dir:
        yield from workspace.conversations()


def _drop_records(folder: Path, is_gone: IsGone) -> None:
    quiet.drop_words(folder, is_gone)
    if places.book(folder).exists():
        from memory_core.rules import retention  # Most people have no rules, and need none of what this imports.

        retention.drop_calls(folder, is_gone)


def _has_gone(folder: Path, known: Belonging, session: str) -> bool:
    directory = folder.parent
    # Without Claude Code's own directory, it may be a disk that is not mounted.
    if directory.parent.name != "projects" or not directory.parent.parent.is_dir():
        return False
    if known.transcript and known.transcript.exists():
        return False
    if directory.exists():
        # Claude Code makes it anew as it starts, before we can look.
        holds_something = any(folder.glob("*")) or any(path.stem != session for path in directory.glob("*.jsonl"))
        return known.transcript is not None and not holds_something
    own = state.of_folder(folder, "")
    # A project that keeps nothing never had a directory.
    if known.transcript or any(own.glob(f"{last_seen.DIRECTORY}/*.gz")):
        return True
    return known.gone_at is None and ((own / "archive").exists() or places.book(folder).exists())


def _drop_project(folder: Path, *, is_in_use: bool) -> None:
    sessions = activity.of(folder).load().sessions
    noted.drop_words(lambda session: session in sessions)
    queue.keep_only_requests(folder, lambda _: True)
    _drop_records(folder, lambda _: True)
    for path in state.of_folder(folder, "").iterdir():
        if stored.outlasts_project(path.name) or path.suffix == ".lock":
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    belonging.of(folder).set(transcript=None, gone_at=now(), is_asked=False)
    known = belonging.of(folder).load()
    if not is_in_use and not _left_over(folder, known):
        _remove_state(folder, known)


def _left_over(folder: Path, known: Belonging) -> LeftOver | None:
    if (gone_at := known.gone_at) is None:
        return None
    rules = 0
    if places.book(folder).exists():
        from memory_core.rules import retention

        rules = retention.count_rules(folder, gone_at)
    requests = sum(each.at <= gone_at for each in queue.queued(folder))
    archived = len(_archived(folder, gone_at))
    return LeftOver(folder, known.project, archived, rules, requests) if archived or rules or requests else None


def _archived(folder: Path, before: datetime) -> list[Path]:
    zips = state.of_folder(folder, "archive").glob("*.zip")
    return [path for path in zips if path.stat().st_mtime <= before.timestamp()]


def _remove_state(folder: Path, known: Belonging) -> None:
    """Saving stays off if the user switched it off, and `forget` must still find the folder that this one moved to."""
    own = state.of_folder(folder, "")
    if not known.moved_to and not (own / "switch.json").exists():
        shutil.rmtree(own)
