"""How `written-by-0.1.0.zip` was made: `python -m tests.release.make_fixture CHECKOUT_OF_AAFE9D5 TARGET.zip`.

Never make it again with later code: it is what users have on disk. A later release gets a zip of its own.
"""

import io
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.release.shell import removing
from tests.support.api import PLAN, WRITER, StandIn, Status
from tests.support.folders import fill, memory
from tests.support.host import Host

SESSION = "0a1b2c3d-0000-4000-8000-000000000001"
FORGOTTEN = "The harbour ferry leaves from pier nine."
SAVED = "Remember this: staging is on port 8443."
TYPED = "The plotter is on the second floor."
QUEUED = "Remember this: the office closes at six."
MEMORIES = {
    "times": "Store times in UTC.",
    "utc": "Timestamps are UTC.",
    "hosting": "Production runs on Heroku.",
    "role": "Maintains the tide tables.",
    "undone": "The cache is warmed nightly.",
    "rejected": "Charts print in landscape.",
    "held": "The rename is finished.",
    "previewed": "The beta is over.",
    "spare": "The old wiki is read-only.",
    "ferry": FORGOTTEN,
}
FIRST_DREAM = {
    "merged": [{"into": "times.md", "from": ["utc.md"], "content": memory("times", "Store timestamps in UTC.")}],
    "rewritten": [{"file": "hosting.md", "edits": [{"old": "Heroku", "new": "Fly.io"}], "why": "It moved."}],
}


def saving(name, body, quote):
    return {"write": [{"name": f"{name}.md", "content": memory(name, body), "quote": quote}]}


def live_in(host, api):
    def say(*words, **env):
        done = host.say(*words, MEMORY_FORK_WAIT="1", **env)
        assert done.returncode == 0, done

    def dream(plan, typed="/dream", **env):
        api.on(PLAN, plan)
        say(typed, **env)

    fill(host.memory, **MEMORIES)
    api.on(PLAN, Status(400))
    assert host.say("/dream").returncode == 1
    dream(FIRST_DREAM)
    api.on(WRITER, saving("port", "Staging is on port 8443.", SAVED))
    say(SAVED)
    say("/dream lock role.md")
    dream(removing("undone.md"))
    say("/dream undo")
    say("/dream forget ferry.md --yes")
    dream(removing("rejected.md"), DREAM_PASS_REVIEW="all")
    say("/dream review reject all")

    conflict = {"files": ["hosting.md", "times.md"], "why": "They disagree."}
    dream({**removing("held.md"), "conflicts": [conflict]}, DREAM_PASS_REVIEW="all")
    api.on(WRITER, saving("tabs", "Indent with tabs.", "indent with tabs"))
    say("Remember this: indent with tabs.", DREAM_PASS_REVIEW="all")
    dream(removing("previewed.md"), "/dream preview")

    say(TYPED, "--session-id", SESSION)
    api.on(WRITER, Status(400))
    say(QUEUED, "--resume", SESSION)
    say("/memory-fork off")


def pack(host, target):
    state = host.home / ".local" / "state" / "dream-pass"
    [of_folder] = (state / "folders").iterdir()
    places = {"memory": host.memory, "of-folder": of_folder, "state/conversations": state / "conversations"}
    members = {"state/spending.json": state / "spending.json"}
    for name, directory in places.items():
        files = (path for path in directory.rglob("*") if path.is_file())
        members |= {f"{name}/{path.relative_to(directory).as_posix()}": path for path in files}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in sorted(members.items()):
            for data in unpacked(path.read_bytes()):
                assert host.scratch.name.encode() not in data, f"{name} holds a path"
            archive.write(path, name)


def unpacked(data):
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return [data]
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return [archive.read(name) for name in archive.namelist()]


def main(checkout, target):
    api = StandIn()
    with tempfile.TemporaryDirectory(prefix="dp-") as scratch:
        host = Host(Path(scratch), api, Path(checkout).resolve())
        live_in(host, api)
        pack(host, target)
    api.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
