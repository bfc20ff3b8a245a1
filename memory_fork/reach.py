"""Whether Claude would find a memory, starting from the part of the index that Claude Code loads."""

from functools import cached_property

from memory_core.base.text import plain
from memory_core.folder import names
from memory_core.folder.links import Links
from memory_core.folder.loading import loaded
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot


class Reach:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._links = Links(snapshot)
        self.loaded = plain(loaded(snapshot.saved(INDEX) or ""))

    @cached_property
    def listed(self) -> set[str]:
        """The files that a loaded line points at."""
        return self._links.targets(INDEX, self.loaded) if INDEX in self._snapshot.notes else set()

    @cached_property
    def past_the_cut(self) -> set[str]:
        """Those that only the rest of the index points at, or the files that it overflows into."""
        sources = [name for name in self._snapshot.indexes if name == INDEX or names.OVERFLOW.fullmatch(name)]
        return {name for source in sources for name in self._links.targets(source)} - self.listed

    def finds(self, name: str) -> bool:
        return name in self.listed or (name not in self.past_the_cut and name in self._by_any_chain)

    @cached_property
    def _by_any_chain(self) -> set[str]:
        return Links(self._snapshot.with_texts({INDEX: self.loaded})).reachable()
