"""A home as the release left it. `make_fixture.py` tells its story."""

import json
import os

import pytest

from memory_core.actions import welcome
from memory_core.base import state
from memory_core.claude import attendance
from memory_core.store.local import activity
from tests.release.make_fixture import saving
from tests.release.shell import actions, named_in, removing
from tests.release.v0_2.make_fixture import (
    ALLOWED,
    BRIEF,
    FINISHED,
    FORGOTTEN,
    MEMORIES,
    OLD_PLACE,
    PNPM,
    PROSE,
    QUEUED,
    SAVED,
    SESSION,
    UNSAVED,
)
from tests.release.v0_2.shapes import by_file, printed
from tests.support.api import MAIN, PLAN, WRITER, Tool
from tests.support.folders import contents, memory, read, transcript, write

HISTORY = "archive move dream save lock edit archive restore archive dream undo forget promote promote save import"
# As the release's `review` listed them.
RIVAL, REMOVAL, SAVE, REQUEST, QUESTION = "5a43c9", "a6469e", "5cc624", "97042a", "888ce5"
OFFERED_RULE = "r081243a"


def applied(cli, *words):
    """Oldest first."""
    return [run for run in reversed(printed(cli, "log", "--limit", "0", *words)["runs"]) if run["status"] == "applied"]


def personal_file(host):
    path = host.home / ".claude" / "rules" / "dream-pass.md"
    return path.read_text("utf-8") if path.exists() else ""


def test_its_history_opens_whole(cli, host, old):
    before = contents(old)
    runs = applied(cli)
    assert [run["kind"] for run in runs] == HISTORY.split()
    assert [run["files"][0]["file"] for run in runs if run["undone"]] == ["undone.md"]
    assert "+Production runs on Fly.io." in by_file(runs[2]["files"])["hosting.md"]["diff"]
    assert runs[2]["models"]["some-model"] == runs[2]["tokens"]
    assert runs[-2]["by_claude"].items() >= {"prompt": "Add zod.", "is_subagent": False}.items()
    log = cli.json("log", "--limit", "0")
    assert {run["status"] for run in log["runs"]} >= {"failed", "preview", "unchanged"}
    assert sum(tokens["input"] for tokens in log["days"].values()) > 0
    assert SAVED in cli("why", "port.md").stdout
    assert contents(old) == before and list(host.home.rglob("*.damaged")) == []


def test_what_it_knew_of_each_memory_and_folder_is_known(cli, host, old):
    listed = by_file(printed(cli, "list")["memories"])
    assert len(listed) == 19 and listed["role.md"]["locked"]
    assert [name for name, each in listed.items() if each["last_read"]] == ["hosting.md"]
    assert {name for name, each in listed.items() if each["promoted"]} == {"pnpm.md", "brief.md"}
    assert {name for name, each in listed.items() if each["rules"]} == {"pnpm.md", "force.md"}
    assert printed(cli, "check")["unread"] < 19
    projects = {each["project"]: each for each in printed(cli, "projects")["projects"]}
    left = projects[str(host.scratch / "old-place")]
    assert (left["exists"], left["moved_to"]) == (False, str(old)) and projects[str(host.project)]["last_dream"]
    host.run([*cli.command, "doctor"], **cli.env)
    assert list(host.home.rglob("*.damaged")) == []


def test_its_turns_and_reads_go_into_one_record_and_its_persons_stay_persons(host, old, monkeypatch):
    monkeypatch.setenv("HOME", str(host.home))
    record = activity.of(old)
    turns, reads = (json.loads(record.path.with_name(name).read_text()) for name in record.formerly)
    record.set(is_welcomed=True)
    assert json.loads(record.path.read_text()).items() >= (turns | reads).items() and turns["sessions"]
    assert not any(record.path.with_name(name).exists() for name in record.formerly)
    assert all(map(attendance.was_a_persons, turns["sessions"])) and not attendance.was_a_persons("another")


def test_one_whom_it_greeted_is_not_greeted_again(workspace):
    mark = state.of_folder(workspace.folder, "welcomed")
    write(mark.parent, {mark.name: ""})
    assert welcome.first_look(workspace) is None
    mark.unlink()
    assert welcome.first_look(workspace)


def test_its_archive_is_searched_and_restored(cli, old):
    assert by_file(printed(cli, "list", "--archived")["memories"]).keys() >= {"shelved.md", "utc.md", "draft.md"}
    assert PROSE in printed(cli, "search", "reprinted", "--archived")["results"][0]["line"]
    for name in ("shelved.md", "utc.md", "draft.md"):
        cli("restore", name)
    assert read(old, "shelved.md") == memory("shelved", MEMORIES["shelved"]) and "Perl" in read(old, "draft.md")
    assert "about times\n- [utc](utc.md) — about utc\n" in read(old) and "(shelved.md)" in read(old)


def test_its_runs_are_undone(cli, host, old):
    ids = {run["kind"]: run["id"] for run in applied(cli)}
    cli("undo")
    assert MEMORIES["theirs"] in read(old, "theirs.md")
    cli("undo")
    for name in ("times", "utc", "hosting"):
        assert read(old, f"{name}.md") == memory(name, MEMORIES[name]) and f"({name}.md)" in read(old)
    assert PROSE in read(old)
    for kind in ("edit", "promote", "move"):
        cli("undo", "--id", ids[kind])
    assert read(old, "spare.md") == memory("spare", MEMORIES["spare"]) and not (old / "charts.md").exists()
    assert BRIEF not in personal_file(host) and PNPM in personal_file(host)
    assert not (old / "ferry.md").exists() and "ferry" not in read(old)


