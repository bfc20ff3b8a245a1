"""Every file operation that a commit makes. Tests put faults in here, one step at a time."""

import errno
import os
import shutil
from pathlib import Path

# What exFAT, FAT and some network file systems say to a hard link.
_NO_HARD_LINKS = {errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL}


class Disk:
    def read(self, path: Path) -> bytes | None:
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return None

    def list(self, directory: Path) -> list[str]:
        return sorted(os.listdir(directory))

    def create(self, path: Path, data: bytes, mode: int | None = None, mtime_ns: int | None = None) -> None:
        with path.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if mtime_ns is not None:
            os.utime(path, ns=(mtime_ns, mtime_ns))
        if mode is not None:
            path.chmod(mode)

    def link(self, source: Path, target: Path) -> None:
        """Give `source` a second name. Unlike a rename, this fails rather than overwrite."""
        try:
            os.link(source, target)
        except OSError as error:
            if error.errno not in _NO_HARD_LINKS:
                raise
            status = source.stat()
            self.create(target, source.read_bytes(), mtime_ns=status.st_mtime_ns)

    def move(self, source: Path, target: Path) -> None:
        os.replace(source, target)

    def remove(self, path: Path) -> None:
        if os.name == "nt":  # Windows will not delete a read-only file.
            path.chmod(0o666)
        path.unlink()

    def make_directory(self, path: Path) -> None:
        path.mkdir(parents=True, exist_ok=True)

    def remove_directory(self, path: Path) -> None:
        shutil.rmtree(path)

    def sync(self, directory: Path) -> None:
        """Make the directory's renames outlast a power cut. Windows cannot open a directory."""
        if os.name == "posix":
            descriptor = os.open(directory, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
