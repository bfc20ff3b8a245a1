"""A fault at every step of a commit, through the store's one seam. `-rP` prints how many were tried."""

import errno
import os
import shutil
import zipfile
from contextlib import suppress
from itertools import count

import pytest

from dream_pass.plan import Plan
from memory_core.base import state
from memory_core.base.errors import FolderError
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Run
from memory_core.store.apply import apply_proposal
from memory_core.store.commit.disk import Disk
from memory_core.store.folder import Store
from memory_core.store.runs import undo
from tests.support.folders import backups, contents, exactly, fill, memory, read, write
from tests.support.saved import Saved

PLAN = Plan.model_validate(
    {
        "merged": [{"into": "a.md", "from": ["b.md"], "content": memory("a", "Alpha and beta.")}],
        "renamed": [{"file": "c.md", "to": "d.md"}],
    }
)
TOUCHED = ["MEMORY.md", "a.md", "b.md", "c.md", "d.md", "e.md"]
SAVED = "Saved from outside.\n"


class Killed(BaseException):
    pass


class Faulty:
    """A disk that calls `fault` just before its Nth operation. Once killed, it does nothing more."""

    def __init__(self, step, fault):
        self._steps, self._step, self._fault = count(), step, fault
        self.is_reached = self.is_dead = False

    def __getattr__(self, name):
        def operation(*arguments):
            if self.is_dead:
                raise Killed
            if next(self._steps) == self._step:
                self.is_reached = True
                self._fault(self, name, arguments)
            return getattr(Disk(), name)(*arguments)

        return operation


