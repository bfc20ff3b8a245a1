"""Taking rules along with their memories: to another machine, switched off, or to the project's new folder."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from memory_core.base.errors import FolderError, describe_invalid
from memory_core.base.values import Stored, Value
from memory_core.claude.workspace import Workspace
from memory_core.rules import book, everywhere, following, replay
from memory_core.rules.book import Rule
from memory_core.rules.pattern import Pattern
from memory_core.rules.proposed import fault_of

_MOST_BYTES = 2_000_000
# What a rule has anew in each folder.
_OF_ITS_FOLDER = ("id", "memory", "former", "followed_to", "fingerprint")


class _Packed(Value):
    memory: str
    pattern: Pattern


class _Pack(Stored):
    """It has no place for an answer, so no file can bring consent with it."""

    rules: tuple[_Packed, ...] = ()


def exported(folder: Path) -> bytes | None:
    """The rules that are on or offered, as a file's content. None if there are none."""
    rules = tuple(_Packed(memory=rule.memory, pattern=rule.pattern) for rule in following.standing(folder))
    if not rules:
        return None
    return _Pack(rules=rules).model_dump_json(indent=1).encode()


def imported(workspace: Workspace, data: bytes, names: Mapping[str, str], *, is_dry: bool = False) -> list[Rule]:
    """Offer an export's rules in review. `names` gives each imported memory's name here, by its name there."""
    if len(data) > _MOST_BYTES:
        raise FolderError("The rules in that export are over 2 MB, which is the limit.")
    try:
        pack = _Pack.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise FolderError(f"The rules in that export cannot be read ({describe_invalid(error)}).") from None
    folder = workspace.folder
    known = {rule.pattern.key for rule in following.current(folder).rules if not rule.has_ended}
    new = []
    for packed in pack.rules:
        if packed.memory in names and packed.pattern.key not in known and not fault_of(packed.pattern):
            known.add(packed.pattern.key)
            new.append(following.new_rule(folder, names[packed.memory], packed.pattern))
    if new and not is_dry:
        replays = replay.replay(workspace, [rule.pattern for rule in new])
        new = [rule.but(replay=past) for rule, past in zip(new, replays, strict=True)]
        book.update(folder, lambda old: old.adding(*new))
    return new


def moved(old_folder: Path, folder: Path, names: Mapping[str, str]) -> list[Rule]:
    """Copy the rules of a project that moved on this machine. The user's answers were given here, so they hold."""
    known = {rule.pattern.key for rule in following.current(folder).rules if not rule.has_ended}
    ended = {rule.pattern.key for rule in following.current(folder).rules if rule.has_ended}
    new = {}
    for rule in following.current(old_folder).rules:
        if rule.pattern.key not in known and not (rule.has_ended and rule.pattern.key in ended):
            fresh = following.new_rule(folder, names.get(rule.memory, rule.memory), rule.pattern)
            # Its memory is in the archive, or lost to another of its name. The rule comes back when that text does.
            if rule.has_ended or fresh.fingerprint != rule.fingerprint:
                fresh = fresh.but(has_ended=True, fingerprint=rule.fingerprint)
            new[rule.id] = rule.but(**{name: getattr(fresh, name) for name in (*_OF_ITS_FOLDER, "has_ended")})
    if new:
        book.update(folder, lambda old: old.adding(*new.values()))
        _carry_from(folder, new)
    return [rule for rule in new.values() if not rule.has_ended]


def _carry_from(folder: Path, copies: Mapping[str, Rule]) -> None:
    """A promoted rule must hold by its copy, or it would fire twice here and outlive its removal."""

    def redirected(item: everywhere.Carried) -> everywhere.Carried:
        rules = [copies[rule_id] for rule_id in item.rule_ids if rule_id in copies]
        if not rules:
            return item
        ids = tuple(rule.id for rule in rules)
        return everywhere.Carried(folder=folder.resolve(), memory=rules[0].memory, rule_ids=ids, words=item.words)

    if everywhere.record().load().items:
        everywhere.record().update(lambda old: everywhere.Everywhere(items=tuple(map(redirected, old.items))))
