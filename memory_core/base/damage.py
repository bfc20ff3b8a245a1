"""The one way to meet a damaged file of ours.

Its bytes are set aside beside it, under a name that ends in `.damaged`, and the user is told by the job that met
it and by `doctor`. Work goes on where that is safe. Where it is not, a `DamagedError` says what to do.
A file that a newer dream-pass wrote is not damaged, and is never set aside.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from memory_core.base import notices
from memory_core.base.errors import FolderError
from memory_core.base.files import replace_file
from memory_core.base.patterns import regex
from memory_core.base.values import Value

V = TypeVar("V", bound=Value)

_SET_ASIDE = regex(r"\.damaged(?:-\d+)?$")


class DamagedError(FolderError):
    """A file of ours cannot be read."""


class NewerError(FolderError):
    """A file of ours is in a later format."""


def aside(path: Path) -> Path:
    """Where the first damaged copy of this file goes."""
    return path.with_name(f"{path.name}.damaged")


def is_set_aside(path: Path) -> bool:
    return bool(_SET_ASIDE.search(path.name))


def original_name(path: Path) -> str:
    return _SET_ASIDE.sub("", path.name)


def keep_copy(path: Path, data: bytes) -> Path:
    """Set these bytes aside. The caller replaces the file itself."""
    kept = _free_name(path)
    replace_file(kept, data)
    tell(sentence(path, kept))
    return kept


def set_aside(path: Path) -> Path:
    """Returns where the file is now. In a read-only folder, that is where it was."""
    kept = _free_name(path)
    try:
        path.rename(kept)
    except FileNotFoundError:  # Another job has just done so.
        return aside(path)
    except OSError:
        kept = path
    tell(sentence(path, kept))
    return kept


def sentence(path: Path, kept: Path) -> str:
    if kept == path:
        return f"{path} is damaged."
    return f"{path} was damaged, and is set aside as {kept.name}."


def tell(notice: str) -> None:
    notices.tell(notice, is_for_doctor=True)


def whole_parts(model: type[V], text: str) -> Iterator[V]:
    """Each value of this model that is still whole in damaged JSON."""
    for opening in re.finditer(r'\{\s*"', text):
        with suppress(ValueError, RecursionError):
            _, end = json.JSONDecoder().raw_decode(text, opening.start())
            yield model.model_validate_json(text[opening.start() : end])


def _free_name(path: Path) -> Path:
    kept = aside(path)
    numbers = count(2)
    while kept.exists():
        kept = path.with_name(f"{path.name}.damaged-{next(numbers)}")
    return kept
