import json
from dataclasses import replace
from pathlib import Path

import pytest

from dream_pass.verbs import Call, Host
from dream_pass.verbs import check as verb
from memory_core.actions import archive
from memory_core.actions.check import check
from memory_core.folder.findings import Kind
from memory_core.folder.remedies import REMEDIES
from memory_core.relay.jobs import Facts
from tests.support.folders import fill, git, memory, repository, write

TOKEN = "ghp_" + "a1B2c3D4e5" * 3


def found(workspace, **how):
    return {(each.kind, each.file, each.severity) for each in check(workspace, **how).findings}


def test_every_kind_has_a_remedy():
    assert set(REMEDIES) == set(Kind.__args__)


def test_a_correction_in_a_subfolder_that_is_put_aside_is_no_warning(workspace, folder):
    fill(folder, a="See ops/a.md.")
    rule = memory("pnpm", "Use pnpm.", "feedback")
    write(folder, {"ops/a.md": "Ops.\n", "ops/pnpm.md": rule, "retired/pnpm.md": rule})
    assert found(workspace) == {("unlisted", "ops/pnpm.md", "warning"), ("unlisted", "retired/pnpm.md", "note")}


def test_the_worst_leads_and_notes_are_counted(workspace, folder):
    fill(folder, merged="<<<<<<< HEAD\nPort 80.\n=======\nPort 81.\n>>>>>>> theirs")
    write(folder, {f"old{number}.md": "Old.\n" for number in range(9)})
    write(folder, {"pnpm.md": memory("pnpm", "Use pnpm.", "feedback")})
    text = verb.check(Call(workspace), as_json=False).text
    assert "11 findings: 1 error, 1 warning, 9 notes." in text
    assert text.index("merged.md") < text.index("Fix: Resolve") < text.index("pnpm.md") < text.index("Note: 9 memories")
    assert "old3.md" not in text
    assert "old3.md" in verb.check(Call(workspace), as_json=False, verbose=True).text
    data = json.loads(verb.check(Call(workspace), as_json=True).text)
    assert (data["unread"], len(data["findings"])) == (11, 11)
    assert set(data["findings"][0]) == {"kind", "file", "message", "severity", "fix"}


@pytest.mark.parametrize(("fail_on", "code"), [("error", 0), ("warning", 1), ("note", 1)])
def test_fail_on_chooses_the_severity(workspace, folder, fail_on, code):
    write(folder, {"MEMORY.md": "- [Gone](gone.md)\n"})
    assert verb.check(Call(workspace), as_json=False, fail_on=fail_on).exit_code == code


def test_a_secret_is_found_in_the_archive(workspace, folder):
    fill(folder, key=f"Push with {TOKEN}", other="Other.")
    archive.archive(workspace, "key.md")
    assert found(workspace) == {("archived-secret", "key.md", "error")}
    assert TOKEN not in verb.check(Call(workspace), as_json=True).text


def test_only_a_date_that_is_still_awaited_is_a_warning(workspace, folder):
    fill(
        folder,
        awaited="The freeze ends 2020-03-03.",
        done="- [x] Audit due 2020-03-03",
        revisited=memory("revisited", "The audit is due 2020-03-03.", modified="2020-06-01T10:00:00Z"),
    )
    assert found(workspace) == {
        ("past-date", "awaited.md", "warning"),
        ("past-date", "done.md", "note"),
        ("past-date", "revisited.md", "note"),
    }


def test_only_a_path_that_is_really_missing_is_reported(workspace, folder, tmp_path):
    library = repository(tmp_path / "library", "src/inner.py")
    project = repository(workspace.project, "src/old.py", "src/kept.py", "conf/local.ini", "vendor/lib/src/inner.py")
    git(project, "rm", "-r", "src/old.py", "conf/local.ini", "vendor")
    write(project, {".gitignore": "local.ini\n*.log\n"})
    git(project, "submodule", "add", library, "vendor/lib")
    git(project, "commit", "-m", "Move")
    fill(
        folder,
        stale="The entry point is `src/old.py`.",
        history="We removed `src/old.py`. src/old.py was deleted in May.\n## History\nsrc/old.py did it all.",
        placeholder="Notes go in src/YYYY-MM-DD.md, as in src/foo.py.",
        ignored="See conf/local.ini and src/debug.log.",
        submodule="See src/inner.py and vendor/lib/src/inner.py.",
    )
    assert found(workspace) == {("missing-path", "stale.md", "warning")}
    git(project, "submodule", "deinit", "-f", "vendor/lib")
    assert found(workspace) == {("missing-path", "stale.md", "warning")}


def test_a_partial_clone_fetches_nothing(workspace, folder, tmp_path):
    origin = repository(tmp_path / "origin", "src/old.py", "src/kept.py")
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "mv", "src/old.py", "src/new.py")
    write(origin, {"src/new.py": "The file src/old.py\nMore.\n"})
    git(origin, "commit", "-am", "Move")
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), "clone")
    objects = tmp_path / "clone" / ".git" / "objects"
    before = set(objects.rglob("*"))
    fill(folder, stale="See src/old.py.")
    assert found(replace(workspace, project=tmp_path / "clone")) == {("missing-path", "stale.md", "warning")}
    assert set(objects.rglob("*")) == before


def test_with_recall_on_descriptions_matter_and_the_index_does_not(workspace, folder):
    filler = "Filler words here.\n" * 300
    files = {
        "good.md": memory("good", "Fly.", description="Deploys go to Fly.io from the main branch"),
        "bare.md": "No header.\n",
        "vague.md": memory("vague", "Things.", description="Misc notes"),
        "long.md": memory("long", filler, description="Filler words kept for layout tests"),
        "buried.md": memory("buried", filler + "**How to apply:** ask.", description="Ask before dropping tables"),
    }
    write(folder, files)
    assert found(workspace, has_recall=True) == {
        ("no-description", "bare.md", "warning"),
        ("weak-description", "vague.md", "warning"),
        ("past-4kb", "long.md", "note"),
        ("past-4kb", "buried.md", "warning"),
    }
    write(folder, {"MEMORY.md": ""})
    for section, is_on in [("Memory is in `/m`.", True), ("Memory is in `/m`, listed in MEMORY.md.", False)]:
        facts = Facts(session="s", launched_in=folder, version="9.0.0", is_interactive=True, memory_section=section)
        call = Call(workspace, Host(facts, None))
        text = verb.check(call, as_json=False).text
        assert ("recall is on" in text, "does not reach" in text) == (is_on, not is_on)


def test_a_healthy_folder_has_no_errors_or_warnings(workspace):
    assert not check(workspace.at(Path(__file__).parents[1] / "lived-in", "the test")).fails("warning")


@pytest.mark.parametrize(
    ("written", "is_a_date"),
    [
        *((each, True) for each in ("2020-03-05", "March 5th, 2020", "5 MAR 2020", "5. März 2020", "2020年3月5日")),
        *((each, False) for each in ("2020.3.5", "03/05/2020", "2020-02-30", "March 5 of 2020's plan")),
    ],
)
def test_a_date_that_has_passed_is_read_as_the_checks_read_dates(workspace, folder, written, is_a_date):
    fill(folder, a=f"The freeze lasts until {written}.")
    assert ["2020-03-05" in each.message for each in check(workspace).findings] == [True] * is_a_date
