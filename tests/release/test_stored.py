"""A store, an inbox, vetoes and a state folder as the release wrote them. `make_fixture.py` tells their story."""

import hashlib
import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests.release.make_fixture import FORGOTTEN, MEMORIES, QUEUED, SAVED, SESSION, TYPED, saving
from tests.release.shell import actions, named_in, removing
from tests.support.api import GATE, PLAN, WRITER
from tests.support.folders import contents, memory, read

FIXTURE = Path(__file__).with_name("written-by-0.1.0.zip")
STATE = {"darwin": "Library/Application Support", "win32": "AppData/Local"}.get(sys.platform, ".local/state")
WAIT = {"MEMORY_FORK_WAIT": "1"}


@pytest.fixture
def old(host):
    """The release keeps a folder's state under the first 16 hex digits of the SHA-256 of the folder's real path."""
    unpacked, state = host.scratch / "unpacked", host.home / STATE / "dream-pass"
    host.env["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = str(state.parent)
    with zipfile.ZipFile(FIXTURE) as archive:
        archive.extractall(unpacked)
    shutil.copytree(unpacked / "memory", host.memory)
    shutil.copytree(unpacked / "state", state)
    key = hashlib.sha256(str(host.memory.resolve()).encode()).hexdigest()[:16]
    shutil.copytree(unpacked / "of-folder", state / "folders" / key)
    return host.memory


@pytest.fixture
def ids():
    """As the release listed them: the dream's held removal, its conflict, and the held save."""
    with zipfile.ZipFile(FIXTURE) as archive:
        return [item["mark"][:6] for item in json.loads(archive.read("memory/.dream-backup/inbox.json"))["items"]]


def test_it_opens_whole(cli, old):
    before = contents(old)
    log = cli.json("log", "--limit", "0")
    applied = [run for run in reversed(log["runs"]) if run["status"] == "applied"]
    assert [run["kind"] for run in applied] == ["dream", "save", "lock", "dream", "undo", "forget"]
    assert [run["undone"] for run in applied] == [False, False, False, True, False, False]
    assert actions(applied[0]).items() >= {"times.md": "merged", "utc.md": "merged away"}.items()
    assert any("+Production runs on Fly.io." in file["diff"] for file in applied[0]["files"])
    assert {run["status"] for run in log["runs"]} >= {"failed", "preview", "unchanged"}
    assert sum(tokens["input"] for tokens in log["days"].values()) > 0
    assert SAVED in cli("why", "port.md").stdout
    assert cli.json("check")["memories"] == 9
    assert contents(old) == before


def test_its_runs_are_redone_and_undone(each_cli, old):
    each_cli("redo")
    assert not (old / "undone.md").exists()
    each_cli("undo")
    each_cli("undo")
    for name in ("undone", "times", "utc", "hosting"):
        assert read(old, f"{name}.md") == memory(name, MEMORIES[name]) and f"({name}.md)" in read(old)
    each_cli("undo", "--file", "port.md")
    assert not (old / "port.md").exists() and not (old / "ferry.md").exists() and "ferry" not in read(old)


def test_its_inbox_is_accepted(each_cli, old, ids):
    removal, conflict, save = ids
    listed = each_cli("review").stdout
    assert all(each in listed for each in ids)
    each_cli("review", "--accept", removal)
    each_cli("review", "--accept", save)
    assert not (old / "held.md").exists() and "Indent with tabs." in read(old, "tabs.md") and "(tabs.md)" in read(old)
    each_cli("review", "--reject", conflict)
    listed = each_cli("review").stdout
    assert not any(each in listed for each in ids)


def test_its_inbox_and_preview_are_answered_in_claude_code(host, api, old, ids):
    removal, conflict, save = ids
    talk = host.conversation()
    talk.say(f"/dream review reject {removal}")
    talk.say(f"/dream review accept {save}")
    talk.say("/dream review accept preview")
    listed = talk.say("/dream review")
    assert [each for each in ids if each in listed] == [conflict]
    assert (old / "held.md").exists() and (old / "tabs.md").exists() and not (old / "previewed.md").exists()
    assert api.requests == []


def test_its_preview_is_accepted(cli, old):
    cli("review", "--accept", "preview")
    assert not (old / "previewed.md").exists() and "previewed.md" not in read(old)


def test_its_vetoes_and_its_lock_are_honoured(host, api, cli, old):
    added = {"added": [{"file": "boat.md", "content": memory("boat", FORGOTTEN)}]}
    api.on(PLAN, removing("undone.md", "rejected.md", "role.md", "spare.md") | added)
    before = contents(old).keys()
    host.say("/dream deep")
    assert contents(old).keys() == before - {"spare.md"}
    [run] = (run for run in cli.runs("--limit", "0") if "spare.md" in actions(run))
    assert all(name in named_in(run["refused"]) for name in ("undone.md", "rejected.md", "role.md", "boat.md"))


def test_its_switch_is_honoured_and_then_its_queued_turn_is_saved(host, api, old):
    api.on(WRITER, saving("office", "The office closes at six.", QUEUED))
    talk = host.conversation("--session-id", SESSION, **WAIT)
    talk.say("Hello.")
    assert api.ours == []
    talk.say("/memory-fork on")
    talk.say("Hello again.")
    assert QUEUED in api.seen(WRITER)[0].everything and "closes at six" in read(old, "office.md")


def test_the_words_that_its_conversation_had_noted_reach_the_next_dream(host, api, old):
    host.say("The third turn.", "--session-id", SESSION, DREAM_PASS_EVERY="1", DREAM_PASS_SYNC="1")
    assert any(TYPED in request.prompt for request in api.seen(GATE) + api.seen(PLAN))
