"""What an editor, a sync tool or Claude's shell did in the folder, as a run like any other."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memory_core.base import secrets
from memory_core.base.text import lines
from memory_core.changes.runs import Action, ChangedFile, ClaudesWrite, Draft, Run, Write
from memory_core.folder.snapshot import Note


class Difference(NamedTuple):
    """A file as we last saw it, and as it is. None is absence, or a file that is no longer text."""

    before: Note | None
    after: Note | None


def as_draft(differences: Mapping[str, Difference], claudes_session: str | None) -> Draft:
    """`claudes_session` is the conversation in whose shell call it happened, if it did."""
    if claudes_session is None:
        run, why = Run(kind="outside"), "outside dream-pass"
    else:
        run, why = Run(kind="outside", session=claudes_session, by_claude=ClaudesWrite()), "by Claude's shell command"
    renames = _renames(differences)
    groups = {name: number for number, name in enumerate(differences)}
    groups |= {old: groups[new] for new, old in renames.items()}
    renamed_away = set(renames.values())
    writes = []
    for name, difference in differences.items():
        action = _action(difference)
        sources: tuple[str, ...] = ()
        if name in renames:
            action, sources = "renamed", (renames[name],)
        elif name in renamed_away:
            action = "renamed away"
        changed = ChangedFile(file=name, action=action, why=why, groups=(groups[name],), sources=sources)
        after = difference.after
        text, saved = (after.text, after.saved) if after else (None, None)
        writes.append(Write(changed, difference.before, text, like=saved))
    return Draft(run, writes, is_wanted_gone=claudes_session is None)


def harm(draft: Draft) -> Iterator[str]:
    """What the checks would have refused, had Claude used Write or Edit."""
    for write in draft.writes:
        if write.before and write.before.is_locked:
            verb = "changed" if write.after is not None else "removed"
            yield f"{verb} {write.name}, which is locked"
        had = set(lines(write.before.text)) if write.before else set()
        new = "".join(line for line in lines(write.after or "") if line not in had)
        if write.changed.action != "renamed" and (kind := secrets.kind_in(new)):
            yield f"wrote what looks like {kind} in {write.name}"


def _action(difference: Difference) -> Action:
    if any(note.is_index for note in (difference.before, difference.after) if note):
        return "index"
    if difference.after is None:
        return "removed"
    if difference.before is None:
        return "added"
    return "rewritten"


def _renames(differences: Mapping[str, Difference]) -> dict[str, str]:
    """Each old name by the new one. A file is known by its body, since its `name:` is often changed with it."""
    gone: dict[str, list[str]] = {}
    for name, each in differences.items():
        if each.before and _action(each) == "removed" and each.before.body.strip():
            gone.setdefault(each.before.body.strip(), []).append(name)
    found = {}
    for name, each in differences.items():
        if each.after and _action(each) == "added" and (names := gone.get(each.after.body.strip())):
            found[name] = names.pop(0)
    return found
