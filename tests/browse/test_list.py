import json
import os

from memory_core.actions import list as listing
from memory_core.base.values import now
from memory_core.screen import columns
from memory_core.screen.view import Pane, Table
from tests.support.folders import SECRET, exactly, fill, memory, read, write


def listed(user, *flags):
    shown = user.shell("list", "--json", *flags)
    assert shown.code == 0, shown.text
    return {each["file"]: each for each in json.loads(shown.text)["memories"]}


def table_in(shown):
    (pane,) = [each for each in shown.messages if isinstance(each, Pane)]
    return next(cell for row in pane.rows for cell in row.cells if isinstance(cell, Table))


def opened(user, name, *, query="", command="list"):
    """As the relay does when a row is pressed."""
    table = table_in(user.slash(command, has_screen=True))
    return user.send({"kind": "press", "press": table.opens.but(file=name, query=query)})


def test_each_memory_is_listed_with_what_is_known_of_it(user):
    fill(user.folder, a=memory("a", "Alpha.", type="feedback", locked="true"), b="Beta.")
    write(user.folder, {"ops/c.md": memory("c", "Gamma.", description=f"Key {SECRET}"), "bad.md": b"\xff\xfe"})
    os.utime(user.folder / "a.md", (1_700_000_000, 1_700_000_000))
    before = exactly(user.folder)

    found = listed(user)
    assert list(found)[-1] == "a.md" and found.keys() == {"a.md", "b.md", "ops/c.md"}
    assert (
        found["a.md"] | {"type": "feedback", "locked": True, "modified": "2023-11-14T22:13:20+00:00"} == found["a.md"]
    )
    assert found["b.md"]["bytes"] == len(before["b.md"][0]) and found["b.md"]["findings"] == []
    assert sorted(found["ops/c.md"]["findings"]) == ["secret", "unlisted"]
    text = user.shell("list").text
    assert "[locked]" in text and "bad.md is left alone" in text
    assert SECRET not in text + json.dumps(found) + opened(user, "ops/c.md").text
    assert exactly(user.folder) == before and not (user.folder / ".dream-backup").exists()


def test_a_folder_that_is_not_there_has_no_memories(user):
    user.folder.rmdir()
    assert listed(user) == {}
    assert "no memories yet" in user.slash("list", has_screen=True).text


def test_it_says_what_it_did_not_look_over(user, monkeypatch):
    monkeypatch.setattr(listing, "CHECKED_BYTES", 100)
    fill(user.folder, a="Alpha.", b=f"Key {SECRET}")
    os.utime(user.folder / "b.md", (1, 1))
    assert [each["checked"] for each in listed(user).values()] == [True, False]
    assert "`check` has all" in user.shell("list").text


def test_claudes_reads_are_recorded_as_the_turn_ends(user):
    fill(user.folder, a="Alpha.", b="Beta.", c="Gamma.")
    calls = [
        {"tool": "Read", "path": str(user.folder / "a.md")},
        {"tool": "Read", "path": str(user.folder / "b.md"), "has_failed": True},
        {"tool": "Read", "path": "c.md"},
    ]
    at = now()
    user.send({"kind": "turn", "at": at, "typed": ["Hello"], "answer": "Hi.", "calls": calls})
    assert {name: each["last_read"] for name, each in listed(user).items()} == {
        "a.md": at.isoformat(timespec="seconds"),
        "b.md": None,
        "c.md": None,
    }


def test_a_memory_is_locked_archived_and_restored_from_the_pane(user):
    fill(user.folder, a="Alpha.", b="Beta.")
    assert "Alpha." in opened(user, "a.md", query="al").text
    assert "locked a.md" in user.press("Lock").text and listed(user)["a.md"]["locked"]
    user.press("Unlock")
    table = table_in(user.press("Archive"))
    assert [choice.file for choice in table.choices] == ["b.md"] and table.query == "al"
    assert list(listed(user, "--archived")) == ["a.md"] and "a.md" not in read(user.folder)

    assert "Alpha." in opened(user, "a.md", command="list --archived").text
    assert "The archive is empty." in user.press("Restore").text
    assert "a.md" in read(user.folder)


def test_forgetting_from_the_pane_asks_first(user):
    fill(user.folder, a="Alpha.")
    opened(user, "a.md")
    assert "for good" in user.press("Forget").text and (user.folder / "a.md").exists()
    user.press("Forget it")
    assert not (user.folder / "a.md").exists()


def test_a_row_whose_memory_has_gone_says_so(user):
    fill(user.folder, a="Alpha.")
    assert "no longer there" in opened(user, "b.md").text


def test_a_name_is_fitted_in_cells():
    assert {columns.width(columns.fitted(name, 12)) for name in ("a", "发布流程" * 5, "x" * 40, "a\x1b[2J")} == {12}
    assert columns.fitted("status_update_2026-09-14", 13).endswith("09-14")
