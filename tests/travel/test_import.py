"""`export` on one machine and `import` on another."""

import errno
import json
import os
import shutil
import zipfile

import pytest

from memory_core.changes.merge import landing
from memory_core.folder import loading
from memory_core.rules import book, following
from memory_core.rules.pattern import Pattern
from memory_core.store import archive
from memory_core.store.folder import Store
from tests.support.folders import LIVED_IN, SECRET, contents, entry, exactly, fill, git, memory, read, repository, write
from tests.travel.conftest import on_posix

FACT = "The vault code word is tangerine, says Marisol."


@pytest.fixture
def in_step(laptop, desktop):
    fill(laptop.folder, a="Alpha.", b="Beta.", c=FACT)
    laptop.send_to(desktop)


def edit(machine, name, body):
    write(machine.folder, {f"{name}.md": memory(name, body)})


def add(machine, name, body):
    edit(machine, name, body)
    write(machine.folder, {"MEMORY.md": read(machine.folder) + entry(f"{name}.md")})


def replace_in_index(machine, old, new):
    assert old in read(machine.folder)
    write(machine.folder, {"MEMORY.md": read(machine.folder).replace(old, new)})


def delete(machine, name):
    (machine.folder / f"{name}.md").unlink()
    replace_in_index(machine, entry(f"{name}.md"), "")


def test_a_lived_in_folder_arrives_byte_for_byte_with_its_ages_in_one_run(laptop, desktop):
    shutil.copytree(LIVED_IN, laptop.folder)
    before = exactly(laptop.folder)
    assert "+++ user_role.md" in laptop.send_to(desktop, "--dry-run")
    assert list(desktop.folder.iterdir()) == []
    laptop.send_to(desktop)
    assert contents(desktop.folder) == contents(laptop.folder)
    assert exactly(desktop.folder)["user_role.md"][1] == before["user_role.md"][1]
    assert exactly(laptop.folder) == before
    with zipfile.ZipFile(laptop.home / "out.zip") as zipped:
        assert zipped.read("memory/MEMORY.md") == before["MEMORY.md"][0]

    assert "nothing to change" in laptop.send_to(desktop)
    assert len(list(Store(desktop.folder).history)) == 1
    desktop.do("undo", "--id", desktop.last_run().id)
    assert contents(desktop.folder) == {}


def test_what_changed_on_one_side_is_taken_and_a_deletion_is_archived(laptop, desktop, in_step):
    edit(laptop, "a", "Alpha, from the laptop.")
    delete(laptop, "c")
    add(laptop, "d", "Delta.")
    edit(desktop, "b", "Beta, from the desktop.")
    add(desktop, "e", "Epsilon.")
    shown = laptop.send_to(desktop)
    assert "Import: 1 removed · 1 rewritten · 1 added" in shown
    assert "Kept as it is here, since only this side changed it: b.md" in shown
    assert [each.file for each in archive.listed(Store(desktop.folder))] == ["c.md"]
    desktop.send_to(laptop)
    assert contents(laptop.folder) == contents(desktop.folder)
    assert sorted(read(laptop.folder).splitlines(True)) == [entry(f"{name}.md") for name in "abde"]


def test_going_back_to_an_old_text_is_a_change_and_an_old_zip_is_none(laptop, desktop, in_step):
    first = shutil.copy(laptop.home / "out.zip", laptop.home / "first.zip")
    edit(laptop, "a", "Alpha, second.")
    laptop.send_to(desktop)
    assert "nothing to change" in desktop.do("import", first)
    edit(desktop, "a", "Alpha.")
    desktop.send_to(laptop)
    assert read(laptop.folder, "a.md") == memory("a", "Alpha.")


def test_copies_that_were_made_by_hand_are_told_apart_by_the_history(laptop, desktop):
    shutil.copytree(fill(laptop.folder, a="Alpha.", b="Beta.", c="Gamma."), desktop.folder)
    plan = {"removed": [{"file": "b.md", "why": "Done."}]}
    laptop.do("run", "--plan", write(laptop.home, {"plan.json": json.dumps(plan)}) / "plan.json")
    laptop.do("lock", "a.md")
    assert "Deleted here since, and not brought back: b.md" in desktop.send_to(laptop)
    laptop.send_to(desktop)
    assert (contents(desktop.folder), desktop.waiting) == (contents(laptop.folder), ())


