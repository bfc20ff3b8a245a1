"""The error boundary: a sentence for the user, a traceback for the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memory_core.base import files, notices, secrets, state
from memory_core.base.errors import DreamPassError
from memory_core.base.text import encode, one_line

log = logging.getLogger("memory_core")

_LOG_BYTES = 500_000


class _MaskingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return secrets.mask(super().format(record))


class _PrivateLog(logging.Handler):
    """Closed between records, since Windows lets no other job rename a file that is open."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # There is none yet, or another job has it open, and it can wait.
            if self._path.stat().st_size > _LOG_BYTES:
                self._path.replace(f"{self._path}.1")
        with suppress(OSError), open(self._path, "ab", opener=files.open_private) as file:
            file.write(encode(self.format(record) + "\n"))


def start_log() -> None:
    """A log that cannot be written is no reason to fail or to print."""
    log.handlers = [logging.NullHandler()]
    with suppress(OSError):
        state.close_to_others()
        files.make_private_directory(state.log_file().parent)
        handler = _PrivateLog(state.log_file())
        handler.setFormatter(_MaskingFormatter("%(asctime)s %(levelname)s %(message)s"))
        log.handlers = [handler]


@contextmanager
def going_on(what: str, *, is_told: bool = False) -> Iterator[None]:
    """For a step whose failure must not stop the job. Set `is_told` if what the job then says would be untrue."""
    try:
        yield
    except (DreamPassError, OSError) as error:
        if is_told:
            notices.tell(f"{what}: {explain(error)}")
        else:
            log.warning("%s: %s", what, error)


def explain(error: Exception) -> str:
    if isinstance(error, DreamPassError):
        sentence = str(error)
    elif isinstance(error, OSError) and error.strerror:
        sentence = f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    else:
        sentence = f"unexpected {type(error).__name__}; the details are in {state.log_file()}"
    sentence = one_line(secrets.mask(sentence), 600)
    if getattr(error, "exit_code", 1) == 1:
        log.error("%s", sentence, exc_info=None if isinstance(error, DreamPassError) else error)
    return sentence
