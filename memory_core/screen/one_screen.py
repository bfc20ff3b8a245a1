"""A dream's report, cut to a screen. What is now true comes first, and the history has the rest."""

import math
from collections.abc import Sequence

from memory_core.base.text import one_line
from memory_core.changes.runs import ChangedFile, Run, Texts
from memory_core.screen import gist, report
from memory_core.screen.columns import SCREEN_CELLS, SCREEN_ROWS, cut, width

# What went wrong may take this many rows in all, and each sentence this many.
_ROWS_OF_TROUBLE = 7
_ROWS_OF_A_SENTENCE = 3
_FEWEST_ROWS = 6


def of_dream(run: Run, texts: Texts, asides: Sequence[str], closing: Sequence[str]) -> str:
    """What waits is left to review. `asides` are sentences like those about refusals, and `closing` is kept whole."""
    heading = report.headline(run)
    room = max(_FEWEST_ROWS, SCREEN_ROWS - _height([heading, *closing]) - 1)
    notices = [f"{outcome.capitalize()}: {text}" for outcome, text in report.notices(run.but(held=()))]
    trouble = [cut(one_line(each), _ROWS_OF_A_SENTENCE * SCREEN_CELLS) for each in [*notices, *asides]]
    told = _fitting(trouble, min(_ROWS_OF_TROUBLE, room // 2))
    room -= _height(told)

    news = now_true(run, texts)
    sections = {
        "Now true:": [_with_file(words, name) for name, words in news.items()],
        "Tidied:": [_tidied(changed) for changed in run.files if changed.file not in news and _is_tidying(changed)],
    }
    rows = [heading]
    untold = len(trouble) - len(told)
    for title, entries in sections.items():
        shown = _fitting([f"  {each}" for each in entries], room - 1)
        untold += len(entries) - len(shown)
        if shown:
            rows += [title, *shown]
            room -= 1 + len(shown)
    return "\n".join([*rows, *told, *([f"… and {untold:,} more."] if untold else []), *closing])


def now_true(run: Run, texts: Texts) -> dict[str, str]:
    """By file: corrections, and then new memories."""
    found = {}
    for action in ("rewritten", "added"):
        for changed in run.files:
            before, after = texts.get(changed.file, (None, None))
            if changed.action == action and after and (words := gist.of(changed.file, before, after)):
                found[changed.file] = words
    return found


def _is_tidying(changed: ChangedFile) -> bool:
    return not changed.is_upkeep and changed.action not in {"merged away", "renamed away"}


def _tidied(changed: ChangedFile) -> str:
    what = f"{changed.action} {changed.file}"
    if changed.action == "merged":
        what = f"merged into {changed.file}"
    return cut(one_line(f"{what}: {changed.why}".removesuffix(": ")), SCREEN_CELLS - 2)


def _with_file(words: str, name: str) -> str:
    """The file's name gives way to the words."""
    whole = f"{words} ({name})"
    return whole if width(whole) <= SCREEN_CELLS - 2 else cut(words, SCREEN_CELLS - 2)


def _fitting(rows: Sequence[str], room: int) -> list[str]:
    taken: list[str] = []
    for row in rows:
        if _height([*taken, row]) > room:
            break
        taken.append(row)
    return taken


def _height(rows: Sequence[str]) -> int:
    return sum(max(1, math.ceil(width(row) / SCREEN_CELLS)) for row in rows)
