"""`import`: merge a zip that `export` wrote."""

import os
from dataclasses import replace
from pathlib import Path

from dream_pass.verbs import Call, Output
from memory_core.actions import Done
from memory_core.actions import import_ as importing
from memory_core.actions.everywhere import Visit
from memory_core.actions.import_ import Import, Imported
from memory_core.base.text import count, one_line
from memory_core.screen import report
from memory_core.screen.moving import archive_rows
from memory_core.store.travel.merge import Outcome

_NAMED = 10


def import_(call: Call, zip_file: str, dry_run: bool, chosen: str) -> Output:
    path = path_of(call, zip_file)
    whole = importing.import_(call.workspace, path, chosen=chosen, is_preview=dry_run, progress=call.progress)
    rows = []
    for visit in whole.visits:
        own = _rows(call, visit, is_here=visit.place.folder == call.workspace.folder)
        rows += [visit.place.label, *own, ""] if whole.is_of_all else own
    rows += [f"Left out {notice.what}: {notice.why}." for notice in whole.left_out[:_NAMED]]
    if len(whole.left_out) > _NAMED:
        rows.append(f"Left out {count(len(whole.left_out) - _NAMED, 'more file')}.")
    if whole.is_of_all:
        rows += _summary(call, whole, zip_file)
    if whole.preferences:
        offered = count(whole.preferences, "promoted preference")
        rows.append(f"Not loaded until you accept each in `{call.command('review')}`: {offered}.")
    if dry_run:
        rows.append("\nNothing was written. Without --dry-run, this is what happens.")
    done = [Done(each.place.folder, each.result.outcome.run) for each in whole.visits if each.result]
    has_failed = not done or len(done) < len(whole.visits)
    own_runs = [each for each in done if each.folder == call.workspace.folder and not dry_run]
    return Output("\n".join(rows), int(has_failed), own_runs)


def path_of(call: Call, typed: str) -> Path:
    """Typing @ in Claude Code completes a file's name."""
    if call.host:
        return (call.workspace.project or Path.cwd()) / os.path.expanduser(typed.removeprefix("@"))
    return Path(os.path.abspath(os.path.expanduser(typed)))


def merge_rows(call: Call, outcome: Outcome, folder: Path | None = None) -> list[str]:
    """`folder` is where the run was made, if that is not here."""
    run, merged = outcome.run, outcome.merged
    is_preview = run.status == "preview"
    rows = [report.details(run, outcome.draft.texts if is_preview else None)]
    if merged.equal:
        rows.append(f"Skipped {count(len(merged.equal), 'equal file')}.")
    kept = {
        "Kept as it is here, since only this side changed it": merged.newer_here,
        "Deleted here since, and not brought back": merged.deleted_here,
        "Kept as you chose in review": merged.declined,
    }
    rows += [f"{why}: {_some(files)}" for why, files in kept.items() if files]
    rows += archive_rows(outcome)
    if is_preview:
        return rows
    where = ""
    if folder:
        call, where = replace(call, host=None), f" {folder}"
    if run.held:
        rows.append(f"`{call.command('review')}{where}` shows each difference, to accept or reject.")
    if outcome.forgotten_there:
        files = _some(sorted(outcome.forgotten_there))
        rows.append(f"Forgotten there: {files}. `{call.command('review')}{where}` offers to erase the copies here.")
    if run.id:
        rows.append(f"`{call.command(f'undo --id {run.id}', f'undo {run.id}')}{where}` takes this back.")
    return rows


def _rows(call: Call, visit: Visit[Imported], *, is_here: bool) -> list[str]:
    imported = visit.result
    if imported is None:
        return [f"Failed: {visit.error}"]
    rows = merge_rows(call, imported.outcome, None if is_here else visit.place.folder)
    if imported.rules:
        rows.append(f"Switched off until you accept each in review: {count(imported.rules, 'rule')}.")
    rows += [f"Warning: {notice.what} holds what looks like a secret ({notice.why})." for notice in imported.secrets]
    if imported.is_of_another_repository:
        rows.append("Warning: the zip was made in another repository than this one.")
    return rows


def _summary(call: Call, whole: Import, zip_file: str) -> list[str]:
    rows = [f"Not imported: {about.name} ({about.project or about.slug}): {why}." for about, why in whole.unplaced]
    if whole.unplaced:
        command = call.command(f"import {zip_file} --from NAME")
        rows.append(f"To bring one of those in, run `{command}` in its project.")
    merged = sum(each.result is not None for each in whole.visits)
    rows.append(f"Merged {merged:,} of {count(len(whole.visits) + len(whole.unplaced), 'folder')}.")
    return rows


def _some(files: list[str]) -> str:
    more = f" and {len(files) - _NAMED:,} more" if len(files) > _NAMED else ""
    return one_line(", ".join(files[:_NAMED])) + more
