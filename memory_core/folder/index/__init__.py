"""The index is its owner's document. We edit single entries, and leave the rest as it is.

document    The format: how an index is cut into blocks, and what an entry looks like
edits       Finding, adding, rewording and dropping entries
merge       The three-way merge of undo, import, move, restore and recovery
placement   Where a new entry goes
overflow    Moving lines out of an index that would not load whole
mentions    Where an archived memory stood, so that it can be put back there
"""

from memory_core.folder.index.document import BULLET, Block, Entry, Index, entries, parse
from memory_core.folder.index.edits import (
    NewEntry,
    added,
    appended,
    dropping,
    every_entry,
    lines_about,
    listed,
    long_lines,
    repeats,
    reworded,
    shortened,
    tidied,
    without,
)

__all__ = [
    "BULLET", "Block", "Entry", "Index", "NewEntry", "added", "appended", "dropping", "entries",
    "every_entry", "lines_about", "listed", "long_lines", "parse", "repeats", "reworded", "shortened",
    "tidied", "without",
]  # fmt: skip
