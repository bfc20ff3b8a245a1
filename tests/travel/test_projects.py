"""`projects`, `check --all` and `run --all`."""

import json
import shutil

import pytest

from memory_core.actions import projects
from tests.support.api import PLAN
from tests.support.folders import SECRET, exactly, fill, git, read, repository, transcript, typed_row, write

DEAD = "- [Gone](gone.md) — it is missing\n"


def untidy(folder):
    fill(folder, a="Alpha.", b="Beta.")
    return write(folder, {"MEMORY.md": read(folder) + DEAD})


def project(machine, name):
    path = machine.home / "code" / name
    path.mkdir(parents=True)
    return path


def listed(machine):
    return {each["folder"]: each for each in machine.json("projects")["projects"]}


def test_a_folder_is_listed_with_what_check_finds(laptop):
    fill(laptop.folder, a=f"The key is {SECRET}", b="Beta.")
    write(laptop.folder, {"MEMORY.md": read(laptop.folder) + DEAD})
    before = exactly(laptop.folder)
    checked = laptop.json("check")
    [own] = listed(laptop).values()
    assert (own["project"], own["exists"], own["last_dream"]) == (str(laptop.project), True, None)
    assert (own["memories"], own["bytes"], own["index"]) == (2, checked["bytes"], checked["index"])
    assert (own["findings"], own["findings_complete"]) == (len(checked["findings"]), True)
    assert exactly(laptop.folder) == before
    assert not (laptop.folder / ".dream-backup").exists()

    laptop.do("run")
    assert listed(laptop)[str(laptop.folder)]["last_dream"] == laptop.last_run().at.isoformat()


def test_when_time_is_up_only_the_index_of_other_folders_is_checked_and_it_says_so(laptop, monkeypatch):
    monkeypatch.setattr(projects, "_ALWAYS_CHECKED", 1)
    monkeypatch.setattr(projects, "_CHECKING_SECONDS", -1)
    for folder in (laptop.folder_of(project(laptop, "other")), laptop.folder):
        write(untidy(folder), {"a.md": f"The key is {SECRET}"})
    found = [(each["findings"], each["findings_complete"]) for each in listed(laptop).values()]
    assert found == [(1, False), (len(laptop.json("check")["findings"]), True)]
    shown = laptop.do("projects")
    assert " 1+ " in shown
    assert "check --all" in shown


@pytest.mark.parametrize("name", ["my_app.v2", "a-b/c d", "café/发布😀", "long/" + "x" * 120 + "/" + "y" * 90])
def test_a_project_is_found_from_its_slug_alone(laptop, name):
    path = project(laptop, name)
    folder = fill(laptop.folder_of(path), a="Alpha.")
    assert listed(laptop)[str(folder)]["project"] == str(path)
    path.rmdir()
    assert listed(laptop)[str(folder)]["exists"] is False
    assert "the project is gone" in laptop.do("projects")


def test_a_project_that_is_gone_is_named_by_a_transcript_or_by_claude_code(laptop):
    told, opened = laptop.home / "old_one", laptop.home / "old.two"
    transcript(fill(laptop.folder_of(told), a="A.").parent, "s", typed_row("Hi.", cwd=str(told / "src")))
    fill(laptop.folder_of(opened), a="A.")
    write(laptop.home / ".claude", {".claude.json": json.dumps({"projects": {str(opened): {}}})})
    gone = {each["project"] for each in listed(laptop).values() if each["exists"] is False}
    assert gone == {str(told), str(opened)}


def test_a_folder_that_a_setting_moved_is_listed(laptop):
    other, elsewhere = project(laptop, "other"), fill(laptop.home / "notes", a="Alpha.")
    write(other, {".claude/settings.json": json.dumps({"autoMemoryDirectory": str(elsewhere)})})
    laptop.folder_of(other).parent.mkdir(parents=True)
    assert listed(laptop)[str(elsewhere)]["project"] == str(other)


