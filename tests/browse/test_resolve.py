import pytest

from memory_core.base.errors import UsageError
from memory_core.folder import snapshot
from memory_core.folder.resolve import memory_called
from tests.support.folders import exactly, memory, write

FILES = {
    "MEMORY.md": "- [Small commits](fb_1.md) — x\n- [Edit CLAUDE.md](fb_2.md)\n- [发布流程](ops/release.md)\n",
    "fb_1.md": memory("one-change-each", "Commit often."),
    "fb_2.md": memory("instructions", "Edit it."),
    "ops/release.md": "# Выпуск версии\n\nTag first.\n",
    "data.md": memory("data", "Data."),
    "data_model.md": memory("data-model", "Model."),
}


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("FB_1", "fb_1.md"),
        ("small COMMITS", "fb_1.md"),
        ("commits small", "fb_1.md"),
        ("one_change_each", "fb_1.md"),
        ("[[one-change-each]]", "fb_1.md"),
        ("Edit CLAUDE.md", "fb_2.md"),
        ("发布", "ops/release.md"),
        ("выпуск", "ops/release.md"),
        ("data", "data.md"),
        ("model", "data_model.md"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_title_a_name_or_a_unique_part_will_do(folder, typed, name, newline):
    write(folder, {name: text.replace("\n", newline) for name, text in FILES.items()})
    assert memory_called(typed, snapshot.take(folder)) == name


@pytest.mark.parametrize(
    ("typed", "said"),
    [("dat", "data.md or data_model.md"), ("a.md", "no memory"), ("", "no memory"), ("~x" * 900, "no memory")],
)
def test_anything_else_is_refused(folder, typed, said):
    with pytest.raises(UsageError, match=said):
        memory_called(typed, snapshot.take(write(folder, FILES)))


def test_forget_lists_a_match_by_title_without_acting(user):
    before = exactly(write(user.folder, FILES))
    shown = user.shell("forget", "Small commits", "--yes")
    assert shown.code == 2 and "fb_1.md" in shown.text
    assert exactly(user.folder) == before
