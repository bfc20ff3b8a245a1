"""Which of Claude's calls write in the memory folder, and what they wrote, so that nothing is saved twice."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from pathlib import Path

from memory_core.base.text import clip, lines
from memory_core.changes.change import Change
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note
from memory_core.relay.jobs import ToolCall
from memory_core.store.folder import Store
from memory_core.store.waiting.queue_file import Exchange

_WRITES_TO = r"""(?:(?<![=-])>\s*["']?|\b(?:tee|rm|sed -i|Set-Content|Out-File)\b[^;&|\n]*)"""
_BYTES = 1_500
_FILE_BYTES = 700
# How far back to look for a turn whose beginning is not known.
_LONGEST_TURN = timedelta(hours=6)


def name_in(path: str, folder: Path, cwd: Path) -> str | None:
    """The file's name within the folder, if it is there, however the path is spelt."""
    given = cwd / os.path.expanduser(path)
    # The host resolves `..` by text, and the system by following links. Either may be the one that writes.
    for real in (Path(os.path.normpath(given)).resolve(), given.resolve(), given.parent.resolve() / given.name):
        if real.is_relative_to(folder.resolve()):
            return real.relative_to(folder.resolve()).as_posix()
        # Where the file system ignores case, only it can say.
        for parent in real.parents:
            if folder.is_dir() and parent.is_dir() and parent.samefile(folder):
                return real.relative_to(parent).as_posix()
    return None


def wrote_memory(calls: Sequence[ToolCall], folder: Path, cwd: Path) -> bool:
    """Whether Claude changed the folder itself in a turn."""
    spellings = {str(folder), folder.as_posix(), folder.as_posix().replace(Path.home().as_posix(), "~", 1)}
    by_shell = re.compile(f"{_WRITES_TO}(?:{'|'.join(map(re.escape, spellings))})")
    return any(
        name_in(call.path, folder, cwd) is not None if call.tool in {"Write", "Edit"} else by_shell.search(call.command)
        for call in calls
        if not call.has_failed
    )


def by_claude(workspace: Workspace, exchanges: Sequence[Exchange]) -> str:
    """The lines that it added through us, and the calls that wrote, which is all that is known of a shell's writes."""
    calls = [call for exchange in exchanges for call in exchange.writes]
    return clip("\n".join([*_added(workspace, exchanges), *calls]), _BYTES)


def runs_by_claude(workspace: Workspace, exchanges: Sequence[Exchange]) -> Iterator[Run]:
    """Those of these turns that still stand."""
    began, sessions = _began(exchanges), _sessions(workspace, exchanges)
    for past in takewhile(lambda past: past.run.at >= began, Store.of(workspace).history):
        if past.run.by_claude and past.run.session in sessions and not past.is_undone:
            yield past.run


def _added(workspace: Workspace, exchanges: Sequence[Exchange]) -> Iterator[str]:
    began, sessions = _began(exchanges), _sessions(workspace, exchanges)
    store = Store.of(workspace)
    for item in store.inbox.load().items:
        if item.by_claude and item.session in sessions and item.at >= began and isinstance(item.subject, Change):
            added = Note("", item.subject.new_text).body.strip()
            yield f"{item.subject.file} (waits for review): {clip(added, _FILE_BYTES)}"
    for run in runs_by_claude(workspace, exchanges):
        for name, (before, after) in store.history.texts_if_kept(run).items():
            old = set(lines(Note(name, before or "").text))
            new = [line for line in lines(Note(name, after or "").body) if line not in old and line.strip()]
            yield f"{name}: {clip(''.join(new).strip(), _FILE_BYTES) or '(nothing added)'}"


def _began(exchanges: Sequence[Exchange]) -> datetime:
    return min(each.began or each.at - _LONGEST_TURN for each in exchanges)


def _sessions(workspace: Workspace, exchanges: Sequence[Exchange]) -> set[str]:
    return {said.session for each in exchanges for said in each.said} or {workspace.session}
