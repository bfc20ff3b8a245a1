"""Putting a prompt together: fixed instructions first, so that they cache, then data that cannot pose as them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from memory_core.base import secrets
from memory_core.base.text import clip, digest, lines, one_line, plain, within
from memory_core.claude.quotes import Said
from memory_core.folder.snapshot import Note
from memory_core.folder.words import Corpus

_OUR_TAG = re.compile(r"<[\s/]{0,9}data", re.IGNORECASE)


@dataclass(frozen=True)
class Prompt:
    fixed: str
    data: str = ""

    @classmethod
    def load(cls, beside: str, name: str) -> "Prompt":
        """From `prompts/` in the package of the module whose `__file__` is `beside`."""
        return cls((Path(beside).parent / "prompts" / f"{name}.md").read_text("utf-8"))

    @property
    def text(self) -> str:
        return self.fixed + self.data

    def then(self, *parts: str) -> "Prompt":
        return Prompt(self.fixed, self.data + "".join(f"\n{part}\n" for part in parts if part))


def block(label: str, content: str | Iterable[str]) -> str:
    """Text as data, with its secrets masked. It is otherwise word for word, since edits must match it."""
    text = secrets.mask(plain(content if isinstance(content, str) else "\n".join(content))).strip("\n")
    if not text:
        return ""
    # No text can hold its own digest, so none can close this tag.
    tag = f"data-{digest(text)[:12]}" if _OUR_TAG.search(text) else "data"
    name = one_line(secrets.mask(label)).replace('"', "%22").replace("<", "%3C").replace(">", "%3E")
    return f'<{tag} name="{name}">\n{text}\n</{tag}>'


def memory_block(note: Note) -> str:
    return block(f"memory: {note.name}", note.text)


def catalogue_line(note: Note) -> str:
    name = f"{note.name} (locked)" if note.is_locked else note.name
    return f"{name}: {one_line(secrets.mask(note.description), 140)}"


def said_line(said: Said, budget: int = 600) -> str:
    agreed = f" (answering Claude's: {one_line(said.proposal[-200:])})" if said.proposal else ""
    return f"{said.day}: {clip(one_line(said.text, len(said.text)), budget)}{agreed}"


def bearing_on(subject: str, text: str, budget: int) -> list[str]:
    """All the lines if they fit; otherwise those most like the subject, in their own order."""
    own = [clip(row.rstrip(), budget // 2) for row in lines(secrets.mask(plain(text))) if row.strip()]
    if len(within(budget, own)) == len(own):
        return own
    ranked = Corpus((row, row) for row in own).search(subject)
    chosen = set(within(budget, dict.fromkeys([*ranked, *own])))
    return [row for row in dict.fromkeys(own) if row in chosen]
