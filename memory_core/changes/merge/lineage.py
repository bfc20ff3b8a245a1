"""Which versions of each file a folder has had, so that a merge can tell which side changed it.

A version is a hash of the text and a number: `3fa9….0`. The number counts how often the file has had that text
before, so that going back to an old text is a change too. A deletion is a version like any other: `gone.0`.
Nothing in a version is particular to a machine, so two folders that began as copies agree on theirs.

Each block of an index has versions of its own, under the name `MEMORY.md//<hash>`. It is either there or gone.
"""

from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Annotated

from pydantic import StringConstraints

from memory_core.base.text import digest
from memory_core.base.values import Value
from memory_core.folder.index.merge import BLOCK_OF

GONE = "gone"
THERE = "there"

Version = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]{1,16}\.[0-9]{1,9}$")]


class Newer(Enum):
    NEITHER = "they are equal"
    OURS = "only ours has changed"
    THEIRS = "only theirs has changed"
    BOTH = "each has changed, or nothing says which has"


class Lineage(Value):
    """The versions of one file. The last is the present one, and the others are its ancestors."""

    versions: tuple[Version, ...] = ()

    @property
    def content(self) -> str:
        return _content(self.versions[-1]) if self.versions else GONE

    def has_had(self, content: str) -> bool:
        return any(_content(version) == content for version in self.versions)

    def deletions(self) -> "Lineage":
        """All that a file which is written afresh has in common with the last one of its name."""
        return Lineage(versions=tuple(version for version in self.versions if _content(version) == GONE))

    def observing(self, content: str, earlier: Iterable[str] = ()) -> "Lineage":
        """With the file as it is now. `earlier` are contents that it is known to have had meanwhile."""
        missed = [f"{each}.0" for each in sorted(earlier) if each != content and f"{each}.0" not in self.versions]
        if content == self.content and (self.versions or not missed):
            return Lineage(versions=(*missed, *self.versions)) if missed else self
        numbers = [_number(version) for version in self.versions if _content(version) == content]
        return Lineage(versions=(*self.versions, *missed, f"{content}.{max(numbers, default=-1) + 1}"))

    def after(self, other: "Lineage") -> "Lineage":
        """With the other's versions among its ancestors."""
        return Lineage(versions=(*(each for each in other.versions if each not in self.versions), *self.versions))

    def united(self, other: "Lineage") -> "Lineage":
        """For when the file here has the other's content."""
        versions = other.after(self).versions
        latest = max((each for each in versions if _content(each) == other.content), key=_number)
        return Lineage(versions=(*sorted(each for each in versions if each != latest), latest))


Lineages = Mapping[str, Lineage]
NO_LINEAGE = Lineage()


def content_of(saved: str | None) -> str:
    """Git and editors change line endings and BOMs, which is no change to a memory. Users have these on disk."""
    return GONE if saved is None else digest(saved.removeprefix("\ufeff").replace("\r\n", "\n"))


def newer(ours: Lineage, theirs: Lineage) -> Newer:
    if ours.content == theirs.content:
        return Newer.NEITHER
    if not theirs.versions:
        return Newer.OURS
    if not ours.versions:
        return Newer.THEIRS
    they_had_ours = ours.versions[-1] in theirs.versions
    we_had_theirs = theirs.versions[-1] in ours.versions
    if they_had_ours == we_had_theirs:
        return Newer.BOTH
    return Newer.THEIRS if they_had_ours else Newer.OURS


def file_of(name: str) -> str:
    """The file itself, or the index that a block is in."""
    return name.partition(BLOCK_OF)[0]


def _content(version: str) -> str:
    return version.partition(".")[0]


def _number(version: str) -> int:
    return int(version.partition(".")[2])
