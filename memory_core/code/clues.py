"""Where to look first: what has changed in the code since some memories were written. It proves nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memory_core.base import log
from memory_core.base.text import within
from memory_core.claude import git
from memory_core.claude.git import GitError
from memory_core.code import source
from memory_core.code.anchors import Anchors
from memory_core.code.checkout import Checkout
from memory_core.folder.snapshot import Note

_BYTES = 2_500
_COMMITS_SEARCHED = 8


def since_written(checkout: Checkout, anchors: Anchors, notes: Sequence[Note]) -> tuple[list[str], list[str]]:
    """Rows on the files that have changed, and on each memory's words that the code has lost."""
    try:
        by_commit = _by_commit(checkout, anchors, notes)
        if not by_commit:
            return [], []
        own = {file for note in notes for file in anchors.files_of(note)}
        changed = within(_BYTES, _changed(checkout, next(iter(by_commit)), own))
        oldest = list(by_commit.items())[:_COMMITS_SEARCHED]
        return changed, within(_BYTES, (row for each in oldest for row in _lost(checkout, anchors, *each)))
    except GitError as error:
        log.warning(f"This dream is not told what has changed in the code: {error}")
        return [], []


def _by_commit(checkout: Checkout, anchors: Anchors, notes: Sequence[Note]) -> dict[str, list[Note]]:
    """By the commit at which each was last checked or written, oldest first. The newest commit is left out."""
    grouped = defaultdict(list)
    for note in notes:
        grouped[anchors.of(note).checked or anchors.of(note).written].append(note)
    commits = [commit for _, commit in reversed(checkout.dated) if commit in grouped and commit != checkout.settled]
    return {commit: grouped[commit] for commit in commits if checkout.has_commit(commit, checkout.settled)}


def _changed(checkout: Checkout, since: str, own: set[str]) -> Iterator[str]:
    """The memories' own files come first, and then the source that has changed most."""
    lines = {}
    for row in git.fields(checkout.top, "diff-tree", "-r", "--no-renames", "--numstat", since, checkout.settled):
        added, removed, path = row.split("\t", 2)
        if added.isdigit() and (path in own or (source.is_code(path) and not source.is_aside(path))):
            lines[path] = int(added), int(removed)
    present = set(checkout.files)
    for path in sorted(lines, key=lambda path: (path not in own, -sum(lines[path]), path)):
        if checkout.may_read(path):
            yield f"{path} +{lines[path][0]} -{lines[path][1]}" if path in present else f"{path} is gone"


def _lost(checkout: Checkout, anchors: Anchors, since: str, notes: Sequence[Note]) -> Iterator[str]:
    """Options, keys and fields, which nothing declares. A finding tells of each declared name that has gone."""
    missing = {}
    for note in notes:
        own = anchors.of(note)
        missing[note.name] = [name for name in own.names if name not in anchors.present and name not in own.gone]
    wanted = "\n".join(dict.fromkeys(name for names in missing.values() for name in names))
    if not wanted:
        return
    printed = git.ask(checkout.top, "grep", "-z", "-o", "-I", "-w", "-F", "-f", "-", since, given=wanted) or ""
    hits = {tuple(row.removeprefix(f"{since}:").split("\0")) for row in printed.split("\n") if row.count("\0") == 1}
    had = {name for path, name in hits if source.is_code(path) and checkout.may_read(path)}
    for file, names in missing.items():
        if lost := [name for name in names if name in had]:
            yield f"{file}: {', '.join(lost)}"
