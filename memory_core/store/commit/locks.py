"""A store's lock: the one for its commits, or the lease of its dream."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memory_core.base import files, state
from memory_core.base.locks import Lock, is_held
from memory_core.base.text import digest


class FolderLock:
    """Two files. The one in the store is seen by everything that shares the disk, earlier releases included.

    A sync tool may replace that one while it is held, which would let a second process in. It never sees the other.
    """

    def __init__(self, directory: Path, name: str) -> None:
        self._in_store = directory / name
        self.is_ours = False

    @property
    def is_taken(self) -> bool:
        """By any process."""
        with suppress(OSError):  # Where the state cannot be written, nobody holds a lock in it.
            if is_held(self._in_state()):
                return True
        return is_held(self._in_store)

    @contextmanager
    def held(self, seconds: float, busy: str) -> Iterator[None]:
        if self.is_ours:
            yield
            return
        _make_store(self._in_store.parent)
        with Lock(self._in_store, seconds, busy), ExitStack() as stack:
            with suppress(OSError):  # A home that cannot be written in must not stop work on a folder elsewhere.
                stack.enter_context(Lock(self._in_state(), seconds, busy))
            self.is_ours = True
            try:
                yield
            finally:
                self.is_ours = False

    def _in_state(self) -> Path:
        return state.directory() / "locks" / f"{digest(str(self._in_store.parent.resolve()))}-{self._in_store.name}"


def _make_store(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    ignore = directory / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_bytes(b"*\n")
    # It is new, or the first release made it, or a sync tool did.
    if files.is_shared(directory):
        files.make_private(directory, skip=_keeps_its_modes)


def _keeps_its_modes(directory: Path) -> bool:
    """A commit's copies are the memories themselves, under a second name."""
    return directory.name.startswith("pending")
