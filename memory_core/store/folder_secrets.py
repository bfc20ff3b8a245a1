"""A random-looking value that one memory gives away as a secret is one in every other, and in whatever is said."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memory_core.base import log, secrets
from memory_core.base.errors import FolderError
from memory_core.folder.snapshot import Snapshot
from memory_core.store.commit.last_seen import LastSeen
from memory_core.store.erasing.owed import Owed
from memory_core.store.folder import Store


def know(folder: Path, present: Snapshot | None = None) -> None:
    """Call it before text is masked or checked. Only files that hold a secret, or have changed, are read."""
    secrets.look_in(str(folder), partial(_texts, folder, present))


def _texts(folder: Path, present: Snapshot | None) -> Iterator[str]:
    try:
        yield from LastSeen(folder).texts_with_secrets(present)
        if Owed(folder, "secret").marks():
            from memory_core.store.erasing import secret

            yield from (text for _, _, text in secret.marked_copies(Store(folder)))
    except (FolderError, OSError) as error:  # Whatever goes on to read the folder fails too, and tells the user.
        log.warning(f"The folder could not be searched for secrets: {error}")
