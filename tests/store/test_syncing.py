"""Two homes, each with its own copy of one folder, and a sync tool or git between them."""

import os
import shutil
from contextlib import contextmanager
from datetime import timedelta

import pytest

from memory_core.base.errors import BusyError
from memory_core.base.values import now
from memory_core.changes.forgotten import Forgotten
from memory_core.store.folder import Store
from memory_core.store.runs import prune
from tests.store.scenes import dream, holders, save
from tests.store.test_proof import Scene, kill
from tests.support.folders import backups, contents, exactly, fill, git, memory, read, repository, write
from tests.support.front_ends import User

FERRY = "The ferry leaves the harbour at dawn."


class Machine:
    def __init__(self, home, monkeypatch):
        home.mkdir()
        self._home, self._monkeypatch = home, monkeypatch
        with self.in_use(make_user=True):
            self.folder = self._user.folder

    @contextmanager
    def in_use(self, make_user=False):
        with self._monkeypatch.context() as patch:
            for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
                patch.setenv(name, str(self._home))
            if make_user:
                self._user = User(session=self._home.name)
            yield self._user

    def shell(self, *words):
        with self.in_use() as user:
            return user.shell(*words)

    def dream(self, **plan):
        with self.in_use() as user:
            return dream(user, **plan)

    def save(self, name, fact):
        with self.in_use() as user:
            return save(user, name, fact)


def mirror(source, target):
    """As Dropbox or Syncthing leaves things when only one side has changed: the store too, as new files."""
    arriving = shutil.copytree(source, target.with_name("arriving"))
    shutil.rmtree(target)
    arriving.rename(target)


@pytest.fixture
def machines(tmp_path, monkeypatch):
    laptop, desktop = Machine(tmp_path / "laptop", monkeypatch), Machine(tmp_path / "desktop", monkeypatch)
    fill(laptop.folder, a="Alpha.", b="Beta.", c="Gamma.", ferry=FERRY)
    mirror(laptop.folder, desktop.folder)
    return laptop, desktop


def test_runs_of_the_same_instant_get_different_ids(machines, monkeypatch):
    instant = now()
    monkeypatch.setattr("memory_core.store.commit.door.now", lambda: instant)
    for machine, name in zip(machines, "bc", strict=True):
        machine.dream(removed=[{"file": f"{name}.md"}])
    [one], [other] = (backups(machine.folder) for machine in machines)
    assert one.name != other.name and one.name[:24] == other.name[:24]


@pytest.mark.parametrize("words", [["undo"], ["undo", "--file", "c.md"]])
def test_the_other_machines_run_is_undone_only_by_its_id(machines, words):
    laptop, desktop = machines
    laptop.dream(removed=[{"file": "c.md"}])
    mirror(laptop.folder, desktop.folder)
    [run] = backups(desktop.folder)

    shown = desktop.shell(*words)

    assert shown.code == 1 and "another machine" in shown.text and not (desktop.folder / "c.md").exists()
    assert f"undo --id {run.name}" in shown.text and desktop.shell("undo", "--id", run.name).code == 0
    mirror(desktop.folder, laptop.folder)
    assert (laptop.folder / "c.md").exists() and "no dream to undo" in laptop.shell("undo").text


def test_memory_fork_undo_leaves_the_other_machines_save(machines):
    laptop, desktop = machines
    laptop.save("port", "The server listens on port 8080.")
    mirror(laptop.folder, desktop.folder)
    with desktop.in_use() as user:
        assert user.slash("undo", command="memory-fork").code == 1
    assert (desktop.folder / "port.md").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_in_git_an_undo_keeps_the_other_machines_edit_and_entry(machines):
    laptop, desktop = machines
    repository(laptop.folder)
    shutil.rmtree(desktop.folder)
    git(desktop.folder.parent, "clone", "-q", laptop.folder, desktop.folder)

    def push(source, target):
        git(source.folder, "add", "-A")
        git(source.folder, "commit", "-qm", "Sync")
        git(target.folder, "pull", "-q", "--no-rebase", source.folder, "HEAD")

    laptop.dream(merged=[{"into": "a.md", "from": ["b.md"], "content": memory("a", "Alpha. Beta.")}])
    push(laptop, desktop)
    assert not (desktop.folder / ".dream-backup").exists()
    desktop.dream(rewritten=[{"file": "a.md", "edits": [{"old": "Alpha", "new": "Omega"}]}])
    desktop.save("port", "The server listens on port 8080.")
    push(desktop, laptop)

    shown = laptop.shell("undo")

    assert "edited since" in shown.text and "Omega" in read(laptop.folder, "a.md")
    assert all(read(laptop.folder).count(f"({name}.md)") == 1 for name in ("a", "b", "port"))
    push(laptop, desktop)
    assert contents(laptop.folder).keys() >= {"b.md", "port.md"} and desktop.shell("check").code == 0


def test_a_commit_that_is_synced_half_made_is_left_to_its_machine(machines, tmp_path, monkeypatch):
    laptop, desktop = machines
    monkeypatch.setattr(os, "fsync", lambda _: None)
    waited = 0
    with laptop.in_use():
        scene = Scene(tmp_path / "scene", "apply")
        for _ in scene.each_step(kill):
            mirror(scene.folder, desktop.folder)
            before = exactly(desktop.folder)
            pending = {path: path.read_bytes() for path in desktop.folder.glob(".dream-backup/pending*/*-*")}
            desktop.shell("check")
            assert exactly(desktop.folder) == before

            shown = desktop.dream(index=[{"file": "e.md", "hook": "reworded there"}])

            assert all(path.read_bytes() == data for path, data in pending.items())
            if not before.keys() >= {"MEMORY.md", "a.md", "e.md"}:
                assert shown.code == 1 and exactly(desktop.folder) == before, shown.text
                assert "FIX  Another machine" in desktop.shell("doctor").text
                waited += 1
    assert waited >= 3


