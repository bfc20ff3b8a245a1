"""A memory as a few lines that hold in any project, in the words that its owner wrote.

Whether they should hold everywhere is for the user to say, who is always shown them. Code refuses only what it knows
to be wrong, and points out what it doubts.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memory_core.base import secrets, sentences
from memory_core.base.errors import UsageError
from memory_core.base.patterns import regex
from memory_core.base.text import one_line, plain, printable
from memory_core.changes.declarations import Traits
from memory_core.changes.personal_file import Item
from memory_core.folder import links
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms

MAX_CHARACTERS = 280
_MAX_WITH_CODE = 2_000
_RIVALS_SHOWN = 5
_SHARED_AT_LEAST = 0.6

_FENCED = regex(links.FENCE, re.MULTILINE)
_CODE_SPAN = r"(?<![`\\])(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)"
_CODE_OR_COMMENT = regex(rf"(?P<code>{links.FENCE}|{_CODE_SPAN})|<!--(?s:(?!<!--).)*?-->", re.MULTILINE)
# Claude Code has Claude follow a preference with "Why:" and "How to apply:". Translated, they are known by their form.
_EXPLANATION = regex(
    r"(?:^|(?<=\s))[*_#\- ]*(?:Why|How to apply)[*_]*:|(?<=[\n。])\*\*[^*\n]{1,20}(?:[:：]\*\*|\*\*[:：])"
)
_HEADING = regex(r"^#{1,6}[ \t].*$", re.MULTILINE)
_BULLET = regex(r"^[ \t]*(?:[-*+>]|\d+[.)])[ \t]+", re.MULTILINE)
# In a file of instructions, Claude Code takes `@path` for a file to load, and leaves out what follows `<!--`.
_CODE_OR_MARKUP = regex(rf"{_CODE_SPAN}|\\`|(?P<markup>(?<!\w)@[^\s`]*[^\s`.,;:!?)]|<!--)|(?P<stray>`)")

_PROJECT_FACTS = {
    "an address": r"\w+://[^\s`)]+|\b\d{1,3}(?:\.\d{1,3}){3}\b|[\w.+-]+@[\w-]+\.[a-z.]{2,}|\blocalhost:\d+"
    r"|\b(?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|app|internal|local|lan|corp|cloud|ru|cn)\b(?![.(]\w|\()"
    r"|(?i:\bport \d{2,5}\b)",
    "a path": r"(?<![\w/])(?:[\w.*-]+/)+[\w*-]*\.[A-Za-z]\w{0,5}\b|(?<![\w/])(?:[A-Za-z_.][\w.-]*/)+(?![\w*/.-])"
    r"|(?<![\w/])(?:\.\.?/[\w.-]+|~?/[\w.-]+/[\w./-]+)|\b[A-Z]:\\[^\s`]+|`[\w.-]+(?:/[\w.*-]+)+`"
    r"|\b(?:src|lib|apps?|packages|services|scripts|internal)/[\w./-]*\w",
    "a ticket": r"\b(?!(?:UTF|ISO|SHA|RFC|PEP|AES|GPT|IEEE)-)[A-Z]{2,8}-\d{1,6}\b|(?<![\w&])#\d{2,6}\b",
    "another memory": r"\[\[[^\]]+\]\]|\]\([^)]+\)|\b(?:user|feedback|project|reference)[_-][\w-]+\.md\b",
}


class Wording(NamedTuple):
    """The words to promote, or else why there are none."""

    words: str = ""
    fault: str = ""
    # Why they may not belong in every project.
    doubts: Sequence[str] = ()


def of(note: Note, project: Path | None, traits: Traits = ()) -> Wording:
    """The memory's opening, which is where Claude states a preference. Failing that, its description."""
    if fault := _fault_of_memory(note):
        return Wording(fault=fault)
    if kind := secrets.kind_in(note.text):
        return Wording(fault=f"it holds what looks like {kind}")
    opening, description = _opening(note.body), _as_item([note.header.get("description", "")])
    own = _checked(opening or description, project, traits)
    # A description may only name the subject, and has no code. It stands in where it restates the opening.
    if len(terms(description) & terms(opening)) < 2 or _FENCED.search(opening):
        return own
    described = _checked(description, project, traits)
    return min([own, described], key=lambda wording: (bool(wording.fault), len(wording.doubts)))


def typed(note: Note, text: str, project: Path | None, traits: Traits = ()) -> Wording:
    """The user's own wording, which passes the same checks."""
    if len(text) > 2 * _MAX_WITH_CODE:
        raise UsageError(f"A preference takes at most {MAX_CHARACTERS} characters, besides its code blocks.")
    if fault := _fault_of_memory(note):
        return Wording(fault=fault)
    return _checked(_as_item(_blocks(plain(text))), project, traits)


def stated_in(note: Note) -> str:
    """Unchecked, so only for comparing."""
    return _opening(note.body) or note.description


def is_much_like(one: str, other: str) -> bool:
    """Nearly the same words in the same order: "pnpm, never npm" is not like "npm, never pnpm"."""
    first, second = terms(one), terms(other)
    shared = first & second
    if len(shared) < 2 or 2 * len(shared) / (len(first) + len(second)) < _SHARED_AT_LEAST:
        return False
    return _in_order(shared, one) == _in_order(shared, other)


