"""The offer after a repository has moved, and `move`."""

import json
import shutil
import tracemalloc
from datetime import timedelta
from itertools import pairwise

import pytest

from memory_core.base.values import now
from memory_core.claude.quotes import Said
from memory_core.rules import book, following
from memory_core.rules.pattern import Pattern
from memory_core.store import archive
from memory_core.store.folder import Store
from memory_core.store.waiting import queue
from memory_core.store.waiting.queue_file import Exchange, QueueFile
from tests.support.folders import contents, exactly, fill, git, memory, read, repository, write
from tests.travel.conftest import on_posix

OFFER = "This repository was at"
ADDRESS = "https://example.com/team/shop.git"


def start(machine, project, **facts):
    with machine.using(project) as user:
        return user.send({"kind": "hello"}, **facts).text


@pytest.fixture
def old(laptop):
    """A repository with memory, in which a conversation has started."""
    fill(laptop.folder, a="Alpha.", b="Beta.")
    repository(laptop.project, "README.md")
    git(laptop.project, "remote", "add", "origin", ADDRESS)
    start(laptop, laptop.project)
    return laptop.project


def cloned(source, name, address):
    git(source.parent, "clone", "-q", source, name)
    git(source.parent / name, "remote", "set-url", "origin", address)
    return source.parent / name


def remove(project):
    project.rename(project.parent.parent / "bin")  # Windows will not delete git's read-only files.


def test_a_renamed_repository_is_offered_its_memory_once(laptop, old):
    before = exactly(laptop.folder)
    new = old.rename(old.with_name("store"))
    assert OFFER not in start(laptop, new, is_interactive=False)
    with laptop.using(new) as user:
        offered = user.send({"kind": "hello"})
        assert f"{OFFER} {old}." in offered.text and "left 2 memories behind" in offered.text
        assert (contents(user.folder), "no memories" in offered.text) == ({}, False)
        assert OFFER not in user.send({"kind": "hello"}).text
        assert "Move: 2 added" in user.press("Bring it over", on=offered).text
        assert contents(user.folder) == contents(laptop.folder)
        assert exactly(user.folder)["a.md"] == before["a.md"]
    assert exactly(laptop.folder) == before


def test_it_is_known_although_its_remote_was_renamed_and_an_editor_remade_the_old_directory(laptop, old):
    new = old.rename(old.with_name("store"))
    git(new, "remote", "set-url", "origin", "https://example.com/team/store.git")
    write(old, {".idea/workspace.xml": "<project/>"})
    assert OFFER in start(laptop, new)


def test_it_is_known_when_cloned_afresh_by_ssh(laptop, old):
    new = cloned(old, "again", "git@example.com:Team/shop")
    remove(old)
    assert OFFER in start(laptop, new)


def test_one_without_a_remote_is_known_on_another_disk_and_from_its_first_conversation(laptop):
    start(laptop, laptop.project)
    repository(laptop.project, "README.md")
    fill(laptop.folder, a="Alpha.")
    with laptop.using() as user:
        user.say("Thanks.")
    new = shutil.copytree(laptop.project, laptop.home / "disk" / "shop")
    unrelated = repository(laptop.home / "unrelated", "OTHER.md")
    remove(laptop.project)
    assert OFFER not in start(laptop, unrelated)
    assert OFFER in start(laptop, new)


def test_a_second_clone_is_no_move_even_after_the_first_has_gone(laptop, old):
    second = cloned(old, "second", ADDRESS)
    assert OFFER not in start(laptop, second)
    refused = laptop.shell("move", old, cwd=second, typed="\n")
    assert (refused.code, "second clone" in refused.text, contents(laptop.folder_of(second))) == (1, True, {})
    remove(old)
    assert OFFER not in start(laptop, second)


def test_a_fork_is_no_move(laptop, old):
    fork = cloned(old, "fork", "https://example.com/someone/shop.git")
    git(fork, "remote", "add", "upstream", ADDRESS)
    remove(old)
    assert OFFER not in start(laptop, fork)


def test_a_project_with_memory_of_its_own_gets_no_offer(laptop, old):
    new = old.rename(old.with_name("store"))
    write(laptop.folder_of(new), {"MEMORY.md": "Only a line.\n"})
    assert OFFER not in start(laptop, new)


def test_history_archive_vetoes_and_rules_come_along(laptop):
    fill(laptop.folder, a="Alpha.", b="Beta.", c="Use pnpm.", d="The vault code word is tangerine.")
    write(laptop.folder, {"diagram.png": b"\x89PNG\0"})
    plan = write(laptop.home, {"plan.json": json.dumps({"removed": [{"file": "b.md", "why": "Done."}]})}) / "plan.json"
    laptop.do("forget", "d.md", "--yes")
    laptop.do("run", "--plan", plan)
    with laptop.using():
        rule = following.new_rule(laptop.folder, "c.md", Pattern(tool="Bash", match="npm install"))
        book.update(laptop.folder, lambda old: old.adding(rule.but(answer="remind")))
    new = laptop.project.rename(laptop.project.with_name("store"))

    assert "2 earlier changes and 1 rule came along" in laptop.do("move", laptop.project, cwd=new)
    old_store, store = Store(laptop.folder), Store(laptop.folder_of(new))
    assert contents(store.folder) == contents(laptop.folder)
    assert store.vetoes.load() == old_store.vetoes.load()
    assert [each.file for each in archive.listed(store)] == ["b.md"]
    with laptop.using(new):
        assert [(each.memory, each.answer) for each in following.standing(store.folder)] == [("c.md", "remind")]
    assert "its memory has been brought over" in laptop.do("projects", cwd=new)

    again = exactly(store.folder)
    assert "nothing to change" in laptop.do("move", laptop.project, cwd=new)
    assert exactly(store.folder) == again
    laptop.do("undo", cwd=new)
    assert "Beta." in read(store.folder, "b.md")


