"""The relay's part in showing memories: the files and errors to look out for, and the answer about one of them.

Every turn ends here, so the work is imported only once it is clear that the table is out of date.
"""

import os
from functools import partial
from pathlib import Path

from memory_core.base import failures
from memory_core.base.text import digest
from memory_core.claude import locate
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Erred, Opened
from memory_core.relay.messages import Anchored, Shown
from memory_core.relay.wire import Wire

# A commit or a change of branch writes one of these. The last is that of git's newer store of branches.
_SHOWING_THE_COMMIT = ("HEAD", "logs/HEAD", "reftable/tables.list")


def table(workspace: Workspace, held: str | None = None) -> list[Anchored]:
    """Nothing if the one that the relay holds, whose basis is `held`, is still right."""
    top = locate.checkout(workspace.project) if workspace.project and _is_on(workspace) else None
    basis = _basis(workspace, top) if _is_on(workspace) else ""
    if basis == held:
        return []
    if basis and workspace.folder.is_dir():
        from memory_core.actions import showing

        with failures.going_on("No memory comes with its file"):
            found = showing.occasions(workspace) if top else showing.Occasions()
            files = Anchored(top=str(top or ""), opening=found.opening, changing=dict(found.changing), basis=basis)
            return [files.but(errors=showing.words_of_errors(workspace))]
    return [Anchored(basis=basis)]


def answer(workspace: Workspace, event: Opened | Erred, wire: Wire) -> Shown:
    from memory_core.actions import showing

    if not _is_on(workspace):
        return Shown()
    occurrences = partial(wire.occurrences, event.agent)
    if isinstance(event, Erred):
        found = showing.with_error(workspace, event.call.outcome, event.call.output, occurrences)
    else:
        found = showing.with_file(workspace, event.cwd / os.path.expanduser(event.path), event.change, occurrences)
    return Shown(texts=found.texts, has_room=found.has_room)


def _is_on(workspace: Workspace) -> bool:
    return workspace.options.show_memories and not workspace.location.off


def _basis(workspace: Workspace, top: Path | None) -> str:
    """It changes with the memories, with what models have declared them to be, and with the commit."""
    from memory_core.store.commit.last_seen import LastSeen
    from memory_core.store.local import seen

    watched = [seen.of(workspace.folder).path]
    if top:
        watched += [locate.git_directory(top) / name for name in _SHOWING_THE_COMMIT]
    return digest(repr([LastSeen.digest_of(workspace.folder), *map(_stamp, watched)]))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
