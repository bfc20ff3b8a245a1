"""python -m benchmarks.drift.repositories: make each repository, by committing the releases of a package in order.

The releases come through `npm pack` and `unearth`, which run none of a package's code. They are kept outside the
checkout, and no line of them is part of this project.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.drift import cases
from memory_core.base.text import digest
from tests.support.tools import CACHE

_SHELF = CACHE / "drift"


def place_of(case):
    return _SHELF / f"{case.name}-{digest(repr(case.source))[:8]}"


def made(case):
    """The repository, on `main` at the last release. Each release is a tag, and its commit has one id anywhere."""
    place = place_of(case)
    if not place.exists():
        with ThreadPoolExecutor(4) as pool:
            archives = list(pool.map(lambda version: _archive(case, version), case.releases))
        with tempfile.TemporaryDirectory(dir=_SHELF) as scratch:
            top = Path(scratch) / "top"
            git(Path(scratch), "init", "-q", "-b", "main", top)
            for (version, day), archive in zip(case.releases.items(), archives, strict=True):
                _unpack(archive, top, case.source["generated"])
                git(top, "add", "--all", "--force")
                git(top, "commit", "-qm", f"Release {version}", day=day)
                git(top, "tag", version)
            top.rename(place)
    return place


def check_out(case, project, version=None):
    """A copy to work in, which has no commit later than that release."""
    git(project.parent, "init", "-q", "-b", "main", project)
    move_on(case, project, version or list(case.releases)[-1])


def move_on(case, project, version):
    git(project, "pull", "-q", "--ff-only", "--no-tags", made(case), f"refs/tags/{version}")


def git(directory, *arguments, day="2000-01-01"):
    variables = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for who in ("GIT_AUTHOR", "GIT_COMMITTER"):
        variables |= {f"{who}_NAME": "Test", f"{who}_EMAIL": "test@example.com", f"{who}_DATE": f"{day}T08:00:00Z"}
    subprocess.run(["git", *map(str, arguments)], cwd=directory, env=os.environ | variables, check=True)


def _archive(case, version):
    directory = _SHELF / "releases" / f"{case.name}-{version}"
    if not any(directory.glob("*gz")):
        directory.mkdir(parents=True, exist_ok=True)
        package = case.source["package"]
        if case.source["registry"] == "npm":
            command = [shutil.which("npm") or "npm", "pack", "--ignore-scripts", "--silent", f"{package}@{version}"]
        else:
            command = [sys.executable, "-m", "unearth", "--no-binary", "--download", ".", f"{package}=={version}"]
        subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
    return next(directory.glob("*gz"))


def _unpack(archive, top, generated):
    """In place of what is there, and without the one directory that an archive wraps its files in."""
    for old in top.iterdir():
        if old.is_dir() and old.name != ".git":
            shutil.rmtree(old)
        elif old.is_file():
            old.unlink()
    with tarfile.open(archive) as packed:
        for member in packed:
            path = member.name.partition("/")[2]
            if member.isfile() and path.partition("/")[0] not in generated:
                packed.extract(member.replace(name=path), top, filter="data")


if __name__ == "__main__":
    for each in cases.load():
        print(f"{each.split}/{each.name}: {made(each)}", flush=True)
