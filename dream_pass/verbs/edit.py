"""`edit`: open a memory in the user's editor, and record the result as a run.

The editor gets a copy. The folder is not held meanwhile, and the change goes in by the same commit as any other.
"""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from dream_pass.verbs import Call, Output
from memory_core.actions import edit as editing
from memory_core.base.errors import DreamPassError, FolderError, UsageError
from memory_core.base.text import encode
from memory_core.folder import names
from memory_core.folder.snapshot import read_note


def edit(call: Call, file: str) -> Output:
    opened = editing.to_edit(call.workspace, file)
    command = _editor()
    copy = Path(tempfile.mkdtemp(prefix="dream-pass-")) / names.base(opened.name)
    copy.write_bytes(encode(opened.saved))
    try:
        _run([*command, str(copy)])
        text = _read(copy)
        done = None if text == opened.saved else editing.edit(call.workspace, opened, text)
    except (DreamPassError, OSError) as error:
        if copy.is_file() and copy.read_bytes().strip() not in {b"", encode(opened.saved).strip()}:
            raise FolderError(f"{error} Your text is kept in {copy}") from None
        shutil.rmtree(copy.parent, ignore_errors=True)
        raise
    shutil.rmtree(copy.parent, ignore_errors=True)
    if done is None:
        return Output(f"{opened.name} is unchanged. If the editor is still open, make it wait, as `code --wait` does.")
    return Output.of_run(done)


def _editor() -> list[str]:
    fallback = "notepad" if os.name == "nt" else "vi"
    setting = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or fallback
    if whole := shutil.which(setting):  # A path with spaces in it.
        return [whole]
    try:
        program, *arguments = shlex.split(setting.replace("\\", "\\\\") if os.name == "nt" else setting)
    except ValueError as error:
        raise UsageError(f"The editor's command, {setting}, cannot be read: {error}.") from None
    found = shutil.which(os.path.expanduser(program))
    if found is None:
        raise UsageError(f"There is no editor called {program}. Set EDITOR to the one that you use.")
    return [found, *arguments]


def _run(command: list[str]) -> None:
    # Ctrl+C reaches us too, and is the editor's to answer.
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.run(command, check=False).returncode
    finally:
        signal.signal(signal.SIGINT, handler)
    if status:
        raise FolderError(f"The editor ended with status {status}, so nothing was changed.")


def _read(copy: Path) -> str:
    try:
        return read_note(copy.name, copy).saved
    except FolderError as error:
        raise FolderError(f"Nothing was changed, since the new text is no memory: {error}.") from None
