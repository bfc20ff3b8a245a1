"""Reading every stored file, for `doctor`. Nothing is moved here: the job that needs a damaged file sets it aside."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass

from memory_core.base import damage
from memory_core.base.damage import DamagedError, NewerError
from memory_core.base.records import parse
from memory_core.claude.workspace import Workspace
from memory_core.store import stored
from memory_core.store.runs import backup, history
from memory_core.store.stored import Found, StoredFile


@dataclass(frozen=True)
class Examined:
    files: int
    # For each file that is not well: what is wrong, what that costs, and what to do.
    faults: list[str]


def examine(workspace: Workspace) -> Examined:
    everything = [found for each in workspace.both() for found in stored.of_folder(each.folder)]
    everything += stored.of_machine()
    faults = [fault for found in everything for fault in _faults(found)]
    return Examined(len(everything), faults)


def model_of(kind: StoredFile) -> type:
    model: type = pkgutil.resolve_name(f"memory_core.{kind.format}")
    return model


def _faults(found: Found) -> Iterator[str]:
    path, kind = found.path, found.kind
    loss = f" {kind.loss}" if kind else ""
    # Without its record, the rest of a run's directory is of no use to us.
    is_record = damage.original_name(path) == backup.RECORD
    advice = f"Delete {'its directory' if is_record else 'it'} once you need nothing from it."
    if found.is_set_aside:
        yield f"{damage.sentence(path.with_name(damage.original_name(path)), path)}{loss} {advice}"
    elif kind:
        try:
            _read(found, kind)
        except FileNotFoundError:
            return
        except NewerError as error:
            yield str(error)
        except DamagedError:
            yield f"{path} is damaged.{loss} {advice}"
        except OSError as error:
            yield f"{path} cannot be read ({error.strerror}). Give yourself permission to read it."
    if path.name == backup.COPIES and not any(path.parent.glob(f"{backup.RECORD}*")):
        cause = "has not been synced yet" if history.is_from_elsewhere(path.parent.name) else "is missing"
        yield f"{path.with_name(backup.RECORD)} {cause}. That change cannot be shown or undone."


def _read(found: Found, kind: StoredFile) -> None:
    if kind.format == "zip":
        with backup.opened(found.path) as archive:
            for member in archive.infolist():
                archive.read(member)
    elif kind.format != "text":
        parse(model_of(kind), found.path.read_bytes(), found.path)
    elif kind.place == "store":
        summary = found.path.read_bytes()
        if backup.kind_in_summary(found.path.parent) is None or not summary.endswith(b"\n") or b"\0" in summary:
            raise DamagedError
