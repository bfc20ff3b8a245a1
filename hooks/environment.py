"""Finding the Python environment, and building it when it is missing or has stopped working.

Standard library only, and it must parse on Python 3.9.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import installers
from installers import Announce, SetupError, python_in

# What the plugin needs, and the same with the `anthropic` package, which only `run --model` uses.
FOR_THE_PLUGIN = Path(__file__).with_name("requirements-plugin.txt")
WITH_THE_SDK = Path(__file__).with_name("requirements.txt")

# In an environment, this file describes the Python under which it last worked.
_STAMP = "works-with.json"
_TRIAL = "import json, platformdirs, psutil, pydantic.main, sys; print(json.dumps(sys._base_executable))"
_UNUSED_SECONDS = 30 * 24 * 3600


def interpreter(announce: Announce, *, needs_sdk: bool = False) -> Path:
    """The environment's Python. Each set of pinned requirements has an environment of its own."""
    requirements = WITH_THE_SDK if needs_sdk else FOR_THE_PLUGIN
    home = _home_of(requirements)
    for candidate in (home, _home_of(WITH_THE_SDK)):
        if _works(candidate):
            return python_in(candidate)

    recipes = installers.available()
    if home.exists():
        task = "rebuilding its Python environment, which has stopped working"
    elif needs_sdk:
        task = "installing the anthropic package for --model, which happens once"
    else:
        task = "setting up its Python environment, which happens once"

    def progress(step: str) -> None:
        announce(f"dream-pass: {task}: {step} …")

    progress("starting")
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with _locked(home.parent / "build.lock"):
            if not _works(home):
                _clear_away(home)
                _build(home, requirements, recipes, progress)
    except OSError as error:
        raise SetupError(
            f"it cannot write its environment ({error}). Make room, or make {home.parent} writable."
        ) from None
    return python_in(home)


def distrust(home: Path) -> None:
    """Have the next start try this environment out, and rebuild it if need be."""
    with suppress(OSError):
        (home / _STAMP).unlink()


def data_directory() -> Path:
    """The plugin's own, which uninstalling deletes; else the place that platformdirs would name."""
    if os.environ.get("CLAUDE_PLUGIN_DATA"):
        return Path(os.environ["CLAUDE_PLUGIN_DATA"])
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "dream-pass"
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / usual) / "dream-pass"


def _home_of(requirements: Path) -> Path:
    return data_directory() / f"env-{hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]}"


def _works(home: Path) -> bool:
    """Trying it out takes a process, so that is done only when the Python beneath it has changed."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stamp = json.loads((home / _STAMP).read_bytes())
        if stamp == _describe(home, stamp["base"]):
            return True
    try:
        command = [str(python_in(home)), "-I", "-c", _TRIAL]
        trial = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    with suppress(OSError, ValueError):
        (home / _STAMP).write_text(json.dumps(_describe(home, json.loads(trial.stdout))))
    return True


def _describe(home: Path, base: str) -> dict[str, object]:
    """On Windows the environment's Python is a launcher, which stays as it is when the real one goes."""
    files = [os.stat(path) for path in (python_in(home), base)]
    return {"base": base, "files": [[each.st_size, each.st_mtime_ns] for each in files]}


def _clear_away(home: Path) -> None:
    for old in [*home.parent.glob("building-*"), *home.parent.glob("env-*")]:
        if old == home or old.name.startswith("building-") or time.time() - old.stat().st_mtime > _UNUSED_SECONDS:
            shutil.rmtree(old, ignore_errors=True)


def _build(home: Path, requirements: Path, recipes: list[installers.Recipe], progress: Announce) -> None:
    """Elsewhere and then renamed, so that an environment that is there is whole."""
    for recipe in recipes:
        with tempfile.TemporaryDirectory(prefix="building-", dir=home.parent) as scratch:
            target = Path(scratch) / "env"
            try:
                recipe(target, requirements, progress)
                progress("trying it out")
                if not _works(target):
                    raise SetupError("the installer put its dependencies somewhere else. Check its configuration.")
            except SetupError:
                if recipe is recipes[-1]:
                    raise
            else:
                target.rename(home)
                return


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The core, which has our other locks, may not import under this Python. Closing the file lets go."""
    with path.open("ab") as file:
        if sys.platform == "win32":
            import msvcrt

            while True:
                with suppress(OSError):  # It gives up after ten seconds.
                    msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                    break
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield
