"""Working out where Claude Code keeps a project's memory, by Claude Code's own rules."""

import json
import os
import re
import struct
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SLUG_UNITS = 200
# The reason for a folder that the user named.
NAMED = "the command line"
_ON = {"1", "true", "yes", "on"}


@dataclass(frozen=True)
class Location:
    folder: Path
    reason: str
    # Why Claude Code keeps no memory here, if it keeps none.
    off: str | None = None


def locate(cwd: Path, environment: Mapping[str, str]) -> Location:
    layers = settings(cwd, environment)
    off = switched_off(layers, environment)
    for source, values in layers.items():
        if isinstance(value := values.get("autoMemoryDirectory"), str):
            if Path(value).is_absolute() or (value.startswith("~/") and value[2:].strip("./")):
                return Location(
                    Path(os.path.normpath(os.path.expanduser(value))), f"autoMemoryDirectory in {source}", off
                )
            break
    projects = projects_directory(environment)
    if environment.get("CLAUDE_CONFIG_DIR") and (name := environment.get("CLAUDE_CODE_PROJECT_DIR_NAME")):
        return Location(projects / name / "memory", "CLAUDE_CODE_PROJECT_DIR_NAME", off)
    root = main_root(cwd)
    reason = f"the repository at {root}" if root else f"the working directory {cwd.resolve()}"
    return Location(projects / slug(root or cwd.resolve()) / "memory", reason, off)


def switched_off(layers: Mapping[str, Mapping[str, Any]], environment: Mapping[str, str]) -> str | None:
    variable = environment.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").strip().lower()
    if variable in _ON:
        return "CLAUDE_CODE_DISABLE_AUTO_MEMORY is set"
    if variable in {"0", "false", "no", "off"}:
        return None
    is_remote = environment.get("CLAUDE_CODE_REMOTE", "").strip().lower() in _ON
    if is_remote and not environment.get("CLAUDE_CODE_REMOTE_MEMORY_DIR"):
        return "CLAUDE_CODE_REMOTE is set"
    for source, values in layers.items():
        if isinstance(is_enabled := values.get("autoMemoryEnabled"), bool):
            return None if is_enabled else f"autoMemoryEnabled is false in {source}"
    return None


def settings(cwd: Path, environment: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Each settings file's values by its path, strongest first."""
    paths = [
        (main_root(cwd) or cwd) / ".claude" / "settings.local.json",
        cwd / ".claude" / "settings.local.json",
        cwd / ".claude" / "settings.json",
        config_directory(environment) / "settings.json",
    ]
    return {str(path): _read_settings(path) for path in paths}


def config_directory(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def projects_directory(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CLAUDE_CODE_REMOTE_MEMORY_DIR") or config_directory(environment)) / "projects"


def slug(path: Path) -> str:
    encoded = unicodedata.normalize("NFC", str(path)).encode("utf-16-le", "surrogatepass")
    units = struct.unpack(f"<{len(encoded) // 2}H", encoded)
    text = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(text) <= SLUG_UNITS:
        return text
    hashed = 0
    for unit in units:
        hashed = (hashed * 31 + unit + 2**31) % 2**32 - 2**31
    return f"{text[:SLUG_UNITS]}-{_base36(abs(hashed))}"


def checkout(cwd: Path) -> Path | None:
    """The top of the working tree that `cwd` is in."""
    real = cwd.resolve()
    return next((path for path in [real, *real.parents] if (path / ".git").exists()), None)


def main_root(cwd: Path) -> Path | None:
    """The main working tree: worktrees share it, and a submodule is its own."""
    top = checkout(cwd)
    if top is None or (top / ".git").is_dir():
        return top
    git_directory = top / _first_line(top / ".git").removeprefix("gitdir:").strip()
    if not (git_directory / "commondir").is_file():
        return top
    common = (git_directory / _first_line(git_directory / "commondir")).resolve()
    return common.parent if common.name == ".git" else common


def worktrees(root: Path) -> list[Path]:
    markers = sorted(root.glob(".git/worktrees/*/gitdir"))
    return [root, *((marker.parent / _first_line(marker)).resolve().parent for marker in markers)]


def _first_line(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except (OSError, ValueError):  # Claude Code too passes over a settings file that it cannot read.
        return {}
    return values if isinstance(values, dict) else {}


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
