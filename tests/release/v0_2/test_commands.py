"""Every verb, flag, variable, exit code and JSON shape that the release added."""

import os
import zipfile

import pytest

from tests.release.shell import actions, assert_shape, removing
from tests.release.v0_2.shapes import TIDYING_RUN, by_file, printed
from tests.support.api import MAIN, PLAN, Tool
from tests.support.folders import SECRET, contents, entry, fill, memory, read, transcript, write

BRIEF = memory("brief", "Keep answers short, with no recap.", "feedback")
PNPM = memory("pnpm", "Use pnpm, never npm.", "feedback")


def test_wrong_usage_exits_with_2(cli, host, small):
    cli("import", host.scratch / "no-such.zip", exits=2)
    cli("move", host.scratch / "no-such-project", exits=2)
    cli("restore", "no-such-memory", exits=2)
    cli("rule", "test", "no-such-id", exits=2)
    cli("rule", "add", "no-such-memory", "--tool", "Bash", "--match", "npm", exits=2)


def test_list_search_archive_and_restore(cli, host):
    folder = fill(host.memory, backups="Postgres is backed up nightly.", database="We run Postgres.", key=SECRET)
    write(folder, {"binary.md": b"\xff\xfe\0"})
    before = contents(folder)
    listing = printed(cli, "list")
    assert by_file(listing["memories"])["key.md"]["findings"] == ["secret"] and "binary.md" in listing["skipped"]
    found = printed(cli, "search", "postgres nightly", "--limit", "1")
    assert ([each["file"] for each in found["results"]], found["total"]) == (["backups.md"], 2)

    cli("archive", "back")
    assert "backups.md" not in contents(folder) and "backups.md" not in read(folder)
    assert by_file(printed(cli, "list", "--archived")["memories"])["backups.md"]["archived"]
    assert "backups.md" in cli("search", "nightly", folder, "--archived", "--limit", "0").stdout
    cli("restore", "backups", folder)
    assert contents(folder) == before
    assert [(run["kind"], actions(run)["backups.md"]) for run in printed(cli, "log")["runs"]] == [
        ("restore", "restored"),
        ("archive", "archived"),
    ]


def test_check_grades_its_findings(cli, small):
    write(small, {"MEMORY.md": read(small) + entry("a.md") + entry("gone.md")})
    findings = printed(cli, "check", "--fail-on", "error")["findings"]
    assert {(each["kind"], each["severity"]) for each in findings} == {
        ("dead-pointer", "warning"),
        ("repeated-entry", "note"),
    }
    assert "a.md" in cli("check", "--fail-on", "warning", "--verbose", exits=1).stdout

    markers = "<<<<<<< HEAD\nOurs.\n=======\nTheirs.\n>>>>>>> main"
    write(small, {"b.md": memory("b", markers), "c (conflicted copy 2026-09-01).md": read(small, "c.md")})
    assert {each["kind"] for each in printed(cli, "check", exits=1)["findings"]} >= {
        "conflict-markers",
        "conflicted-copy",
    }


@pytest.mark.skipif(os.name == "nt", reason="the editor is a shell script")
def test_edit_is_a_run(cli, host, small):
    before = contents(small)
    editor = write(host.bin, {"editor": '#!/bin/sh\necho "And more." >> "$1"\n'}) / "editor"
    editor.chmod(0o755)
    cli("edit", "a.md", EDITOR=str(editor))
    assert read(small, "a.md").endswith("And more.\n") and cli.runs()[0]["kind"] == "edit"
    cli("undo", "--file", "a")
    assert contents(small) == before


