"""Whether a dream is worth its cost: plain code looks first, and Haiku only if that finds nothing new."""

import re
from collections.abc import Iterable, Sequence

from dream_pass import budget, evidence
from dream_pass.checking import Checking
from memory_core.base.errors import ReplyError
from memory_core.base.secrets import mask
from memory_core.base.text import one_line, within
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.code.stale import Outdated
from memory_core.folder import findings
from memory_core.folder.findings import Finding
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt, bearing_on, block, catalogue_line
from memory_core.store.local.seen import Seen

_INDEX_BYTES = 8_000
_CATALOGUE_BYTES = 10_000
_OPENINGS_BYTES = 6_000
_OPENING_CHARACTERS = 240
_FINDINGS_BYTES = 1_500
_SAID_BYTES = 5_000
# The gate's model sees only how each new memory begins. With more than this unread, that is too little to judge by.
_BACKLOG_BYTES = 20_000


def wakes(model: Model, workspace: Workspace, snapshot: Snapshot, seen: Seen, said: Sequence[Said]) -> bool:
    if has_backlog(snapshot, seen) or _new(findings.structural(snapshot), snapshot, seen):
        return True
    if any(seen.has_expired(note, workspace.today) and budget.is_readable(note) for note in snapshot.memories.values()):
        return True
    outdated = Outdated(snapshot, workspace)
    if Checking(outdated, snapshot, seen).has_news:
        return True
    verdict = re.match(r"\W*(yes|no)\b", model.quick(_prompt(outdated, snapshot, seen, said)), re.IGNORECASE)
    if verdict is None:
        raise ReplyError("haiku: answered neither YES nor NO")
    return verdict[1].lower() == "yes"


def has_backlog(snapshot: Snapshot, seen: Seen) -> bool:
    due = [note for note in snapshot.memories.values() if not seen.has_read(note) and budget.is_readable(note)]
    return budget.weight(due) > _BACKLOG_BYTES


def _prompt(code: Outdated, snapshot: Snapshot, seen: Seen, said: Sequence[Said]) -> Prompt:
    notes = seen.by_need(snapshot.memories.values())
    catalogue = within(_CATALOGUE_BYTES, map(catalogue_line, notes))
    listed = notes[: len(catalogue)]
    openings = (
        f"{note.name}: {one_line(mask(note.body), _OPENING_CHARACTERS)}" for note in listed if not seen.has_read(note)
    )
    outdated = [each for each in _new(code.findings(listed, seen.is_record), snapshot, seen) if each.severity != "note"]
    typed = evidence.excerpt(said, _SAID_BYTES)
    return Prompt.load(__file__, "gate").then(
        block(INDEX, bearing_on("\n".join(typed), snapshot.notes[INDEX].text, _INDEX_BYTES)),
        block("descriptions", catalogue),
        block("how the memories saved since the last clean-up begin", within(_OPENINGS_BYTES, openings)),
        block("findings", within(_FINDINGS_BYTES, map(str, outdated))),
        block("typed by the user since the last check", typed),
    )


def _new(found: Iterable[Finding], snapshot: Snapshot, seen: Seen) -> list[Finding]:
    return [finding for finding in found if finding.key(snapshot) not in seen.left]
