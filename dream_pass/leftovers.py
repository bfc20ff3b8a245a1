"""Finishing a plan's corrections: the old claim often stands again in a twin sentence, a description or a hook."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from dream_pass.passages import passages_of
from memory_core.base import sentences
from memory_core.base.patterns import regex
from memory_core.base.text import one_line, size
from memory_core.changes import wording
from memory_core.changes.change import Change, Edit
from memory_core.changes.checks.clashes import clash
from memory_core.changes.proof import Proof
from memory_core.folder import index, literals
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import share, terms
from memory_core.llm.prompts import Prompt, block
from memory_core.store.local.seen import Seen

# A file, and a passage of it.
Place = tuple[str, str]

_MOST_BYTES = 32_000
# A value that more passages have is a word of the project's, and no claim.
_PLACES_OF_A_VALUE = 8
_WORDS_REPLACED = 2
_WORDS_OF_A_CLAIM = 3
# The share of a claim's words that its twin has.
_TWIN = 0.6
_CAPITALISED = regex(r"(?<=[\w,] )[A-Z][a-z]{2,}\b")


class Leftovers(NamedTuple):
    prompt: Prompt
    # The texts as the plan leaves them.
    after: Snapshot
    names: frozenset[str]

    def finished(self, first: Sequence[Change], more: Sequence[Change], snapshot: Snapshot) -> list[Change]:
        """The plan, with each further edit in the change that its file already has, if it has one."""
        changes = list(first)
        proof = tuple(dict.fromkeys(each for change in first for each in change.proof if not each.fault))
        copied = next((() for change in first if change.copied is not None), None)
        for extra in more:
            if extra.kind == "index_edited":
                if not any(clash(extra, each, snapshot) for each in changes):
                    changes.append(_backed_like(extra, proof, copied))
            elif extra.kind == "rewritten" and extra.edits and extra.file in self.names:
                place = next((at for at, each in enumerate(changes) if extra.file in each.files), None)
                if place is None:
                    changes.append(_backed_like(extra.shown(snapshot.notes), proof, copied))
                else:
                    changes[place] = _with_edits(changes[place], extra.edits, snapshot)
        return changes


def of(
    changes: Sequence[Change], snapshot: Snapshot, seen: Seen, room: int, outdated: Mapping[str, Sequence[Place]]
) -> Leftovers | None:
    """None if no old claim stands anywhere. `outdated` has the places that each piece of news may bear on."""
    corrections = [each for change in changes for each in _corrections(change, snapshot)]
    if not corrections and not outdated:
        return None
    after = _after(changes, snapshot)
    notes = {
        name: note
        for name, note in after.notes.items()
        if not note.is_locked and not seen.is_record(snapshot.notes.get(name, note))
    }
    passages = _Passages(list(notes.values()), changes, Links(after))
    suspects = {each.in_words: list(dict.fromkeys(passages.repeating(each))) for each in corrections}
    for news, places in outdated.items():
        suspects[news] = [(name, text) for name, text in places if name in notes and text in notes[name].text]
    rows = []
    by_file: dict[str, dict[str, None]] = {}
    room = min(room, _MOST_BYTES)
    for row, places in suspects.items():
        cost = size(row) + sum(size(name + text) + 60 for name, text in places if text not in by_file.get(name, ()))
        if places and cost <= room:
            room -= cost
            rows.append(row)
            for name, text in places:
                by_file.setdefault(name, {})[text] = None
    if not rows:
        return None
    prompt = Prompt.load(__file__, "leftovers").then(block("what has changed", rows))
    for name, texts in by_file.items():
        day = seen.day_written(snapshot.notes.get(name, notes[name]))
        label = f"passages of {name}" if notes[name].is_index else f"passages of {name}, written {day}"
        prompt = prompt.then(block(label, "\n[…]\n".join(texts)))
    return Leftovers(prompt, after, frozenset(by_file))


class _Correction(NamedTuple):
    file: str
    in_words: str
    # What it takes out: literals, and a name or two.
    values: Sequence[str]
    # The terms of the line that it stood in, of the words that it replaces, and of those among them that it drops.
    subject: Set[str] = frozenset()
    old: Set[str] = frozenset()
    dropped: Set[str] = frozenset()


def _corrections(change: Change, before: Snapshot) -> Iterator[_Correction]:
    lines = (before.text(change.file) or "").split("\n")
    for edit in change.edits:
        names = [word for word in _CAPITALISED.findall(f"a {edit.old}") if word.casefold() not in edit.new.casefold()]
        yield _Correction(
            file=change.file,
            in_words=f"{change.file}: “{one_line(edit.old, 200)}” is now “{one_line(edit.new, 200)}”",
            values=[*literals.lost(edit.old, edit.new), *(names if len(names) <= _WORDS_REPLACED else ())],
            subject=terms(next((line for line in lines if edit.old in line), edit.old)),
            old=terms(edit.old),
            dropped=terms(edit.old) - terms(edit.new),
        )
    for proof in change.proof:
        if proof.gone and not proof.fault:
            yield _Correction(change.file, str(proof), [proof.gone.strip("`")])


class _Passages:
    """Those of the folder as the plan leaves it. Only the memories that may have an old claim are cut up."""

    def __init__(self, notes: Sequence[Note], changes: Sequence[Change], links: Links) -> None:
        self._notes = {note.name: note for note in notes}
        self._flat = {note.name: note.text.casefold().replace(",", "") for note in notes}
        self._indexes = [note.name for note in notes if note.is_index]
        self._links = links
        self._written = [(change.file, edit.new) for change in changes for edit in change.edits if edit.new.strip()]
        self._cut: dict[str, list[tuple[str, str]]] = {}

    def repeating(self, correction: _Correction) -> Iterator[Place]:
        for value in correction.values:
            found = list(self._with_value(value, correction))
            if len(found) > _PLACES_OF_A_VALUE:
                found = [(name, passage) for name, passage in found if name == correction.file]
            yield from found
        # A claim need have no value in it. Its twins are then where a memory repeats itself: in its text and its hook.
        if correction.dropped and len(correction.old) >= _WORDS_OF_A_CLAIM:
            for name in dict.fromkeys([correction.file, *self._indexes]):
                for passage, rest in self._of(name):
                    own = terms(rest)
                    if share(correction.old, own) >= _TWIN and share(correction.dropped, own) >= _TWIN:
                        yield name, passage
        if correction.dropped:
            yield from self._summing_up(correction)

    def _summing_up(self, correction: _Correction) -> Iterator[Place]:
        """A description or a hook can make the same claim in a word or two of its own."""
        note = self._notes.get(correction.file)
        if note is None or note.is_index:
            return
        places = [(note.name, passage) for passage, _ in self._of(note.name) if passage.startswith("description:")]
        for source in self._indexes:
            lines = index.lines_about(self._notes[source].text, source, {note.name}, self._links)
            places += [(source, line.strip()) for line in lines]
        written = [new for _, new in self._written]
        for name, text in places:
            if not correction.subject.isdisjoint(terms(_without(written, text))):
                yield name, text

    def _with_value(self, value: str, correction: _Correction) -> Iterator[Place]:
        subject = correction.subject - terms(value)
        for name in (name for name, text in self._flat.items() if value.casefold() in text):
            # A bare number is the same claim only beside the same words.
            needed = 1 + (name != correction.file) if literals.kind_of(value) == "number" else 0
            for passage, rest in self._of(name):
                if literals.Text(rest).holds(value) and len(subject & terms(rest)) >= needed:
                    yield name, passage

    def _of(self, name: str) -> list[tuple[str, str]]:
        """Each passage, and what remains of it without the words that the plan has just written."""
        if name in self._notes and name not in self._cut:
            text = self._notes[name].text.replace("\ndescription:", "\n\ndescription:").replace("\nmetadata:", "\n\n")
            written = [piece for file, new in self._written if file == name for piece in sentences.split(new)]
            self._cut[name] = [(passage, _without(written, passage)) for passage in passages_of(text)]
        return self._cut.get(name, [])


def _without(pieces: Sequence[str], text: str) -> str:
    for piece in pieces:
        # A piece of a word or two may stand in the text by chance, and inside the very value that is sought.
        text = text.replace(piece, " ") if len(terms(piece)) >= _WORDS_OF_A_CLAIM else text
    return text


def _after(changes: Sequence[Change], snapshot: Snapshot) -> Snapshot:
    after = snapshot
    for change in changes:
        try:
            texts: Mapping[str, str | None] = dict.fromkeys(change.departing) | wording.results(change, after, "dream")
        except (wording.EditError, KeyError):  # The checks refuse it for that.
            continue
        after = after.with_texts(texts)
    return after


def _backed_like(change: Change, proof: tuple[Proof, ...], copied: tuple[str, ...] | None) -> Change:
    """It repeats a correction, so it rests on the proofs that name what it changes."""
    words = terms("\n".join(f"{edit.old} {edit.new}" for edit in change.edits))
    own = tuple(each for each in proof if words & terms(f"{each.text} {each.gone}"))
    return change.but(proof=own[:3], copied=copied)


def _with_edits(change: Change, edits: Sequence[Edit], snapshot: Snapshot) -> Change:
    """An edit that does not fit is dropped, so that it cannot spoil the correction that it was to finish."""
    for edit in edits if change.kind in {"rewritten", "merged"} else ():
        try:
            if change.content is not None:
                longer = change.but(content=wording.edited(change.content, edit))
            else:
                longer = change.but(edits=(*change.edits, edit))
                wording.results(longer, snapshot, "dream")
        except wording.EditError:
            continue
        change = longer
    return change