def half_do(name, arguments):
    if name == "create":
        arguments[0].write_bytes(arguments[1][: len(arguments[1]) // 2])
    elif name == "remove_directory":
        for path in sorted(path for path in arguments[0].rglob("*") if path.is_file())[::2]:
            path.unlink()


def fail(disk, name, arguments):
    half_do(name, arguments)
    raise OSError(errno.EIO, "Input/output error")


def kill(disk, name, arguments):
    half_do(name, arguments)
    disk.is_dead = True
    raise Killed


def dream(store):
    snapshot = Store(store.folder).read()
    return apply_proposal(store, PLAN.proposal(snapshot.notes), CheckContext("dream"), Run(kind="dream"))


@pytest.fixture(autouse=True)
def quick_and_repeatable(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr("memory_core.changes.wording.stamped", lambda text, *_: text)


class Scene:
    def __init__(self, scratch, verb):
        self.folder = fill(scratch / "memory", a="Alpha.", b="Beta.", c="Gamma.", e="See [[b]] and c.md.")
        if verb == "undo":
            dream(Store(self.folder))
        self._start, self._state = Saved(self.folder), state.of_folder(self.folder, "")
        self.act = dream if verb == "apply" else undo.undo
        self.old, self.runs = exactly(self.folder), len(backups(self.folder))
        self.act(Store(self.reset()))
        self.new = contents(self.folder)

    def reset(self, source=None):
        shutil.rmtree(self._state, ignore_errors=True)
        (source or self._start).put_back()
        return self.folder

    def each_step(self, fault, act=None, source=None):
        for step in count():
            disk = Faulty(step, fault)
            with suppress(OSError, Killed, FolderError):
                (act or self.act)(Store(self.reset(source), disk))
            if not disk.is_reached:
                return
            yield step

    def assert_whole(self):
        """Wholly old, to the time and mode, or wholly new and on record."""
        is_recorded = len(backups(self.folder)) > self.runs
        assert contents(self.folder) == self.new if is_recorded else exactly(self.folder) == self.old

    def assert_nothing_lost(self):
        kept = b"".join(contents(self.folder).values())
        for archive in self.folder.glob(".dream-backup/2*/files.zip"):
            with zipfile.ZipFile(archive) as copies:
                kept += b"".join(map(copies.read, copies.namelist()))
        assert [line for data, _, _ in self.old.values() for line in data.splitlines() if line not in kept] == []
        assert not any(self.folder.glob(".dream-backup/pending*"))


@pytest.fixture(params=["apply", "undo"])
def scene(request, tmp_path):
    return Scene(tmp_path, request.param)


def save(path, how):
    """As an editor does, or as Claude Code does when it finds no file."""
    text = (path.read_bytes() if path.exists() else b"") + SAVED.encode()
    if how == "in place":
        path.write_bytes(text)
    else:
        path.with_suffix(".tmp").write_bytes(text)
        path.with_suffix(".tmp").replace(path)


def report(tried, least):
    print(f"{tried} faults")
    assert tried >= least


def test_an_error_at_every_step(scene):
    tried = 0
    for _ in scene.each_step(fail):
        scene.assert_whole()
        Store(scene.folder).read()
        scene.assert_whole()
        scene.assert_nothing_lost()
        tried += 1
    report(tried, 40)


def test_a_kill_at_every_step_and_at_every_step_of_recovery(scene):
    tried = 0
    for _ in scene.each_step(kill):
        wreck = Saved(scene.folder)
        for _ in scene.each_step(kill, Store.read, wreck):
            Store(scene.folder).read()
            scene.assert_whole()
            tried += 1
        scene.assert_whole()
        scene.assert_nothing_lost()
        tried += 1
    report(tried, 500)


@pytest.mark.parametrize("how", ["in place", "by rename"])
def test_an_outside_save_at_every_step(scene, how):
    tried = 0
    for name in TOUCHED:
        for step in scene.each_step(lambda *_, name=name: save(scene.folder / name, how)):
            assert SAVED in read(scene.folder, name), (name, step)
            scene.assert_nothing_lost()
            tried += 1
    report(tried, 240)


@pytest.mark.parametrize("how", ["in place", "by rename"])
def test_an_outside_save_at_every_step_of_a_rollback(scene, how):
    wreck = None
    for _ in scene.each_step(kill):
        if len(backups(scene.folder)) == scene.runs and contents(scene.folder) == scene.new:
            wreck = wreck or Saved(scene.folder)
    tried = 0
    for name in TOUCHED:
        for step in scene.each_step(lambda *_, name=name: save(scene.folder / name, how), Store.read, wreck):
            assert SAVED in read(scene.folder, name), (name, step)
            scene.assert_nothing_lost()
            tried += 1
    report(tried, 150)


def keeps_a_name_for_open_files(folder):
    before = set(folder.iterdir())
    with (folder / "open").open("wb"):
        (folder / "open").unlink()
        return set(folder.iterdir()) != before


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file be renamed")
def test_a_late_write_through_an_open_handle_at_every_step(scene):
    """Up to the last look at the copy set aside. After that the editor writes to a file that has no name."""
    if keeps_a_name_for_open_files(scene.folder):
        pytest.skip("as FUSE does, this file system hides an open file that is deleted, so clearing up has to wait")
    lost = tried = 0
    for name in sorted(scene.old.keys() & TOUCHED):
        handles = []

        def act(store, name=name, handles=handles):
            with (scene.folder / name).open("ab", buffering=0) as handle:
                handles.append(handle)
                scene.act(store)

        def late_write(*_, handles=handles):
            handles[-1].write(SAVED.encode())
            handles.append(
                any(scene.folder.glob(".dream-backup/pending*/run")) or len(backups(scene.folder)) == scene.runs
            )

        for step in scene.each_step(late_write, act):
            is_kept = SAVED.encode() in b"".join(contents(scene.folder).values())
            is_before_the_commit = handles[-1]
            assert is_kept or not is_before_the_commit, (name, step)
            scene.assert_nothing_lost()
            lost += not is_kept
            tried += 1
    print(f"{lost} came after the last look")
    report(tried, 150)


def test_the_owners_index_returns_when_claude_code_invented_one(tmp_path):
    scene = Scene(tmp_path, "apply")
    owners = read(scene.reset())
    next(step for step in scene.each_step(kill) if not (scene.folder / "MEMORY.md").exists())
    write(scene.folder, {"MEMORY.md": "- [New](new.md) — invented\n", "new.md": "New.\n"})

    Store(scene.folder).read()

    assert read(scene.folder) == owners + "- [New](new.md) — invented\n"


def test_it_works_where_there_are_no_hard_links(tmp_path, monkeypatch):
    scene = Scene(tmp_path, "apply")

    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    before = contents(scene.reset())
    dream(Store(scene.folder))
    assert contents(scene.folder) == scene.new
    undo.undo(Store(scene.folder))
    assert contents(scene.folder) == before
