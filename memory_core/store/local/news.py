"""What the latest runs changed, ready for other open conversations to hear at their next prompt.

Claude Code reads the index once, at the start. The relay reads this file itself, so that no prompt waits for Python.
"""

from collections.abc import Sequence
from pathlib import Path

from memory_core.base import failures, secrets, state
from memory_core.base.records import Record
from memory_core.base.text import one_line, printable
from memory_core.base.values import Stored, Value
from memory_core.changes.runs import Run, Write
from memory_core.folder.snapshot import Note

_RUNS_KEPT = 12
_FILES_NAMED = 5
_DESCRIPTION_CHARACTERS = 120


class Item(Value):
    # The run's id. Ids sort by time, so a conversation need only keep the last that it heard.
    id: str
    session: str
    text: str


class News(Stored):
    items: tuple[Item, ...] = ()


def of(folder: Path) -> Record[News]:
    return Record(state.of_folder(folder, "news.json"), News)


def publish(folder: Path, run: Run, writes: Sequence[Write]) -> None:
    own = [write for write in writes if not write.changed.is_upkeep] or writes
    if not own or run.kind == "lock":
        return
    rows = [_row(write) for write in own[:_FILES_NAMED]]
    if len(own) > _FILES_NAMED:
        rows.append(f"- {len(own) - _FILES_NAMED} more changed")
    item = Item(id=run.id, session=run.session, text="\n".join(rows))

    def add(old: News) -> News:
        # Earlier items may describe what has just been forgotten.
        earlier = () if run.kind == "forget" else old.items
        return News(items=(*earlier, item)[-_RUNS_KEPT:])

    with failures.going_on("Other conversations will not hear of this change"):
        of(folder).update(add)


def _row(write: Write) -> str:
    if write.after is None:
        row = f"- {write.name} is gone"
    elif write.changed.is_upkeep:
        row = f"- {write.name} changed"
    else:
        description = one_line(secrets.mask(Note(write.name, write.after).description), _DESCRIPTION_CHARACTERS)
        row = f"- {write.name} {'changed' if write.before else 'is new'}: {description}"
    return printable(row).replace("<", "‹")  # So that it cannot close the tag that Claude Code puts round it.
