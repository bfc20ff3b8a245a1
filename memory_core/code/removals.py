"""Finding the commit that removed a name from the code."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from memory_core.base.secrets import Masked, mask
from memory_core.base.text import one_line
from memory_core.base.values import Value
from memory_core.claude import git
from memory_core.code import source
from memory_core.code.checkout import Checkout

_OLD_FILES_READ = 4_000
_MOVES_FOLLOWED = 4
_AT_ONCE = 200


class Removal(Value):
    commit: str
    subject: Masked
    # The file that declared it.
    path: str = ""

    def __str__(self) -> str:
        return f'{self.commit[:7]} "{one_line(mask(self.subject), 100)}"'


def of_names(checkout: Checkout, wanted: Mapping[str, Collection[str]]) -> dict[tuple[str, str], Removal]:
    """`wanted` has, for each commit, names that the code lacks now. Returns those that it declared then, by both.

    Only the files that differ from today's are read, and each version of one only once.
    """
    versions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for commit, changed in _changed_since(checkout, wanted):
        for path, blob in changed.items():
            if blob in versions or len(versions) < _OLD_FILES_READ:
                versions[blob].append((commit, path))
    every_name = {name.encode() for names in wanted.values() for name in names}
    declared: dict[tuple[str, str], str] = {}
    blobs = list(versions)
    for start in range(0, len(blobs), _AT_ONCE):
        some = blobs[start : start + _AT_ONCE]
        for blob, data in zip(some, git.blobs(checkout.top, some), strict=True):
            names = [
                name.decode() for name in source.among(data, every_name) if source.role_of(name, data) == "declares"
            ]
            for commit, path in versions[blob] if names else ():
                declared |= {(commit, name): path for name in names if name in wanted[commit]}
    found = {}
    known: dict[tuple[str, str], Removal | None] = {}
    for (commit, name), path in declared.items():
        if (name, path) not in known:
            known[name, path] = _removal(checkout, name, commit, path) if checkout.may_read(path) else None
        if removal := known[name, path]:
            found[commit, name] = removal
    return found


def _changed_since(checkout: Checkout, commits: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """For each commit: the source files that have changed or gone since, with the ids of their texts then.

    Each is compared with the next newer one, which is less work than comparing all of them with today.
    """
    places = {commit: place for place, (_, commit) in enumerate(checkout.dated)}
    blobs: dict[str, str] = {}
    newer = checkout.settled
    for commit in sorted(commits, key=lambda commit: places.get(commit, 0)):
        if commit == checkout.settled or not checkout.has_commit(commit, checkout.settled):
            continue
        fields = git.fields(checkout.top, "diff-tree", "-r", "--no-renames", commit, newer)
        rows = dict(zip(fields[1::2], fields[::2], strict=True))
        blobs = {path: blob for path, blob in blobs.items() if path not in rows}
        for path in checkout.unwithheld([path for path in rows if rows[path][:4] == ":100" and source.is_code(path)]):
            blobs[path] = rows[path].split()[2]
        newer = commit
        yield commit, blobs


def _removal(checkout: Checkout, name: str, since: str, path: str) -> Removal | None:
    """A search of the whole history takes seconds, so it is kept to the file, and to those that it moved on to."""
    paths, found = [path], None
    for _ in range(_MOVES_FOLLOWED):
        spec = [f":(literal){each}" for each in paths]
        span = f"{since}..{checkout.settled}"
        rows = git.fields(checkout.top, "log", "-1", f"-S{name}", "--no-renames", "--format=%H %s", span, "--", *spec)
        if not rows:
            break
        since, _, subject = rows[0].strip().partition(" ")
        found = Removal(commit=since, subject=subject, path=path)
        touched = git.fields(checkout.top, "diff-tree", "-r", "--no-commit-id", "--name-only", f"-S{name}", since)
        paths = [each for each in touched if each not in paths and source.is_code(each)][:20]
        if not paths:
            break
    return found
