"""What Claude wrote in the memory folder during a turn, so that nothing is saved twice."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from memory_core.base.text import clip, lines
from memory_core.changes.change import Change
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


def _added(workspace: Workspace, exchanges: Sequence[Exchange]) -> Iterator[str]:
    began = min(each.began or each.at - _LONGEST_TURN for each in exchanges)
    sessions = {said.session for each in exchanges for said in each.said} or {workspace.session}
    store = Store.of(workspace)
    for item in store.inbox.load().items:
        if item.by_claude and item.session in sessions and item.at >= began and isinstance(item.subject, Change):
            added = frontmatter.split(item.subject.new_text).body.strip()
            yield f"{item.subject.file} (waits for review): {clip(added, _FILE_BYTES)}"
    history = store.history
    for past in history:
        if past.run.at < began:
            return
        if past.run.by_claude is None or past.run.session not in sessions or past.is_undone:
            continue
        for name, (before, after) in history.texts_if_kept(past.run).items():
            old = set(lines(before or ""))
            new = [line for line in lines(frontmatter.split(after or "").body) if line not in old and line.strip()]
            yield f"{name}: {clip(''.join(new).strip(), _FILE_BYTES) or '(nothing added)'}"
