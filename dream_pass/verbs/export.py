"""`export`: write this project's memory, or every folder's, to a zip."""

from dream_pass.verbs import Call, Output, Question
from dream_pass.verbs.import_ import path_of
from memory_core.actions import export as exporting
from memory_core.actions.export import Export
from memory_core.base.text import count
from memory_core.claude import locate

_DECLINED = "Nothing was written."
_NAMED = 10


def export(call: Call, zip_file: str, yes: bool) -> Output | Question:
    return _write(call, exporting.of_one(call.workspace, path_of(call, zip_file)), yes)


def export_all(call: Call, zip_file: str, yes: bool) -> Output | Question:
    return _write(call, exporting.of_all(call.workspace, path_of(call, zip_file), call.progress), yes)


def _write(call: Call, export: Export, yes: bool) -> Output | Question:
    if not yes and (question := _question(call, export)):
        return question
    export.write()
    what = count(sum(each.memories for each in export.folders), "memory", "memories")
    source = count(len(export.folders), "folder") if export.manifest.is_of_all else export.visits[0].place.folder
    rows = [f"Exported {what} from {source} to {export.path}."]
    along = {
        "archived text": sum(len(each.zipped.archived) for each in export.folders),
        "promoted preference": len(export.manifest.preferences),
    }
    if parts := [count(number, noun) for noun, number in along.items() if number]:
        rows.append(f"{' and '.join(parts)} went along.")
    rows += [f"Not exported: {each.place.label}: {each.error}" for each in export.visits if each.result is None]
    rows += [f"Warning: {each.what} holds what looks like a secret ({each.why})." for each in export.secrets]
    rows += [f"Warning: {each.what}: {each.why}." for folder in export.folders for each in folder.awkward]
    left_out = [*(each for folder in export.folders for each in folder.left_out), *export.left_out]
    rows += [f"Left out {each.what}: {each.why}." for each in left_out]
    if export.secrets:
        rows.append("The zip is not encrypted. Take the secrets out and export again, or keep it private.")
    return Output("\n".join(rows), int(len(export.folders) < len(export.visits)))


def _question(call: Call, export: Export) -> Output | Question | None:
    """One question has every doubt, since one yes answers them all."""
    doubts = _about_secrets(export)
    if earlier := export.what_it_replaces():
        doubts.append(f"{export.path} is {earlier}, and would be replaced. To merge it in, use `import`.")
    if export.replaces_another_file:
        if not doubts:
            return Question(f"{export.path} exists, and is no export. Replace it?", _DECLINED)
        doubts.append(f"{export.path} exists, is no export, and would be replaced.")
    if not doubts:
        return None
    # A script did not expect these, so its input is no answer.
    if call.host is None and call.ask is None:
        return Output("\n".join([*doubts, f"{_DECLINED} Add --yes to export all the same."]), 1)
    return Question("\n".join([*doubts, "Export all the same?"]), _DECLINED)


def _about_secrets(export: Export) -> list[str]:
    found = export.secrets
    rows = [f"{each.what} holds what looks like a secret ({each.why})." for each in found[:_NAMED]]
    if len(found) > _NAMED:
        rows.append(f"So do {len(found) - _NAMED:,} more.")
    if found:
        tree = locate.checkout(export.path.parent)
        rows.append(f"The zip is not encrypted{f', and would lie in the git repository {tree}' if tree else ''}.")
    return rows
