"""A folder with some of everything that we store, and ways to look through it."""

import gzip
import json
import time
import uuid
import zipfile
from contextlib import contextmanager
from pathlib import Path

from memory_core.base.values import now
from tests.support.folders import fill, memory, write

WRITER, JUDGE = "[memory-fork]", "[memory-fork:judge]"


def dream(user, *flags, **plan):
    path = write(user.folder.parent, {"plan.json": json.dumps(plan)}) / "plan.json"
    shown = user.shell("run", "--plan", path, *flags)
    path.unlink()
    return shown


def save(user, name, fact, type="project"):
    """A turn in which the user asks for it."""
    typed = f"Remember this: {fact}"
    user.replies[WRITER] = {"write": [{"name": f"{name}.md", "content": memory(name, fact, type), "quote": typed}]}
    return user.say(typed)


def claude_writes(user, name, fact):
    call = {"path": str(user.folder / f"{name}.md"), "cwd": user.folder, "content": memory(name, fact)}
    return user.send({"kind": "write", "is_subagent": False, "typed": ["Note that down."], **call}, is_told=True)


@contextmanager
def claudes_shell(user, command, **given):
    """What is done inside is done by this command of Claude's, as the conversation's transcript shows."""

    def add(kind, block):
        row = {"type": kind, "timestamp": now().isoformat(), "message": {"role": kind, "content": [block]}}
        with (user.folder.parent / f"{user.session}.jsonl").open("a") as transcript:
            transcript.write(json.dumps(row) + "\n")

    call_id = str(uuid.uuid4())
    time.sleep(0.03)  # As in life, the call does not come in the same tick of the clock as what went before.
    add("assistant", {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command, **given}})
    yield
    add("user", {"type": "tool_result", "tool_use_id": call_id, "content": ""})
    time.sleep(0.01)


def fail_to_save(user, typed):
    """It stays in the queue."""
    user.replies[JUDGE] = user.replies[WRITER] = "Sorry, something went wrong."
    user.say(typed)
    user.replies[JUDGE] = "SKIP"


def lived_in(user, monkeypatch):
    """The newest run is a dream, which removed c.md. The dream before it removed b.md."""
    bodies = {name: f"The {name}-fact stands." for name in ("a", "b", "c", "d", "e", "held", "refused", "gone")}
    fill(user.folder, **bodies, pnpm=memory("pnpm", "Install packages with pnpm.", "feedback"))
    user.slash("on", command="memory-fork")
    user.shell("rule", "add", "pnpm.md", "--tool", "Bash", "--match", "npm install")
    user.shell("forget", "gone.md", "--yes")
    save(user, "port", "The server listens on port 8080.")
    user.shell("export", Path.home() / "exported.zip")
    with monkeypatch.context() as reviewing:
        reviewing.setenv("DREAM_PASS_REVIEW", "all")
        dream(user, removed=[{"file": "refused.md"}])
        user.shell("review", "--reject", "all")
        dream(user, removed=[{"file": "held.md"}])
    dream(user, removed=[{"file": "b.md"}])
    dream(user, removed=[{"file": "c.md"}])
    dream(user, "--dry-run", removed=[{"file": "d.md"}])
    fail_to_save(user, "The staging box is rebuilt every Monday.")


def stored_bytes(*tops):
    """Every file under these directories, and every member of every zip, by where it is."""
    found = {}
    for path in (path for top in tops for path in top.rglob("*") if path.is_file()):
        found[str(path)] = path.read_bytes()
        if path.suffix == ".gz":
            found[str(path)] = gzip.decompress(path.read_bytes())
        if ".zip" in path.name:
            with zipfile.ZipFile(path) as zipped:
                found |= {f"{path}:{member}": zipped.read(member) for member in zipped.namelist()}
    return found


def holders(word, *tops):
    spellings = {word.lower(), json.dumps(word)[1:-1].lower()}
    texts = {where: data.decode(errors="replace").lower() for where, data in stored_bytes(*tops).items()}
    return [where for where, text in texts.items() if any(each in text for each in spellings)]


def cut_short(data):
    return data[: len(data) // 2]


def garbled(data):
    """A stretch in the first third, so that a zip keeps its table of contents."""
    start = min(len(data) // 3, 60)
    return data[:start] + b"\x00\xff\x00\xfe" * 3 + data[start + 12 :]
