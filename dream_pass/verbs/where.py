"""`where`: the folder, and what decided it."""

from dream_pass.verbs import Call, Output


def where(call: Call, as_json: bool) -> Output:
    location = call.workspace.location
    exists = location.folder.is_dir()
    if as_json:
        data = {
            "folder": str(location.folder),
            "reason": location.reason,
            "exists": exists,
            "enabled": not location.off,
        }
        return Output.of_json(data)
    rows = [str(location.folder), f"Decided by {location.reason}."]
    if not exists:
        rows.append("It does not exist yet.")
    if location.off:
        rows.append(f"Auto-memory is switched off: {location.off}.")
    return Output("\n".join(rows))
