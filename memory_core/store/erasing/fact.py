"""What is being forgotten, and how to know it in other texts.

How readily words go depends on what a mistake would cost:

    In                                   A sentence goes if it       And so does
    a copy of another memory             repeats the memory          nothing else
    a memory that it was a part of       mostly restates it          nothing else
    what the user or Claude said         mostly restates it          a name or a number that only the memory had
    a model's reason, or our log         mostly restates it          any word that only the memory had

A sentence that a memory in the folder still holds is never taken out of a copy.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property
from itertools import chain

from memory_core.base import sentences
from memory_core.base.patterns import regex
from memory_core.base.text import size
from memory_core.changes.forgotten import is_echo
from memory_core.claude.quotes import flatten
from memory_core.folder.snapshot import Snapshot
from memory_core.folder.words import letter, terms

GAP = "[forgotten]"


_YEAR = regex(r"(19|20)\d\d")
_MOST_SEARCHES = 30
_SHORTEST_WORD = 4
_SHORTEST_REPEAT_BYTES = 12


class _Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = terms(text)

    @cached_property
    def flat(self) -> str:
        return flatten(self.text)

    def repeats(self, other: "_Sentence") -> bool:
        shared = len(self.words & other.words)
        if shared >= max(3, len(other.words) * 3 / 4, len(self.words) / 2):
            return True
        is_within = shared == len(other.words) > 1 and size(other.flat) >= _SHORTEST_REPEAT_BYTES
        return is_within and other.flat in self.flat


class _Statements:
    """A few sentences, found by their words. The whole folder is compared with them, so that must be quick."""

    def __init__(self, some: Iterable[str]) -> None:
        every = [_Sentence(text) for text in dict.fromkeys(some)]
        self._whole = "".join(each.flat for each in every)
        self._word_sets = [each.words for each in every if len(each.words) > 1]
        self._fewest_words = min(map(len, self._word_sets), default=0)
        self._holders: dict[str, list[_Sentence]] = defaultdict(list)
        for each in every:
            for word in each.words:
                self._holders[word].append(each)

    def may_be_in(self, words: set[str], part: float) -> bool:
        """Whether a whole note, which has these words, has that part of some sentence's."""
        return any(len(own & words) >= part * len(own) for own in self._word_sets)

    def is_repeated_by(self, sentence: _Sentence) -> bool:
        for own in self.near(sentence):
            # It may be only a piece, as when the lines are wrapped differently.
            is_a_piece = len(sentence.words) >= 4 and sentence.words <= own.words and sentence.flat in self._whole
            if is_a_piece or sentence.repeats(own):
                return True
        return False

    def is_restated_by(self, sentence: _Sentence) -> bool:
        return any(is_echo(sentence.words, own.words) or sentence.flat in own.flat for own in self.near(sentence))

    def near(self, sentence: _Sentence) -> list[_Sentence]:
        """Those that share two words with it, and half the words of the shorter."""
        words = self._holders.keys() & sentence.words
        if len(words) < max(2, min(len(sentence.words), self._fewest_words) / 2):
            return []
        shared = Counter(chain.from_iterable(map(self._holders.__getitem__, words)))
        length = len(sentence.words)
        return [own for own, number in shared.items() if number > 1 and 2 * number >= min(length, len(own.words))]


