"""A directory as it was, for a test that goes back to one scene many times."""

import os
import shutil
import stat


class Saved:
    """`put_back` writes only the files that differ, which is far quicker than copying them all."""

    def __init__(self, top):
        self._top = str(top)
        self._entries = {path: _describe(path) for path in _below(self._top)}

    def put_back(self):
        whole = set()
        for path in _below(self._top):
            if not _has_a_second_name(path) and _describe(path) == self._entries.get(path):
                whole.add(path)
            elif os.path.isdir(path):
                shutil.rmtree(path)
            else:
                os.unlink(path)
        for path, (mode, modified, data) in self._entries.items():
            if path in whole:
                continue
            if data is None:
                os.mkdir(path)
            else:
                with open(path, "xb") as file:
                    file.write(data)
                os.utime(path, ns=(modified, modified))
            os.chmod(path, mode)


def _below(top):
    """Each directory comes before what is in it, and may be removed meanwhile."""
    for parent, directories, files in os.walk(top):
        for name in directories + files:
            yield os.path.join(parent, name)


def _has_a_second_name(path):
    """Kept, it would stay linked to a file that the last try happened to leave."""
    status = os.stat(path)
    return stat.S_ISREG(status.st_mode) and status.st_nlink > 1


def _describe(path):
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        return stat.S_IMODE(status.st_mode), None, None
    with open(path, "rb") as file:
        return stat.S_IMODE(status.st_mode), status.st_mtime_ns, file.read()
