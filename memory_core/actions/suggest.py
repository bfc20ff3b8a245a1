"""Suggesting preferences to promote, in `review`.

Suggestions are worked out afresh from the folders, so none is ever stale and none outlives its memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from memory_core.actions import Done, promote
from memory_core.actions.offers import Offer
from memory_core.base import failures
from memory_core.base.secrets import mask
from memory_core.base.text import digest, one_line
from memory_core.changes import personal_file, preference
from memory_core.changes.declarations import Traits
from memory_core.changes.preference import Wording
from memory_core.claude.quotes import flatten
from memory_core.claude.workspace import Workspace
from memory_core.folder import snapshot as snapshots
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms
from memory_core.store import personal
from memory_core.store.folder import Store
from memory_core.store.local import belonging, seen

SHOWN = 5
# How many of the folder's newest preferences are considered.
_COMPARED = 200


@dataclass(frozen=True)
class Suggestion:
    name: str
    words: str
    reason: str
    doubts: tuple[str, ...] = ()

    @property
    def mark(self) -> str:
        return digest(f"promote {self.words}")

    @property
    def id(self) -> str:
        return f"p{self.mark[:5]}"

    @property
    def label(self) -> str:
        return f"promote {self.name}"


def waiting(workspace: Workspace) -> list[Suggestion]:
    """A few at a time. A folder that cannot be read suggests nothing, and other verbs say why."""
    with failures.going_on("Suggestions to promote are left out", is_told=True):
        return list(islice(_suggestions(workspace), SHOWN))
    return []


def offers(workspace: Workspace) -> list[Offer]:
    return [_offer(workspace, suggestion) for suggestion in waiting(workspace)]


def accept(workspace: Workspace, suggestion: Suggestion) -> list[Done]:
    """In the words that were shown."""
    return promote.promote(workspace, promote.propose(workspace, suggestion.name, suggestion.words))


def reject(workspace: Workspace, suggestion: Suggestion) -> None:
    store = Store.of(workspace)
    with store.locked():
        store.vetoes.update(lambda vetoes: vetoes.declining({suggestion.mark: suggestion.label}))


def _offer(workspace: Workspace, suggestion: Suggestion) -> Offer:
    lines = [
        f'"{suggestion.words}"',
        f"Suggested because {suggestion.reason}.",
        f"Accepting puts these words into {personal.path(workspace)}, which Claude Code loads in every project.",
    ]
    own = personal.promoted(workspace).get(suggestion.name, [])
    others = [item for item in personal_file.items(personal.read(personal.path(workspace))) if item not in own]
    lines += [f'They replace "{mask(item.words)}"' for item in own]
    lines += suggestion.doubts
    for rival in preference.rivals(suggestion.words, others):
        instead = f"promote {suggestion.name} --replace {rival.id}"
        lines.append(f'They may contradict "{mask(rival.words)}". To replace that line, use `{instead}`.')
    return Offer(
        suggestion.id,
        suggestion.label,
        lines,
        accept=lambda: accept(workspace, suggestion),
        reject=lambda: reject(workspace, suggestion),
        accepted="Claude Code loads it in every project, from the next conversation on.",
    )


def _suggestions(workspace: Workspace) -> Iterator[Suggestion]:
    store = Store.of(workspace)
    own = list(_preferences(store.read(), workspace.top))
    if not own:
        return
    text = personal.read(personal.path(workspace))
    items = personal_file.items(text)
    promoted = personal.by_memory(store, text)
    answered = _answered(store)
    declined = store.vetoes.load().declined
    elsewhere = cache(lambda: list(_elsewhere(workspace)))
    offered: list[str] = []

    for note, wording, traits in own:
        words = wording.words
        is_there = personal_file.find(text, personal_file.id_of(words))
        if is_there or personal_file.id_of(words) in answered or Suggestion(note.name, words, "").mark in declined:
            continue
        if note.name in promoted:
            # Release 0.2.0 left out some marks, so the same words may stand there in another form.
            if all(flatten(item.words) != flatten(words) for item in promoted[note.name]):
                yield Suggestion(note.name, words, "it has changed since you promoted it", tuple(wording.doubts))
            continue
        said_already = [*offered, *(item.words for item in items)]
        is_full = not personal_file.fits(personal_file.with_item(text, personal_file.source_of(words)))
        if is_full or wording.doubts or any(flatten(words) == flatten(other) for other in said_already):
            continue
        if "personal" in traits:
            reason = "it is about you, not about this project"
        elif alike := _much_like(note, words, elsewhere()):
            reason = f'another project has a memory much like it: "{one_line(mask(alike), 280)}"'
        else:
            continue
        offered.append(words)
        yield Suggestion(note.name, words, reason)


def _answered(store: Store) -> set[str]:
    """The wordings that were promoted once. If one is not in the file now, the user took it out."""
    items = [changed.personal for past in store.history for changed in past.run.files if changed.personal]
    return {item.id for item in items} | {item.basis for item in items}


def _preferences(snapshot: snapshots.Snapshot, top: Path | None) -> Iterator[tuple[Note, Wording, Traits]]:
    declared = seen.of(snapshot.folder).load()
    notes = sorted((note for note in snapshot.memories.values() if note.is_personal), key=lambda note: -note.mtime_ns)
    for note in notes[:_COMPARED]:
        traits = declared.traits(note)
        wording = preference.of(note, top, traits)
        if wording.words:
            yield note, wording, traits


def _elsewhere(workspace: Workspace) -> Iterator[tuple[Note, str, set[str]]]:
    """Other projects' preferences. Their folders are only read: no lock is taken there, and nothing is created."""
    ours = belonging.kin(each.folder for each in workspace.both())
    for folder in personal.path(workspace).parent.parent.glob("projects/*/memory"):
        with failures.going_on("Another project's folder could not be read"):
            if folder.resolve() not in ours:
                for note in snapshots.take(folder).memories.values():
                    if note.is_personal:
                        words = preference.stated_in(note)
                        yield note, words, terms(words)


def _much_like(note: Note, words: str, others: list[tuple[Note, str, set[str]]]) -> str:
    own = terms(words)
    for other, other_words, other_terms in others:
        # A project that moved leaves a copy of its memory behind, and that was taught only once.
        is_a_copy = not set(note.origins).isdisjoint(other.origins)
        if len(own & other_terms) > 1 and not is_a_copy and preference.is_much_like(words, other_words):
            return other_words
    return ""
