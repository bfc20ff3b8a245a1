"""What a model says a memory is. Code does not guess that from a name or a turn of phrase, and checks what it is told.

Each claim comes with words copied from the memory, and holds for a text only while that text has those words. A memory
of which nothing holds is a living note about its project, which is the reading that lets least happen to it.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from memory_core.base.text import size
from memory_core.base.values import Value
from memory_core.claude.quotes import flatten
from memory_core.folder.snapshot import Note

# "record": it tells how things stood at one time, and stays true as history.
# "status": it says how far something has got, and so will go out of date by itself.
# "personal": it is about the user, and would hold in any project.
# "permission": it lets Claude do something unasked.
Trait = Literal["record", "status", "personal", "permission"]
Traits = tuple[Trait, ...]

# Anything shorter occurs in any note.
_SHORTEST_BYTES = 4

# A model may answer `true`. That proves nothing, and is no reason to throw its plan away.
_Words = Annotated[str, BeforeValidator(lambda value: value if isinstance(value, str) else "")]


class Declaration(Value):
    """For each trait that the model claims, the memory's words that show it."""

    file: _Words = ""
    record: _Words = ""
    status: _Words = ""
    personal: _Words = ""
    permission: _Words = ""

    @property
    def name(self) -> str:
        return self.file.removeprefix("./")

    def traits_of(self, note: Note) -> Traits:
        """The claims that this text bears out. Its name is no evidence."""
        text = flatten(f"{note.description}\n{note.body}")
        traits = []
        for trait in get_args(Trait):
            words = flatten(getattr(self, trait))
            if size(words) >= _SHORTEST_BYTES and words in text and _may_be(trait, note):
                traits.append(trait)
        return tuple(traits)


def _objects_in(value: Any) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        return ()
    return tuple(item for item in value if isinstance(item, dict | Declaration))


Declarations = Annotated[tuple[Declaration, ...], BeforeValidator(_objects_in)]


def verified(declarations: Iterable[Declaration], notes: Mapping[str, Note]) -> dict[str, Traits]:
    """The traits of each of these notes that has any."""
    found: dict[str, Traits] = {}
    for declaration in declarations:
        name = declaration.name
        if name in notes and (traits := declaration.traits_of(notes[name])):
            found[name] = tuple(dict.fromkeys([*found.get(name, ()), *traits]))
    return found


def paragraph() -> str:
    """For the fixed part of the writer's prompt and the dream's."""
    return Path(__file__).with_suffix(".md").read_text("utf-8").strip()


def _may_be(trait: Trait, note: Note) -> bool:
    """The type in a memory's header was declared too, by whoever wrote it, and comes first."""
    if trait == "record":
        return not note.is_personal and note.type != "reference"
    if trait == "personal":
        return note.is_personal
    return True
