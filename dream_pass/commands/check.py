"""`check`: the findings and the index's headroom, with no model."""

from dream_pass import dream, findings
from dream_pass.commands import Output
from dream_pass.stale import stale
from memory_core import index, limits
from memory_core.names import INDEX
from memory_core.store.folder import Store
from memory_core.text import count, size
from memory_core.workspace import Workspace


def check(workspace: Workspace, *, as_json: bool = False) -> Output:
    workspace.require_memory_on()
    snapshot = Store.of(workspace).read()
    dream.require_index(snapshot)
    memories = snapshot.memories.values()
    found = [
        *findings.structural(snapshot),
        *stale(memories, snapshot, workspace),
        *findings.for_the_user(snapshot),
    ]
    load = index.measure(snapshot.notes[INDEX].text)
    total = sum(size(note.text) for note in memories)
    if as_json:
        data = {
            "folder": str(workspace.folder),
            "memories": len(memories),
            "bytes": total,
            "index": {
                "lines": load.lines,
                "units": load.units,
                "max_lines": limits.INDEX_LINES,
                "max_units": limits.INDEX_UNITS,
            },
            "findings": [finding.model_dump() for finding in found],
        }
        return Output.of_json(data, int(bool(found)))
    rows = [
        f"{count(len(memories), 'memory', 'memories')}, {total / 1000:,.1f} KB, in {workspace.folder}",
        f"The index takes {load.lines:,} of {limits.INDEX_LINES} lines "
        f"and {load.units:,} of {limits.INDEX_UNITS:,} characters.",
        f"{count(len(found), 'finding')}:" if found else "No findings.",
        *(f"  {finding}" for finding in found),
    ]
    return Output("\n".join(rows), int(bool(found)))