class Fact:
    def __init__(self, names: Collection[str], latest: str, earlier: Iterable[str], rest: Snapshot) -> None:
        """`latest` is the memory's last text, `earlier` its past texts and quotes, `rest` the folder without it."""
        self.names = frozenset(names)
        self._rest = rest
        # Nearly every copy in a dream's backup is one of these, and so needs no search.
        self.living_texts = {note.saved for note in rest.notes.values()}
        own = sentences.split(latest)
        self._latest = _Statements(own)
        past = dict.fromkeys(each for text in earlier for each in sentences.split(text))
        # One message can back two memories, and a dream can move a sentence to another.
        doubtful = _Statements(each for each in past if not self._latest.is_restated_by(_Sentence(each)))

        # The files of the folder that say it too.
        self.still_stated_in: list[str] = []
        belongs_elsewhere: set[str] = set()
        vocabulary: set[str] = set()
        for note in rest.notes.values():
            words = terms(note.text)
            vocabulary.update(words, terms(note.name))
            if not self._latest.may_be_in(words, 3 / 4) and not doubtful.may_be_in(words, 1 / 2):
                continue
            living = [_Sentence(each) for each in sentences.split(note.text)]
            if any(map(self._latest.is_repeated_by, living)):
                self.still_stated_in.append(note.name)
            for each in living:
                belongs_elsewhere.update(old.text for old in doubtful.near(each) if _is_held_by(old, each))

        self.statements = own + [each for each in past if each not in belongs_elsewhere]
        self._exact = set(own)
        self._ever = _Statements(self.statements)
        self._words, self._proper = _words_only_in(self.statements, vocabulary)
        self._searches = 0
        self._is_living = cache(self._is_in_the_folder)

    def is_named_in(self, text: str) -> bool:
        return any(re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w-])", text) for name in self.names)

    def is_repeated_in(self, text: str) -> bool:
        return any(map(self._repeats, sentences.split(text)))

    def is_restated_in(self, text: str) -> bool:
        return any(map(self._restates, sentences.split(text)))

    def out_of_copy(self, text: str) -> str:
        return self._without_sentences(text, self._repeats)

    def out_of_origin(self, text: str) -> str:
        """For a memory that it was a part of, which holds what it said then and not what it says now."""
        return self._without_sentences(text, lambda each: each in self._exact or self._restates(each))

    def out_of_speech(self, text: str) -> str:
        return self._without_words(sentences.without(text, self._restates, GAP), self._proper)

    def out_of_reason(self, text: str) -> str:
        return self._without_words(sentences.without(text, self._restates, GAP), self._words)

    def _repeats(self, sentence: str) -> bool:
        return self._latest.is_repeated_by(_Sentence(sentence))

    def _restates(self, sentence: str) -> bool:
        return self._ever.is_restated_by(_Sentence(sentence))

    def _is_in_the_folder(self, sentence: str) -> bool:
        """A search is quickest for a few. A large index can have thousands of lines that resemble the fact."""
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return hash(sentence) in self._living_hashes
        return any(sentence in sentences.split(text) for text in self.living_texts if sentence in text)

    @cached_property
    def _living_hashes(self) -> set[int]:
        return {hash(each) for text in self.living_texts for each in sentences.split(text)}

    def _without_sentences(self, text: str, states_it: Callable[[str], bool]) -> str:
        if text in self.living_texts:
            return text
        return sentences.without(text, lambda each: states_it(each) and not self._is_living(each))

    def _without_words(self, text: str, words: Collection[str]) -> str:
        def replacement(found: re.Match[str]) -> str:
            if found["file"]:
                is_doomed = any(f"/{found[0]}".endswith(f"/{name}") for name in self.names)
                is_gone = is_doomed and found[0] not in self._rest.notes
            else:
                is_gone = found[0].casefold() in words and f"[{found[0]}]" != GAP
            return GAP if is_gone else found[0]

        return _file_or_word().sub(replacement, text)


@cache
def _file_or_word() -> re.Pattern[str]:
    return re.compile(rf"(?P<file>[\w./-]{{1,200}}\.md\b)|(?:{letter()}|_)+")


def _is_held_by(old: _Sentence, living: _Sentence) -> bool:
    return old.repeats(living) or (len(old.words) >= 4 and old.flat in living.flat)


def _words_only_in(statements: Iterable[str], vocabulary: set[str]) -> tuple[set[str], set[str]]:
    """The words that the folder does not have, and those of them that are names or numbers."""
    words, proper = set(), set()
    for sentence in statements:
        for found in _file_or_word().finditer(sentence):
            word = found[0]
            if len(word) >= _SHORTEST_WORD and not _YEAR.fullmatch(word) and terms(word) - vocabulary:
                words.add(word.casefold())
                if _is_proper(word, sentence[: found.start()]) or len(terms(sentence)) == 1:
                    proper.add(word.casefold())
    return words, proper


def _is_proper(word: str, before: str) -> bool:
    """A name, a number or an identifier. The first word of a sentence has its capital anyway."""
    if re.search(r"[\d_]", word) or word[1:] != word[1:].lower():
        return True
    return word[0].isupper() and bool(re.search(r"[\w,] ?$", before))
