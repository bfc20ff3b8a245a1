"""`check --all`: the findings of every folder on the machine, and one summary."""

from typing import Any

from dream_pass.verbs import Call, Output, check
from dream_pass.verbs.projects import place_data
from memory_core.actions import check as checking
from memory_core.actions import everywhere
from memory_core.actions.check import Checked
from memory_core.actions.everywhere import Visit
from memory_core.base.text import count
from memory_core.folder.findings import Severity


def check_all(call: Call, as_json: bool, fail_on: Severity, verbose: bool) -> Output:
    places = [place for place in everywhere.places(call.workspace) if not everywhere.is_empty(place)]
    visits = list(everywhere.visit(places, call.workspace, checking.check, call.progress))
    exit_code = int(any(each.result is None or each.result.fails(fail_on) for each in visits))
    if as_json:
        return Output.of_json({"folders": [data(each) for each in visits]}, exit_code)
    return Output("\n\n".join([*(_text(each, verbose) for each in visits), _summary(visits)]), exit_code)


def data(visit: Visit[Checked]) -> dict[str, Any]:
    own = place_data(visit.place) | {"error": visit.error or None}
    if visit.result is None:
        return own | {"findings": []}
    return {"version": 1} | own | check.data(visit.place.folder, visit.result)


def _text(visit: Visit[Checked], verbose: bool) -> str:
    if visit.result is None:
        return f"{visit.place.label}\nIt could not be checked: {visit.error}"
    return f"{visit.place.label}\n{check.text(visit.place.folder, visit.result, verbose=verbose)}"


def _summary(visits: list[Visit[Checked]]) -> str:
    checked = [each.result for each in visits if each.result]
    faulty = [len(each.findings) for each in checked if each.findings]
    sentence = f"Checked {count(len(checked), 'folder')}: "
    if faulty:
        sentence += f"{count(sum(faulty), 'finding')} in {len(faulty):,} of them."
    else:
        sentence += "no findings."
    if failed := len(visits) - len(checked):
        sentence += f" {failed:,} more could not be checked."
    return sentence
