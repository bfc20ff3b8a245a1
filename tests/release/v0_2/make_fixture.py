"""How `written-by-0.2.0.zip` was made: `python -m tests.release.v0_2.make_fixture CHECKOUT_OF_CA9E318 TARGET.zip`.

Never make it again with later code: it is what users have on disk. A later release gets a zip of its own.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.release.make_fixture import saving
from tests.release.shell import removing
from tests.release.v0_2 import home
from tests.support.api import MAIN, PLAN, WRITER, StandIn, Status, Tool
from tests.support.folders import entry, fill, memory, read, write
from tests.support.host import Host
from tests.support.screen import Screen

SESSION = "0a1b2c3d-0000-4000-8000-000000000002"
ALLOWED = ("--permission-mode", "default", "--allowedTools", "Bash,Read,Write")
FORGOTTEN = "The harbour ferry leaves from pier nine."
SAVED = "Remember this: staging is on port 8443."
UNSAVED = "Remember this: the loading dock is behind the bakery."
QUEUED = "Remember this: the office closes at six."
PNPM = "Use pnpm, never npm."
BRIEF = "Keep answers short, with no recap."
PROSE = "The tide tables are reprinted every spring."
FINISHED = [f"finished_{letter}" for letter in "abcd"]
OLD_PLACE = {"charts": "Charts are drawn with Vega.", "role": "Used to maintain the lighthouse logs."}
MEMORIES = {
    "times": "Store times in UTC.",
    "utc": "Timestamps are UTC.",
    "hosting": "Production runs on Heroku.",
    "role": "Maintains the tide tables.",
    "shelved": "The pilot ran in Leith.",
    "returned": "Invoices go out on Fridays.",
    "undone": "The cache is warmed nightly.",
    "rejected": "Posters print in landscape.",
    "held": "The rename is finished.",
    "previewed": "The beta is over.",
    "spare": "The old wiki is read-only.",
    "theirs": "Backups run at noon.",
    "both": "Reviews take one day.",
    "ours": "Releases are cut on Mondays.",
    "ferry": FORGOTTEN,
    "pnpm": memory("pnpm", PNPM, "feedback"),
    "force": memory("force", "Never force a push.", "feedback"),
    "brief": memory("brief", BRIEF, "feedback"),
    "british": memory("british", "In every project, write British English.", "feedback"),
}
FIRST_DREAM = {
    "merged": [{"into": "times.md", "from": ["utc.md"], "content": memory("times", "Store timestamps in UTC.")}],
    "rewritten": [{"file": "hosting.md", "edits": [{"old": "Heroku", "new": "Fly.io"}], "why": "It moved."}],
    "index_edits": [{"old": f"{PROSE}\n", "new": "", "why": "They are online now."}],
}
# The process dies when all its files are in place, and only the run's record is left to be renamed.
KILLED_AT_THE_COMMIT = """
import os, re, sys
from dream_pass.cli import main
sys.addaudithook(lambda event, on: event == "os.rename" and re.search(r"Z-\\d{6}$", str(on[1])) and os._exit(9))
main()
"""


class Machine:
    def __init__(self, scratch, api, checkout, number):
        self.host, self.api = Host(scratch, api, checkout), api
        write(self.host.home, {".local/state/dream-pass/machine.json": json.dumps({"version": 1, "number": number})})

    def shell(self, *words, cwd=None, **env):
        done = self.host.run([sys.executable, self.host.plugin / "hooks" / "run.py", *words], cwd, **env)
        assert done.returncode == 0, done
        return done.stdout

    def say(self, *words, **env):
        done = self.host.say(*words, MEMORY_FORK_WAIT="1", **env)
        assert done.returncode == 0, done

    def dream(self, plan, *words, cwd=None, **env):
        self.api.on(PLAN, plan)
        self.shell("run", "--model", "some-model", "--deep", *words, cwd=cwd, **env)

    def project(self, name, **memories):
        (self.host.scratch / name).mkdir(exist_ok=True)
        fill(self.host.memory_of(self.host.scratch / name), **memories)
        return self.host.scratch / name


def move_in(here):
    old = here.project("old-place", **OLD_PLACE, draft="The first draft was in Perl.")
    here.shell("archive", "draft.md", cwd=old)
    old.rmdir()
    here.project("project", **MEMORIES)
    write(here.host.memory, {"MEMORY.md": f"# Tides\n\n{PROSE}\n\n{read(here.host.memory)}"})
    here.shell("move", old)


def tidy(here):
    here.dream(FIRST_DREAM)
    here.api.on(WRITER, saving("port", "Staging is on port 8443.", SAVED))
    here.say(SAVED)
    here.shell("lock", "role.md")
    editor = write(here.host.bin, {"editor": '#!/bin/sh\necho "It moves in May." >> "$1"\n'}) / "editor"
    editor.chmod(0o755)
    here.shell("edit", "spare.md", EDITOR=str(editor))
    here.shell("archive", "returned.md")
    here.shell("restore", "returned.md")
    here.shell("archive", "shelved.md")
    here.dream(removing("undone.md"))
    here.shell("undo")
    here.shell("forget", "ferry.md", "--yes")
    here.dream(removing("rejected.md"), DREAM_PASS_REVIEW="all")
    inbox = json.loads(read(here.host.memory, ".dream-backup/inbox.json"))
    here.shell("review", "--reject", inbox["items"][-1]["mark"][:6])


def teach(here):
    here.shell("rule", "add", "pnpm.md", "--tool", "Bash", "--match", "npm")
    here.shell("rule", "add", "force.md", "--tool", "Bash", "--match", "git push", "--with=-f", "--action", "ask")
    here.shell("promote", "pnpm.md", "--with-rules", "--yes")
    here.shell("promote", "brief.md", "--yes")
    calls = [Tool("Bash", {"command": command}) for command in ("npm install zod", "pnpm add zod")]
    written = {"file_path": str(here.host.memory / "claudes.md"), "content": memory("claudes", "Zod checks the forms.")}
    reading = Tool("Read", {"file_path": str(here.host.memory / "hosting.md")})
    here.api.on(MAIN, *calls, reading, Tool("Write", written), "Done.")
    here.say("Add zod.", *ALLOWED)


def travel(here, there):
    """`later.zip` is the other machine's next export, which this one has not imported yet."""
    exports = here.host.scratch / "exports"
    exports.mkdir()
    here.project("blog", drafts="Drafts are kept in Notion.")
    here.shell("export", exports / "all.zip", "--all")
    here.shell("export", exports / "one.zip")
    there.shell("import", exports / "one.zip")
    edit(there.host.memory, theirs="Backups run at midnight.", both="Reviews take two days.")
    edit(here.host.memory, both="Reviews take three days.", ours="Releases are cut on Tuesdays.")
    there.shell("export", there.host.scratch / "back.zip")
    here.shell("import", shutil.copy(there.host.scratch / "back.zip", here.host.scratch))
    edit(there.host.memory, theirs="Backups run hourly.", fresh="The new buoy is called Agnes.")
    write(there.host.memory, {"MEMORY.md": read(there.host.memory) + entry("fresh.md")})
    there.shell("archive", "returned.md")
    there.shell("export", exports / "later.zip")


