"""Which passages of which memories belong to a file of the project.

A block that has the file for its subject is worth showing as soon as the file is opened. One that mentions it only **in
passing**, in a memory that ranges over the project, mostly is not. It waits for a change to one of the names in it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property

from memory_core.base import sentences
from memory_core.base.patterns import regex
from memory_core.code import mentions, passages, source
from memory_core.code.passages import Block
from memory_core.code.stale import Outdated
from memory_core.folder.snapshot import Note

# A file that more memories name, such as the entry point, is the subject of none of them.
_MEMORIES_OF_A_FILE = 3
# A block that names more files is a list of them, and says little about any one.
_FILES_OF_A_BLOCK = 3
# A memory that names no more files than this mentions none in passing.
_FILES_OF_ONE_SUBJECT = 2
# A manifest holds many unrelated things, so that its name is no subject.
_MANIFEST = regex(r"\.(?:json|toml|cfg|ini)$")


@dataclass(frozen=True)
class Passage:
    note: Note
    # The most telling first.
    blocks: tuple[Block, ...]
    # The words of the memory that tie it to the occasion: a path or a name.
    words: frozenset[str]


@dataclass(frozen=True)
class _Tie:
    note: Note
    block: Block
    # For a mention in passing, the names that a change must have one of.
    waits_for: frozenset[str] | None = None


class AboutFiles:
    def __init__(self, outdated: Outdated, living: Collection[Note]) -> None:
        self._outdated = outdated
        self._anchors = outdated.anchors
        self._living = living

    @cached_property
    def named(self) -> Mapping[str, list[Note]]:
        """Each file that living memories are anchored to, with those."""
        naming = defaultdict(list)
        for note in self._living:
            for file in self._anchors.files_of(note):
                naming[file].append(note)
        return naming

    def occasions(self, file: str) -> tuple[bool, set[str]]:
        """Whether opening it brings a passage, and the names that bring one with a change."""
        waits = [tie.waits_for for tie in self._ties(file, str)]
        return None in waits, {name for names in waits for name in names or ()}

    def of(self, file: str, changed: Set[str], shown_as: Callable[[str], str]) -> list[Passage]:
        """One for each memory, the most telling first. `shown_as` may change a memory's text before it is cut."""
        blocks = defaultdict(list)
        for tie in self._ties(file, shown_as):
            if tie.waits_for is None or tie.waits_for & changed:
                blocks[tie.note].append(tie.block)
        found = [
            Passage(note, tuple(own), frozenset(self._anchors.files_of(note)[file])) for note, own in blocks.items()
        ]

        def weight(passage: Passage) -> tuple[bool, int, int, int]:
            touched = {word for block in passage.blocks for word in block.words & changed}
            return passage.note.is_personal, len(touched), len(passage.words), passage.note.mtime_ns

        return sorted(found, key=weight, reverse=True)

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

    def _ties(self, file: str, shown_as: Callable[[str], str]) -> Iterator[_Tie]:
        notes = self.named.get(file, [])
        for note in notes if len(notes) <= _MEMORIES_OF_A_FILE else ():
            gone = {each.what for each in self._outdated.gone_from(note)}
            yield from (tie for tie in self._ties_in(note, file, shown_as) if gone.isdisjoint(tie.block.words))

    def _ties_in(self, note: Note, file: str, shown_as: Callable[[str], str]) -> Iterator[_Tie]:
        """The blocks that name the file. If it is the subject of the whole memory, those that name none follow."""
        files = self._anchors.files_of(note)
        paths = [word for word in files[file] if word in self._anchors.files and not _MANIFEST.search(word)]

        def named_in(block: Block) -> set[str]:
            return {each for each, words in files.items() if not block.words.isdisjoint(words)}

        def is_the_subject_of(block: Block) -> bool:
            opening = "\n".join([*block.under, *sentences.split(block.text.lstrip("0123456789.) "))[:1]])
            return len(files) <= _FILES_OF_ONE_SUBJECT or any(path in opening for path in paths)

        description = Block(shown_as(note.header.get("description", "")))
        body = passages.blocks_of(shown_as(note.body))
        naming = [block for block in body if file in (named := named_in(block)) and len(named) <= _FILES_OF_A_BLOCK]
        if named_in(description) == {file} and is_the_subject_of(description):
            rest = [block for block in body if not named_in(block)]
            yield from (_Tie(note, block) for block in [*(naming or [description]), *rest])
            return
        for block in naming:
            yield _Tie(note, block, None if is_the_subject_of(block) else self._names_in(block))

    def _names_in(self, block: Block) -> frozenset[str]:
        """A word such as `false` or `self` is in any change."""
        present = self._anchors.present
        return frozenset(
            word for word in block.words if word in present and (present[word] or mentions.is_distinctive(word))
        )
