"""The log, which is private, masked, and closed between records: Windows lets no job rename a file that is open.

`logging` would add only its import to this, which is a fortieth of a light job.
"""

from contextlib import suppress
from datetime import datetime

from memory_core.base import files, secrets, state
from memory_core.base.text import encode

_MOST_BYTES = 500_000


def warning(text: str) -> None:
    _write(f"WARNING {text}")


def error(text: str, cause: BaseException | None = None) -> None:
    import traceback

    _write(f"ERROR {text}\n{''.join(traceback.format_exception(cause)) if cause else ''}".rstrip())


def _write(record: str) -> None:
    """A log that cannot be written is no reason to fail or to print."""
    path = state.log_file()
    with suppress(OSError):  # There is none yet, or another job has it open, and it can wait.
        if path.stat().st_size > _MOST_BYTES:
            path.replace(f"{path}.1")
    with suppress(OSError):
        files.make_private_directory(path.parent)
        with open(path, "ab", opener=files.open_private) as file:
            file.write(encode(f"{datetime.now().isoformat(' ', 'milliseconds')} {secrets.mask(record)}\n"))
