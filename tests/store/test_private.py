"""Our state, log and backups are readable by their owner alone."""

import os
import shutil
import zipfile

import pytest

from memory_core.base import state
from tests.store.scenes import lived_in
from tests.support.folders import exactly, write
from tests.support.tools import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


@pytest.fixture(autouse=True)
def disk_with_modes(tmp_path):
    tmp_path.chmod(0o700)
    if tmp_path.stat().st_mode & 0o077:
        pytest.skip("this file system has no modes")


def open_to_others(user):
    tops = [user.folder / ".dream-backup", state.directory(), state.log_file().parent]
    paths = [path for top in tops for path in [top, *top.rglob("*")] if path.is_dir() or path.stat().st_size]
    return [path for path in paths if path.stat().st_mode & 0o077]


def test_what_we_write(user, monkeypatch):
    lived_in(user, monkeypatch)
    assert state.log_file().exists() and open_to_others(user) == []
    assert (user.folder / "port.md").stat().st_mode & 0o777 == 0o644


def test_what_the_first_release_left(user, tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "release" / "written-by-0.1.0.zip") as release:
        release.extractall(tmp_path / "old")
    shutil.copytree(tmp_path / "old" / "memory", user.folder, dirs_exist_ok=True)
    shutil.copytree(tmp_path / "old" / "state", state.directory(), dirs_exist_ok=True)
    shutil.copytree(tmp_path / "old" / "of-folder", state.of_folder(user.folder, ""))
    write(state.log_file().parent, {"dream-pass.log": "An old line.\n"})
    state.directory().chmod(0o700)
    before = exactly(user.folder)
    assert len(open_to_others(user)) > 30

    user.send({"kind": "hello"})

    assert open_to_others(user) == [] and exactly(user.folder) == before
    assert "is damaged." not in user.shell("doctor").text.replace("none is damaged.", "")
