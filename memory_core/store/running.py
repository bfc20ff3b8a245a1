"""A mark for as long as a dream runs in Claude Code, so that one which was killed can be owned up to later."""

from contextlib import suppress
from pathlib import Path

from memory_core.base import state
from memory_core.store.folder import Store


def begin(folder: Path) -> None:
    with suppress(OSError):
        _mark(folder).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _mark(folder).touch(mode=0o600)


def end(folder: Path) -> None:
    with suppress(OSError):
        _mark(folder).unlink()


def was_cut_short(folder: Path) -> bool:
    """True once for each such dream."""
    if not _mark(folder).exists() or Store(folder).is_dreaming:
        return False
    end(folder)
    return True


def _mark(folder: Path) -> Path:
    return state.of_folder(folder, "dreaming")
