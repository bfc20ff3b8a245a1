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
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import backup
from memory_core.store.fact import Fact
from memory_core.store.stored import Found

# The keys under which our JSON holds words. Every other holds a name, a time, an id or a number.
_SPEECH = {"text", "proposal", "agreed", "prompt", "answer", "previous_answer", "work", "writes", "quotes", "dropped"}
_SPEECH |= {"words", "call", "instead", "title", "hook", "source"}
_REASONS = {"why", "reason", "note", "what", "label", "failure", "declined"}
_COPIES = {"entry", "content", "old", "new"}
# A member's signature, 22 bytes, then the lengths of its name and of its extra field.
_MEMBER_HEADER = struct.Struct("<4s22xHH")


class Scrubber:
    def __init__(self, fact: Fact, folder: Path) -> None:
        self._fact = fact
        self._links = Links(Snapshot(folder, {name: Note(name, "") for name in fact.names}))
        # Most backups hold the same copies as the one before.
        self._member = lru_cache(maxsize=limits.MEMORIES)(self._scrubbed_member)

    def scrub(self, found: Found) -> None:
        path = found.path
        if found.kind and not found.kind.holds_words:
            return
        if ".zip" in path.name:
            self._scrub_zip(path)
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
            return fact.out_of_copy(self._without_entries(value, INDEX))
        return value

    def _scrub_zip(self, path: Path) -> None:
        if not damage.is_set_aside(path):
            try:
                with backup.opened(path) as archive:
                    members = {member: archive.read(member) for member in archive.namelist()}
            except DamagedError:
                path = damage.set_aside(path)
            else:
                kept = {name: self._member(name, data) for name, data in members.items() if not self._is_doomed(name)}
                if kept != members:
                    replace_file(path, backup.zipped(kept.items()))
                return
        replace_file(path, backup.zipped(self._salvaged(path.read_bytes()).items()))

    def _salvaged(self, data: bytes) -> dict[str, bytes]:
        """What cannot be read cannot be scrubbed, so only the rest is kept."""
        kept = {}
        for name, content in _readable_members(data):
            if not self._is_doomed(name):
                text = self._member(name, content).decode(errors="replace")
                kept[name] = encode(self._fact.out_of_damaged_copy(text))
        return kept

    def _is_doomed(self, member: str) -> bool:
        return member.partition("/")[2] in self._fact.names

    def _scrubbed_member(self, member: str, data: bytes) -> bytes:
        with suppress(ValueError, RecursionError):  # A file that is not text is none of our writing.
            if "/" not in member and member.endswith(".json"):
                return self._scrubbed_json(data)
            copy = Note(member.partition("/")[2], data.decode())
            text = self._without_entries(copy.text, copy.name) if copy.is_index else copy.text
            return encode(self._fact.out_of_copy(text))
        return data

    def _without_entries(self, text: str, source: str) -> str:
        return index.without(text, self._links.leading_to(self._fact.names, source))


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
