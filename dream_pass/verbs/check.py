"""`check`: the findings and the index's headroom, with no model."""

from pathlib import Path
from typing import Any

from dream_pass.verbs import Call, Output
from memory_core.actions import check as checking
from memory_core.actions.check import Checked
from memory_core.base import limits
from memory_core.base.text import count


def check(call: Call, as_json: bool) -> Output:
    checked = checking.check(call.workspace)
    exit_code = int(bool(checked.findings))
    if as_json:
        return Output.of_json(data(call.workspace.folder, checked), exit_code)
    return Output(text(call.workspace.folder, checked), exit_code)


def data(folder: Path, checked: Checked) -> dict[str, Any]:
    return {
        "folder": str(folder),
        "memories": checked.memories,
        "bytes": checked.bytes,
        "index": {
            "lines": checked.load.lines,
            "units": checked.load.units,
            "max_lines": limits.INDEX_LINES,
            "max_units": limits.INDEX_UNITS,
        },
        "findings": [finding.model_dump() for finding in checked.findings],
    }


def text(folder: Path, checked: Checked) -> str:
    rows = [
        f"{count(checked.memories, 'memory', 'memories')}, {checked.bytes / 1000:,.1f} KB, in {folder}",
        f"The index takes {checked.load.lines:,} of {limits.INDEX_LINES} lines "
        f"and {checked.load.units:,} of {limits.INDEX_UNITS:,} characters.",
        f"{count(len(checked.findings), 'finding')}:" if checked.findings else "No findings.",
        *(f"  {finding}" for finding in checked.findings),
    ]
    return "\n".join(rows)
