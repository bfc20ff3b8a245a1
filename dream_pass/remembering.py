"""Noting what a dream read and left, so that the next one pays only for what is new."""

from collections.abc import Collection, Sequence
from datetime import date

from dream_pass import budget
from dream_pass.agenda import Agenda
from memory_core.base.values import now
from memory_core.changes.declarations import Declaration, Traits, verified
from memory_core.changes.runs import Run, Texts
from memory_core.folder import findings
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.local.seen import Seen


def after_dream(
    seen: Seen,
    agenda: Agenda,
    read: Collection[str],
    declared: Sequence[Declaration],
    before: Snapshot,
    run: Run,
    texts: Texts,
) -> Seen:
    """A file that someone else saved meanwhile has not been read, so this goes by `before` and the run's own texts."""
    after = before.with_saved({name: new for name, (_, new) in texts.items()})
    known = {name for name, note in before.memories.items() if name in read or seen.has_read(note)}
    for name, (old, _) in texts.items():
        if old is None:
            known.add(name)
        elif old != before.saved(name):
            known.discard(name)

    left = {finding.key(after) for finding in findings.structural(after)}
    # A finding about a memory that this dream did not read is still owed a look.
    for finding in agenda.outdated:
        if finding.file in read or finding.key(before) in seen.left:
            left.add(finding.key(after))
    if len(agenda.looked_over) < len(before.memories):
        left |= seen.left
    updated = Seen(
        digest=after.digest,
        left=frozenset(left),
        covered=seen.covering({note.name for note in agenda.looked_over}, after),
        read={name: note.digest for name, note in after.memories.items() if name in known},
        written=_days_written(seen, before, after, run),
        declared=seen.declared,
        preferences=seen.preferences,
        rivals=seen.rivals,
        began_at=agenda.made_at,
        dreamt_at=now(),
        dreamer=run.session,
        request_limit=_limit_still_needed(seen, [note for note in agenda.due if note.name not in read]),
    )
    if agenda.has_subject:  # What has been typed and saved on other subjects is still news.
        updated = updated.but(digest=seen.digest, began_at=seen.began_at)
    return updated.declaring(_traits(seen, read, declared, before, after, run), after)


def _traits(
    seen: Seen, read: Collection[str], declared: Sequence[Declaration], before: Snapshot, after: Snapshot, run: Run
) -> dict[str, Traits]:
    """By digest, for each memory that the dream read or touched, as it left it."""
    traits = {}
    for changed in run.files:
        # It was shown a passage of this one, or only redirected its links. What was said of it still stands.
        if changed.file in before.memories and changed.file in after.memories and changed.file not in read:
            traits[after.memories[changed.file].digest] = seen.traits(before.memories[changed.file])
    made = {changed.file: changed for changed in run.files if changed.action in {"added", "merged", "renamed"}}
    left = {name: note for name, note in after.memories.items() if name in read or name in made}
    for name, changed in made.items():
        if changed.action == "renamed" and name in left:
            left[changed.sources[0]] = left.pop(name)
    found = verified(declared, left)
    for name, note in left.items():
        own = found.get(name, ())
        # Records are folded into a note of the present, which may keep the words that dated one of them.
        if name in made and made[name].action == "merged":
            own = tuple(trait for trait in own if trait != "record")
        traits[note.digest] = own
    return traits


def _limit_still_needed(seen: Seen, due: Collection[Note]) -> int | None:
    if seen.request_limit and any(budget.is_readable(note, seen.request_limit) for note in due):
        return seen.request_limit
    return None


def _days_written(seen: Seen, before: Snapshot, after: Snapshot, run: Run) -> dict[str, date]:
    present = {note.digest for note in after.memories.values()}
    days = {digest: day for digest, day in seen.written.items() if digest in present}
    for changed in run.files:
        parts = [before.memories[name] for name in (changed.file, *changed.sources) if name in before.memories]
        if parts and changed.file in after.memories:
            days[after.memories[changed.file].digest] = max(map(seen.day_written, parts))
    return days
