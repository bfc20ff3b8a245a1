"""Telling a record of how work stood from facts that last. A dream may let go of the first more freely."""

import re

from memory_core.folder import names
from memory_core.folder.snapshot import Note
from memory_core.folder.tables import Block

_DATED = re.compile(r"20\d\d[-_.]?[01]\d|(?<!\d)(?:0[1-9]|1[0-2])[-_]?[0-3]\d(?!\d)|(?:week|day|sprint)[-_]?\d", re.I)
_OF_A_DIARY = re.compile(
    r"(?<![a-z])(?:status(?![-_ ](?:code|page|bar|line))|hand-?off|hand-?over|progress|wip|diary|worklog|todo"
    r"|session[-_ ](?:\d|notes?|log|summary)|estado|avance|traspaso|avancement|zwischenstand|übergabe)(?![a-z])"
    r"|статус|прогресс|进展|進展|进度|進捗|交接",
    re.IGNORECASE,
)
_OF_WORK = re.compile(
    r"\b(?:done|next|to-?dos?|to do|in progress|progress|status|state|completed?|finished|shipped|merged|remaining"
    r"|left|open|pending|blocked|blockers?|not started|outstanding|tasks?|plan|today|tomorrow|yesterday|this week"
    r"|so far|this session|questions|where (?:things|we|it)"
    r"|hech[oa]s?|pendientes?|siguientes?|próximos?|estado|fait|à faire|erledigt|offen|nächste\w*|feito"
    r"|сделано|готово|дальше|далее|осталось|в работе|план\w*|статус|следующ\w+|открыт\w+)\b"
    r"|完成|下一步|下周|本周|待办|待定|未做|没做|进行中|进展|计划|状态|遗留|完了|次の",
    re.IGNORECASE,
)
_TASK = re.compile(r"\[[ xX~-]\]|~~|[✅✔✓☑☐❌⏳]|\b(?:DONE|TODO)\b|[(—–:-] ?done\b")


def is_diary(note: Note) -> bool:
    """Whether it is a dated status note, a handoff or the like."""
    if note.is_personal or note.type == "reference":
        return False
    return bool(_DATED.search(names.stem(note.name)) or _OF_A_DIARY.search(f"{note.name}\n{note.description[:30]}"))


def tracks_work(block: Block, note: Note) -> bool:
    """Whether it is a to-do list, or says what was done and what comes next."""
    ticked = sum(bool(_TASK.search(row)) for row in block.rows)
    if ticked > len(block.rows) / 2:
        return True
    if block.kind == "table" or not _OF_WORK.search(block.caption):
        return False
    # Outside a diary, "Open ports" is likelier than "Open questions", unless the word stands alone.
    return is_diary(note) or bool(_OF_WORK.fullmatch(block.caption.strip("#*_:： ")))
