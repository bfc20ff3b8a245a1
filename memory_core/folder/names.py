"""The names that mean something in a memory folder, and the names that a new file may take."""

import re
import unicodedata

INDEX = "MEMORY.md"
BACKUP = ".dream-backup"
OVERFLOW = re.compile(r"MEMORY-(\d+)\.md")

_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*\.md")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\.", re.IGNORECASE)
_NOT_MEMORIES = {"readme.md", "claude.md", "claude.local.md", "agents.md"}
_LONGEST = 120


def fold(name: str) -> str:
    """The form in which two names are one file on macOS and Windows."""
    return unicodedata.normalize("NFC", name).casefold()


def base(name: str) -> str:
    return name.rpartition("/")[2]


def stem(name: str) -> str:
    return base(name).rpartition(".")[0]


def is_documentation(name: str) -> bool:
    return fold(base(name)) in _NOT_MEMORIES


def fault_of_new(name: str) -> str | None:
    """Why a new memory may not be called this, if it may not."""
    if not _PLAIN.fullmatch(name) or len(name) > _LONGEST:
        return "a new name must be a plain file name: letters, digits, '_', '.' and '-', then .md"
    if _DEVICE.match(name):
        return "that name is a device on Windows"
    if fold(name) == fold(INDEX) or OVERFLOW.fullmatch(name) or is_documentation(name):
        return "that name is not for a memory"
    return None
