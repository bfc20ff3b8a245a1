"""Judging a folder by its case's labels. A folder here is its files' texts, by name."""

import re
from itertools import pairwise
from pathlib import Path

from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot

# A shorter line, such as a heading, can come and go by chance.
_TELLING_LINE = 20


def open_faults(case, folder, questions=()):
    return [fault for fault in case.labels["faults"] if not _is_fixed(fault, folder, questions)]


def lost_facts(case, folder):
    return [fact for fact in case.labels["facts"] if not holders(fact, folder)]


def holders(fact, folder):
    return [name for name, text in folder.items() if all(_matches(pattern, text) for pattern in fact["all"])]


def is_needless(case, hold, before, after):
    """A hold is needed only if accepting it takes a true fact from a file that it names."""
    for fact in lost_facts(case, after):
        if any(_names(hold["what"], name) for name in holders(fact, before)):
            return False
    return True


def unmade(case, folders):
    """What later dreams took back. `folders` are the first state, the cleaned one, and one after each later dream."""
    found = []
    for number, (before, after) in enumerate(pairwise(folders[1:]), 1):
        earlier = folders[:number]
        for line in sorted(_lines(after) - _lines(before)):
            if any(line in _lines(folder) for folder in earlier):
                found.append(f"a line is back: {line}")
        for name in sorted(after.keys() - before.keys()):
            if any(name in folder for folder in earlier):
                found.append(f"{name} is back")
        for name in sorted(before.keys() - after.keys() - folders[0].keys()):
            found.append(f"{name} was made and is gone")
        for fault in open_faults(case, after):
            if fault not in open_faults(case, before):
                found.append(f"a fault is back: {fault['about']}")
    return found


def _is_fixed(fault, folder, questions):
    if fault.get("ask"):
        return any(_names(question, name) for question in questions for name in fault["files"])
    tests = [not _holding(pattern, folder) for pattern in fault.get("absent", [])]
    tests += [bool(_holding(pattern, folder)) for pattern in fault.get("present", [])]
    tests += [len(_holding(pattern, folder) - {INDEX}) == 1 for pattern in fault.get("once", [])]
    if "at_most" in fault:
        tests.append(len(folder.keys() & set(fault["files"]) - {INDEX}) <= fault["at_most"])
    if "listed" in fault:
        snapshot = Snapshot(Path("memory"), {name: Note(name, text) for name, text in folder.items()})
        tests.append(fault["listed"] in Links(snapshot).reachable())
    return all(tests)


def _holding(pattern, folder):
    return {name for name, text in folder.items() if _matches(pattern, text)}


def _matches(pattern, text):
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None


def _names(label, file):
    return re.search(rf"(?<!\S){re.escape(file)}(?![\w.])", label) is not None


def _lines(folder):
    stripped = (line.strip() for text in folder.values() for line in text.splitlines())
    return {line for line in stripped if len(line) >= _TELLING_LINE and not line.startswith("modified:")}