def test_what_changed_on_both_waits_and_accepting_it_settles_both_machines(laptop, desktop, in_step):
    edit(laptop, "a", "Alpha, from the laptop.")
    edit(desktop, "a", "Alpha, from the desktop.")
    laptop.send_to(desktop)
    edit(laptop, "a", "Alpha, from the laptop again.")
    assert "changed both here and on the other machine" in laptop.send_to(desktop)
    desktop.send_to(laptop)
    assert (len(desktop.waiting), "desktop" in read(desktop.folder, "a.md")) == (1, True)
    assert "+Alpha, from the laptop again." in desktop.do("review")

    desktop.do("review", "--accept", "all")
    assert contents(desktop.folder) == contents(laptop.folder)
    edit(desktop, "a", "Alpha, agreed.")
    desktop.send_to(laptop)
    assert ("agreed" in read(laptop.folder, "a.md"), laptop.waiting) == (True, ())


def test_a_rejected_version_is_not_asked_about_again(laptop, desktop, in_step):
    edit(laptop, "a", "Alpha, from the laptop.")
    edit(desktop, "a", "Alpha, from the desktop.")
    laptop.send_to(desktop)
    desktop.do("review", "--reject", "all")
    assert "Kept as you chose in review: a.md" in laptop.send_to(desktop)
    assert desktop.waiting == ()


def test_a_deletion_against_a_change_waits_on_both_sides(laptop, desktop, in_step):
    delete(laptop, "a")
    edit(desktop, "a", "Alpha, changed.")
    laptop.send_to(desktop)
    desktop.send_to(laptop)
    assert ("(a.md)" in read(desktop.folder), "(a.md)" in read(laptop.folder)) == (True, False)
    assert [item.subject.label for item in (*desktop.waiting, *laptop.waiting)] == ["remove a.md", "add a.md"]
    laptop.do("review", "--accept", "all")
    laptop.send_to(desktop)
    assert (read(laptop.folder, "a.md"), desktop.waiting) == (read(desktop.folder, "a.md"), ())
    assert [read(each.folder).count("(a.md)") for each in (laptop, desktop)] == [1, 1]


def test_undoing_an_import_takes_nothing_back_on_the_other_machine(laptop, desktop, in_step):
    edit(laptop, "a", "Alpha, changed.")
    add(laptop, "d", "Delta.")
    before, theirs = exactly(desktop.folder), exactly(laptop.folder)
    laptop.send_to(desktop)
    desktop.do("undo")
    assert exactly(desktop.folder) == before
    desktop.send_to(laptop)
    assert (exactly(laptop.folder), laptop.waiting) == (theirs, ())
    laptop.send_to(desktop)
    assert contents(desktop.folder) == contents(laptop.folder)


def test_a_wiped_folder_is_filled_again_from_its_own_zip(laptop, in_step):
    before = contents(laptop.folder)
    for name in before:
        (laptop.folder / name).unlink()
    laptop.do("import", laptop.home / "out.zip")
    assert contents(laptop.folder) == before


@pytest.mark.parametrize("meanwhile", ["untouched", "changed", "renamed", "copied into another", "put in the index"])
def test_what_was_forgotten_here_stays_forgotten(laptop, desktop, in_step, meanwhile):
    desktop.do("forget", "c.md", "--yes")
    if meanwhile == "changed":
        edit(laptop, "c", "It is tangerine.")
    elif meanwhile == "renamed":
        delete(laptop, "c")
        add(laptop, "vault", FACT)
    elif meanwhile == "copied into another":
        edit(laptop, "a", f"Alpha. {FACT}")
    elif meanwhile == "put in the index":
        write(laptop.folder, {"MEMORY.md": f"{FACT}\n\n{read(laptop.folder)}"})
    add(laptop, "d", "Marisol prefers tea.")
    laptop.send_to(desktop)
    assert sorted(contents(desktop.folder)) == ["MEMORY.md", "a.md", "b.md", "d.md"]
    assert read(desktop.folder).strip() == "".join(entry(f"{name}.md") for name in "abd").strip()
    assert not any(b"tangerine" in path.read_bytes() for path in desktop.folder.rglob("*") if path.is_file())


def test_a_rewording_of_what_was_forgotten_waits(laptop, desktop, in_step):
    desktop.do("forget", "c.md", "--yes")
    add(laptop, "vault", "Tangerine is the vault code word now.")
    assert "resembles something that you had forgotten" in laptop.send_to(desktop)
    assert not (desktop.folder / "vault.md").exists()


