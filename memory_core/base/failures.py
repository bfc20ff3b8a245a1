"""The error boundary: a sentence for the user, a traceback for the log."""

from collections.abc import Iterator
from contextlib import contextmanager

from memory_core.base import log, notices, secrets, state
from memory_core.base.errors import DreamPassError
from memory_core.base.text import one_line


@contextmanager
def going_on(what: str, *, is_told: bool = False) -> Iterator[None]:
    """For a step whose failure must not stop the job. Set `is_told` if what the job then says would be untrue."""
    try:
        yield
    except (DreamPassError, OSError) as error:
        if is_told:
            notices.tell(f"{what}: {explain(error)}")
        else:
            log.warning(f"{what}: {error}")


def explain(error: Exception) -> str:
    if isinstance(error, DreamPassError):
        sentence = str(error)
    elif isinstance(error, OSError) and error.strerror:
        sentence = f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    else:
        sentence = f"unexpected {type(error).__name__}; the details are in {state.log_file()}"
    sentence = one_line(secrets.mask(sentence), 600)
    if getattr(error, "exit_code", 1) == 1:
        log.error(sentence, None if isinstance(error, DreamPassError) else error)
    return sentence
