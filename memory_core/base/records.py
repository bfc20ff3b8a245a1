"""Small JSON files that several processes update."""

import json
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import ValidationError

from memory_core.base import damage, locks
from memory_core.base.damage import DamagedError, NewerError
from memory_core.base.errors import describe_invalid
from memory_core.base.files import patiently, replace_file
from memory_core.base.patterns import regex
from memory_core.base.values import Stored

T = TypeVar("T", bound=Stored)

_WAIT_SECONDS = 120

_WORD = regex(r"[a-z][a-z _-]{0,40}")


def parse(model: type[T], data: bytes, path: Path) -> T:
    data = data.removeprefix(b"\xef\xbb\xbf")  # An editor's BOM.
    try:
        value = model.model_validate_json(data)
    except ValidationError as error:
        if _is_newer(error):
            raise NewerError(f"{path} comes from a newer dream-pass. Update the plugin.") from None
        raise DamagedError(f"{path} is damaged ({describe_invalid(error)}).") from None
    absent = model.model_fields.keys() - value.model_fields_set
    if absent and _is_misspelt(absent, json.loads(data).keys() - model.model_fields.keys()):
        raise DamagedError(f"{path} is damaged (a key is garbled).")
    return value


def lock_of(path: Path) -> AbstractContextManager[None]:
    """Held by whoever replaces the file. Outside the store, its holder must not wait for a store's lock."""
    lock = path.with_name(locks.OF_DIRECTORY)
    if locks.is_ours(lock):
        return nullcontext()
    return locks.Lock(lock, _WAIT_SECONDS, f"Another run is holding {path.parent}. Try again.")


@dataclass(frozen=True)
class Record(Generic[T]):
    """A damaged one is set aside, and starts afresh or with what `salvage` makes of its text."""

    path: Path
    model: type[T]
    salvage: Callable[[str], T] | None = None
    # Why it is not safe to go on without what was lost. If there is a reason, `load` refuses until the user has
    # deleted the damaged copy. `update` works meanwhile, so that nothing more is lost.
    danger: str = ""
    # The files beside it in which release 0.2.0 kept some of its keys. They are read until it is first written.
    formerly: tuple[str, ...] = ()

    def load(self) -> T:
        value, damaged = self._read()
        if damaged is not None:
            kept = self.path
            with suppress(OSError):  # A read-only folder can still be read.
                value = self.update(lambda salvaged: salvaged)
                kept = damage.aside(self.path)
            if kept == self.path:
                damage.tell(damage.sentence(self.path, kept))
        if self.danger and (damaged is not None or damage.aside(self.path).exists()):
            said = damage.sentence(self.path, damage.aside(self.path))
            raise DamagedError(f"{said} {self.danger} To go on, delete the damaged file.")
        return value

    def update(self, change: Callable[[T], T]) -> T:
        with lock_of(self.path):
            old, damaged = self._read()
            new = change(old)
            if damaged is not None:
                damage.keep_copy(self.path, damaged)
            if new != old or damaged is not None:
                replace_file(self.path, new.model_dump_json(indent=1).encode())
                for name in self.formerly:
                    self.path.with_name(name).unlink(missing_ok=True)
            return new

    def set(self, **fields: object) -> T:
        return self.update(lambda value: value.but(**fields))

    def _read(self) -> tuple[T, bytes | None]:
        """The value, and the file's bytes if they are damaged."""
        try:
            data = patiently(self.path.read_bytes)
        except FileNotFoundError:
            return self._from_former_files(), None
        try:
            return parse(self.model, data, self.path), None
        except DamagedError:
            if self.salvage:
                return self.salvage(data.decode(errors="replace")), data
            return self.model(), data

    def _from_former_files(self) -> T:
        value = self.model.model_construct()  # With nothing to validate, no validator need be built.
        for name in self.formerly:
            part = Record(self.path.with_name(name), self.model).load()
            value = value.but(**{key: getattr(part, key) for key in part.model_fields_set})
        return value


def _is_newer(error: ValidationError) -> bool:
    """A later release raises the version, or adds a word to those that a key may have, such as a kind of run."""
    faults = error.errors()
    if any(fault["loc"] == ("version",) and isinstance(fault["input"], int) for fault in faults):
        return True
    words = [fault["input"] for fault in faults if fault["type"] == "literal_error" and fault["loc"] != ("version",)]
    return len(words) == len(faults) and all(isinstance(word, str) and _WORD.fullmatch(word) for word in words)


def _is_misspelt(absent: Collection[str], unknown: Collection[str]) -> bool:
    """Keys come and go between releases. One that is a letter or two off would drop its whole value in silence."""
    for key in absent:
        for other in unknown:
            if len(key) == len(other) and sum(one != two for one, two in zip(key, other, strict=True)) <= 2:
                return True
    return False
