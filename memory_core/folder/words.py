"""Cutting text into words, in any script.

    Script                                       A word is
    Written with spaces                          A run of letters, with the vowel signs and other marks on them
    Chinese, Japanese, Korean                    Any two characters that stand together
    Thai, Lao, Khmer, Burmese                    Any two syllables that stand together

Korean has spaces, but joins its particles to the word before. Pairs need no dictionary, and are the same wherever a
phrase begins.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Collection
from functools import cache
from itertools import chain, pairwise

from memory_core.base.patterns import regex

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CHARACTERS = "\u3005-\u3007\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
# Thai, Lao, Burmese and Khmer, without their digits and punctuation.
_SYLLABIC = "\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf\u1000-\u103f\u1050-\u108f\u1780-\u17d3"
UNSPACED = _CHARACTERS + _SYLLABIC

# What a writer may put in or leave out.
_OPTIONAL = regex(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew's points.
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"  # Arabic's vowels, hamzas and stretching stroke.
    "\u093c\u09bc\u0a3c\u0abc\u0b3c"  # The nukta of the Indic scripts.
    "\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\U000e0100-\U000e01ef]"  # Hints on breaking, joining and drawing.
    f"|(?<=[{_SYLLABIC}])\u200b|(?<=i)\u0307"
)
# Letters that keyboards and spellings exchange: Arabic's and Persian's yeh, kaf and heh, and Hebrew's final forms.
_SAME_LETTERS = list(zip("ىیکةٱךםןףץ", "ييكهاכמנפצ", strict=True))
# Arabic and Hebrew write "the", "and" and "in" as part of the next word.
_ARTICLE = "(?:[وف]?(?:[بك]?ال|لل)(?=[ء-ي]{2})|[והבלמשכ]{1,4}(?=[א-ת]{3}))"

_COMMON_WORDS = """
    about after all also an and any apply are as at be because been before but by can could did do does for
    from had has have he her his how if in into is it its just me my no not of on one only or our out please
    she should so than that the their them then there these they this to up us user was we were what when
    which who why will with would you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())

_WORDS_KEPT = 200_000
_ASCII_GAPS = str.maketrans({code: " " for code in range(128) if not chr(code).isalnum()})
# Often all that keeps an English text from being ASCII.
_TYPOGRAPHY = regex("[—–‘’“”…→·]")


def normal(text: str) -> str:
    """One spelling for all that read the same: without case, width or optional marks, and composed."""
    if text.isascii():
        return text.lower()
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold())
    for variant, letter in _SAME_LETTERS:
        text = text.replace(variant, letter)
    return unicodedata.normalize("NFC", text)


@cache
def letter() -> str:
    """A pattern for a letter or a digit of a script that has spaces, or a mark on one."""
    return rf"(?:[^\W_{UNSPACED}]|(?![\0-\u02ff{UNSPACED}])[{_marks()}])"


def units(unspaced: str) -> list[str]:
    """The characters or syllables of a run of a script without spaces."""
    return _unit().findall(unspaced)


def pairs(unspaced: str) -> list[str]:
    """What stands for the words in a run of a script without spaces."""
    own = units(unspaced)
    return [first + second for first, second in pairwise(own)] or own


def split(text: str, cut: Callable[[str], list[str]] = pairs) -> list[str]:
    """Every word, whole and in order. `cut` is for the scripts without spaces."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(" ", text)
    text = normal(text)
    if text.isascii():  # The same words, in a third of the time.
        return text.translate(_ASCII_GAPS).split()
    found: list[str] = []
    for spaced, unspaced in _word().findall(text):
        found += [spaced] if spaced else cut(unspaced)
    return found


def terms(text: str) -> set[str]:
    """The words that tell something, each cut short so that most of its inflections agree."""
    found = set(map(_TERMS.__getitem__, split(text)))
    found.discard("")
    return found


def terms_as_first_cut(text: str) -> set[str]:
    """The terms of releases 0.1.0 and 0.2.0, whose hashes users have on disk. They break a word at each mark."""
    folded = text.casefold()
    spaced = re.findall(rf"[^\W_{CJK}]{{2,}}", folded)
    return {*map(_stem, spaced), *re.findall(f"(?=([{CJK}]{{2}}))", folded)} - {""}


def share(part: Collection[str], whole: Collection[str]) -> float:
    """How much of `part` is in `whole`, from 0 to 1."""
    return sum(term in whole for term in part) / len(part) if part else 0.0


class _Terms(dict[str, str]):
    """Each word's term. A large folder asks a million times, and `lru_cache` would take a quarter longer."""

    def __missing__(self, word: str) -> str:
        if len(self) >= _WORDS_KEPT:
            self.clear()
        term = self[word] = _term(word)
        return term


_TERMS = _Terms()


def _term(word: str) -> str:
    """Interned, since a large folder repeats each many times."""
    if word.isascii():
        return sys.intern(_stem(word))
    if re.match(f"[{UNSPACED}]", word):
        return sys.intern(word)
    return sys.intern(_stem(re.sub(f"^{_ARTICLE}", "", word)))


def _stem(word: str) -> str:
    return "" if len(word) < 2 or word in _COMMON else word[:6].removesuffix("s")


@cache
def _word() -> re.Pattern[str]:
    plain = rf"[^\W_{UNSPACED}]"
    return re.compile(f"({plain}++(?:{letter()}{plain}*+)*+)|([{UNSPACED}]+)")


@cache
def _unit() -> re.Pattern[str]:
    """A character or, as near as spelling shows it, a syllable."""
    vowel_before = "[\u0e40-\u0e44\u0ec0-\u0ec4]"
    vowel_after = "[\u0e30\u0e32\u0eb0\u0eb2]"
    stacked_consonant = "[\u17d2\u1039]."
    closing_consonant = "[\u1000-\u1021]\u1037?\u103a"
    return re.compile(f"{vowel_before}?.(?:{stacked_consonant}|{closing_consonant}|{vowel_after}|[{_marks()}])*")


@cache
def _marks() -> str:
    """Python's `\\w` leaves out combining marks. These are the blocks that have any in a living script."""
    codes = chain(range(0x300, 0x20D0), range(0x2CEF, 0x3100), range(0xA66F, 0xAC00), range(0x11000, 0x11200))
    return "".join(each for each in map(chr, codes) if unicodedata.category(each).startswith("M"))
