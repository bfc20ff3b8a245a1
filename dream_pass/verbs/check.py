"""`check`: the findings, worst first, and the index's headroom, with no model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dream_pass.verbs import Call, Output
from memory_core.actions import check as checking
from memory_core.actions.check import Checked
from memory_core.base import limits
from memory_core.base.text import count
from memory_core.folder.findings import WORST_FIRST, Finding, Severity
from memory_core.folder.names import INDEX
from memory_core.folder.remedies import REMEDIES, fix_for

_SHOWN_OF_A_KIND = 5


def check(call: Call, as_json: bool, fail_on: Severity = "note", verbose: bool = False) -> Output:
    has_recall = call.host is not None and call.host.facts.has_recall(call.workspace)
    checked = checking.check(call.workspace, has_recall=has_recall)
    exit_code = int(checked.fails(fail_on))
    if as_json:
        return Output.of_json(data(call.workspace.folder, checked), exit_code)
    return Output(text(call.workspace.folder, checked, verbose=verbose), exit_code)


def data(folder: Path, checked: Checked) -> dict[str, Any]:
    return {
        "folder": str(folder),
        "memories": checked.memories,
        "bytes": checked.bytes,
        "unread": checked.unread,
        "index": {
            "lines": checked.load.lines,
            "units": checked.load.units,
            "max_lines": limits.INDEX_LINES,
            "max_units": limits.INDEX_UNITS,
        },
        "findings": [finding.model_dump() | {"fix": fix_for(finding)} for finding in checked.findings],
    }


def text(folder: Path, checked: Checked, *, verbose: bool = False) -> str:
    rows = [f"{count(checked.memories, 'memory', 'memories')}, {checked.bytes / 1000:,.1f} KB, in {folder}"]
    if checked.has_recall:
        rows.append(f"Claude Code's recall is on: it picks memories by their descriptions and does not load {INDEX}.")
    else:
        rows.append(
            f"The index takes {checked.load.lines:,} of {limits.INDEX_LINES} lines "
            f"and {checked.load.units:,} of {limits.INDEX_UNITS:,} characters."
        )
    if checked.memories:
        rows.append(f"Dreams have read {checked.memories - checked.unread:,} of {checked.memories:,}.")
    rows.append(tally(checked))
    has_folded = False
    for severity in WORST_FIRST:
        for alike in _by_kind(checked.of_severity(severity)):
            shown = alike
            # A short report has room for its notes too.
            if not verbose and len(checked.findings) > _SHOWN_OF_A_KIND:
                shown = [] if severity == "note" else alike[:_SHOWN_OF_A_KIND]
            has_folded = has_folded or len(shown) < len(alike)
            rows += _group(alike, shown)
    if has_folded:
        rows.append("`check --verbose` lists every finding.")
    return "\n".join(rows)


def tally(checked: Checked) -> str:
    """Such as "3 findings: 1 error, 2 notes."."""
    if not checked.findings:
        return "No findings."
    parts = [count(len(some), severity) for severity in WORST_FIRST if (some := checked.of_severity(severity))]
    return f"{count(len(checked.findings), 'finding')}: {', '.join(parts)}."


def _by_kind(findings: list[Finding]) -> Iterator[list[Finding]]:
    for kind in REMEDIES:
        by_fix: dict[str, list[Finding]] = {}
        for finding in findings:
            if finding.kind == kind:
                by_fix.setdefault(fix_for(finding), []).append(finding)
        yield from by_fix.values()


def _group(alike: list[Finding], shown: list[Finding]) -> list[str]:
    remedy = REMEDIES[alike[0].kind]
    heading = f"{alike[0].severity.capitalize()}: {count(len(alike), remedy.one, remedy.several)}"
    if not shown:
        return [f"{heading}. {fix_for(alike[0])}"]
    rows = [heading, *(f"  {finding}" for finding in shown)]
    if len(shown) < len(alike):
        rows.append(f"  and {len(alike) - len(shown):,} more")
    return [*rows, f"  Fix: {fix_for(alike[0])}"]
