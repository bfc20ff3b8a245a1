"""Real processes, real kills, a real full disk."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.store.worker import PAIRS, SAVES
from tests.support.folders import backups, contents, exactly, fill, read, write
from tests.support.tools import ROOT

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it mounts a file system, in a namespace of its own")


def worker(folder, role, name):
    return subprocess.Popen([sys.executable, "-m", "tests.store.worker", folder, role, name], cwd=ROOT)


@pytest.mark.parametrize("moves", range(1, 7))
def test_sigkill_in_mid_change(folder, shell, moves):
    before = exactly(fill(folder, a="Alpha.", b="Beta.", c="Gamma.", d="Delta."))
    assert worker(folder, "victim", str(moves)).wait() != 0
    assert any(folder.glob(".dream-backup/pending-*"))

    assert shell("run", folder)[0] == 0

    is_committed = moves == 6
    assert sorted(contents(folder)) == ["MEMORY.md", "d.md"] if is_committed else exactly(folder) == before
    assert len(backups(folder)) == is_committed


def test_eight_savers_and_two_dreamers_at_once(folder, shell):
    fill(folder, **{f"{side}{n}": f"{side}-fact-{n}" for side in ("left", "right") for n in range(PAIRS)})
    workers = [worker(folder, "saver", f"saver{number}") for number in range(8)]
    workers += [worker(folder, "dreamer", side) for side in ("left", "right")]
    assert [each.wait() for each in workers] == [0] * 10

    files = contents(folder)
    assert len(files) == 1 + 8 * SAVES + PAIRS
    assert all(read(folder).count(f"({name})") == 1 for name in files if name != "MEMORY.md")
    assert all(
        f"{side}-fact-{n}".encode() in b"".join(files.values()) for side in ("left", "right") for n in range(PAIRS)
    )
    assert shell("check", folder)[0] == 0


def on_a_small_disk(folder, tmp_path, spoil):
    """Run a plan on a copy of the folder in a tmpfs that `spoil` has been at, and copy back what is left."""
    plan = write(tmp_path, {"plan.json": json.dumps({"removed": [{"file": "b.md"}]})}) / "plan.json"
    (tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=256k tmpfs disk && cp -a {shlex.quote(str(folder))} disk/memory && {spoil} || exit 99
        {shlex.quote(sys.executable)} -m dream_pass run disk/memory --plan {shlex.quote(str(plan))}
        status=$?; cp -a disk/memory after; exit $status
    """
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)


@on_linux
@pytest.mark.parametrize("pages_free", range(6))
def test_a_full_disk_is_a_visible_failure(folder, tmp_path, pages_free):
    before = exactly(fill(folder, a="Alpha.", b="Beta."))
    spoil = f"{{ cat /dev/zero > disk/filler 2> /dev/null; truncate -s -{4096 * pages_free} disk/filler; }}"
    done = on_a_small_disk(folder, tmp_path, spoil)
    assert (done.returncode, done.stdout) == (1, "") and "No space left on device" in done.stderr
    assert exactly(tmp_path / "after") == before


@on_linux
def test_a_read_only_folder_is_a_visible_failure(folder, tmp_path):
    before = exactly(fill(folder, a="Alpha.", b="Beta."))
    done = on_a_small_disk(folder, tmp_path, "mount -o remount,bind,ro disk")
    assert (done.returncode, done.stdout) == (1, "") and "Read-only file system" in done.stderr
    assert exactly(tmp_path / "after") == before


def test_a_lock_file_with_a_reused_pid_stops_nothing(folder, apply):
    fill(folder, a="Alpha.", b="Beta.")
    write(folder / ".dream-backup", {"dream.lock": str(os.getppid()), "commit.lock": str(os.getppid())})
    assert apply(removed=[{"file": "b.md"}]).status == "applied"
