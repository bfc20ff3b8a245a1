"""Errors, sorted by whose fault they are. Each one's text is a sentence for the user."""

from pydantic import ValidationError


class DreamPassError(Exception):
    exit_code = 1


class UsageError(DreamPassError):
    """The user asked for something that cannot be meant."""

    exit_code = 2


class FolderError(DreamPassError):
    """The memory folder, or something that we stored, is not fit to work on."""


class BusyError(DreamPassError):
    """Someone else is at work in the folder. Trying again later will do."""


class ModelError(DreamPassError):
    """A model did not answer."""


class ThrottledError(ModelError):
    """The API is overloaded, or is limiting our rate. Nothing is wrong with the request."""


class TooLargeError(ModelError):
    """The model refused the request, and a smaller one may do."""


class CutOffError(ModelError):
    """The reply ended before it was finished. A smaller request needs a shorter one."""


class ReplyError(ModelError):
    """A model answered, but not with what it was asked for."""


def describe_invalid(error: ValidationError) -> str:
    """Name the offending fields without repeating their values, which may be secret."""
    faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()[:3]]
    return "; ".join(f"{where}: {what}" if where else what for where, what in faults)
