"""Wipes, emptied files, and items that leave review: the text is always somewhere."""

import shutil

import pytest

from tests.support.folders import contents, entry, fill, memory, read, write

FORTY = {f"m{number}": f"Shelf {number} holds the {number}th crate." for number in range(40)}
PROSE = "Ask Marisol before any release.\n"


def wipe(machine, how):
    if how == "with the store":
        shutil.rmtree(machine.folder)
    else:
        for path in machine.folder.glob("*.md"):
            path.unlink()
    fill(machine.folder, note="Claude's first note.", m1="Another text under an old name.")


@pytest.fixture(params=["only the files", "with the store"])
def before(request, laptop, desktop):
    """What both machines had, before the laptop's folder was wiped and Claude saved in it."""
    fill(laptop.folder, **FORTY)
    write(laptop.folder, {"MEMORY.md": PROSE + read(laptop.folder)})
    laptop.do("lock", "m0.md")
    laptop.send_to(desktop)
    shutil.copy(laptop.home / "out.zip", laptop.home / "backup.zip")
    had = contents(laptop.folder)
    wipe(laptop, request.param)
    return had


def test_a_wiped_folder_gets_everything_back_from_its_own_export(laptop, before):
    assert "39 added" in laptop.do("import", laptop.home / "backup.zip")
    now = contents(laptop.folder)
    assert {name for name in now if now[name] != before.get(name)} == {"MEMORY.md", "m1.md", "note.md"}
    lines = [*before["MEMORY.md"].decode().splitlines(True), entry("note.md")]
    assert sorted(filter(str.strip, read(laptop.folder).splitlines(True))) == sorted(lines)
    assert [item.subject.label for item in laptop.waiting] == ["rewrite m1.md"]


def test_a_wipe_takes_nothing_from_the_second_machine_unasked(laptop, desktop, before):
    laptop.do("export", laptop.home / "wiped.zip")
    shown = desktop.do("import", laptop.home / "wiped.zip")
    now = contents(desktop.folder)
    assert {name for name in now | before if now.get(name) != before.get(name)} == {"MEMORY.md", "note.md"}
    assert set(before["MEMORY.md"].splitlines()) <= set(now["MEMORY.md"].splitlines())
    assert "a clean-up: remove 39 memories" in shown

    desktop.send_to(laptop)
    assert contents(laptop.folder).keys() == now.keys()
    laptop.send_to(desktop)
    assert [item.subject.label for item in desktop.waiting] == ["rewrite m1.md"]


def test_what_a_verb_took_out_before_the_wipe_stays_out(laptop):
    fill(laptop.folder, a="Alpha.", b="Beta.", c="Gamma.")
    laptop.do("export", laptop.home / "backup.zip")
    laptop.do("archive", "c.md")
    wipe(laptop, "only the files")
    assert "not brought back: c.md" in laptop.do("import", laptop.home / "backup.zip")
    assert sorted(contents(laptop.folder)) == ["MEMORY.md", "a.md", "b.md", "m1.md", "note.md"]


def test_what_was_deleted_or_emptied_by_hand_is_offered_once_and_what_was_renamed_is_not(laptop):
    fill(laptop.folder, a="Alpha.", b="Beta.", c="Gamma.", d="Delta.")
    laptop.do("export", laptop.home / "backup.zip")
    (laptop.folder / "a.md").unlink()
    (laptop.folder / "c.md").rename(laptop.folder / "gamma.md")
    write(laptop.folder, {"b.md": ""})
    laptop.do("import", laptop.home / "backup.zip")
    offered = {item.subject.label: item.id for item in laptop.waiting}
    assert list(offered) == ["add a.md", "rewrite b.md"]
    laptop.do("review", "--reject", offered["add a.md"])
    laptop.do("review", "--accept", offered["rewrite b.md"])
    laptop.do("import", laptop.home / "backup.zip")
    assert (laptop.waiting, read(laptop.folder, "b.md")) == ((), memory("b", "Beta."))