def test_a_plan_splits_edits_the_index_asks_and_offers_a_rule(cli, host):
    folder = fill(host.memory, both="Alpha is first.\n\nOmega is last.", pnpm=PNPM, x="On 80.", y="On 81.")
    write(folder, {"MEMORY.md": "Deploys go to Heroku.\n\n" + read(folder)})
    parts = {"alpha": "Alpha is first.", "omega": "Omega is last."}
    into = [{"file": f"{name}.md", "content": memory(name, body)} for name, body in parts.items()]
    rule = {"memory": "pnpm.md", "tool": "Bash", "match": "npm", "catches": ["npm ci"], "spares": ["pnpm ci"]}
    cli.apply(
        {
            "split": [{"file": "both.md", "into": into, "why": "two subjects"}],
            "index_edits": [{"old": "Heroku", "new": "Fly.io", "why": "moved"}],
            "conflicts": [{"files": ["x.md", "y.md"], "why": "Which port?", "severity": "high"}],
            "rules": [rule],
        }
    )
    assert actions(cli.runs()[0])["both.md"] == "split" and "Omega is last." in read(folder, "omega.md")
    assert "Deploys go to Fly.io." in read(folder)

    [question] = (line.split()[0] for line in cli("review").stdout.splitlines() if "x.md and y.md" in line)
    assert "Which port?" in cli("review", "--show", question).stdout
    cli("review", "--answer", question, "--with", "It is 81.")
    assert "It is 81." in read(folder, "x.md")
    [offer] = printed(cli, "rule list")["offers"]
    cli("review", "--accept", offer["id"])
    assert [(each["match"], each["action"]) for each in printed(cli, "rule list")["rules"]] == [("npm", "remind")]


