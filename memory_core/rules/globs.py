"""Globs for words and for paths. Only `*`, `**` and `{a,b}` are special, so `app/[id]/page.tsx` means itself."""

import posixpath
import re
from pathlib import Path

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_SPELLINGS = 64


def fits(glob: str, text: str) -> bool:
    """Whether the whole text fits, in any case. `*` stands for any characters."""
    first, *pieces = glob.lower().split("*")
    text = text.lower()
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
    path = posixpath.normpath(path)
    whole = posixpath.normpath(posixpath.join(top.replace("\\", "/"), path))
    for spelling in spellings(glob):
        if spelling.startswith("~/"):
            is_covered = _leads(Path.home().as_posix() + spelling[1:], whole)
        elif re.match(r"\.?/|[A-Za-z]:/", spelling):
            is_covered = _leads(spelling, whole) or (not posixpath.isabs(path) and _leads(spelling, path))
        else:
            is_covered = _leads(f"**/{spelling}", path)
        if is_covered:
            return True
    return False


def from_top(glob: str, top: str) -> str:
    """`./src` for `/home/me/shop/src`, so that a rule holds in a worktree, and after the project has moved."""
    prefix = top.replace("\\", "/").rstrip("/") + "/"
    if top and glob.replace("\\", "/").startswith(prefix):
        return "./" + glob[len(prefix) :]
    return glob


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
