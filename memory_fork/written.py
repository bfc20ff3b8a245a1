"""What Claude wrote in the memory folder during a turn, so that nothing is saved twice."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from memory_core.base.text import clip, lines
from memory_core.changes.change import Change
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.folder import frontmatter
from memory_core.store.folder import Store
from memory_core.store.queue_file import Exchange

_BYTES = 1_500
_FILE_BYTES = 700
# How far back to look for a turn whose beginning is not known.
_LONGEST_TURN = timedelta(hours=6)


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
            added = frontmatter.split(item.subject.new_text).body.strip()
            yield f"{item.subject.file} (waits for review): {clip(added, _FILE_BYTES)}"
    for run in runs_by_claude(workspace, exchanges):
        for name, (before, after) in store.history.texts_if_kept(run).items():
            old = set(lines(before or ""))
            new = [line for line in lines(frontmatter.split(after or "").body) if line not in old and line.strip()]
            yield f"{name}: {clip(''.join(new).strip(), _FILE_BYTES) or '(nothing added)'}"


def _began(exchanges: Sequence[Exchange]) -> datetime:
    return min(each.began or each.at - _LONGEST_TURN for each in exchanges)


def _sessions(workspace: Workspace, exchanges: Sequence[Exchange]) -> set[str]:
    return {said.session for each in exchanges for said in each.said} or {workspace.session}
