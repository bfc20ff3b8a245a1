"""A user's whole home in a zip, with stand-in words where it names the place that it was made in."""

import hashlib
import io
import re
import sys
import zipfile
from pathlib import Path

FIXTURE = Path(__file__).with_name("written-by-0.2.0.zip")
PROJECTS = ("project", "old-place", "blog", "crashed")
_STATE = "home/.local/state/dream-pass"
_STATE_HERE = {"darwin": "Library/Application Support", "win32": "AppData/Local"}.get(sys.platform, ".local/state")


def pack(host, target):
    """Claude Code's own files stay behind, and so do the locks, which are empty."""
    places = [host.scratch / _STATE, host.home / ".claude" / "rules", host.scratch / "exports"]
    places += [host.memory_of(host.scratch / project) for project in PROJECTS]
    hiding = {real: word for word, real in _names_of_the_place(host).items()}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(path for place in places for path in place.rglob("*")):
            if path.is_file() and path.suffix != ".lock":
                name = _in_text(path.relative_to(host.scratch).as_posix(), hiding)
                data = _in_file(path.read_bytes(), hiding)
                assert _in_file(data, {host.scratch.name: "?", str(host.plugin): "?"}) == data, f"{name} holds a path"
                archive.writestr(name, data)


def unpack(host):
    state = host.home / _STATE_HERE / "dream-pass"
    host.env["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = str(state.parent)
    showing = _names_of_the_place(host)
    with zipfile.ZipFile(FIXTURE) as archive:
        for name in archive.namelist():
            path = host.scratch / _in_text(name, showing | {_STATE: str(state)})
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_in_file(archive.read(name), showing))
    (host.scratch / "blog").mkdir()
    (host.scratch / "crashed").mkdir()


def _names_of_the_place(host):
    """The release keeps a folder's state under the first 16 hex digits of the SHA-256 of the folder's real path."""
    names = {"/SCRATCH": host.scratch.as_posix(), "-SCRATCH": host.memory_of(host.scratch).parent.name}
    for project in PROJECTS:
        folder = host.memory_of(host.scratch / project)
        names[f"HASH-OF-{project}"] = hashlib.sha256(str(folder).encode()).hexdigest()[:16]
    return names


def _in_text(text, replacements):
    return re.sub("|".join(map(re.escape, replacements)), lambda found: replacements[found[0]], text)


def _in_file(data, replacements):
    """A file that names no place keeps its bytes, even if it is a zip."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return _in_text(data.decode(), replacements).encode()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        old = {member: archive.read(member) for member in archive.infolist()}
    new = {member: _in_file(inner, replacements) for member, inner in old.items()}
    if new == old and all(_in_text(member.filename, replacements) == member.filename for member in old):
        return data
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as archive:
        for member, inner in new.items():
            member.filename = _in_text(member.filename, replacements)
            archive.writestr(member, inner)
    return rewritten.getvalue()
