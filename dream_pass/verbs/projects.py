"""`projects`: every memory folder on the machine."""

from pathlib import Path
from typing import Any

from dream_pass.verbs import Call, Output
from memory_core.actions import projects as listing
from memory_core.actions.everywhere import Visit
from memory_core.actions.projects import Glance
from memory_core.base import limits
from memory_core.base.text import count, one_line
from memory_core.claude.machine import GIT_CANNOT_TELL, Place
from memory_core.folder.loading import Load

_COLUMNS = "{:>8}  {:>8}  {:>10}  {:>8}  {:<10}  {}"


def projects(call: Call, as_json: bool) -> Output:
    visits = listing.projects(call.workspace)
    if as_json:
        return Output.of_json({"projects": [_data(each) for each in visits]})
    if not visits:
        return Output("There is no memory folder on this machine yet.")
    rows = [_COLUMNS.format("Memories", "Size", "Index free", "Findings", "Last dream", "Project")]
    rows += [_row(each) for each in visits]
    memories = sum(each.result.memories for each in visits if each.result)
    rows.append(f"{count(memories, 'memory', 'memories')} in {count(len(visits), 'folder')}.")
    if any(each.result and not each.result.is_checked for each in visits):
        rows.append(f"+ counts only faults of the index. `{call.command('check --all')}` looks for the rest.")
    if any(map(_is_left_behind, visits)):
        rows.append(f"If a project has moved, run `{call.command('move OLD_PROJECT')}` in its new place.")
    return Output("\n".join(rows))


def place_data(place: Place) -> dict[str, Any]:
    return {
        "folder": str(place.folder),
        "project": _path(place.project),
        "exists": place.does_project_exist,
        "agent": place.agent or None,
        "scope": place.scope,
    }


def _data(visit: Visit[Glance]) -> dict[str, Any]:
    data = place_data(visit.place) | {"checked_in": visit.place.is_checked_in, "error": visit.error or None}
    data |= dict.fromkeys(["memories", "bytes", "index", "findings", "findings_complete", "last_dream", "moved_to"])
    glance = visit.result
    if glance is None:
        return data
    data |= {"memories": glance.memories, "bytes": glance.bytes, "findings": glance.findings}
    data |= {"findings_complete": glance.is_checked, "moved_to": _path(glance.moved_to)}
    if glance.load:
        data["index"] = {
            "lines": glance.load.lines,
            "units": glance.load.units,
            "max_lines": limits.INDEX_LINES,
            "max_units": limits.INDEX_UNITS,
        }
    if glance.dreamt_at:
        data["last_dream"] = glance.dreamt_at.isoformat()
    return data


def _row(visit: Visit[Glance]) -> str:
    label = one_line(visit.place.label)
    if remarks := _remarks(visit):
        label += f" ({'; '.join(remarks)})"
    glance = visit.result
    if glance is None:
        return _COLUMNS.format("?", "?", "?", "?", "?", label)
    dreamt = f"{glance.dreamt_at.astimezone():%Y-%m-%d}" if glance.dreamt_at else "never"
    size = f"{glance.bytes / 1000:,.0f} KB"
    found = f"{glance.findings:,}" if glance.is_checked else f"{glance.findings:,}+"
    return _COLUMNS.format(f"{glance.memories:,}", size, _headroom(glance.load), found, dreamt, label)


def _remarks(visit: Visit[Glance]) -> list[str]:
    remarks = []
    if visit.place.does_project_exist is False:
        remarks.append("the project is gone")
        if visit.result and visit.result.moved_to:
            remarks.append("its memory has been brought over")
    if (is_checked_in := visit.place.is_checked_in) is not False:
        remarks.append("checked in" if is_checked_in else GIT_CANNOT_TELL)
    if visit.error:
        remarks.append(visit.error)
    return remarks


def _headroom(load: Load | None) -> str:
    if load is None:
        return "no index"
    if not load.fits():
        return "too long"
    used = max(load.lines / limits.INDEX_LINES, load.units / limits.INDEX_UNITS)
    return f"{1 - used:.0%}"


def _is_left_behind(visit: Visit[Glance]) -> bool:
    if visit.place.does_project_exist is not False or visit.result is None:
        return False
    return visit.result.memories > 0 and not visit.result.moved_to


def _path(path: Path | None) -> str | None:
    return str(path) if path else None
