"""Saving the user's words as they are, with no model: a request that waited, or the answer to a question."""

import re
from itertools import count

from memory_core.base import secrets
from memory_core.base.patterns import regex
from memory_core.base.text import digest, one_line, plain
from memory_core.changes.change import Change, Conflict
from memory_core.claude.quotes import Said
from memory_core.folder import frontmatter, index, names
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot

_REQUEST = regex(r"\A\W*(?:please\W+)?remember(?: this| that)?\b\W*", re.IGNORECASE)
_NAME_WORDS = 5
_SETTLED = "**Settled by the user on "


def as_memory(said: Said, snapshot: Snapshot) -> Change:
    words = _unmasked(said.text)
    body = f"The user said on {said.day}:\n\n{words}\n"
    if said.proposal:
        body += f"\nThey were answering this:\n\n{_unmasked(said.proposal)}\n"
    return _added(_REQUEST.sub("", words) or words, body, said, snapshot, "your request, in your own words")


def as_answer(said: Said, question: Conflict, snapshot: Snapshot) -> list[Change]:
    """The answer leads each memory in question and its line in the index, until a dream has worked it in."""
    answer = one_line(said.text)
    asked = _unmasked(one_line(question.why, 600)) or f"Do {' and '.join(question.files)} agree?"
    line = f"{_SETTLED}{said.day}:** {answer} (The question was: {asked})"
    why = "your answer to a question"
    entries = index.every_entry(Links(snapshot))
    changes = []
    for name in dict.fromkeys(question.files):
        note = snapshot.memories.get(name)
        if note and _takes_an_answer(note):
            hook = _with_answer(entries[name].hook, answer) if name in entries else ""
            text = _with_line(note, line)
            change = Change(kind="rewritten", file=name, content=text, hook=hook, quotes=(said.text,), why=why)
            changes.append(change.shown(snapshot.notes))
    return changes or [_added(answer, f"{line}\n", said, snapshot, why)]


def has_an_answer(note: Note) -> bool:
    """One that no dream has worked into its text."""
    return _SETTLED in note.text


def _with_answer(hook: str, answer: str) -> str:
    settled = f"Settled: {index.shortened(answer, 100)}"
    return f"{settled} (before: {hook})" if hook else settled


def _takes_an_answer(note: Note) -> bool:
    is_off_limits = note.is_locked or note.has_conflict_markers or names.is_shared(note.name)
    return not is_off_limits and not secrets.kind_in(note.text)


def _with_line(note: Note, line: str) -> str:
    text = note.text
    body = frontmatter.split(text).body
    title = re.match(r"\s*(?:#[^\n]*\n\s*)?", body)
    at = len(text) - len(body) + len(title[0] if title else "")
    return f"{text[:at]}{line}\n\n{text[at:]}"


def _added(gist: str, body: str, said: Said, snapshot: Snapshot, why: str) -> Change:
    words = re.findall(r"[a-z0-9]{1,20}", gist.lower())[:_NAME_WORDS]
    stem = "_".join(["note", *words, digest(gist)[:4]])
    candidates = (f"{stem}_{number}.md" for number in count(2))
    name = f"{stem}.md"
    while names.fold(name) in snapshot.spellings:
        name = next(candidates)
    text = frontmatter.put(f"\n{body}", "name", names.stem(name), is_nested=False)
    text = frontmatter.put(text, "description", index.shortened(gist, 150), is_nested=False)
    text = frontmatter.put(text, "type", "project")
    return Change(kind="added", file=name, content=text, quotes=(said.text,), why=why, title=index.shortened(gist, 40))


def _unmasked(text: str) -> str:
    """The checks refuse our mask, which they take for a model's copy of a line that held a secret."""
    return plain(text).replace(secrets.MASK, "(left out)").strip()
