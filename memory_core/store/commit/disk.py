"""Every file operation that a commit makes. Tests put faults in here, one step at a time.

Each waits a moment for a file that another program has open.
"""

import errno
import os
import stat
from pathlib import Path

from memory_core.base.files import flush_to_disk, make_private_directory, patiently

IS_WINDOWS = os.name == "nt"
# What exFAT, FAT and some network file systems say to a hard link or a mode.
_UNSUPPORTED = {errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL}


class Disk:
    def read(self, path: Path) -> bytes | None:
        try:
            return patiently(path.read_bytes)
        except FileNotFoundError:
            return None

    def list(self, directory: Path) -> list[str]:
        return sorted(os.listdir(directory))

    def create(self, path: Path, data: bytes, mode: int | None = None, mtime_ns: int | None = None) -> None:
        with path.open("xb") as file:
            file.write(data)
            file.flush()
            flush_to_disk(file.fileno())
        self.set_attributes(path, mode, mtime_ns)

    def set_attributes(self, path: Path, mode: int | None, mtime_ns: int | None = None) -> None:
        if mtime_ns is not None:
            patiently(lambda: os.utime(path, ns=(mtime_ns, mtime_ns)))
        try:
            if mode is not None:
                path.chmod(mode)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise

    def link(self, source: Path, target: Path) -> None:
        """Give `source` a second name. Unlike a rename, this fails rather than overwrite."""
        # On Windows both names would be read-only, and deleting ours would make the memory writable.
        if IS_WINDOWS and _is_read_only(source):
            self._copy(source, target)
            return
        try:
            os.link(source, target)
        except OSError as error:
            if error.errno not in _UNSUPPORTED and not (IS_WINDOWS and isinstance(error, PermissionError)):
                raise
            self._copy(source, target)

    def move(self, source: Path, target: Path) -> None:
        patiently(lambda: os.replace(source, target))

    def remove(self, path: Path) -> None:
        if IS_WINDOWS and _is_read_only(path):  # Windows will not delete a read-only file.
            path.chmod(0o666)
        patiently(path.unlink)

    def make_directory(self, path: Path) -> None:
        path.mkdir(parents=True, exist_ok=True)

    def make_private_directory(self, path: Path) -> None:
        make_private_directory(path)

    def remove_directory(self, path: Path) -> None:
        for child in path.iterdir():
            if child.is_dir() and not child.is_symlink():
                self.remove_directory(child)
            else:
                self.remove(child)
        patiently(path.rmdir)

    def sync(self, directory: Path) -> None:
        """Make the directory's renames outlast a power cut. Windows cannot open a directory."""
        if os.name == "posix":
            descriptor = os.open(directory, os.O_RDONLY)
            try:
                flush_to_disk(descriptor)
            finally:
                os.close(descriptor)

    def _copy(self, source: Path, target: Path) -> None:
        status = source.stat()
        data = patiently(source.read_bytes)
        if not IS_WINDOWS:
            self.create(target, data, stat.S_IMODE(status.st_mode), status.st_mtime_ns)
            return
        # There a rename never overwrites, so the file can arrive whole.
        twin = source.with_name(f"twin-of-{source.name}")
        if twin.exists():
            self.remove(twin)
        self.create(twin, data, stat.S_IMODE(status.st_mode), status.st_mtime_ns)
        patiently(lambda: os.rename(twin, target))


def _is_read_only(path: Path) -> bool:
    return not path.stat().st_mode & stat.S_IWUSR