def test_entries_join_under_their_headings_and_ours_keep_their_bytes(laptop, desktop):
    fill(laptop.folder, a="Alpha.", b="Beta.")
    shape = "# Notes\n\n## Work\n\n{a}{work}\n## Home\n\n{b}{home}"
    parts = {"a": entry("a.md"), "b": entry("b.md"), "work": "", "home": ""}
    write(laptop.folder, {"MEMORY.md": shape.format(**parts)})
    laptop.send_to(desktop)
    theirs = {"a": "- [a](a.md) — reworded\n", "work": entry("c.md"), "home": "\nA line of prose.\n"}
    write(laptop.folder, {"MEMORY.md": shape.format(**parts | theirs), "c.md": memory("c", "Gamma.")})
    ours = shape.format(**parts | {"home": entry("d.md")})
    windows = {
        name: "\ufeff" + text.replace("\n", "\r\n")
        for name, text in [("MEMORY.md", ours), ("b.md", read(desktop.folder, "b.md"))]
    }
    write(desktop.folder, windows | {"d.md": memory("d", "Delta.")})
    assert "Skipped 2 equal files" in laptop.send_to(desktop)
    joined = shape.format(**parts | theirs | {"home": entry("d.md") + theirs["home"]})
    assert read(desktop.folder) == "\ufeff" + joined.replace("\n", "\r\n")


def test_an_entry_reworded_on_both_sides_stands_once_and_waits(laptop, desktop, in_step):
    replace_in_index(laptop, "about a", "the laptop's words")
    replace_in_index(desktop, "about a", "the desktop's words")
    laptop.send_to(desktop)
    desktop.send_to(laptop)
    assert [read(each.folder).count("(a.md)") for each in (laptop, desktop)] == [1, 1]
    assert "the laptop's words" in read(laptop.folder)
    desktop.do("review", "--accept", "all")
    desktop.send_to(laptop)
    assert (read(desktop.folder), laptop.waiting) == (read(laptop.folder), ())


def test_two_full_indexes_still_load_and_reach_everything_once(laptop, desktop):
    fill(laptop.folder, **{f"l{number}": "Text." for number in range(150)})
    fill(desktop.folder, **{f"d{number}": "Text." for number in range(150)})
    for _ in range(2):
        laptop.send_to(desktop)
        desktop.send_to(laptop)
    for machine in (laptop, desktop):
        assert loading.measure(read(machine.folder)).fits()
        assert machine.json("check")["findings"] == []
        lines = [line for path in machine.folder.glob("MEMORY*.md") for line in path.read_text("utf-8").splitlines()]
        assert sum(" — about " in line for line in lines) == 300


def test_rules_arrive_switched_off(laptop, desktop, in_step):
    with laptop.using():
        rule = following.new_rule(laptop.folder, "a.md", Pattern(tool="Bash", match="npm install"))
        book.update(laptop.folder, lambda old: old.adding(rule.but(answer="remind")))
    assert "1 rule" in laptop.send_to(desktop, "--dry-run")
    assert "Switched off until you accept each in review: 1 rule" in laptop.send_to(desktop)
    laptop.send_to(desktop)
    with desktop.using():
        assert [(each.memory, each.is_on) for each in following.standing(desktop.folder)] == [("a.md", False)]


def test_export_warns_of_secrets_without_printing_them_and_of_what_it_leaves_out(laptop, desktop):
    write(fill(laptop.folder, a=f"The key is {SECRET}"), {"photo.jpg": b"\xff", "latin.md": b"caf\xe9"})
    shown = laptop.do("export", laptop.home / "out.zip", "--yes")
    assert "a.md holds what looks like a secret" in shown
    assert SECRET not in shown
    assert "Left out photo.jpg" in shown
    assert "Left out latin.md: it is not UTF-8" in shown


def test_a_file_that_can_no_longer_be_read_is_not_exported_as_deleted(laptop, desktop, in_step):
    before = exactly(desktop.folder)
    write(laptop.folder, {"a.md": b"caf\xe9"})
    laptop.send_to(desktop)
    assert exactly(desktop.folder) == before


def test_export_asks_before_it_replaces_a_file_that_is_no_export(laptop, in_step):
    path = write(laptop.home, {"thesis.zip": "Mine."}) / "thesis.zip"
    assert laptop.shell("export", path, typed="n\n").code == 1
    assert path.read_text() == "Mine."
    assert [laptop.shell("export", each).code for each in (laptop.folder / "x.zip", laptop.home)] == [2, 2]


