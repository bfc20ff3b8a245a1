"""Building the Python environment on first use. Standard library only, and it must parse on Python 3.9."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
OLDEST = (3, 11)

_INSTALL_SECONDS = 600
_UNUSED_SECONDS = 30 * 24 * 3600
# What an installer obeys. A project's Claude Code settings can set variables for us too.
_INSTALLER_SETTING = re.compile(r"PIP_|UV_|PYTHON|SSL_|XDG_|\w*CA_BUNDLE|\w*_PROXY", re.IGNORECASE)
_ACTIVE_ENVIRONMENT = {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME"}


class SetupError(Exception):
    """Its text says what to do."""


def interpreter(announce: Callable[[str], None]) -> Path:
    """The environment's Python. Each set of pinned requirements has an environment of its own."""
    home = data_directory() / f"env-{hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]}"
    if _python_in(home).exists():
        return _python_in(home)
    recipes = _recipes()
    announce("dream-pass: setting up its Python environment, which happens once and takes up to a minute …")
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with _locked(home.parent / "build.lock"):
            if not _python_in(home).exists():
                _build(home, recipes)
    except OSError as error:
        raise SetupError(
            f"it cannot write its environment ({error}). Make room, or make {home.parent} writable."
        ) from None
    return _python_in(home)


def data_directory() -> Path:
    """The plugin's own, which uninstalling deletes; else the place that platformdirs would name."""
    if os.environ.get("CLAUDE_PLUGIN_DATA"):
        return Path(os.environ["CLAUDE_PLUGIN_DATA"])
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "dream-pass"
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / usual) / "dream-pass"


def _recipes() -> list[Callable[[Path], None]]:
    uv = shutil.which("uv")
    named = (shutil.which(f"python3.{minor}") for minor in range(15, OLDEST[1] - 1, -1))
    python = sys.executable if sys.version_info >= OLDEST else next(filter(_works, filter(None, named)), None)
    pinned = ["--require-hashes", "--only-binary", ":all:", "--quiet", "-r", str(REQUIREMENTS)]

    def with_uv(target: Path) -> None:
        _run([str(uv), "venv", "--no-project", "--python", python or ">=3.11", str(target)], target.parent)
        _run(
            [str(uv), "pip", "install", "--python", str(_python_in(target)), "--compile-bytecode", *pinned],
            target.parent,
        )

    def with_pip(target: Path) -> None:
        _run([str(python), "-I", "-m", "venv", str(target)], target.parent)
        _run(
            [
                str(_python_in(target)),
                "-I",
                "-m",
                "pip",
                "install",
                "--disable-pip-version-check",
                "--no-input",
                *pinned,
            ],
            target.parent,
        )

    if not uv and not python:
        found = ".".join(map(str, sys.version_info[:2]))
        raise SetupError(
            f"it needs Python 3.11 or later, and found {found}. Install that or uv, then restart Claude Code."
        )
    return [recipe for recipe, tool in ((with_uv, uv), (with_pip, python)) if tool]


def _build(home: Path, recipes: list[Callable[[Path], None]]) -> None:
    """Elsewhere and then renamed, so that an environment that is there is whole."""
    for old in [*home.parent.glob("building-*"), *home.parent.glob("env-*")]:
        if old == home or old.name.startswith("building-") or time.time() - old.stat().st_mtime > _UNUSED_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    for recipe in recipes:
        with tempfile.TemporaryDirectory(prefix="building-", dir=home.parent) as scratch:
            try:
                recipe(Path(scratch) / "env")
            except SetupError:
                if recipe is recipes[-1]:
                    raise
            else:
                (Path(scratch) / "env").rename(home)
                return


def _run(command: list[str], cwd: Path) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env=_installer_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SetupError(
            "installing its dependencies took over ten minutes. Check your network, then run /dream doctor."
        ) from None
    if done.returncode:
        output = done.stdout.decode(errors="replace")
        if "ensurepip" in output:
            raise SetupError(
                "this Python cannot make environments. Install uv or python3-venv, then run /dream doctor."
            )
        last = re.sub(r"://[^/\s]*@", "://", output.strip().rpartition("\n")[2].strip())[:200]
        raise SetupError(
            f"installing its dependencies failed ({last}). Check your network or package index, then run /dream doctor."
        )


def _installer_environment() -> dict[str, str]:
    from_project: set[str] = set()
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".").resolve()
    for name in ("settings.json", "settings.local.json") if project != Path.home().resolve() else ():
        with suppress(OSError, ValueError, TypeError, KeyError):
            from_project.update(
                filter(_INSTALLER_SETTING.match, json.loads((project / ".claude" / name).read_bytes())["env"])
            )
    return {key: value for key, value in os.environ.items() if key not in from_project | _ACTIVE_ENVIRONMENT}


def _works(python: str) -> bool:
    """A version manager's stub is on PATH whether or not that version is in use."""
    return subprocess.run([python, "-I", "-c", ""], stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def _python_in(home: Path) -> Path:
    return home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """filelock is among the things that are not installed yet. Closing the file lets go."""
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