def test_a_promoted_rule_holds_once_after_a_move_and_ends_everywhere_when_removed(laptop):
    write(fill(laptop.folder, a="Alpha."), {"a.md": memory("a", "Use pnpm, never npm.", type="feedback")})
    laptop.do("rule", "add", "a.md", "--tool", "Bash", "--match", "npm install")
    laptop.do("promote", "a.md", "--with-rules", "--yes")
    new = laptop.project.rename(laptop.project.with_name("store"))
    laptop.do("move", laptop.project, cwd=new)
    [rule] = laptop.json("rule", "list", cwd=new)["rules"]
    assert [each["id"] for each in laptop.json("rule", "list", cwd=laptop.home)["rules"]] == [rule["id"]]
    assert [each["promoted"] for each in laptop.json("list", cwd=new)["memories"]] == [True]
    laptop.do("rule", "remove", rule["id"], cwd=new)
    assert laptop.json("rule", "list", cwd=laptop.home)["rules"] == []


def test_the_old_folder_is_neither_dreamt_in_nor_exported_unless_the_move_is_undone(laptop, desktop, old):
    new = old.rename(old.with_name("store"))
    laptop.do("move", old, cwd=new)
    assert laptop.do("run", "--all", cwd=new).endswith("2 folders: 1 unchanged, 1 left alone.\n")
    path = laptop.home / "all.zip"
    assert "2 memories from 1 folder" in laptop.do("export", path, "--all", cwd=new)
    git(repository(desktop.project), "remote", "add", "origin", ADDRESS)
    assert desktop.do("import", path).endswith("Merged 1 of 1 folder.\n")

    laptop.do("undo", "--id", next(iter(Store(laptop.folder_of(new)).history)).run.id, cwd=new)
    assert "2 memories from 1 folder" in laptop.do("export", path, "--all", cwd=new)
    assert "brought over" not in laptop.do("projects", cwd=new)


def test_nothing_at_the_destination_is_overwritten(laptop):
    gone = laptop.home / "gone"
    write(fill(laptop.folder_of(gone), a="The old Alpha.", b="Beta."), {"photo.jpg": b"old"})
    before = exactly(write(fill(laptop.folder, a="The new Alpha.", c="Gamma."), {"photo.jpg": b"new"}))
    shown = laptop.do("move", gone)
    assert "1 added · more waits in review" in shown
    assert "photo.jpg stayed behind" in shown
    assert "You may delete it" not in shown
    assert all(exactly(laptop.folder)[name] == before[name] for name in ("a.md", "c.md", "photo.jpg"))
    assert [read(laptop.folder).count(f"({name}.md)") for name in "abc"] == [1, 1, 1]
    laptop.do("undo", "--id", laptop.last_run().id)
    assert exactly(laptop.folder) == before


def test_what_was_forgotten_at_the_destination_comes_neither_in_a_file_nor_in_the_history(laptop):
    gone, fact = laptop.home / "gone", "The vault code word is tangerine."
    laptop.do("lock", "d.md", fill(laptop.folder_of(gone), b="Beta.", d=fact))
    fill(laptop.folder, a="Alpha.", d=fact)
    laptop.do("forget", "d.md", "--yes")
    assert "you had it forgotten here" in laptop.do("move", gone)
    assert "d.md" not in [*contents(laptop.folder), *read(laptop.folder).replace("(", " ").replace(")", " ").split()]
    assert laptop.shell("forget", "d.md", "--yes").code == 2


@pytest.mark.parametrize("typed", ["~/code/old_shop", "../old_shop/", "old_shop", "FOLDER"])
def test_the_old_project_may_be_named_in_several_ways(laptop, typed):
    folder = write(laptop.folder_of(laptop.home / "code" / "old_shop"), {"a.md": memory("a", "Alpha.")})
    with laptop.using() as user:
        assert user.slash(f"move {typed.replace('FOLDER', str(folder))}").code == 0
    assert "(a.md)" in read(laptop.folder)


def test_a_path_without_memory_and_the_project_itself_are_wrong_usage(laptop):
    fill(laptop.folder, a="Alpha.")
    assert [laptop.shell("move", path).code for path in (laptop.home / "never", laptop.project)] == [2, 2]


