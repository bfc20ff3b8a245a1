"""Showing Claude the memory that belongs with a tool's result. No model is asked.

The conversation itself is the record of what Claude has been shown or has read. So there is nothing to put right after
compaction, `/clear`, a rewind or `--resume`, and a subagent, which has a conversation of its own, is shown its own.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from pathlib import Path

from memory_core.base import secrets
from memory_core.base.patterns import regex
from memory_core.base.text import clip, count, one_line, printable, size
from memory_core.claude import error_lines, locate
from memory_core.claude.access import real
from memory_core.claude.error_lines import Call
from memory_core.claude.workspace import Workspace
from memory_core.code import passages
from memory_core.code.about_files import AboutFiles, Passage
from memory_core.code.passages import Block
from memory_core.code.stale import Outdated
from memory_core.folder import names
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.folder import Store
from memory_core.store.local import activity, seen

FOR_A_CALL = 2
IN_A_CONVERSATION = 6
BYTES = 1_500

MARK = "[dream-pass memory]"

_NAME_BYTES = 200
# Of a memory's blocks, and of a block's lines, no more are looked for in the conversation. No more would fit.
_MOST_LOOKED_FOR = 40
_WORD = regex(r"\w+", re.ASCII)
# A block is looked for in pieces, since Read numbers its lines, and we mask, cut and change parts of it.
_NOT_AS_WRITTEN = regex(rf"\n|{re.escape(secrets.MASK)}|\[…\]|[‹<]")
# What could open or close a tag, such as the one that Claude Code puts round our text.
_TAG = regex(r"<(?=[^\W\d]|\s*/|[!?])")

# How often each of these texts stands in the conversation.
Occurrences = Callable[[Sequence[str]], Sequence[int]]


@dataclass(frozen=True)
class Showing:
    texts: tuple[str, ...] = ()
    # Whether the conversation may be shown any more after these.
    has_room: bool = True


@dataclass(frozen=True)
class Occasions:
    """Files are given from the top of the working tree."""

    opening: tuple[str, ...] = ()
    # For a file, the names that a change to it must have one of.
    changing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def occasions(workspace: Workspace) -> Occasions:
    """All the calls that a memory may come with."""
    about = _about_files(workspace)
    found = {file: about.occasions(file) for file in sorted(about.named)}
    return Occasions(
        opening=tuple(file for file, (is_at_once, _) in found.items() if is_at_once),
        changing={file: tuple(sorted(words)) for file, (_, words) in found.items() if words},
    )


def with_file(workspace: Workspace, path: Path, change: str, occurrences: Occurrences) -> Showing:
    """What comes with a file that Claude has just read, or changed. `change` is the text before and after."""
    about = _about_files(workspace)
    file = _in_the_project(workspace, path, about)
    changed = set(_WORD.findall(change))
    found = [_keeping(passage, about.still_holds) for passage in about.of(file, changed, secrets.mask)]
    return _show(workspace, found, f"About {file}", occurrences)


def words_of_errors(workspace: Workspace) -> tuple[str, ...]:
    """For each error line that a memory quotes, its longest part that holds no path or number."""
    quoted = [
        each for note in _living(workspace, Store.of(workspace).read()) for each in error_lines.quoted_in(note.text)
    ]
    return tuple(sorted(set(map(error_lines.fixed_part, quoted))))


def with_error(workspace: Workspace, call: Call, output: str, occurrences: Occurrences) -> Showing:
    """What comes with a call that has printed an error line which a memory quotes, and not read it in a file."""
    found = []
    if call.went_wrong or not error_lines.reads_files(call.command):
        for note in _living(workspace, Store.of(workspace).read()):
            quoted = [each for each in error_lines.quoted_in(note.text) if each not in call.command]
            if met := frozenset(each for each in quoted if error_lines.is_part_of(each, output)):
                found.append(_about_error(note, met))
    found.sort(key=lambda passage: (passage.note.is_personal, passage.note.mtime_ns), reverse=True)
    return _show(workspace, found, "About this error", occurrences)


def _about_error(note: Note, met: frozenset[str]) -> Passage:
    """The block that quotes it, and then those after it, where the fix tends to be."""
    blocks = passages.blocks_of(secrets.mask(note.body))
    first = next((at for at, block in enumerate(blocks) if any(each in one_line(block.text) for each in met)), 0)
    own = takewhile(lambda block: not set(error_lines.quoted_in(block.text)) - met, blocks[first + 1 :])
    return Passage(note, (*blocks[first : first + 1], *own), met)


def _show(workspace: Workspace, found: Iterable[Passage], occasion: str, occurrences: Occurrences) -> Showing:
    """The limits, the wording and the count, which are the same whatever brought the passages."""
    [earlier] = occurrences([MARK])
    room = IN_A_CONVERSATION - earlier
    texts: dict[str, str] = {}
    for passage in found:
        name = passage.note.name
        if len(texts) >= min(room, FOR_A_CALL):
            break
        opening = f"{MARK} {_in_a_heading(occasion)}, your memory {_in_a_heading(name)}"
        if not passage.blocks or any(occurrences([opening])) or workspace.access.rule_on(workspace.folder / name):
            continue
        heading = f"{opening} (written {_age(workspace, passage.note)}, and not checked now) says:\n"
        if text := _news_in(passage, occurrences, BYTES - size(heading)):
            texts[name] = heading + text
    activity.note_shown(workspace.folder, texts, workspace.today)
    return Showing(tuple(texts.values()), has_room=len(texts) < room)


def _news_in(passage: Passage, occurrences: Occurrences, room: int) -> str:
    """Nothing if Claude has its blocks already, from the memory itself or with another file."""
    unread = _unread([_as_text(block) for block in passage.blocks[:_MOST_LOOKED_FOR]], occurrences)
    text = passages.excerpt(unread, lambda sentence: any(word in sentence for word in passage.words), room)
    # A long block was cut when it was shown, so Claude has only that part of it.
    return text if _unread([Block(text)], occurrences) else ""


def _unread(blocks: Sequence[Block], occurrences: Occurrences) -> list[Block]:
    pieces = {}
    for block in blocks:
        own = filter(None, map(str.strip, _NOT_AS_WRITTEN.split(block.text)))
        pieces[block] = set(islice(own, _MOST_LOOKED_FOR))
    asked = sorted(set().union(*pieces.values()))
    read = {piece for piece, times in zip(asked, occurrences(asked), strict=True) if times}
    return [block for block in blocks if not pieces[block] <= read]


def _age(workspace: Workspace, note: Note) -> str:
    days = (workspace.today - seen.of(workspace.folder).load().day_written(note)).days
    return "today" if days <= 0 else f"{count(days, 'day')} ago"


def _in_a_heading(text: str) -> str:
    return _tamed(one_line(clip(secrets.mask(text), _NAME_BYTES)))


def _as_text(block: Block) -> Block:
    return replace(block, text=_tamed(block.text), under=tuple(map(_tamed, block.under)))


def _tamed(text: str) -> str:
    """So that a memory can neither end our text nor pass for a second showing."""
    return _TAG.sub("‹", printable(text)).replace(MARK, "‹dream-pass memory›")


def _keeping(passage: Passage, is_wanted: Callable[[Block], bool]) -> Passage:
    return replace(passage, blocks=tuple(filter(is_wanted, passage.blocks)))


def _living(workspace: Workspace, snapshot: Snapshot) -> list[Note]:
    known = seen.of(workspace.folder).load()
    return [note for note in snapshot.memories.values() if not known.is_record(note) and not note.conflicts]


def _about_files(workspace: Workspace) -> AboutFiles:
    snapshot = Store.of(workspace).read()
    living = _living(workspace, snapshot)
    return AboutFiles(Outdated(snapshot, workspace, with_names=bool(living)), living)


def _in_the_project(workspace: Workspace, path: Path, about: AboutFiles) -> str:
    """As git spells it, in this working tree or another of the same repository. Empty for any other file."""
    path = real(path)
    tree = locate.checkout(path.parent)
    if tree is None or workspace.project is None:
        return ""
    if not os.path.samefile(locate.main_root(tree) or tree, locate.main_root(workspace.project) or workspace.project):
        return ""
    file = path.relative_to(tree).as_posix()
    # Where the file system ignores case, Claude may spell it another way.
    alike = [each for each in about.named if names.fold(each) == names.fold(file) and (tree / each).exists()]
    return next((each for each in alike if os.path.samefile(tree / each, path)), file)