@pytest.mark.parametrize("left", [None, "", "- [new](new.md) — about new\n"])
def test_a_lost_index_comes_back(laptop, left):
    fill(laptop.folder, a="Alpha.", b="Beta.", c="Gamma.")
    index = PROSE + read(laptop.folder)
    write(laptop.folder, {"MEMORY.md": index, "new.md": memory("new", "New.")})
    laptop.do("lock", "a.md")
    laptop.do("export", laptop.home / "backup.zip")
    (laptop.folder / "MEMORY.md").unlink()
    if left is not None:
        write(laptop.folder, {"MEMORY.md": left})
    laptop.do("import", laptop.home / "backup.zip")
    assert set(index.splitlines()) <= set(read(laptop.folder).splitlines())


def test_an_import_leaves_a_locked_memory_alone(laptop, desktop):
    fill(laptop.folder, a="Alpha.", b="Beta.")
    laptop.do("lock", "a.md")
    laptop.send_to(desktop)
    (laptop.folder / "a.md").unlink()
    assert "locked" in laptop.send_to(desktop)
    assert "Alpha." in read(desktop.folder, "a.md")


@pytest.mark.parametrize("emptied", ["", "\n", memory("a", "")])
def test_importing_an_emptied_file_archives_its_text(laptop, desktop, emptied):
    fill(laptop.folder, a="Alpha.", b="Beta.")
    laptop.send_to(desktop)
    write(laptop.folder, {"a.md": emptied})
    laptop.send_to(desktop)
    assert memory("a", "Alpha.") in desktop.archived


def test_undoing_a_move_whose_old_folder_is_gone_archives_its_text(laptop):
    old = fill(laptop.folder_of(laptop.home / "gone"), a="Alpha.")
    write(old, {"MEMORY.md": PROSE + read(old)})
    assert "You may delete it" in laptop.do("move", laptop.home / "gone")
    shutil.rmtree(old)
    laptop.do("undo", "--id", laptop.last_run().id)
    assert contents(laptop.folder) == {}
    assert sorted(laptop.archived) == sorted([memory("a", "Alpha."), PROSE])


@pytest.mark.parametrize("is_in_the_archive", [True, False], ids=["held today", "held by an earlier release"])
@pytest.mark.parametrize("leaves", ["evicted", "rejected", "accepted"])
def test_an_item_that_leaves_review_takes_no_last_copy(laptop, leaves, is_in_the_archive):
    texts = {place: memory("user_role", f"A {place} developer.") for place in ("first", "second", "local")}
    fill(laptop.folder, user_role=texts["local"])
    first = fill(laptop.folder_of(laptop.home / "first"), user_role=texts["first"])
    laptop.do("move", laptop.home / "first")
    shutil.rmtree(first)
    for path in [] if is_in_the_archive else list(laptop.home.rglob("archive/*.zip")):
        path.unlink()
    if leaves == "evicted":
        fill(laptop.folder_of(laptop.home / "second"), user_role=texts["second"])
        laptop.do("move", laptop.home / "second")
    else:
        laptop.do("review", f"--{leaves.removesuffix('ed')}", "all")
    assert {texts["first"], texts["local"]} <= {read(laptop.folder, "user_role.md"), *laptop.archived}


def test_a_rejected_entry_is_archived(laptop):
    write(fill(laptop.folder_of(laptop.home / "gone"), a="Alpha."), {"MEMORY.md": "- [a](a.md) — ask Marisol first\n"})
    fill(laptop.folder, a="Alpha.")
    laptop.do("move", laptop.home / "gone")
    laptop.do("review", "--reject", "all")
    assert laptop.archived == ["- [a](a.md) — ask Marisol first\n"]


def test_a_rejected_likeness_of_something_forgotten_is_archived_without_that_sentence(laptop, desktop):
    fill(desktop.folder, a="Alpha.", c="The vault code word is tangerine, says Marisol.")
    desktop.do("forget", "c.md", "--yes")
    fill(laptop.folder, vault="Tangerine is the vault code word now.\nThe ferry leaves at dawn.")
    laptop.send_to(desktop)
    desktop.do("review", "--reject", "all")
    [text] = desktop.archived
    assert ("ferry" in text, "Tangerine" in text) == (True, False)
