"""What is being forgotten, and how to know it in other texts.

How readily words go depends on what a mistake would cost:

    In                                   A sentence goes if it       And so does
    a copy of another memory             repeats the memory          nothing else
    a memory that it was split from      mostly restates it          nothing else
    what the user or Claude said         mostly restates it          a name or a number that only the memory had
    a model's reason, or our log         mostly restates it          any word that only the memory had

A sentence that a memory in the folder still holds is never taken out of a copy.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from memory_core.base.text import size
from memory_core.claude.quotes import flatten
from memory_core.folder.snapshot import Snapshot
from memory_core.folder.words import CJK, terms

GAP = "[forgotten]"

_SENTENCE = re.compile(r"(?:[^\s。]|。)(?:[^\n。.!?]|[.!?](?!\s))*[。.!?]?")
_FILE_OR_WORD = re.compile(rf"(?P<file>[\w./-]{{1,200}}\.md\b)|[^\W{CJK}]+")
_YEAR = re.compile(r"(19|20)\d\d")
_SHORTEST_WORD = 4
_SHORTEST_REPEAT_BYTES = 12


def sentences(text: str) -> list[str]:
    return _SENTENCE.findall(text)


class _Statements:
    """Sentences, found by their words."""

    def __init__(self, some: Iterable[str]) -> None:
        by_flat = {flatten(sentence): terms(sentence) for sentence in some}
        self._whole = "".join(by_flat)
        self._all = [(flat, words) for flat, words in by_flat.items() if len(words) > 1]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, (_, words) in enumerate(self._all):
            for word in words:
                self._holders[word].append(number)

    def is_repeated_by(self, sentence: str) -> bool:
        own = terms(sentence)
        for flat, total, shared in self._overlaps(own):
            if shared >= max(3, total * 3 / 4) and shared >= len(own) / 2:
                return True
            if shared == total and size(flat) >= _SHORTEST_REPEAT_BYTES and flat in flatten(sentence):
                return True
            # A piece of one, as when the lines are wrapped differently.
            if shared == len(own) >= 4 and flatten(sentence) in self._whole:
                return True
        return False

    def is_restated_by(self, sentence: str) -> bool:
        """By the measure that a tombstone uses, or as a scrap of one."""
        own = terms(sentence)
        for flat, total, shared in self._overlaps(own):
            if shared >= max(min(3, total), min(total, len(own)) / 2) or flatten(sentence) in flat:
                return True
        return False

    def _overlaps(self, own: Collection[str]) -> Iterator[tuple[str, int, int]]:
        for number, shared in Counter(each for word in own for each in self._holders.get(word, ())).items():
            if shared > 1:
                flat, words = self._all[number]
                yield flat, len(words), shared


class Fact:
    def __init__(self, names: Collection[str], latest: str, earlier: Iterable[str], rest: Snapshot) -> None:
        """`latest` is the memory's last text, `earlier` its past texts and quotes, `rest` the folder without it."""
        self.names = frozenset(names)
        self._rest = rest
        self._living = {each for note in rest.notes.values() for each in sentences(note.text)}
        own = sentences(latest)
        self._latest = _Statements(own)
        # One message can back two memories, and a dream can move a sentence to another.
        elsewhere = _Statements(self._living)
        past = dict.fromkeys(each for text in earlier for each in sentences(text))
        self.statements = own + [
            each for each in past if self._latest.is_restated_by(each) or not elsewhere.is_repeated_by(each)
        ]
        self._ever = _Statements(self.statements)

        known = {term for note in rest.notes.values() for term in terms(f"{note.name} {note.text}")}
        self._words: set[str] = set()
        self._proper: set[str] = set()
        for sentence in self.statements:
            for found in _FILE_OR_WORD.finditer(sentence):
                word = found[0]
                if len(word) >= _SHORTEST_WORD and not _YEAR.fullmatch(word) and terms(word) - known:
                    self._words.add(word.casefold())
                    if _is_proper(word, sentence[: found.start()]) or len(terms(sentence)) == 1:
                        self._proper.add(word.casefold())

    def still_stated_in(self) -> list[str]:
        """The files of the folder that say it too."""
        repeats = set(filter(self._latest.is_repeated_by, self._living))
        return [
            name for name, note in self._rest.notes.items() if repeats and repeats.intersection(sentences(note.text))
        ]

    def is_named_in(self, text: str) -> bool:
        return any(re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w-])", text) for name in self.names)

    def is_restated_in(self, text: str) -> bool:
        return any(map(self._ever.is_restated_by, sentences(text)))

    def out_of_copy(self, text: str) -> str:
        return _without(text, lambda each: each not in self._living and self._latest.is_repeated_by(each), "")

    def out_of_origin(self, text: str) -> str:
        """For a memory that it was split from, which holds what it said then and not what it says now."""
        return _without(text, lambda each: each not in self._living and self._ever.is_restated_by(each), "")

    def out_of_damaged_copy(self, text: str) -> str:
        """Its name cannot be trusted, so it may be any version of the memory itself."""
        return self._without_words(self.out_of_origin(text), self._proper)

    def out_of_speech(self, text: str) -> str:
        return self._without_words(_without(text, self._ever.is_restated_by, GAP), self._proper)

    def out_of_reason(self, text: str) -> str:
        return self._without_words(_without(text, self._ever.is_restated_by, GAP), self._words)

    def _without_words(self, text: str, words: Collection[str]) -> str:
        def replacement(found: re.Match[str]) -> str:
            if found["file"]:
                is_doomed = any(f"/{found[0]}".endswith(f"/{name}") for name in self.names)
                is_gone = is_doomed and found[0] not in self._rest.notes
            else:
                is_gone = found[0].casefold() in words and f"[{found[0]}]" != GAP
            return GAP if is_gone else found[0]

        return _FILE_OR_WORD.sub(replacement, text)


def _without(text: str, states_it: Callable[[str], bool], gap: str) -> str:
    return _SENTENCE.sub(lambda found: gap if states_it(found[0]) else found[0], text)


def _is_proper(word: str, before: str) -> bool:
    """A name, a number or an identifier. The first word of a sentence has its capital anyway."""
    if re.search(r"[\d_]", word) or word[1:] != word[1:].lower():
        return True
    return word[0].isupper() and bool(re.search(r"[\w,] ?$", before))
