"""`export`: write this project's memory, or every folder's, to a zip."""

from dream_pass.verbs import Call, Output, Question
from dream_pass.verbs.import_ import path_of
from memory_core.actions import export as exporting
from memory_core.actions.everywhere import Visit
from memory_core.actions.export import Exported
from memory_core.base.text import count


def export(call: Call, zip_file: str, yes: bool, is_for_all: bool = False) -> Output | Question:
    path = path_of(call, zip_file)
    if not yes and exporting.would_overwrite(path):
        return Question(f"{path} exists, and is no export. Replace it?", declined="Nothing was written.")
    if is_for_all:
        visits = exporting.export_all(call.workspace, path, call.progress)
    else:
        visits = exporting.export(call.workspace, path)
    done = [each.result for each in visits if each.result]
    memories = count(sum(each.memories for each in done), "memory", "memories")
    source = count(len(done), "folder") if is_for_all else visits[0].place.folder
    rows = [f"Exported {memories} from {source} to {path}."]
    for visit in visits:
        rows += _warnings(visit, is_for_all)
    if any(each.secrets for each in done):
        rows.append("The zip is not encrypted. Take the secrets out and export again, or keep it private.")
    return Output("\n".join(rows), int(len(done) < len(visits)))


def export_all(call: Call, zip_file: str, yes: bool) -> Output | Question:
    return export(call, zip_file, yes, is_for_all=True)


def _warnings(visit: Visit[Exported], is_for_all: bool) -> list[str]:
    exported = visit.result
    if exported is None:
        return [f"Not exported: {visit.place.label}: {visit.error}"]
    home = f"{exported.parcel.about.name}/" if is_for_all else ""
    return [
        *(f"Warning: {home}{each.what} holds what looks like a secret ({each.why})." for each in exported.secrets),
        *(f"Warning: {home}{each.what}: {each.why}." for each in exported.awkward),
        *(f"Left out {home}{each.what}: {each.why}." for each in exported.left_out),
    ]