def test_a_folder_that_fails_stops_no_other(laptop):
    broken = write(laptop.folder_of(project(laptop, "broken")), {"MEMORY.md": b"\xff\xfe", "a.md": "Alpha."})
    untidy(laptop.folder)
    laptop.folder_of(project(laptop, "unused")).mkdir(parents=True)

    checked = laptop.shell("check", "--all")
    assert checked.code == 1
    assert "[2/2]" in checked.text
    assert checked.text.endswith("Checked 1 folder: 1 finding in 1 of them. 1 more could not be checked.\n")
    failed, own = laptop.json("check", "--all")["folders"]
    assert (failed["folder"], "not UTF-8" in failed["error"]) == (str(broken), True)
    assert own.items() >= laptop.json("check").items()

    ran = laptop.shell("run", "--all")
    assert (ran.code, ran.text.splitlines()[-1]) == (1, "2 folders: 1 changed, 1 failed.")
    assert DEAD not in read(laptop.folder)
    shutil.rmtree(broken)
    assert laptop.shell("check", "--all").code == 0


def test_each_folder_is_checked_against_its_own_repository(laptop):
    other = repository(project(laptop, "other"), "src/old.py", "src/kept.py")
    git(other, "rm", "-q", "src/old.py")
    git(other, "commit", "-qm", "Remove it")
    fill(laptop.folder_of(other), a="See src/old.py for this.")
    [checked] = laptop.json("check", "--all")["folders"]
    assert [finding["kind"] for finding in checked["findings"]] == ["missing-path"]


def test_the_severity_that_fails_is_chosen_as_for_one_folder(laptop):
    untidy(laptop.folder)
    assert laptop.shell("check", "--all", "--fail-on", "error").code == laptop.shell("check", "--fail-on", "error").code
    write(fill(laptop.home / ".claude/agent-memory/x", a="A."), {"a.md": f"The key is {SECRET}"})
    assert laptop.shell("check", "--all", "--fail-on", "error").code == 1


def test_subagents_folders_are_gone_through_but_one_that_is_checked_in_only_on_request(laptop):
    folders = [
        untidy(laptop.home / ".claude" / "agent-memory" / "reviewer"),
        untidy(laptop.project / ".claude" / "agent-memory-local" / "tester"),
    ]
    write(laptop.project, {".gitignore": "agent-memory-local\n"})
    shared = untidy(laptop.project / ".claude" / "agent-memory" / "planner")
    repository(laptop.project)
    before = exactly(shared)
    agents = {each["agent"]: (each["scope"], each["checked_in"]) for each in listed(laptop).values() if each["agent"]}
    assert agents == {"reviewer": ("user", False), "tester": ("local", False), "planner": ("project", True)}
    assert [len(each["findings"]) for each in laptop.json("check", "--all")["folders"]] == [1, 1, 1]

    assert laptop.do("run", "--all").endswith("3 folders: 2 changed, 1 left alone.\n")
    assert all(DEAD not in read(folder) for folder in folders)
    assert exactly(shared) == before
    assert not (shared / ".dream-backup").exists()
    laptop.do("run", shared)
    assert DEAD not in read(shared)


def test_a_dry_run_writes_nothing_and_json_tells_of_each_run(laptop):
    before = exactly(untidy(laptop.folder))
    assert "1 would change" in laptop.do("run", "--all", "--dry-run")
    assert exactly(laptop.folder) == before
    [own] = laptop.json("run", "--all")["folders"]
    assert (own["findings"], own["run"]["id"]) == ([], laptop.last_run().id)


def test_with_a_model_it_states_the_cost_and_asks(laptop, api, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-dummy")
    folders = [fill(laptop.folder, a="Alpha.", b="Beta."), fill(laptop.home / ".claude/agent-memory/x", a="A.", b="B.")]
    api.on(PLAN, {"removed": [{"file": "b.md", "why": "It is finished."}]})
    declined = laptop.shell("run", "--all", "--model", "some-model", typed="n\n")
    assert "Dreaming in 2 folders with some-model will read about" in declined.text
    assert (declined.code, api.requests) == (1, [])

    assert "2 folders: 2 changed. Spent" in laptop.do("run", "--all", "--model", "some-model", "--yes")
    assert not any((folder / "b.md").exists() for folder in folders)


@pytest.mark.parametrize("words", ["run --all --plan p.json", "run --all --deep", "check --all .", "run --json"])
def test_what_cannot_be_meant_is_wrong_usage(laptop, words):
    untidy(laptop.folder)
    assert laptop.shell(*words.split()).code == 2
    assert DEAD in read(laptop.folder)


def test_the_slash_command_lists_and_checks_but_does_not_run_everywhere(laptop):
    untidy(laptop.folder)
    with laptop.using() as user:
        assert str(laptop.project) in user.slash("projects").text
        assert "Checked 1 folder" in user.slash("check --all").text
        assert user.slash("--all").code == 2