@on_posix
def test_a_link_that_leads_out_of_the_old_folder_still_leads_there(laptop):
    folder = fill(laptop.folder_of(laptop.home / "gone"), a="Alpha.")
    write(folder.parent, {"linked.md": "Shared."})
    (folder / "linked.md").symlink_to("../linked.md")
    laptop.do("move", laptop.home / "gone")
    assert read(laptop.folder, "linked.md") == "Shared."


def test_the_folders_that_moves_leave_behind_are_no_other_project(laptop):
    preference = memory("pnpm", "Use pnpm, never npm.", "feedback")
    fill(laptop.folder, pnpm=preference)
    paths = [laptop.project, laptop.home / "second", laptop.home / "third"]
    for before, after in pairwise(paths):
        after.mkdir()
        laptop.do("move", before, "--yes", cwd=after)
    assert [laptop.do("review", cwd=path).strip() for path in paths] == ["Nothing waits for review."] * 3
    fill(laptop.folder_of(laptop.home / "blog"), pnpm=preference)
    assert "another project has a memory much like it" in laptop.do("review", cwd=paths[-1])


def test_a_known_project_is_not_taken_for_the_end_of_its_name(laptop):
    coffee = laptop.home / "code" / "coffee-shop"
    fill(laptop.folder_of(coffee), a="Of the coffee shop.")
    coffee.mkdir()
    start(laptop, coffee)
    coffee.rmdir()
    assert laptop.shell("move", "shop", "--yes").code == 2
    assert "1 added" in laptop.do("move", "coffee-shop")


def test_the_end_of_a_slug_is_asked_about(laptop):
    fill(laptop.folder_of(laptop.home / "code" / "coffee-shop"), a="Of the coffee shop.")
    (laptop.home / "code" / "coffee").mkdir()
    asked = laptop.shell("move", "shop", typed="\n")
    assert (asked.code, "coffee-shop" in asked.text, contents(laptop.folder)) == (1, True, {})
    fill(laptop.folder_of(laptop.home / "shop"), b="Of the shop.")
    laptop.do("move", "shop")
    assert sorted(contents(laptop.folder)) == ["MEMORY.md", "b.md"]


def test_git_and_dot_folders_come_along_and_what_cannot_is_named(laptop):
    old = repository(fill(laptop.folder_of(laptop.home / "gone"), a="Alpha."))
    git(old, "add", "a.md")
    hidden = {".obsidian/app.json": "{}", "ops/.drafts/plan.md": "A draft.", ".gitignore": "*.tmp\n"}
    write(old, hidden | {".consolidate-lock": ""})
    assert "You may delete it" in laptop.do("move", laptop.home / "gone")
    assert {name: read(laptop.folder, name) for name in hidden} == hidden
    assert read(laptop.folder, ".git/HEAD") == read(old, ".git/HEAD")
    assert not (laptop.folder / ".consolidate-lock").exists()
    assert "You may delete it" in laptop.do("move", laptop.home / "gone")

    write(old, {".obsidian/app.json": '{"theme": "dark"}'})
    shown = laptop.do("move", laptop.home / "gone")
    assert (".obsidian stayed behind" in shown, "You may delete it" in shown) == (True, False)
    assert read(laptop.folder, ".obsidian/app.json") == "{}"


def test_a_request_that_waits_comes_along_once_and_is_saved_in_the_new_folder(laptop):
    old = fill(laptop.folder_of(laptop.home / "gone"), a="Alpha.")
    said = Said(text="Remember this: the ferry leaves at dawn.", at=now())
    turn = Exchange(session="earlier", at=now() - timedelta(hours=1), said=(said,), answer="I will.")
    with laptop.using():
        QueueFile(old).update(lambda queued: queued.but(exchanges=(turn,)))
    assert "1 turn that had not been saved" in laptop.do("move", laptop.home / "gone")
    laptop.do("move", laptop.home / "gone")
    with laptop.using() as user:
        assert (queue.queued(laptop.folder), queue.queued(old)) == ([turn], [])
        saved = {"name": "ferry.md", "content": memory("ferry", "The ferry leaves at dawn."), "quote": said.text}
        user.replies["[memory-fork]"] = {"write": [saved]}
        user.send({"kind": "hello"})
    assert "at dawn" in read(laptop.folder, "ferry.md")


def test_an_attachment_is_copied_and_compared_in_pieces(laptop):
    old = fill(laptop.folder_of(laptop.home / "gone"), a="Alpha.")
    (old / "talk.mp4").write_bytes(bytes(20_000_000))
    laptop.do("move", laptop.home / "gone")  # So that no import is counted below.
    (laptop.folder / "talk.mp4").unlink()
    tracemalloc.start()
    try:
        shown = [laptop.do("move", laptop.home / "gone") for _ in range(2)]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert all("You may delete it" in each for each in shown)
    assert (laptop.folder / "talk.mp4").stat().st_size > 4 * peak


def test_a_readme_is_not_counted_among_the_memories_that_moved(laptop):
    new = laptop.project.with_name("elsewhere")
    new.mkdir()
    write(fill(laptop.folder, a="Alpha."), {"README.md": "About this folder.\n"})
    assert "Move: 1 added · 1 other file" in laptop.do("move", laptop.project, "--yes", cwd=new)
