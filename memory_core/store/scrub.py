"""Taking a forgotten fact out of one stored file, whatever its format and whether or not it is whole."""

import json
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from memory_core.base import damage, limits
from memory_core.base.damage import DamagedError
from memory_core.base.files import patiently, replace_file
from memory_core.base.records import lock_of
from memory_core.base.text import encode
from memory_core.changes.runs import Run
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import backup
from memory_core.store.fact import Fact
from memory_core.store.history import SCRUBBED
from memory_core.store.own_copies import OwnCopies
from memory_core.store.stored import Found

# The keys under which our JSON holds words. Every other holds a name, a time, an id or a number.
_SPEECH = {"text", "proposal", "agreed", "prompt", "answer", "previous_answer", "work", "writes", "quotes", "dropped"}
_SPEECH |= {"words", "call", "instead", "title", "hook", "source"}
_REASONS = {"why", "reason", "note", "what", "label", "failure", "declined"}
_COPIES = {"entry", "content", "old", "new"}
# A member's signature, 22 bytes, then the lengths of its name and of its extra field.
_MEMBER_HEADER = struct.Struct("<4s22xHH")


class Scrubber:
    def __init__(self, fact: Fact, own: OwnCopies, folder: Path) -> None:
        self._fact = fact
        self._own = own
        self._links = Links(Snapshot(folder, {name: Note(name, "") for name in own.names}))
        # Most backups hold the same copies as the one before.
        self._member = lru_cache(maxsize=limits.MEMORIES)(self._scrubbed_member)

    def scrub(self, found: Found, run: Run | None = None) -> None:
        """`run` is the one whose directory holds the file."""
        path = found.path
        if found.kind and not found.kind.holds_words:
            return
        if ".zip" in path.name:
            self._scrub_zip(path, run)
        elif found.kind and path.suffix == ".json" and path.name != backup.RECORD:
            with lock_of(path):
                self._scrub_text(path)
        else:
            self._scrub_text(path)

    def _scrub_text(self, path: Path) -> None:
        data = patiently(path.read_bytes)
        try:
            cleaned = self._scrubbed_json(data)
        except (ValueError, RecursionError):
            # In JSON that is damaged, a line break is still spelt out, and would join two words.
            text = data.decode(errors="replace")
            spaced = text.replace("\\n", " \n") if ".json" in path.name else text
            kept = self._fact.out_of_reason(spaced)
            cleaned = data if kept == spaced else encode(kept)
        if cleaned != data and path.name.startswith("dream-pass.log"):
            path.write_bytes(cleaned)  # In place, since other jobs have it open.
        elif cleaned != data:
            replace_file(path, cleaned)

    def _scrubbed_json(self, data: bytes) -> bytes:
        value = json.loads(data)
        cleaned = self._walked(value, "")
        return data if cleaned == value else encode(json.dumps(cleaned, indent=1, ensure_ascii=False))

    def _walked(self, value: Any, key: str) -> Any:
        fact = self._fact
        if isinstance(value, dict):
            inner = {name: each for name, each in value.items() if name not in fact.names}
            return {name: self._walked(each, key if key == "declined" else name) for name, each in inner.items()}
        if isinstance(value, list):
            return [self._walked(each, key) for each in value if not (key == "sources" and each in fact.names)]
        if isinstance(value, str) and key in _SPEECH:
            return fact.out_of_speech(value)
        if isinstance(value, str) and key in _REASONS:
            return fact.out_of_reason(value)
        if isinstance(value, str) and key in _COPIES:
            return fact.out_of_copy(value)
        if isinstance(value, str) and key == "index_after":
            return fact.out_of_copy(self._without_entries(value, INDEX, fact.names))
        return value

    def _scrub_zip(self, path: Path, run: Run | None) -> None:
        names = self._fact.names.union(self._own.names_in.get(run.id, ()) if run else ())
        if not damage.is_set_aside(path):
            try:
                with backup.opened(path) as archive:
                    members = {member: archive.read(member) for member in archive.namelist()}
            except DamagedError:
                path = damage.set_aside(path)
            else:
                kept = self._kept(members, names)
                if run:
                    kept |= {SCRUBBED + name: b"" for name in _past_undoing(run, names, members, kept)}
                if kept != members:
                    replace_file(path, backup.zipped(kept.items()))
                return
        replace_file(path, backup.zipped(self._salvaged(path.read_bytes(), names).items()))

    def _kept(self, members: dict[str, bytes], names: frozenset[str]) -> dict[str, bytes]:
        kept = {}
        for member, data in members.items():
            name = member.partition("/")[2]
            if name not in names and not self._own.holds(name, data.decode(errors="replace")):
                kept[member] = self._member(member, data, names)
        return kept

    def _salvaged(self, data: bytes, names: frozenset[str]) -> dict[str, bytes]:
        """What cannot be read cannot be scrubbed, so only the rest is kept."""
        kept = self._kept(dict(_readable_members(data)), names)
        texts = {member: content.decode(errors="replace") for member, content in kept.items()}
        return {member: encode(self._fact.out_of_damaged_copy(text)) for member, text in texts.items()}

    def _scrubbed_member(self, member: str, data: bytes, names: frozenset[str]) -> bytes:
        with suppress(ValueError, RecursionError):  # A file that is not text is none of our writing.
            if "/" not in member and member.endswith(".json"):
                return self._scrubbed_json(data)
            copy = Note(member.partition("/")[2], data.decode())
            text = self._without_entries(copy.text, copy.name, names) if copy.is_index else copy.text
            return encode(self.out_of_memory(copy.name, text))
        return data

    def out_of_memory(self, name: str, text: str) -> str:
        """What is left of a copy of another memory."""
        if name in self._own.split_from:
            text = self._fact.out_of_origin(text)
        return self._fact.out_of_copy(text)

    def _without_entries(self, text: str, source: str, names: frozenset[str]) -> str:
        return index.without(text, self._links.leading_to(names, source))


def _past_undoing(run: Run, names: frozenset[str], members: dict[str, bytes], kept: dict[str, bytes]) -> Iterator[str]:
    """The files whose earlier text is no longer whole, and those that the run made out of a copy that is now gone."""
    gone = [changed for changed in run.files if changed.file in names and not changed.is_upkeep]
    groups = {group for changed in gone for group in changed.groups}
    for changed in run.files:
        if changed.file in names or changed.action == "index":
            continue
        before = f"before/{changed.file}"
        is_made_of_it = f"after/{changed.file}" in members and not groups.isdisjoint(changed.groups)
        if is_made_of_it or members.get(before) != kept.get(before):
            yield changed.file


def _readable_members(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each member has a header of its own, so those before a cut, or beside a garbled one, can still be read."""
    for found in re.finditer(b"PK\x03\x04", data):
        with suppress(struct.error, zlib.error):
            _, name_length, extra_length = _MEMBER_HEADER.unpack_from(data, found.start())
            start = found.start() + _MEMBER_HEADER.size
            name = data[start : start + name_length].decode(errors="replace")
            packed = memoryview(data)[start + name_length + extra_length :][: 2 * limits.FILE_BYTES]
            if name.isprintable() and 0 < len(name) < 1_000:
                yield name, zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, limits.FILE_BYTES)
