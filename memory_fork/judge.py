"""Haiku's quick look at a turn: is there anything to save?"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory_core.base import limits
from memory_core.base.errors import ReplyError
from memory_core.base.patterns import regex
from memory_core.base.secrets import mask
from memory_core.base.text import one_line, plain
from memory_core.folder import loading
from memory_core.folder.names import INDEX
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt, bearing_on, block
from memory_core.store.waiting.queue_file import Exchange, LessonKind
from memory_fork.exchange import turns_shown

_INDEX_BYTES = 1_400
_TYPED_BYTES = 4_000
_ANSWER_BYTES = 1_500

_WORD = r"(?P<word>SKIP|UPDATE|REMEMBER|FORGET|AGAIN)(?![A-Za-z])"
_OPENS_LINE = r"^[^\w\n]{0,12}_{0,2}(?:\d\.\W{1,4})?"
# A few words and a colon, in whatever language: "Final answer:".
_LABEL = r"(?:(?!SKIP|UPDATE|REMEMBER|FORGET|AGAIN)(?:[^\W\d_]{1,20} ?){1,4}[*_\"]{0,2}[:：][^\w\n]{0,8})?"
# From the surest reading to the least. The first that finds anything decides, by its last find: reasoning comes first.
_READINGS = (
    regex(_OPENS_LINE + _LABEL + _WORD, re.MULTILINE),
    regex(rf"(?<![A-Za-z])(?<!not )(?<!no )(?<!not an )(?<!than ){_WORD}"),
    regex(_OPENS_LINE + _LABEL + r"(?P<word>skip\b|update(?=\W*?(?:[:：]|$)))", re.MULTILINE | re.IGNORECASE),
)
_THOUGHTS = regex(r"<(think|thinking|reasoning|analysis|scratchpad)>.*?</\1>", re.DOTALL | re.IGNORECASE)
_TAG = regex(r"</?(?:answer|verdict|reply|result|response|output)>", re.IGNORECASE)
_INTRODUCES = regex(r"[*_`\"'\] ]*(?:[:：—–,-]|$)", re.MULTILINE)
_MARKS = "*_`\"'["
# A hyphen that touches the next word belongs to it, as in "-name".
_SEPARATOR = r"(?:[ \t]*(?:[:：—–,]|-+(?=\s)))?"
_ECHO = "<what to save>"
_KINDS: dict[str, LessonKind] = {"UPDATE": "update", "REMEMBER": "remember", "FORGET": "forget", "AGAIN": "again"}


class Lesson(NamedTuple):
    text: str
    kind: LessonKind = "update"

    @property
    def is_asked_for(self) -> bool:
        """Whether the user asked for it outright, so that it may not be dropped."""
        return self.kind in {"remember", "forget"}

    @property
    def is_to_forget(self) -> bool:
        return self.kind == "forget"


def judge(model: Model, exchanges: Sequence[Exchange], folder: Path, written: str) -> Lesson | None:
    """What to save, or None. It runs after every turn, so it reads the index and not the folder.

    It is shown only the part that Claude Code loads: a line past the cut is not "already in memory".
    """
    subject = "\n".join(exchange.typed + exchange.answer[:_ANSWER_BYTES] for exchange in exchanges)
    prompt = Prompt.load(__file__, "judge").then(
        block(INDEX, bearing_on(subject, loading.loaded(_index(folder)), _INDEX_BYTES)),
        turns_shown(exchanges, _TYPED_BYTES, _ANSWER_BYTES),
        block("Claude has already written this to memory", written),
    )
    return read_verdict(model.quick(prompt))


def _index(folder: Path) -> str:
    with suppress(FileNotFoundError), (folder / INDEX).open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(limits.FILE_BYTES)
    return ""


def read_verdict(reply: str) -> Lesson | None:
    """Through whatever reasoning or decoration a model puts around it. None is a SKIP."""
    text = _TAG.sub("\n", _THOUGHTS.sub("\n", plain(reply)))
    found = None if _ECHO in text else _verdict_in(text)
    if found is None:
        raise ReplyError("haiku: answered neither SKIP nor UPDATE")
    word = found["word"].upper()
    if word == "SKIP":
        return None
    lesson = _undecorated(text[: found.start("word")], text[found.end() :])
    return Lesson(one_line(mask(lesson), 600) or "what this turn taught", _KINDS[word])


def _undecorated(before: str, after: str) -> str:
    """What follows the verdict, less the marks that close those before it. Any other mark is the lesson's own."""
    if before.count("```") % 2:
        after = after.partition("\n```")[0]
    opening = before[len(before.rstrip(_MARKS)) :]
    closing = opening[::-1].replace("[", "]")
    around_the_word = re.match(rf"{re.escape(closing)}{_SEPARATOR}|[:：]{re.escape(closing)}(?=\s)", after)
    if around_the_word:
        return after[around_the_word.end() :].strip()
    lesson = re.sub(rf"\A{_SEPARATOR}", "", after).strip()
    if before.lstrip().startswith("{"):
        lesson = lesson.removesuffix("}").rstrip()
    return lesson.removesuffix(closing)


def _verdict_in(text: str) -> re.Match[str] | None:
    for reading in _READINGS:
        # "UPDATE statements" in a sentence is no verdict.
        finds = [
            found
            for found in reading.finditer(text)
            if found["word"].upper() == "SKIP" or _INTRODUCES.match(text, found.end())
        ]
        if finds:
            return finds[-1]
    return None
