"""The names that mean something in a memory folder, and the names that a new file may take."""

import re
import unicodedata

from memory_core.base.patterns import regex

INDEX = "MEMORY.md"
BACKUP = ".dream-backup"
# Claude Code shares this subfolder with other people.
TEAM = "team/"
OVERFLOW = regex(r"MEMORY-(\d+)\.md")

_PLAIN = regex(r"[A-Za-z0-9][A-Za-z0-9_.-]*\.md")
_DEVICE = regex(r"(con|prn|aux|nul|com\d|lpt\d)\.", re.IGNORECASE)
_NOT_MEMORIES = {"readme.md", "claude.md", "claude.local.md", "agents.md"}
_LONGEST = 120
_LONGEST_BYTES = 240
_NOT_ON_WINDOWS = regex(r'[<>:"|?*\\]|[ .]$')


def fold(name: str) -> str:
    """The form in which two names are one file on macOS and Windows."""
    return unicodedata.normalize("NFC", name).casefold()


def base(name: str) -> str:
    return name.rpartition("/")[2]


def directory(name: str) -> str:
    return name.rpartition("/")[0]


def is_shared(name: str) -> bool:
    return fold(name).startswith(TEAM)


def stem(name: str) -> str:
    return base(name).rpartition(".")[0]


def restored_as(name: str, number: int) -> str:
    """For a memory that comes back from the archive and finds its name taken."""
    return f"{name[:-3]}.restored-{number}.md"


def before_restoring(name: str) -> str:
    return re.sub(r"\.restored-\d+\.md$", ".md", name)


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


def fault_on_some_platform(name: str) -> str | None:
    """Why a path in the folder would not do on Linux, macOS and Windows alike, if it would not."""
    if not name.lower().endswith(".md"):
        return "a memory's name must end in .md"
    for part in name.split("/"):
        if not part or part.startswith("."):
            return "no part of a name may be empty or begin with a dot"
        is_text = all(unicodedata.category(character) not in {"Cc", "Cs", "Zl", "Zp"} for character in part)
        if not is_text or _NOT_ON_WINDOWS.search(part):
            return 'a name may hold no control character and none of < > : " | ? * \\, nor end in a dot or a space'
        if _DEVICE.match(f"{part}."):
            return "that name is a device on Windows"
        if len(part.encode()) > _LONGEST_BYTES:
            return f"a name may have at most {_LONGEST_BYTES} bytes"
    return None
