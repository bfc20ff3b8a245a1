"""Whether a path is in the memory folder, however it is spelt."""

import os
from pathlib import Path


def is_inside(path: str, folder: Path, cwd: Path) -> bool:
    given = cwd / os.path.expanduser(path)
    # The host resolves `..` by text, and the system by following links. Either may be the one that writes.
    for real in {
        given.resolve(),
        Path(os.path.normpath(given)).resolve(),
        given.parent.resolve() / given.name,
    }:
        if real.is_relative_to(folder.resolve()):
            return True
        # Where the file system ignores case, only it can say.
        if folder.is_dir() and any(parent.is_dir() and parent.samefile(folder) for parent in real.parents):
            return True
    return False
