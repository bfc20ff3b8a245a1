"""`forget` takes only the memory's own copies, says which, and leaves no undo that would lose text."""

import os

import pytest

from tests.store.scenes import dream, holders
from tests.support.folders import backups, contents, fill, memory, read, write
from tests.support.front_ends import FRONT_ENDS

BOILER = "The boiler is serviced by Vaillant every October."
TAX = "The tax return goes to Okonkwo before January ends."
GARDEN = "Plant the dahlias along the southern fence."


def rename(user, old, new):
    assert dream(user, renamed=[{"file": old, "to": new}]).code == 0 and (user.folder / new).exists()


def split(user, name, **pieces):
    into = [{"file": f"{piece}.md", "content": memory(piece, text)} for piece, text in pieces.items()]
    shown = dream(user, split=[{"file": name, "into": into}])
    assert "1 split" in shown.text


def merge_dropping_a_sentence(user):
    fill(user.folder, a=BOILER, b=f"{TAX} It is dull.", c="Gamma stands.")
    shown = dream(user, merged=[{"into": "a.md", "from": ["b.md"], "content": memory("a", f"{BOILER} {TAX}")}])
    assert "1 merged" in shown.text


def prune(user):
    for backup in backups(user.folder):
        (backup / "files.zip").unlink()


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_later_memory_under_its_old_name_is_kept(user, home, is_pruned):
    fill(user.folder, notes=BOILER, c="Gamma stands.")
    rename(user, "notes.md", "boiler.md")
    write(user.folder, {"notes.md": memory("notes", GARDEN)})
    user.shell("archive", "notes.md")
    if is_pruned:
        prune(user)

    shown = user.shell("forget", "boiler.md", "--yes")

    assert shown.code == 0 and holders("Vaillant", home) == []
    assert user.shell("restore", "notes.md").code == 0
    assert read(user.folder, "notes.md") == memory("notes", GARDEN)


@pytest.mark.parametrize("is_later", [False, True])
def test_another_memory_with_its_old_name_and_time_is_kept(user, home, is_later):
    """Some disks keep times to the second, and unpacking a folder can give all of its files one time."""

    def save_notes(text):
        write(user.folder, {"notes.md": memory("notes", text)})
        os.utime(user.folder / "notes.md", (1_700_000_000, 1_700_000_000))

    def archive_the_garden():
        save_notes(GARDEN)
        assert user.shell("archive", "notes.md").code == 0

    fill(user.folder, c="Gamma stands.")
    if not is_later:
        archive_the_garden()
    save_notes(BOILER)
    rename(user, "notes.md", "boiler.md")
    if is_later:
        archive_the_garden()
    prune(user)

    assert user.shell("forget", "boiler.md", "--yes").code == 0 and holders("Vaillant", home) == []
    assert user.shell("restore", "notes.md").code == 0
    assert read(user.folder, "notes.md") == memory("notes", GARDEN)


@pytest.mark.parametrize("back", [("restore", "plan.md"), ("undo", "--file", "plan.md")])
def test_an_earlier_memory_of_the_same_name_is_kept(user, home, back):
    before = contents(fill(user.folder, plan=GARDEN, b="Beta stands.", c="Gamma stands."))
    user.shell("archive", "plan.md")
    write(user.folder, {"plan.md": memory("plan", BOILER)})
    dream(user, removed=[{"file": "b.md"}])

    shown = user.shell("forget", "plan.md", "--yes")

    assert "a different memory that was also called plan.md" in shown.text and holders("Vaillant", home) == []
    assert user.shell(*back).code == 0 and contents(user.folder)["plan.md"] == before["plan.md"]
    assert "(plan.md)" in read(user.folder)


def test_a_file_replaced_by_hand_keeps_its_backups_and_one_edited_by_hand_does_not(user, home):
    fill(user.folder, plan=GARDEN, heat=BOILER, b="Beta stands.")
    dream(user, removed=[{"file": "b.md"}])
    write(user.folder, {"plan.md": memory("plan", TAX), "heat.md": memory("heat", BOILER.replace("Vaillant", "Bosch"))})
    for name in ("plan.md", "heat.md"):
        user.shell("forget", name, "--yes")
    assert holders("dahlias", home) and not holders("Vaillant", home) and not holders("Okonkwo", home)
    user.shell("forget", "plan.md", "--yes")
    assert holders("dahlias", home) == []


@pytest.mark.parametrize("is_pruned", [False, True])
def test_an_archived_memory_that_goes_with_it_is_reported(user, home, is_pruned):
    merge_dropping_a_sentence(user)
    if is_pruned:
        prune(user)
    assert "The archived b.md went with it." in user.shell("forget", "a.md", "--yes").text
    assert holders("Okonkwo", home) == holders("Vaillant", home) == []


@pytest.mark.parametrize("front_end", FRONT_ENDS[:2])
def test_the_question_names_it_first(user, home, front_end):
    merge_dropping_a_sentence(user)
    shown = user.do(front_end, shell="forget a.md", slash="forget a.md", buttons=["forget a.md"])
    assert "The archived b.md goes with it. It has text that a.md does not." in shown.text
    assert (user.folder / "a.md").exists() and holders("It is dull.", home)


def test_a_merged_memory_that_was_restored_stays(user, home):
    merge_dropping_a_sentence(user)
    user.shell("restore", "b.md")
    assert "archived" not in user.shell("forget", "a.md", "--yes").text
    assert "It is dull." in read(user.folder, "b.md") and holders("Vaillant", home) == []


def test_what_a_piece_was_split_from_loses_only_the_piece(user, home):
    fill(user.folder, home=f"{BOILER}\n\n{TAX}", c="Gamma stands.")
    split(user, "home.md", boiler=BOILER, tax=TAX)
    write(user.folder, {"boiler.md": memory("boiler", BOILER.replace("Vaillant", "Bosch"))})
    assert "The archived home.md loses the sentences" in user.shell("forget", "boiler.md").text
    assert "The archived home.md lost the sentences" in user.shell("forget", "boiler.md", "--yes").text
    assert holders("Vaillant", home) == []
    assert user.shell("restore", "home.md").code == 0 and TAX in read(user.folder, "home.md")


@pytest.mark.parametrize("first", ["boiler", "home"])
@pytest.mark.parametrize("forgotten", ["home.md", "tax.md"])
def test_undo_leaves_a_split_alone_once_a_part_is_forgotten(user, first, forgotten):
    fill(user.folder, home=f"{BOILER}\n\n{TAX}", c="Gamma stands.")
    split(user, "home.md", **{first: BOILER, "tax": TAX})
    assert user.shell("forget", forgotten, "--yes").code == 0
    before = contents(user.folder)

    shown = user.shell("undo")

    assert contents(user.folder) == before
    assert "left alone" in shown.text and "`forget` has since erased" in shown.text


def test_the_rest_of_that_dream_is_still_undone(user):
    fill(user.folder, home=f"{BOILER}\n\n{TAX}", c="Gamma stands.", d="Delta stands.", e="Epsilon stands.")
    into = [{"file": f"{name}.md", "content": memory(name, text)} for name, text in (("boiler", BOILER), ("tax", TAX))]
    dream(user, split=[{"file": "home.md", "into": into}], removed=[{"file": "c.md"}])
    user.shell("forget", "home.md", "--yes")
    assert "1 restored" in user.shell("undo").text
    assert all(
        f"({name}.md)" in read(user.folder) and read(user.folder, f"{name}.md") for name in ("boiler", "tax", "c")
    )
