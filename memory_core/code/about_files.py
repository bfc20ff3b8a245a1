"""Which passages of which memories belong to a file of the project."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from memory_core.code import mentions, passages, source
from memory_core.code.passages import Block
from memory_core.code.stale import Outdated
from memory_core.folder.snapshot import Note

# A file that more memories name, such as the manifest or the entry point, is the subject of none of them.
MANY_MEMORIES = 3
# A block that names more files is a list of them, and says little about any one.
MANY_FILES = 3


@dataclass(frozen=True)
class Passage:
    note: Note
    # The most telling first.
    blocks: tuple[Block, ...]
    # The words of the memory that tie it to the occasion: a path or a name.
    words: frozenset[str]


class AboutFiles:
    def __init__(self, outdated: Outdated, living: Collection[Note]) -> None:
        self._outdated = outdated
        self._anchors = outdated.anchors
        self._living = living

    def files(self) -> list[str]:
        """Those that have a passage."""
        return sorted(file for file in self.named if self.of(file))

    def of(self, file: str, shown_as: Callable[[str], str] = str) -> list[Passage]:
        """One for each memory, the most telling first. `shown_as` may change a memory's text before it is cut."""
        notes = self.named.get(file, [])
        if len(notes) > MANY_MEMORIES:
            return []
        found = [passage for note in notes if (passage := self._passage(note, file, shown_as)).blocks]
        return sorted(found, key=_weight, reverse=True)

    def still_holds(self, block: Block) -> bool:
        """Anchors follow commits. This looks at the files as they are now, so that it also sees uncommitted work."""
        checkout, anchors = self._outdated.checkout, self._anchors
        if checkout is None:
            return False
        for word in block.words:
            if word in anchors.files and not (checkout.top / anchors.files[word]).is_file():
                return False
            declaring = anchors.present.get(word) if mentions.is_distinctive(word) else None
            if declaring and not any(source.role_of(word.encode(), data) for _, data in checkout.sources(declaring)):
                return False
        return True

    @cached_property
    def named(self) -> Mapping[str, list[Note]]:
        """Each file that living memories are anchored to, with those."""
        naming = defaultdict(list)
        for note in self._living:
            for file in self._anchors.files_of(note):
                naming[file].append(note)
        return naming

    def _passage(self, note: Note, file: str, shown_as: Callable[[str], str]) -> Passage:
        files = self._anchors.files_of(note)
        gone = {each.what for each in self._outdated.gone_from(note)}
        description = Block(shown_as(note.header.get("description", "")))
        blocks = _about(file, files, description, passages.blocks_of(shown_as(note.body)))
        return Passage(note, tuple(block for block in blocks if gone.isdisjoint(block.words)), frozenset(files[file]))


def _about(file: str, files: Mapping[str, list[str]], description: Block, body: list[Block]) -> Iterator[Block]:
    """The blocks that name the file. If it is the subject of the whole memory, those that name none follow."""

    def named_in(block: Block) -> set[str]:
        return {each for each, words in files.items() if not block.words.isdisjoint(words)}

    naming = [block for block in body if file in (named := named_in(block)) and len(named) <= MANY_FILES]
    yield from naming
    if named_in(description) == {file}:
        if not naming:
            yield description
        yield from (block for block in body if not named_in(block))


def _weight(passage: Passage) -> tuple[bool, int, int]:
    """What the user asked for comes first, then the memory that has most to say of the file."""
    return passage.note.is_personal, len(passage.words), passage.note.mtime_ns
