"""The error boundary: a sentence for the user, a traceback for the log."""

import io
import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from memory_core.base import files, secrets, state
from memory_core.base.errors import DreamPassError
from memory_core.base.text import one_line

log = logging.getLogger("memory_core")


class _MaskingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return secrets.mask(super().format(record))


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> io.TextIOWrapper:
        return open(self.baseFilename, "a", encoding="utf-8", errors="replace", opener=files.open_private)

    def emit(self, record: logging.LogRecord) -> None:
        """Closed between records, since Windows lets no other job rotate a file that is open."""
        super().emit(record)
        if self.stream:
            stream, self.stream = self.stream, None
            with suppress(OSError):
                stream.close()


def start_log() -> None:
    logging.raiseExceptions = False  # A log that cannot be written is no reason to fail or to print.
    log.handlers = [logging.NullHandler()]
    with suppress(OSError):
        state.close_to_others()
        files.make_private_directory(state.log_file().parent)
        handler = _PrivateLog(state.log_file(), maxBytes=500_000, backupCount=1, delay=True)
        handler.setFormatter(_MaskingFormatter("%(asctime)s %(levelname)s %(message)s"))
        log.handlers = [handler]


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
