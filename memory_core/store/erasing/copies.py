"""The eraser of a forgotten fact: which of our copies go whole, and which words go from everything else."""

from collections.abc import Collection, Iterator
from typing import Any

from memory_core.base.text import plain, saved_like
from memory_core.changes.runs import Run
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.erasing.fact import Fact
from memory_core.store.erasing.own_copies import OwnCopies
from memory_core.store.folder import Store
from memory_core.store.runs.history import SCRUBBED

# The keys under which our JSON holds words. Every other holds a name, a time, an id or a number.
_SPEECH = {"text", "proposal", "agreed", "prompt", "answer", "previous_answer", "work", "writes", "quotes", "dropped"}
_SPEECH |= {"words", "call", "instead", "title", "hook", "source"}
_SPEECH |= {"command", "output", "errors", "untried", "instruction"}
_REASONS = {"why", "reason", "note", "what", "label", "failure", "declined"}
_COPIES = {"entry", "content", "old", "new"}


class FactEraser:
    def __init__(self, store: Store, fact: Fact, origins: Collection[str], own: OwnCopies | None = None) -> None:
        """`origins` are the memories that the fact was once a part of. If it was a whole one, `own` is its copies."""
        self.fact = fact
        self._history = store.history
        self._origins = origins
        self._own = own
        self._links = Links(Snapshot(store.folder, {name: Note(name, "") for name in (own.names if own else ())}))

    def from_json(self, value: Any, key: str = "") -> Any:
        fact = self.fact
        if isinstance(value, dict):
            inner = {name: each for name, each in value.items() if name not in fact.names}
            return {name: self.from_json(each, key if key == "declined" else name) for name, each in inner.items()}
        if isinstance(value, list):
            return [self.from_json(each, key) for each in value if not (key == "sources" and each in fact.names)]
        if isinstance(value, str) and key in _SPEECH:
            return fact.out_of_speech(value)
        if isinstance(value, str) and key in _REASONS:
            return fact.out_of_reason(value)
        if isinstance(value, str) and key in _COPIES:
            return fact.out_of_copy(value)
        if isinstance(value, str) and key == "index_after":
            return fact.out_of_copy(self._without_entries(value, INDEX, fact.names))
        return value

    def from_text(self, text: str) -> str:
        return self.fact.out_of_reason(text)

    def from_copy(self, name: str, text: str, run_id: str = "") -> str | None:
        names = self._names_in(run_id)
        if name in names or (self._own and self._own.holds(name, text)):
            return None
        if text not in self.fact.living_texts and Note(name, text).is_index:
            text = self._without_entries(text, name, names)
        return self.from_other_memory(name, text)

    def from_other_memory(self, name: str, text: str) -> str:
        if name in self._origins:
            text = self.fact.out_of_origin(text)
        return self.fact.out_of_copy(text)

    def marks(self, members: Collection[str], changed: Collection[str], run_id: str) -> Iterator[str]:
        """The files whose earlier text is no longer whole, and those that the run made out of a copy that is gone."""
        past = self._history.load(run_id) if run_id[0].isdigit() else None
        files = past.run.files if past else ()
        names = self._names_in(run_id)
        groups = {group for each in files if each.file in names and not each.is_upkeep for group in each.groups}
        for each in files:
            is_made_of_it = f"after/{each.file}" in members and not groups.isdisjoint(each.groups)
            is_harmed = is_made_of_it or f"before/{each.file}" in changed
            if is_harmed and each.file not in names and each.action != "index":
                yield SCRUBBED + each.file

    def from_record(self, run: Run) -> Run:
        """The `forget` run keeps the file's name, so that the log can say what became of it."""
        names = self._names_in(run.id)
        files = tuple(changed for changed in run.files if changed.file not in names or run.kind == "forget")
        left = run.but(
            files=files,
            held=tuple(notice for notice in run.held if not self.fact.is_named_in(notice.what)),
            refused=tuple(notice for notice in run.refused if not self.fact.is_named_in(notice.what)),
            left=tuple(notice for notice in run.left if notice.what not in names),
        )
        if run.by_claude and files != run.files:
            return left.but(by_claude=run.by_claude.but(prompt=""))
        return left

    def _names_in(self, run_id: str) -> frozenset[str]:
        then = self._own.names_in.get(run_id) if self._own else None
        return self.fact.names.union(then) if then else self.fact.names

    def _without_entries(self, text: str, source: str, names: frozenset[str]) -> str:
        return saved_like(text, index.without(plain(text), self._links.leading_to(names, source)))
