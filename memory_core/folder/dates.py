"""The same day, however it is written: 29/04, 2026-04-29, 29 April, Apr 29th, 4月29日."""

import re
from collections.abc import Iterator
from datetime import date

from memory_core.base.patterns import regex

# Year, month and day. The year is 0 where none is given.
Day = tuple[int, int, int]

_MONTHS = (
    "jan|ene|gen|янв",
    "feb|fev|fév|фев",
    "mar|mär|мар",
    "apr|abr|avr|апр",
    "may|mai|mag|мая|май",
    "jun|juin|giu|июн",
    "jul|juil|lug|июл",
    "aug|ago|aoû|авг",
    "sep|set|сен",
    "oct|okt|out|ott|окт",
    "nov|ноя",
    "dec|dic|dez|déc|дек",
)
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[^\W\d_]{{0,7}})\.?"
_DAY = r"(?<!\d)(?P<day>\d{1,2})(?!\d)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:,? (?:de )?(?P<year>20\d\d))?"
_IN_WORDS = (
    regex(rf"{_DAY} (?:of |de )?{_MONTH}{_YEAR}", re.IGNORECASE),
    regex(rf"\b{_MONTH} {_DAY}{_YEAR}", re.IGNORECASE),
)
_YEAR_FIRST = regex(r"(20\d\d)[-/.](\d\d?)[-/.](\d\d?)")
# With a dot and no year, only two pairs of digits: 3.11 is a version.
_YEAR_LAST = regex(r"(\d\d?)[-/.](\d\d?)[-/.](20\d\d)|(\d\d?)/(\d\d?)(?:/(\d\d))?|(\d\d)[.-](\d\d)()")
_IN_CHINESE = regex(r"(?:(?P<year>20\d\d) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)")
# Not as part of a file's name, and not with dots, as 2026.1.5 is a version.
_IN_PROSE = regex(r"(?<![\d/_-])(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)")
_IN_DIGITS = regex(r"\d+(?:[-/.]\d+)+")


def meanings(literal: str) -> set[Day]:
    """The days that it may stand for: 03/04 can be read in two ways. Empty if it is no date."""
    days: set[Day] = set()
    if found := _YEAR_FIRST.fullmatch(literal):
        days = {(int(found[1]), int(found[2]), int(found[3]))}
    elif found := _YEAR_LAST.fullmatch(literal):
        first, second, *rest = (int(part) for part in found.groups() if part)
        year = 2000 + rest[0] % 100 if rest else 0
        days = {(year, first, second), (year, second, first)}
    return {(year, month, day) for year, month, day in days if 1 <= month <= 12 and 1 <= day <= 31}


def stated_in(text: str) -> set[Day]:
    """`text` is in lower case, with single spaces."""
    days = {day for literal in _IN_DIGITS.findall(text) for day in meanings(literal)}
    return days | {_day(found) for pattern in (_IN_CHINESE, *_IN_WORDS) for found in pattern.finditer(text)}


def certain_in(text: str) -> Iterator[tuple[int, date]]:
    """Each date that has its year and can be read in only one way, and where it begins."""
    for pattern in (_IN_PROSE, _IN_CHINESE, *_IN_WORDS):
        for found in pattern.finditer(text):
            try:
                yield found.start(), date(*_day(found))
            except ValueError:  # It has no year, or there is no such day.
                continue


def is_among(day: Day, days: set[Day]) -> bool:
    if day[0]:
        return day in days or (0, *day[1:]) in days
    return any(other[1:] == day[1:] for other in days)


def _day(found: re.Match[str]) -> Day:
    month = found["month"]
    if month.isdecimal():
        number = int(month)
    else:
        number = next(at for at, starts in enumerate(_MONTHS, 1) if re.match(starts, month, re.IGNORECASE))
    return int(found["year"] or 0), number, int(found["day"])