def rivals(words: str, items: Iterable[Item]) -> list[Item]:
    """The lines on the same subject, the likeliest first. Words cannot show that they disagree, so the user says."""
    own = terms(words)
    likeness = {}
    for item in items:
        theirs = terms(item.words)
        if shared := own & theirs:
            likeness[item] = len(shared) / min(len(own), len(theirs))
    return sorted(likeness, key=likeness.__getitem__, reverse=True)[:_RIVALS_SHOWN]


def _in_order(shared: set[str], text: str) -> list[str]:
    found = (term for word in re.findall(r"[^\W_]+", text) for term in sorted(terms(word) & shared))
    return list(dict.fromkeys(found))


def _fault_of_memory(note: Note) -> str:
    if note.type in {"project", "reference"}:
        return f"it is a {note.type} memory, and a project's facts stay in their project"
    return ""


def _checked(words: str, project: Path | None, traits: Traits) -> Wording:
    if not words:
        return Wording(fault="it has no sentence to promote")
    if len(_FENCED.sub("", words).strip()) > MAX_CHARACTERS:
        return Wording(fault=f"its first sentence is over {MAX_CHARACTERS} characters")
    if len(words) > _MAX_WITH_CODE:
        return Wording(fault=f"with its code it is over {_MAX_WITH_CODE:,} characters")
    if kind := secrets.kind_in(words):
        return Wording(fault=f"it holds what looks like {kind}")
    return Wording(words, doubts=tuple(_doubts(words, project, traits)))


def _doubts(words: str, project: Path | None, traits: Traits) -> Iterator[str]:
    if "permission" in traits:
        yield "Its memory gives Claude a permission, which would then hold in every project."
    for what, pattern in _PROJECT_FACTS.items():
        if found := re.search(pattern, words, re.ASCII):
            yield f'It names {what} ("{one_line(found[0], 60)}"), which may belong to this project alone.'
    name = project.name if project and project != Path.home() else ""
    if len(name) > 2 and re.search(rf"\b{re.escape(name)}\b", words, re.IGNORECASE):
        yield f'It has this project\'s name in it ("{name}").'


def _opening(body: str) -> str:
    """The first paragraph, with the list or the code that it leads into. If that is too long, its first sentences."""
    text = _CODE_OR_COMMENT.sub(lambda found: found["code"] or "", plain(body)[:20_000])
    taken: list[str] = []
    blocks = list(_blocks(text))
    for place, block in enumerate(blocks):
        if _is_code(block):
            taken.append(block)
            continue
        prose, *explanation = _EXPLANATION.split(_HEADING.sub("", block).strip(), maxsplit=1)
        if taken and not _goes_on(taken, blocks[place + 1 :]):
            break
        if prose.strip():
            taken.append(_in_one_line(prose))
        if explanation:
            break
    words = _as_item(taken)
    if len(_FENCED.sub("", words).strip()) <= MAX_CHARACTERS or _is_code(words):
        return words
    first = words.partition("\n")[0]
    ends = sentences.ends(first)
    return first[: max((end for end in ends if end <= MAX_CHARACTERS), default=ends[0])]


def _goes_on(taken: Sequence[str], after_the_next: Sequence[str]) -> bool:
    """Whether the next paragraph is the list that a colon announced, or stands between two blocks of code."""
    if _is_code(taken[-1]):
        return any(map(_is_code, after_the_next[:1]))
    return taken[-1].rstrip("* ").endswith((":", "："))


def _blocks(text: str) -> Iterator[str]:
    """Paragraphs and fenced code."""
    at = 0
    for code in _FENCED.finditer(text):
        yield from _paragraphs(text[at : code.start()])
        block = textwrap.dedent(code[0]).rstrip()
        is_closed = "\n" in block and block.rpartition("\n")[2].lstrip().startswith(code["fence"])
        # Left open, it would take in every later line of the file.
        yield block if is_closed else f"{block}\n{code['fence']}"
        at = code.end()
    yield from _paragraphs(text[at:])


def _paragraphs(text: str) -> list[str]:
    return [each for each in re.split(r"\n\s*\n", text) if each.strip()]


def _is_code(block: str) -> bool:
    return bool(_FENCED.match(block))


def _in_one_line(prose: str) -> str:
    items = [item.strip() for item in _BULLET.split(prose) if item.strip()]
    ended = [item if item.endswith(tuple(".!?:;。：")) else f"{item};" for item in items[:-1]]
    return " ".join([*ended, *items[-1:]])


def _as_item(blocks: Iterable[str]) -> str:
    """Code keeps its lines, and the prose around it takes one each."""
    rows: list[str] = []
    for is_code, some in groupby(blocks, _is_code):
        if is_code:
            rows += some
        else:
            rows.append(_as_words(" ".join(line.strip() for line in "\n".join(some).strip().split("\n"))))
    return printable("\n".join(rows).strip())


def _as_words(prose: str) -> str:
    """Every character stays. The two marks that Claude Code would act on go into backticks, so that it reads them."""
    has_markup = any(found["markup"] for found in _CODE_OR_MARKUP.finditer(prose))

    def quoted(found: re.Match[str]) -> str:
        if found["markup"]:
            return f"`{found[0]}`"
        return "\\`" if found["stray"] and has_markup else found[0]

    return _CODE_OR_MARKUP.sub(quoted, prose)
