"""`where`: the folder, and what decided it."""

from dream_pass.commands import Output
from memory_core.workspace import Workspace


def where(workspace: Workspace, *, as_json: bool = False) -> Output:
    location = workspace.location
    exists = location.folder.is_dir()
    if as_json:
        data = {
            "folder": str(location.folder),
            "reason": location.reason,
            "exists": exists,
            "enabled": not location.off,
        }
        return Output.of_json(data)
    rows = [
        str(location.folder),
        f"Decided by {location.reason}.",
        "" if exists else "It does not exist yet.",
        f"Auto-memory is switched off: {location.off}." if location.off else "",
    ]
    return Output("\n".join(filter(None, rows)))
