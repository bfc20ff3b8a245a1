"""Where in the project a path lies, and globs for paths and words.

Only `*`, `**` and `{a,b}` are special, so `app/[id]/page.tsx` means itself.
"""

import os
import posixpath
from functools import lru_cache
from pathlib import Path

from memory_core.base.patterns import regex
from memory_core.claude import locate

_ABSOLUTE = regex(r"/|[A-Za-z]:/")
_LONGEST_PATH = 4_096
_BRACES = regex(r"\{([^{}]*,[^{}]*)\}")
_MOST_SPELLINGS = 64


def whole(path: str, directory: str, top: str) -> str:
    """The path that a call means, with forward slashes. `directory` is absolute, or leads from the project's top."""
    path = posixpath.expanduser(path[:_LONGEST_PATH].replace("\\", "/"))
    for start in (directory, top):
        if start and not _ABSOLUTE.match(path):
            path = posixpath.join(start.replace("\\", "/"), path)
    return posixpath.normpath(path)


def in_project(path: str, directory: str, top: str) -> str:
    """From the top of the project, or of another checkout of it. A path outside them all stays absolute."""
    path = whole(path, directory, top)
    if not top:
        return path
    prefix = (_checkout_with(posixpath.dirname(path), top) or top).replace("\\", "/").rstrip("/") + "/"
    if f"{path}/".lower().startswith(prefix.lower()):
        return path[len(prefix) :] or "."
    return path


def fits(glob: str, text: str) -> bool:
    """Whether the whole text fits, in any case. `*` stands for any characters."""
    return fits_in_case(glob.lower(), text.lower())


def fits_in_case(glob: str, text: str) -> bool:
    first, *pieces = glob.split("*")
    if not pieces:
        return text == first
    if not text.startswith(first):
        return False
    at = len(first)
    for piece in pieces[:-1]:
        at = text.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return text[at:].endswith(pieces[-1])


@lru_cache(maxsize=4096)
def spellings(glob: str) -> list[str]:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    done: list[str] = []
    waiting = [glob.replace("\\", "/")]
    while waiting and len(done) < _MOST_SPELLINGS:
        one = waiting.pop()
        if braces := _BRACES.search(one):
            waiting += [one[: braces.start()] + choice.strip() + one[braces.end() :] for choice in braces[1].split(",")]
        else:
            done.append(one)
    return done


def covers(glob: str, path: str, top: str = "") -> bool:
    """A glob fits at any depth, unless it begins with `/`, `./` or `~/`. A folder covers all that is in it.

    `path` is relative to `top` if it is below that, so that the folders above the project fit nothing by chance.
    """
    absolute = whole(path, "", top)
    is_inside = not _ABSOLUTE.match(path)
    for spelling in spellings(glob):
        if spelling.startswith("~/"):
            is_covered = _leads(Path.home().as_posix() + spelling[1:], absolute)
        elif spelling.startswith("./"):
            is_covered = is_inside and _leads(spelling, path)
        elif _ABSOLUTE.match(spelling):
            is_covered = _leads(spelling, absolute) or (is_inside and _leads(spelling, path))
        else:
            is_covered = _leads(f"**/{spelling.removeprefix('*/') or spelling}", path)
        if is_covered:
            return True
    return False


def from_top(glob: str, top: str) -> str:
    """`./src` for `/home/me/shop/src`, so that a rule holds in a worktree, and after the project has moved."""
    prefix = top.replace("\\", "/").rstrip("/") + "/"
    if top and glob.replace("\\", "/").startswith(prefix):
        return "./" + glob[len(prefix) :]
    return glob


@lru_cache(maxsize=1024)
def _checkout_with(directory: str, top: str) -> str | None:
    """The innermost checkout of the project that the directory is in. A worktree may lie inside the project."""
    found, place = None, ""
    for part in directory.split("/"):
        place += f"{part}/"
        if not os.path.isdir(place):
            break
        if os.path.lexists(f"{place}.git") and _is_same_repository(place, top):
            found = place
    return found


@lru_cache(maxsize=64)
def _is_same_repository(checkout: str, top: str) -> bool:
    """A worktree of it, a clone of it, or another clone of its remote."""
    one, other = locate.main_root(Path(checkout)), locate.main_root(Path(top))
    if one is None or other is None:
        return False
    if one == other:
        return True
    from memory_core.claude import identity  # It runs git, which few calls need.

    ones, others = identity.identify(one), identity.identify(other)
    if ones.origin and ones.origin == others.origin:
        return True
    # A clone of a folder has that folder's commits, and no remote in common with it.
    pairs = [(ones.head, other), (others.head, one)]
    return any(identity.is_same(identity.Identity(head=head), identity.Identity(), root) for head, root in pairs)


def _leads(glob: str, path: str) -> bool:
    """Whether the glob's parts fit the path's first parts."""
    parts = _parts(path)
    # How many of the path's parts the glob may have used up so far.
    reached = {0}
    for wanted in _parts(glob):
        if wanted == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fits(wanted, parts[at])}
        if not reached:
            return False
    return True


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in {"", "."}]
