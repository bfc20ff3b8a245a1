"""`search`: the memories that match, best first, each with its matching line."""

from typing import Any

from dream_pass.verbs import Call, Output
from memory_core.actions import search as searching
from memory_core.actions.search import Result
from memory_core.base.secrets import mask
from memory_core.screen.view import Press


def search(call: Call, query: str, as_json: bool, archived: bool, limit: int) -> Output:
    if call.has_screen and not as_json:
        return Output(page=Press(folder=str(call.workspace.folder), page="found", query=query, is_archived=archived))
    found = searching.search(call.workspace, query, limit, with_archive=archived)
    if as_json:
        results = [_data(result) for result in found.results]
        return Output.of_json({"folder": str(call.workspace.folder), "total": found.total, "results": results})
    if not found.results:
        return Output(
            "No memory matches." if archived else "No memory matches. Add --archived to search the archive too."
        )

    rows = []
    for number, result in enumerate(found.results):
        if heading := found.above(number):
            rows.append(heading)
        place = result.note.name
        if result.line_number:
            place += f":{result.line_number}"
        if result.is_archived:
            place += " (archived)"
        rows += [place, f"  {result.line}"]
    if more := found.total - len(found.results):
        rows.append(f"And {more:,} more. `--limit 0` shows them all.")
    return Output("\n".join(rows))


def _data(result: Result) -> dict[str, Any]:
    return {
        "file": result.note.name,
        "line": result.line,
        "line_number": result.line_number,
        "score": round(result.score, 4),
        "type": result.note.type,
        "description": mask(result.note.description),
        "archived": result.is_archived,
    }