def edit(folder, **bodies):
    write(folder, {f"{name}.md": memory(name, body) for name, body in bodies.items()})


def leave_things_waiting(here):
    conflict = {"files": ["hosting.md", "times.md"], "why": "Which region's time is meant?"}
    rule = {"memory": "force.md", "tool": "Bash", "match": "git reset", "catches": ["git reset -q"], "spares": ["ls"]}
    here.dream({**removing("held.md"), "conflicts": [conflict], "rules": [rule]}, DREAM_PASS_REVIEW="all")
    blog = here.project("blog", drafts="Drafts are kept in Notion.", **{name: f"{name} is done." for name in FINISHED})
    here.dream(removing(*(f"{name}.md" for name in FINISHED)), cwd=blog)
    here.api.on(WRITER, saving("tabs", "Indent with tabs.", "indent with tabs"))
    here.say("Remember this: indent with tabs.", DREAM_PASS_REVIEW="all")
    here.api.on(WRITER, "This is not JSON.")
    here.say(UNSAVED)
    here.dream(removing("previewed.md"), "--dry-run")

    screen = Screen(here.host, 100, 40)
    screen.type("/dream where")
    screen.wait_for("Decided by")
    here.host.wait_for_jobs()
    screen.kill()
    here.api.on(WRITER, Status(400))
    here.say(QUEUED, "--session-id", SESSION)
    here.say("/memory-fork off")


def crash(here):
    project = here.project("crashed", first="The first is kept.", second="The second is kept.")
    command = [sys.executable, "-c", KILLED_AT_THE_COMMIT, "archive", "first.md"]
    assert here.host.run(command, project, PYTHONPATH=str(here.host.plugin)).returncode == 9


def main(checkout, target):
    api = StandIn()
    with tempfile.TemporaryDirectory(prefix="dp-") as scratch:
        here = Machine(Path(scratch), api, Path(checkout).resolve(), "482913")
        there = Machine(Path(scratch, "other"), api, Path(checkout).resolve(), "107655")
        move_in(here)
        tidy(here)
        teach(here)
        travel(here, there)
        leave_things_waiting(here)
        crash(here)
        home.pack(here.host, target)
    api.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
