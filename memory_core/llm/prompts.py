"""Putting a prompt together: fixed instructions first, so that they cache, then data that cannot pose as them."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from memory_core.base import secrets
from memory_core.base.patterns import regex
from memory_core.base.text import clip, digest, lines, one_line, plain, within
from memory_core.claude.quotes import Said
from memory_core.folder.ranking import Corpus
from memory_core.folder.snapshot import Note

_OUR_TAG = regex(r"<[\s/]{0,9}data", re.IGNORECASE)


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    text: str
    # Whether the API is to cache the request up to the end of this message.
    is_cached: bool = False


class Round(NamedTuple):
    reply: str
    follow_up: str


class Prompt(NamedTuple):
    fixed: str
    data: str = ""
    # What has been answered and asked since, if this request continues an earlier one.
    rounds: tuple[Round, ...] = ()
    # Caching a request costs a quarter more, and sending it again then costs a tenth. Set this from the first
    # request on if it is likely to be continued.
    is_cached: bool = False

    @classmethod
    def load(cls, beside: str, name: str) -> "Prompt":
        """From `prompts/` in the package of the module whose `__file__` is `beside`."""
        return cls((Path(beside).parent / "prompts" / f"{name}.md").read_text("utf-8"))

    def then(self, *parts: str) -> "Prompt":
        """With more in its first message."""
        return self._replace(data=self.data + _paragraphs(parts))

    def after(self, context: str) -> "Prompt":
        """With `context` before the rest of its data."""
        return self._replace(data=_paragraphs([context]) + self.data)

    def masked(self) -> "Prompt":
        """Its parts were masked one by one, and a later one may have given away a secret in an earlier."""
        rounds = tuple(Round(*map(secrets.mask_known, each)) for each in self.rounds)
        return self._replace(data=secrets.mask_known(self.data), rounds=rounds)

    def continued(self, reply: str, *parts: str) -> "Prompt":
        """The next request: this one, the model's reply to it, and what we say to that."""
        masked = secrets.mask(reply).strip() or "(nothing)"  # The API takes no empty message.
        return self._replace(rounds=(*self.rounds, Round(masked, _paragraphs(parts))))

    @property
    def messages(self) -> list[Message]:
        """Each of ours opens with the prompt's first line, which has its tag."""
        opening = self.fixed.partition("\n")[0]
        messages = [Message("user", self.fixed + self.data, self.is_cached)]
        for each in self.rounds:
            messages += [Message("assistant", each.reply), Message("user", f"{opening}\n{each.follow_up}")]
        return self._cached_to_the_end(messages)

    @property
    def pieces(self) -> list[Message]:
        """The same as the parts of one message of ours, for wherever only one can be sent."""
        pieces = [Message("user", self.fixed + self.data, self.is_cached)]
        for each in self.rounds:
            pieces.append(Message("user", _paragraphs([block("your reply", each.reply)]) + each.follow_up))
        return self._cached_to_the_end(pieces)

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    def _cached_to_the_end(self, messages: list[Message]) -> list[Message]:
        """The API takes four marks at most, and finds by itself what was cached at the messages in between."""
        return [*messages[:-1], messages[-1]._replace(is_cached=self.is_cached)]


def _paragraphs(parts: Iterable[str]) -> str:
    return "".join(f"\n{part}\n" for part in parts if part)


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