def test_an_export_that_fills_the_disk_leaves_the_earlier_one(laptop, in_step, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = laptop.home / "out.zip"
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    shown = laptop.shell("export", path)
    assert (shown.code, f"{path} could not be written (No space" in shown.text) == (1, True)
    assert (path.read_bytes(), list(laptop.home.glob("*.part"))) == (before, [])


def test_a_name_in_another_case_is_the_same_file(laptop, desktop, in_step):
    (laptop.folder / "a.md").rename(laptop.folder / "A.md")
    write(laptop.folder, {"A.md": memory("a", "Alpha, changed.")})
    laptop.send_to(desktop)
    assert sorted(contents(desktop.folder)) == ["MEMORY.md", "a.md", "b.md", "c.md"]
    assert "changed" in read(desktop.folder, "a.md")
    assert "nothing to change" in desktop.send_to(laptop)
    edit(desktop, "a", "Alpha, changed again.")
    desktop.send_to(laptop)
    assert "again" in read(laptop.folder, "A.md")


@on_posix
def test_names_that_a_machine_cannot_hold_are_warned_of_refused_and_not_deleted(laptop, desktop, monkeypatch):
    fill(laptop.folder, **{"Twin": "One.", "twin": "Two.", "what?": "Three.", "con": "Four.", "plain": "Five."})
    before = exactly(laptop.folder)
    if len(before) < 6:
        pytest.skip("this file system ignores case")
    assert laptop.do("export", laptop.home / "out.zip").count("Warning") == 3
    monkeypatch.setattr(landing, "_IS_WINDOWS", True)
    assert "2 added · 3 refused" in laptop.send_to(desktop)
    assert read(desktop.folder) == entry("Twin.md") + entry("plain.md")
    desktop.send_to(laptop)
    assert exactly(laptop.folder) == before


@on_posix
def test_nothing_is_written_through_a_link(laptop, desktop):
    fill(laptop.folder, **{"a": "Alpha.", "ops/b": "Beta."})
    outside = write(desktop.home / "outside", {"a.md": "Mine."})
    desktop.folder.mkdir(parents=True)
    (desktop.folder / "ops").symlink_to(outside)
    (desktop.folder / "a.md").symlink_to(outside / "a.md")
    assert "2 refused" in laptop.send_to(desktop)
    assert contents(outside) == {"a.md": b"Mine."}


def test_each_folder_of_a_whole_machine_goes_to_its_own_project(laptop, desktop):
    fill(laptop.folder, a="Of the shop.")
    fill(laptop.home / ".claude" / "agent-memory" / "reviewer", r="Of the reviewer.")
    fill(laptop.folder_of(laptop.home / "blog"), b="Of the blog.")
    (laptop.home / "blog").mkdir()
    apis = [repository(laptop.home / "api"), repository(desktop.home / "work" / "backend")]
    for each in apis:
        git(each, "remote", "add", "origin", "https://example.com/team/api.git")
    fill(laptop.folder_of(apis[0]), c="Of the API.")
    desktop.folder_of(apis[1]).mkdir(parents=True)
    path = laptop.home / "all.zip"
    assert "Exported 4 memories from 4 folders" in laptop.do("export", path, "--all")
    (laptop.home / "blog").rmdir()

    shown = desktop.do("import", path)
    assert "Not imported: blog" in shown
    assert shown.endswith("Merged 3 of 4 folders.\n")
    folders = [desktop.folder, desktop.folder_of(apis[1]), desktop.home / ".claude" / "agent-memory" / "reviewer"]
    assert [sorted(contents(each))[1:] for each in folders] == [["a.md"], ["c.md"], ["r.md"]]
    (desktop.home / "site").mkdir()
    desktop.do("import", path, "--from", "blog", cwd=desktop.home / "site")
    assert "Of the blog." in read(desktop.folder_of(desktop.home / "site"), "b.md")


def test_both_work_as_slash_commands(laptop, desktop):
    fill(laptop.folder, a="Alpha.")
    with laptop.using() as user:
        assert user.slash("export my memory.zip").code == 0
    with desktop.using() as user:
        assert "Import: 1 added" in user.slash(f"import {laptop.project / 'my memory.zip'}", has_screen=True).text
        user.press("Undo")
    assert contents(desktop.folder) == {}
