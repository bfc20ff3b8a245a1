"""Who made each change that we find in the folder: a run that is on record already, Claude's shell, or the user."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

from memory_core.changes.outside import Difference
from memory_core.claude import shell_calls
from memory_core.claude.shell_calls import ShellCall
from memory_core.folder import names
from memory_core.store.commit.last_seen import LastSeen
from memory_core.store.folder import Store


def sort(
    store: Store, last_seen: LastSeen, differences: Mapping[str, Difference], unlogged: Sequence[ShellCall]
) -> dict[str | None, dict[str, Difference]]:
    """Those that no run records, by the conversation in whose shell call they were made. None is the user."""
    if not differences or last_seen.at is None:
        return {}
    recorded = _on_record(store, last_seen.run, differences)
    unrecorded = {name: each for name, each in differences.items() if name not in recorded}
    calls = list(unlogged)
    if unrecorded and store.workspace:
        calls += shell_calls.since(store.workspace, last_seen.at)
    found: dict[str | None, dict[str, Difference]] = {}
    for name, difference in unrecorded.items():
        call = _call_behind(store.folder, name, calls) if calls else None
        found.setdefault(call.session if call else None, {})[name] = difference
    return found


def _on_record(store: Store, seen_to: str, differences: Mapping[str, Difference]) -> set[str]:
    """The files that are as a later run left them: another machine's, or one whose job was killed at its very end."""
    found = set()
    unsettled = set(differences)
    for past in takewhile(lambda past: past.run.id > seen_to, store.history):
        touched = {changed.file for changed in past.run.files if not changed.personal} & unsettled
        unsettled -= touched
        texts = store.history.texts_if_kept(past.run) if touched else {}
        for name in touched:
            present = differences[name].after
            if name in texts and texts[name][1] == (present.saved if present else None):
                found.add(name)
    return found


def _call_behind(folder: Path, name: str, calls: Sequence[ShellCall]) -> ShellCall | None:
    path = folder / name
    nearest = next(each for each in [path, *path.parents] if each.exists())
    status = nearest.stat()
    # `mv` and `cp -p` keep a file's own time, and a deleted file has only its directory's.
    at = datetime.fromtimestamp(status.st_ctime, UTC)
    for call in calls:
        if call.was_running_at(at) or call.was_running_at(datetime.fromtimestamp(status.st_mtime, UTC)):
            return call
    # The directory may have changed again since, and a command in the background has no known end.
    untimed = [call for call in calls if call.began <= at and (nearest != path or call.is_in_background)]
    spellings = (names.base(name), f"{folder.parent.name}/{folder.name}")
    return next((call for call in untimed if any(each in call.command for each in spellings)), None)