def test_the_commit_of_a_machine_that_is_gone_is_taken_over_by_renaming_it(machines, tmp_path):
    laptop, desktop = machines
    with laptop.in_use():
        scene = Scene(tmp_path / "scene", "apply")
        next(step for step in scene.each_step(kill) if not (scene.folder / "MEMORY.md").exists())
    mirror(scene.folder, desktop.folder)
    [pending] = desktop.folder.glob(".dream-backup/pending*")
    pending.rename(pending.with_name("pending"))
    desktop.shell("check")
    assert exactly(desktop.folder) == scene.old


def test_a_second_home_on_the_same_disk_clears_up_after_the_first(machines, tmp_path):
    laptop, desktop = machines
    with laptop.in_use():
        scene = Scene(tmp_path / "scene", "apply")
        next(step for step in scene.each_step(kill) if not (scene.folder / "MEMORY.md").exists())
    desktop.shell("check", scene.folder)
    assert exactly(scene.folder) == scene.old


def test_a_synced_lock_holds_nothing(machines):
    laptop, desktop = machines
    with laptop.in_use(), Store(laptop.folder).lease():
        mirror(laptop.folder, desktop.folder)
        assert desktop.dream(removed=[{"file": "b.md"}]).code == 0


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file be replaced")
def test_a_lock_holds_although_the_sync_tool_replaces_its_file(store):
    with store.locked():
        write(store.directory, {"incoming": ""})
        (store.directory / "incoming").replace(store.directory / "commit.lock")
        with pytest.raises(BusyError), Store(store.folder).locked(0.1):
            pass


@pytest.mark.parametrize(
    "copy", ["{}.sync-conflict-20260901-120000-ABCDEFG.json", "{} (Sam's conflicted copy 2026-09-01).json", "{} 2.json"]
)
def test_what_each_machine_forgot_or_holds_outlives_a_conflict(machines, monkeypatch, copy):
    laptop, desktop = machines
    monkeypatch.setenv("DREAM_PASS_REVIEW", "all")
    laptop.shell("forget", "ferry", "--yes")
    laptop.dream(removed=[{"file": "a.md"}])
    desktop.dream(removed=[{"file": "b.md"}])
    desktop.shell("review", "--reject", "all")
    desktop.dream(removed=[{"file": "c.md"}])
    store = Store(desktop.folder)
    for name in ("inbox", "vetoes"):
        shutil.copy(laptop.folder / ".dream-backup" / f"{name}.json", store.directory / copy.format(name))

    desktop.shell("check")

    assert sorted(item.subject.file for item in store.inbox.load().items) == ["a.md", "c.md"]
    vetoes = store.vetoes.load()
    assert list(vetoes.declined.values()) == ["remove b.md"]
    assert Forgotten(vetoes.forgotten).in_text(FERRY) == "same"
    assert sorted(path.name for path in store.directory.glob("*.json")) == ["inbox.json", "vetoes.json"]


def test_a_run_that_has_half_arrived_is_not_passed_over(machines):
    laptop, desktop = machines
    desktop.dream(removed=[{"file": "b.md"}])
    mirror(desktop.folder, laptop.folder)
    laptop.dream(removed=[{"file": "c.md"}])
    mirror(laptop.folder, desktop.folder)
    (backups(desktop.folder)[-1] / "run.json").unlink()
    assert desktop.shell("undo").code == 1 and not (desktop.folder / "b.md").exists()


def test_a_clock_that_runs_ahead_prunes_none_of_the_other_machines_backups(machines, monkeypatch):
    laptop, desktop = machines
    laptop.dream(removed=[{"file": "b.md"}])
    mirror(laptop.folder, desktop.folder)
    monkeypatch.setattr(prune, "ALWAYS_KEPT", 0)
    monkeypatch.setattr(prune, "now", lambda: now() + timedelta(days=400))
    desktop.dream(removed=[{"file": "c.md"}])
    assert [(run / "files.zip").exists() for run in backups(desktop.folder)] == [True, False]


def test_forget_names_a_conflicted_copy_that_still_says_it(machines):
    laptop, _ = machines
    copy = "ferry.sync-conflict-20260901-120000-ABCDEFG.md"
    write(laptop.folder, {copy: read(laptop.folder, "ferry.md"), copy.replace("ferry", "a"): "Alpha.\n"})
    assert f"also stated in {copy}, which" in laptop.shell("forget", "ferry.md", "--yes").text
    assert FERRY in read(laptop.folder, copy)


def test_forget_is_run_again_for_the_copies_that_arrive_later(machines):
    laptop, desktop = machines
    desktop.dream(removed=[{"file": "b.md"}])
    laptop.shell("forget", "ferry.md", "--yes")
    [run] = backups(desktop.folder)
    arrived = shutil.copytree(run, laptop.folder / ".dream-backup" / run.name)
    shutil.copy(arrived / "files.zip", arrived / "files.sync-conflict-20260901-120000-ABCDEFG.zip")
    assert len(holders("harbour", laptop.folder)) == 2
    assert laptop.shell("forget", "ferry.md", "--yes").code == 0 and holders("harbour", laptop.folder) == []