def test_each_kind_of_item_in_its_inbox_is_accepted(cli, host, old):
    everything = (RIVAL, REMOVAL, SAVE, REQUEST, QUESTION, OFFERED_RULE)
    listed = cli("review").stdout
    assert [each for each in everything if each not in listed] == []
    cli("review", "--accept", f"{RIVAL},{REMOVAL},{SAVE},{REQUEST}")
    cli("review", "--answer", QUESTION, "--with", "The time in Leith.")
    cli("review", "--accept", OFFERED_RULE, "--action", "ask")

    assert "two days" in read(old, "both.md") and not (old / "held.md").exists() and "tabs" in read(old, "tabs.md")
    assert UNSAVED in next(old.glob("note_*.md")).read_text("utf-8") and "The time in Leith." in read(old, "times.md")
    assert ("git reset", "ask") in [(rule["match"], rule["action"]) for rule in printed(cli, "rule list")["rules"]]
    listed = cli("review").stdout
    assert [each for each in everything if each in listed] == []


def test_its_preview_and_its_clean_up_are_accepted(cli, host, old):
    cli("review", "--accept", "preview")
    assert not (old / "previewed.md").exists()
    blog = host.memory_of(host.scratch / "blog")
    listed = cli("review", blog).stdout
    assert all(name in listed for name in FINISHED)
    cli("review", "--accept", "all", blog)
    assert contents(blog).keys() == {"MEMORY.md", "drafts.md"}


def test_what_was_forgotten_rejected_undone_or_locked_stays_so(api, cli, old):
    added = {"added": [{"file": "boat.md", "content": memory("boat", FORGOTTEN)}]}
    api.on(PLAN, removing("undone.md", "rejected.md", "role.md", "spare.md") | added)
    before = contents(old).keys()
    cli("run", "--model", "some-model", "--deep")
    assert contents(old).keys() == before - {"spare.md"}
    [run] = (run for run in applied(cli) if actions(run).get("spare.md") == "removed")
    assert all(name in named_in(run["refused"]) for name in ("undone.md", "rejected.md", "role.md", "boat.md"))


def test_its_ancestry_tells_which_machine_changed_a_file(cli, host, old):
    cli("import", host.scratch / "exports" / "later.zip")
    assert "hourly" in read(old, "theirs.md") and "Agnes" in read(old, "fresh.md") and "(fresh.md)" in read(old)
    assert "Tuesdays" in read(old, "ours.md") and "three days" in read(old, "both.md")
    assert not (old / "returned.md").exists() and "returned.md" in cli("list", "--archived").stdout


def test_its_exports_fill_another_folder(cli, host, old):
    exports = host.scratch / "exports"
    one, blog = host.scratch / "one", host.scratch / "another-blog"
    one.mkdir()
    blog.mkdir()
    cli("import", exports / "one.zip", one)
    assert contents(one).keys() == contents(old).keys() and MEMORIES["ours"] in read(one, "ours.md")
    rules = printed(cli, "rule list", one)
    assert {offer["match"] for offer in rules["offers"]} >= {"git push"}
    cli("import", exports / "all.zip", blog, "--from", host.scratch / "blog")
    assert contents(blog).keys() == {"MEMORY.md", "drafts.md"}


def test_its_personal_file_is_demoted_from_and_forgotten(cli, host, old):
    cli("demote", "brief.md")
    assert BRIEF not in personal_file(host) and PNPM in personal_file(host)
    cli("forget", "pnpm.md", "--yes")
    assert PNPM not in personal_file(host)
    assert [rule["memory"] for rule in printed(cli, "rule list")["rules"]] == ["force.md"]


def test_the_folder_that_it_moved_from_is_whole(cli, host, old):
    left = host.memory_of(host.scratch / "old-place")
    cli("restore", "draft.md", left)
    assert OLD_PLACE["role"] in read(left, "role.md") and "Perl" in read(left, "draft.md")


def test_a_commit_that_it_died_in_is_rolled_back(cli, host, old):
    crashed = host.memory_of(host.scratch / "crashed")
    assert not (crashed / "first.md").exists()
    cli("run", crashed)
    assert read(crashed, "first.md") == memory("first", "The first is kept.") and "(first.md)" in read(crashed)


@pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")
def test_its_rules_fire_here_and_the_promoted_one_elsewhere(host, api, cli, old):
    # The fixture holds none of Claude Code's files, and a firing is kept only as long as its transcript.
    transcript(old.parent, "7dbb879d-7032-46a9-9d08-00172198407e", "Add zod.")
    npm, push = (Tool("Bash", {"command": command}) for command in ("npm ci", "git push -f"))
    api.on(MAIN, npm, push, "Done.")
    host.say("Ship it.", *ALLOWED)
    assert PNPM in api.seen(MAIN)[1].text
    rules = {rule["memory"]: rule for rule in printed(cli, "rule list")["rules"]}
    assert (rules["pnpm.md"]["fired"], rules["pnpm.md"]["everywhere"], rules["force.md"]["fired"]) == (2, True, 1)
    assert ("npm install zod", "changed course", "pnpm add zod") in [
        (firing["call"], firing["outcome"], firing["instead"]) for firing in rules["pnpm.md"]["firings"]
    ]

    api.on(MAIN, npm, "Done.")
    host.say("Install it.", *ALLOWED, cwd=host.scratch / "blog")
    assert PNPM in api.seen(MAIN)[-1].text


def test_its_switch_is_honoured_and_then_its_queued_turn_is_saved(host, api, old):
    api.on(WRITER, saving("office", "The office closes at six.", QUEUED))
    talk = host.conversation("--session-id", SESSION, MEMORY_FORK_WAIT="1")
    talk.say("Hello.")
    assert api.ours == []
    talk.say("/memory-fork on")
    talk.say("Remember this: nothing else has changed.")
    assert any(QUEUED in request.everything for request in api.seen(WRITER))
    assert "closes at six" in read(old, "office.md")
