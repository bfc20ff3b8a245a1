"""The writer's reply, and the changes that it stands for."""

from typing import Self

from pydantic import model_validator

from memory_core.changes.change import Change, Edit
from memory_core.changes.declarations import Declarations
from memory_core.folder.snapshot import Snapshot
from memory_core.llm.replies import Name, Part, Reply
from memory_core.rules.proposed import ProposedRules
from memory_fork.known import Known


class _Written(Part):
    name: Name
    content: str | None = None
    edits: tuple[Edit, ...] = ()
    quote: str = ""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.content is not None and self.edits:
            raise ValueError("give either content or edits")
        return self


class _IndexEdit(Part):
    old: str
    new: str
    quote: str = ""


class Save(Reply):
    write: tuple[_Written, ...] = ()
    delete: tuple[Name, ...] = ()
    index_edits: tuple[_IndexEdit, ...] = ()
    known: tuple[Known, ...] = ()
    rules: ProposedRules = ()
    rules_stand: tuple[Name, ...] = ()
    declared: Declarations = ()

    @property
    def is_empty(self) -> bool:
        """To say what a memory is saves nothing."""
        return self.but(declared=(), rules_stand=()) == Save()

    def changes(self, snapshot: Snapshot, why: str) -> list[Change]:
        changes = [
            Change(
                kind="added" if item.content is not None and item.name not in snapshot.notes else "rewritten",
                file=item.name,
                content=item.content,
                edits=item.edits,
                quotes=(item.quote,) if item.quote else (),
                why=why,
            )
            for item in self.write
        ]
        changes = [change.with_rules_standing(self.rules_stand) for change in changes]
        changes += [Change(kind="removed", file=name, why=why) for name in dict.fromkeys(self.delete)]
        changes += [Change.of_index_edit(edit.old, edit.new, why, edit.quote) for edit in self.index_edits]
        return changes