def test_a_rule_is_added_replayed_and_removed(cli, host):
    fill(host.memory, pnpm=PNPM)
    calls = [
        {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
        for command in ("yarn add -D zod", "npm add -D zod --dry-run", "ls")
    ]
    rows = [
        {"type": "assistant", "uuid": call["id"], "timestamp": "2026-09-01T12:00:01Z", "message": {"content": [call]}}
        for call in calls
    ]
    transcript(host.memory.parent, "earlier", "Add zod.", *rows)
    lists = ["--also", "yarn,bun", "--with=-D,-g", "--unless=--dry-run"]
    cli("rule", "add", "pnpm", "--tool", "Bash", "--match", "npm", "--action", "ask", *lists)
    [rule] = printed(cli, "rule list")["rules"]
    assert (rule["memory"], rule["tool"], rule["action"], rule["fired"]) == ("pnpm.md", "Bash", "ask", 0)
    assert (rule["also"], rule["with"], rule["unless"]) == (["yarn", "bun"], ["-D", "-g"], ["--dry-run"])
    replayed = printed(cli, "rule test", rule["id"])
    assert (replayed["calls"], replayed["caught"]) == (3, 1)
    cli("rule", "remove", rule["id"])
    assert printed(cli, "rule list")["rules"] == []


def test_promote_and_demote(cli, host):
    fill(host.memory, brief=BRIEF)
    cli("rule", "add", "brief", "--tool", "Bash", "--match", "cat")
    personal = host.home / ".claude" / "rules" / "dream-pass.md"
    cli("promote", "brief", exits=2)
    assert not personal.exists()
    cli("promote", "brief", "--text", "Be brief.", "--with-rules", "--yes")
    assert "- Be brief." in personal.read_text("utf-8") and read(host.memory, "brief.md") == BRIEF
    assert printed(cli, "rule list")["rules"][0]["everywhere"]
    cli("demote", "brief")
    assert not personal.exists() or "Be brief." not in personal.read_text("utf-8")
    assert [(run["kind"], actions(run)["brief.md"]) for run in cli.runs()] == [
        ("demote", "demoted"),
        ("promote", "promoted"),
    ]


def test_every_folder_is_listed_checked_and_tidied(cli, api, host, small):
    agents = fill(host.home / ".claude" / "agent-memory" / "reviewer", style="Reviews are terse.")
    write(agents, {"MEMORY.md": read(agents) + entry("gone.md")})
    listed = {each["folder"]: each for each in printed(cli, "projects")["projects"]}
    assert listed[str(agents)].items() >= {"agent": "reviewer", "scope": "user", "memories": 1, "findings": 1}.items()
    assert len(printed(cli, "check --all", exits=1)["folders"]) == 2

    tidied = {each["folder"]: each for each in printed(cli, "run --all")["folders"]}
    assert_shape(tidied[str(agents)]["run"], TIDYING_RUN, "run")
    assert tidied[str(agents)]["findings"] == [] and "gone.md" not in read(agents)
    api.on(PLAN, lambda request: removing("b.md") if "Beta." in request.prompt else {})
    cli("run", "--all", "--model", "some-model", "--yes")
    assert not (small / "b.md").exists()


def test_move_brings_the_memory_of_an_old_path(cli, host):
    left = fill(host.memory_of(host.scratch / "old-place"), a="Alpha.")
    cli("move", host.scratch / "old-place", "--yes")
    assert contents(host.memory) == contents(left) and cli.runs()[0]["kind"] == "move"


def test_an_export_is_an_ordinary_zip_and_is_imported(cli, host, small):
    one, every, other = host.scratch / "one.zip", host.scratch / "all.zip", host.scratch / "other"
    other.mkdir()
    cli("export", one)
    cli("export", every, "--all", "--yes")
    with zipfile.ZipFile(one) as archive:
        assert "dream-pass.json" in archive.namelist() and archive.read("memory/a.md") == contents(small)["a.md"]
    assert "+Alpha." in cli("import", one, other, "--dry-run").stdout and contents(other) == {}
    cli("import", one, other)
    assert contents(other) == contents(small) and cli.runs(other)[0]["kind"] == "import"
    cli("import", every)

    with zipfile.ZipFile(one, "w") as archive:
        archive.writestr("memory/../../outside.md", "Outside.")
    cli("import", one, exits=1)


def test_the_same_verbs_follow_dream_and_call_no_model(host, api):
    folder = fill(host.memory, a="Alpha.", brief=BRIEF, pnpm=PNPM)
    left = fill(host.memory_of(host.scratch / "old-place"), b="Beta.")
    personal = host.home / ".claude" / "rules" / "dream-pass.md"
    talk = host.conversation()
    assert "brief.md" in talk.say("/dream list") and "brief.md" in talk.say("/dream search short answers")
    talk.say("/dream archive a.md")
    assert not (folder / "a.md").exists() and "a.md" in talk.say("/dream list --archived")
    talk.say("/dream restore a.md")
    talk.say("/dream rule add pnpm --tool Bash --match npm --action ask")
    assert (folder / "a.md").exists() and "pnpm.md" in talk.say("/dream rule list")
    talk.say("/dream promote brief --yes")
    assert "no recap" in personal.read_text("utf-8")
    talk.say("/dream demote brief")
    assert not personal.exists() or "no recap" not in personal.read_text("utf-8")
    talk.say(f"/dream move {left} --yes")
    talk.say("/dream export out.zip")
    assert (folder / "b.md").exists() and zipfile.is_zipfile(host.project / "out.zip")
    assert talk.say("/dream import out.zip --dry-run") and str(host.project) in talk.say("/dream projects")
    assert api.requests == []


def test_the_model_for_dreams_and_what_becomes_of_claudes_writes(host, api, cli, small):
    host.options(dreamModel="haiku", claudeWrites="refuse")
    host.say("/dream")
    assert "haiku" in api.seen(PLAN)[0].model

    writing = Tool("Write", {"file_path": str(small / "d.md"), "content": memory("d", "Delta.")})
    api.on(MAIN, writing, "Done.", writing, "Done.")
    host.say("Note it.", "--allowedTools", "Write", MEMORY_FORK_WAIT="1")
    assert not (small / "d.md").exists()
    host.say("Note it.", "--allowedTools", "Write", MEMORY_FORK_WAIT="1", DREAM_PASS_CLAUDE_WRITES="check")
    assert "Delta." in read(small, "d.md") and printed(cli, "log")["runs"][0]["by_claude"]["prompt"] == "Note it."
