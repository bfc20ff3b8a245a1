"""Making memory folders and transcripts, and looking at what became of them."""

import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.support.tools import ROOT

EXAMPLE = ROOT / "example"
LIVED_IN = ROOT / "tests" / "lived-in"
EXAMPLE_PLAN = json.loads((EXAMPLE / "reply.json").read_text("utf-8"))
EXAMPLE_SUMMARY = "Dream: 2 merged · 1 removed · 1 rewritten · 1 added · 1 renamed"
# In pieces, so that no scanner takes this file for a leak.
SECRET = "sk-ant-" + "api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm"


def memory(name, body, type="project", description=None, **metadata):
    extra = "".join(f"  {key}: {value}\n" for key, value in metadata.items())
    header = f"name: {name}\ndescription: {description or f'About {name}'}\nmetadata:\n  type: {type}\n{extra}"
    return f"---\n{header}---\n\n{body}\n"


def entry(name):
    return f"- [{name.removesuffix('.md')}]({name}) — about {name.removesuffix('.md')}\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def fill(folder, **bodies):
    """A healthy folder with one memory for each keyword."""
    files = {f"{name}.md": body if body.startswith("---") else memory(name, body) for name, body in bodies.items()}
    return write(folder, files | {"MEMORY.md": "".join(map(entry, files))})


def copy_example(folder):
    shutil.copytree(EXAMPLE / "memory", folder, dirs_exist_ok=True)
    for transcript in (EXAMPLE / "transcripts").iterdir():
        shutil.copy(transcript, folder.parent)
    return folder


def read(folder, name="MEMORY.md"):
    return (folder / name).read_bytes().decode()


def contents(folder):
    """Every file's bytes, but for our own store's."""
    found = {}
    for parent, directories, files in os.walk(folder):
        directories[:] = set(directories) - {".dream-backup"}
        paths = filter(Path.is_file, (Path(parent, name) for name in files if name != ".dream-backup"))
        found |= {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return found


def exactly(folder):
    """Bytes, times and modes."""
    return {
        name: (data, (folder / name).stat().st_mtime_ns, (folder / name).stat().st_mode)
        for name, data in contents(folder).items()
    }


def backups(folder):
    return sorted(folder.glob(".dream-backup/2*"))


def typed_row(text, day="2026-09-01", **fields):
    row = {"type": "user", "uuid": str(uuid.uuid4()), "timestamp": f"{day}T12:00:00.000Z", "origin": {"kind": "human"}}
    return row | {"message": {"role": "user", "content": text}} | fields


def transcript(directory, session, *rows):
    lines = (json.dumps(typed_row(row) if isinstance(row, str) else row) + "\n" for row in rows)
    return write(directory, {f"{session}.jsonl": "".join(lines)}) / f"{session}.jsonl"


def git(directory, *arguments, day="2026-09-10"):
    if os.name == "nt" and not shutil.which("git"):
        pytest.skip("there is no git under Wine")
    Path(directory).mkdir(parents=True, exist_ok=True)
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
    dated = [f"--date={day}T12:00:00Z"] if arguments[0] == "commit" else []
    subprocess.run(["git", *settings, *map(str, arguments), *dated], cwd=directory, check=True, capture_output=True)


def repository(directory, *paths):
    git(directory, "init", "-q")
    write(directory, {path: f"The file {path}\n" for path in paths})
    git(directory, "add", "-A")
    git(directory, "commit", "-qm", "Start", "--allow-empty")
    return directory
