"""`list`: the memories, newest first, or what the archive holds."""

import json
from datetime import datetime
from typing import Any

from dream_pass.verbs import Call, Output
from memory_core.actions import list as listing
from memory_core.actions.list import Listed, Listing
from memory_core.base.text import count, one_line
from memory_core.base.values import now
from memory_core.screen import columns

# A longer name is printed whole all the same, so that it can be copied.
_NAME_CELLS = 44
_DESCRIPTION_CHARACTERS = 80


def list_memories(call: Call, as_json: bool, archived: bool) -> Output:
    folder = str(call.workspace.folder)
    if call.has_screen and not as_json:
        from memory_core.screen.view import Press

        return Output(page=Press(folder=folder, page="memories", is_archived=archived))
    found = listing.archived(call.workspace) if archived else listing.memories(call.workspace)
    if as_json:
        return Output(_json(folder, found))
    summary = f"{count(len(found.memories), 'memory', 'memories')} in {folder}"
    if archived:
        summary = f"{listing.archive_in_words(found)} in the archive of {folder}"
    return Output("\n".join([*_table(found.memories), summary, *columns.remarks(found)]))


def _table(memories: list[Listed]) -> list[str]:
    if not memories:
        return []
    moment = now()
    cells = min(_NAME_CELLS, max(columns.width(listed.note.name) for listed in memories))
    rows = [f"{columns.padded('file', cells)}  {columns.HEADING}  description"]
    for listed in memories:
        about = one_line(listed.description, _DESCRIPTION_CHARACTERS)
        if marks := columns.marks(listed):
            about = f"[{marks}] {about}"
        rows.append(f"{columns.padded(listed.note.name, cells)}  {columns.facts(listed, moment)}  {about}")
    return rows


def _json(folder: str, found: Listing) -> str:
    """One memory to a line. Asked to indent, `json` takes four times as long, which is a second at 10,000."""
    opening = json.dumps({"version": 1, "folder": folder, "skipped": found.skipped}).removesuffix("}")
    rows = ",".join(f"\n  {json.dumps(_data(listed))}" for listed in found.memories)
    return f'{opening}, "memories": [{rows}\n]}}'


def _data(listed: Listed) -> dict[str, Any]:
    return {
        "file": listed.note.name,
        "type": listed.note.type,
        "description": listed.description,
        "title": listed.title,
        "bytes": listed.bytes,
        "modified": _time(listed.modified),
        "last_read": _time(listed.last_read),
        "shown": listed.shown,
        "locked": listed.note.is_locked,
        "promoted": listed.is_promoted,
        "rules": listed.rules,
        "findings": [finding.kind for finding in listed.findings],
        "checked": listed.is_checked,
        "archived": _time(listed.archived_at),
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None
