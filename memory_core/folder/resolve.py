"""Which memory the user means by a name. Every verb that takes one comes here."""

import os
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from memory_core.base import secrets
from memory_core.base.errors import UsageError
from memory_core.base.patterns import regex
from memory_core.base.text import one_line
from memory_core.folder import index, names
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot

# What each memory can be called, by its file.
Labels = Mapping[str, Sequence[str]]

_CANDIDATES_NAMED = 8
# Two letters swapped in a word of five are just near enough.
_NEAR = 0.8
_HEADING = regex(r"\s*#{1,6}[ \t]+([^\n]+)")
_SEPARATORS = regex(r"[\s_/\\-]+")
_MARKUP = str.maketrans("", "", "*`\"'“”‘’«»")


class Match(NamedTuple):
    files: list[str]
    # Whether a whole name was typed, and not only a part of one.
    is_exact: bool = False


def memory_called(typed: str, snapshot: Snapshot) -> str:
    """The memory that a path, a file name, a title, a `name:` or a unique part of one of those means."""
    if _names_a_file(typed, snapshot):
        return memory_in_file(typed, snapshot)
    found = matches(typed, snapshot)
    if not found:
        raise UsageError(no_such(typed, snapshot) + did_you_mean(nearly(typed, labels_in(snapshot))))
    return only_one(typed, found)


def memory_in_file(typed: str, snapshot: Snapshot) -> str:
    """The memory that a path or a file name means. If there is none, the error lists the other matches."""
    found = files_called(typed, [*snapshot.memories, *snapshot.skipped], snapshot.folder)
    if not found:
        message = no_such(typed, snapshot)
        if others := nearly(typed, labels_in(snapshot)):
            message += f"{did_you_mean(others)} Give the file's name."
        raise UsageError(message)
    name = only_one(typed, found)
    if name in snapshot.skipped:
        raise UsageError(f"{name} is left alone because {snapshot.skipped[name]}.")
    return name


def matches(typed: str, snapshot: Snapshot) -> list[str]:
    return _by_label(typed, labels_in(snapshot)).files


def match(typed: str, labels: Labels, folder: Path) -> Match:
    """As `memory_called` chooses, but among any memories, such as those of the archive."""
    if found := files_called(typed, labels, folder):
        return Match(found, is_exact=True)
    if typed.lower().endswith(".md") and " " not in typed.strip():
        return Match([])
    return _by_label(typed, labels)


def nearly(typed: str, labels: Labels) -> list[str]:
    """What to suggest: the memories that fit by another name or, failing that, those nearest in spelling."""
    if found := _by_label(typed, labels).files:
        return found
    wanted = _wanted(typed)
    length = len(wanted.split())
    matcher = SequenceMatcher(b=wanted)

    def nearness(words: str) -> float:
        matcher.set_seq1(words)
        if matcher.real_quick_ratio() < _NEAR or matcher.quick_ratio() < _NEAR:
            return 0
        return matcher.ratio()

    scores = {}
    for name, own in labels.items() if wanted else ():
        runs = {" ".join(words[at : at + length]) for words in map(str.split, own) for at in range(len(words))}
        scores[name] = max(map(nearness, {*own, *runs}))
    best = max([_NEAR, *scores.values()])
    return [name for name, score in scores.items() if score == best]


def labels_in(snapshot: Snapshot) -> dict[str, list[str]]:
    listed = titles(snapshot)
    return {name: labels_of(note, listed.get(name, "")) for name, note in snapshot.memories.items()}


def labels_of(note: Note, title: str = "") -> list[str]:
    labels = [note.name, title, note.header.get("name", ""), note.header.get("title", "")]
    if heading := _HEADING.match(note.body):
        labels.append(heading[1])
    return [_plain(names.fold(label).strip().removesuffix(".md")) for label in labels if label]


def titles(snapshot: Snapshot) -> dict[str, str]:
    """What the indexes call each memory that they list."""
    return {name: entry.title for name, entry in index.every_entry(Links(snapshot)).items()}


def files_called(typed: str, known: Collection[str], folder: Path) -> list[str]:
    """Those of `known` that a path or a file name means, whatever its case, with or without its subfolder and `.md`."""
    # os.path, since pathlib raises on a title that is too long for a file name or that begins with `~`.
    path = Path(os.path.expanduser(typed))
    if os.path.isfile(path) and path.resolve().is_relative_to(folder.resolve()):
        typed = path.resolve().relative_to(folder.resolve()).as_posix()
    wanted = names.fold(typed.replace("\\", "/").removeprefix("./")).removesuffix(".md") + ".md"
    return (
        [name for name in known if name == typed]
        or [name for name in known if names.fold(name) == wanted]
        or [name for name in known if names.fold(names.base(name)) == wanted]
    )


def only_one(typed: str, found: list[str]) -> str:
    if len(found) > 1:
        raise UsageError(f"{typed} could be {alternatives(found)}.")
    return found[0]


def no_such(typed: str, snapshot: Snapshot) -> str:
    return f"There is no memory called {one_line(secrets.mask(typed), 200)} in {snapshot.folder}."


def did_you_mean(found: list[str]) -> str:
    """A sentence to follow another, or nothing."""
    return f" Did you mean {alternatives(found)}?" if found else ""


def alternatives(found: list[str]) -> str:
    named = found[:_CANDIDATES_NAMED]
    if len(found) > len(named):
        named.append(f"{len(found) - len(named):,} more")
    return " or ".join(named)


def _names_a_file(typed: str, snapshot: Snapshot) -> bool:
    """A file's name is never taken for a part of another's, or `archive a.md`, typed twice, would archive data.md."""
    if files_called(typed, [*snapshot.notes, *snapshot.skipped], snapshot.folder):
        return True
    if not typed.lower().endswith(".md"):
        return False
    # A title may end so too: "Edit CLAUDE.md".
    return " " not in typed.strip() or not matches(typed, snapshot)


def _by_label(typed: str, labels: Labels) -> Match:
    """The memories with this title or `name:`. Failing that, those with it as a part, or with all of its words."""
    wanted = _wanted(typed)
    if not wanted:
        return Match([])
    if found := [name for name, own in labels.items() if wanted in own]:
        return Match(found, is_exact=True)
    found = [name for name, own in labels.items() if any(wanted in label for label in own)]
    return Match(found or [name for name, own in labels.items() if _has_every_word(" ".join(own), wanted)])


def _wanted(typed: str) -> str:
    return _plain(names.fold(typed).strip().removeprefix("[[").removesuffix("]]").removesuffix(".md"))


def _plain(label: str) -> str:
    """The same for `small_commits`, `small-commits` and `**small commits**`."""
    return _SEPARATORS.sub(" ", label.translate(_MARKUP)).strip()


def _has_every_word(text: str, wanted: str) -> bool:
    words = text.split()
    return all(word in words for word in wanted.split())
