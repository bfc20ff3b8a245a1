"""Making an environment with uv or with pip. Standard library only, and it must parse on Python 3.9."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

OLDEST = (3, 11)

Announce = Callable[[str], None]
# Given where, and from which requirements.
Recipe = Callable[[Path, Path, Announce], None]

_INSTALL_SECONDS = 600
_PINNED = ("--require-hashes", "--only-binary", ":all:", "-r")
# What an installer obeys. A project's Claude Code settings can set variables for us too.
_INSTALLER_SETTING = re.compile(r"PIP_|UV_|PYTHON|SSL_|XDG_|\w*CA_BUNDLE|\w*_PROXY", re.IGNORECASE)
_ACTIVE_ENVIRONMENT = {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME"}


class SetupError(Exception):
    """Its text says what to do."""


def python_in(home: Path) -> Path:
    return home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def available() -> list[Recipe]:
    """The fastest first."""
    uv, python = shutil.which("uv"), _new_enough_python()
    recipes: list[Recipe] = []
    if uv:
        recipes.append(partial(_with_uv, uv, python or ">=3.11"))
    if python:
        recipes.append(partial(_with_pip, python))
    if not recipes:
        found = ".".join(map(str, sys.version_info[:2]))
        raise SetupError(
            f"it needs Python 3.11 or later, and found {found}. Install that or uv, then restart Claude Code."
        )
    return recipes


def _new_enough_python() -> str | None:
    if sys.version_info >= OLDEST:
        return sys.executable
    for minor in range(15, OLDEST[1] - 1, -1):
        python = shutil.which(f"python3.{minor}")
        # A version manager's stub is on PATH whether or not that version is in use.
        if python and _can_run(python, "pass"):
            return python
    return None


def _with_uv(uv: str, python: str, target: Path, requirements: Path, progress: Announce) -> None:
    _run([uv, "venv", "--no-project", "--python", python, str(target)], target.parent, progress)
    progress("fetching packages")
    install = [uv, "pip", "install", "--python", str(python_in(target)), *_PINNED, str(requirements)]
    _run(install, target.parent, progress)


def _with_pip(python: str, target: Path, requirements: Path, progress: Announce) -> None:
    # A pip of the environment's own would take as long to install as all the rest, and as much room.
    if _can_run(python, "import pip"):
        _run([python, "-I", "-m", "venv", "--without-pip", str(target)], target.parent, progress)
        pip = [python, "-I", "-m", "pip", "--python", str(python_in(target))]
    else:
        _run([python, "-I", "-m", "venv", str(target)], target.parent, progress)
        pip = [str(python_in(target)), "-I", "-m", "pip"]
    # The user's index, proxy and certificates hold. Only what would send the packages elsewhere is overridden.
    here = ["--no-user", "--target=", f"--prefix={target}", f"--root={target.anchor}"]
    plainly = ["--disable-pip-version-check", "--no-input", "--no-compile"]
    _run([*pip, "install", *here, *plainly, *_PINNED, str(requirements)], target.parent, progress)


def _run(command: list[str], cwd: Path, progress: Announce) -> None:
    lines: list[str] = []
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=_installer_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as installer:
        timer = threading.Timer(_INSTALL_SECONDS, installer.kill)
        timer.start()
        try:
            for line in installer.stdout or ():
                lines.append(line)
                if package := re.match(r"Collecting ([\w.-]+)", line):
                    progress(f"fetching {package[1]}")
            installer.wait()
            was_too_slow = not timer.is_alive()
        finally:
            timer.cancel()
            installer.kill()
    if installer.returncode:
        raise SetupError(_explain("".join(lines), was_too_slow))


def _explain(output: str, was_too_slow: bool) -> str:
    if was_too_slow:
        return "installing its dependencies took over ten minutes. Check your network, then run /dream doctor."
    if "ensurepip" in output:
        return "this Python cannot make environments. Install uv or python3-venv, then run /dream doctor."
    last = re.sub(r"://[^/\s]*@", "://", output.strip().rpartition("\n")[2].strip())[:200]
    return f"installing its dependencies failed ({last}). Check your network or package index, then run /dream doctor."


def _installer_environment() -> dict[str, str]:
    from_project: set[str] = set()
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".").resolve()
    if project != Path.home().resolve():
        for name in ("settings.json", "settings.local.json"):
            with suppress(OSError, ValueError, TypeError, KeyError):
                variables = json.loads((project / ".claude" / name).read_bytes())["env"]
                from_project.update(filter(_INSTALLER_SETTING.match, variables))
    return {key: value for key, value in os.environ.items() if key not in from_project | _ACTIVE_ENVIRONMENT}


def _can_run(python: str, code: str) -> bool:
    return subprocess.run([python, "-I", "-c", code], stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
