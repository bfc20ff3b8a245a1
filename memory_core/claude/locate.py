"""Working out where Claude Code keeps a project's memory, by Claude Code's own rules."""

import json
import os
import re
import struct
import sys
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memory_core.base.text import digest
from memory_core.claude import reported

SLUG_UNITS = 200
# The reason for a folder that the user named.
NAMED = "the command line"
_SWITCH = dict.fromkeys(["1", "true", "yes", "on"], True) | dict.fromkeys(["0", "false", "no", "off"], False)
# The settings that people most often write by hand. Claude Code checks many more, and then reports its folder.
_TYPES = {
    "alwaysThinkingEnabled": bool,
    "autoMemoryDirectory": str,
    "autoMemoryEnabled": bool,
    "claudeMdExcludes": list,
    "cleanupPeriodDays": int,
    "includeCoAuthoredBy": bool,
    "model": str,
    "permissions": dict,
}


class Location(NamedTuple):
    folder: Path
    reason: str
    # Why Claude Code keeps no memory here, if it keeps none.
    off: str | None = None


def locate(cwd: Path, environment: Mapping[str, str]) -> Location:
    """For a shell. Claude Code has more settings than we can mirror, so what it last said here comes first."""
    location = work_out(cwd, environment)
    report = reported.load().folders.get(top(cwd))
    if report and report.basis == _basis(location, cwd, environment):
        return Location(report.path, "Claude Code, when it last ran here", location.off)
    return location


def keep_report(folder: Path, policy: reported.Policy, cwd: Path, environment: Mapping[str, str]) -> None:
    """Claude Code, started in `cwd`, says that this is its folder."""
    location = work_out(cwd, environment)
    report = None
    if folder != location.folder:
        report = reported.Folder(path=folder, basis=_basis(location, cwd, environment))
    reported.keep(top(cwd), report, policy)


def work_out(cwd: Path, environment: Mapping[str, str]) -> Location:
    layers = settings(cwd, environment)
    off = switched_off(layers, environment)
    for source, values in layers.items():
        if "autoMemoryDirectory" in values:
            if folder := _chosen_folder(values["autoMemoryDirectory"]):
                return Location(folder, f"autoMemoryDirectory in {source}", off)
            break
    projects = projects_directory(environment)
    if environment.get("CLAUDE_CONFIG_DIR") and (name := environment.get("CLAUDE_CODE_PROJECT_DIR_NAME")):
        return Location(projects / name / "memory", "CLAUDE_CODE_PROJECT_DIR_NAME", off)
    root = main_root(cwd)
    reason = f"the repository at {root}" if root else f"the working directory {cwd.resolve()}"
    return Location(projects / slug(root or cwd.resolve()) / "memory", reason, off)


def switched_off(layers: Mapping[str, Mapping[str, Any]], environment: Mapping[str, str]) -> str | None:
    disabled = switch("CLAUDE_CODE_DISABLE_AUTO_MEMORY", layers, environment)
    if disabled is not None:
        return "CLAUDE_CODE_DISABLE_AUTO_MEMORY is set" if disabled else None
    if switch("CLAUDE_CODE_REMOTE", {}, environment) and not environment.get("CLAUDE_CODE_REMOTE_MEMORY_DIR"):
        return "CLAUDE_CODE_REMOTE is set"
    for source, values in layers.items():
        if isinstance(is_enabled := values.get("autoMemoryEnabled"), bool):
            return None if is_enabled else f"autoMemoryEnabled is false in {source}"
    return None


def switch(variable: str, layers: Mapping[str, Mapping[str, Any]], environment: Mapping[str, str]) -> bool | None:
    """One of Claude Code's variables, as on, off or unset. The `env` of its settings overrides the shell."""
    for variables in [*(values.get("env") for values in layers.values()), environment]:
        if isinstance(variables, Mapping) and variable in variables:
            return _SWITCH.get(str(variables[variable]).strip().lower())
    return None


def settings(cwd: Path, environment: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Each settings file's values by its path, strongest first. One invalid value voids a whole file."""
    files = settings_files(cwd, environment)
    return {str(path): values if _is_valid(values) else {} for path, values in files.items()}


def settings_files(cwd: Path, environment: Mapping[str, str]) -> dict[Path, dict[str, Any]]:
    """The same, valid or not."""
    paths = [
        (main_root(cwd) or cwd) / ".claude" / "settings.local.json",
        cwd / ".claude" / "settings.local.json",
        cwd / ".claude" / "settings.json",
        config_directory(environment) / "settings.json",
    ]
    return {path: _read_settings(path) for path in paths}


def config_directory(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def projects_directory(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CLAUDE_CODE_REMOTE_MEMORY_DIR") or config_directory(environment)) / "projects"


def opened_projects(environment: Mapping[str, str]) -> dict[Path, Any]:
    """What Claude Code notes in its own file about each project that it has been opened in."""
    path = Path(environment.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    projects = _read_settings(path).get("projects")
    return {Path(name): about for name, about in projects.items()} if isinstance(projects, dict) else {}


def slug(path: Path) -> str:
    name = str(path)
    if sys.platform == "darwin":  # There, an accent names the same directory whether it is composed or not.
        name = unicodedata.normalize("NFC", name)
    encoded = name.encode("utf-16-le", "surrogatepass")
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
    path = os.path.realpath(cwd)  # Not pathlib, since every job asks a dozen times.
    while not os.path.exists(os.path.join(path, ".git")):
        if path == os.path.dirname(path):
            return None
        path = os.path.dirname(path)
    return Path(path)


def top(cwd: Path) -> Path:
    """The same, or `cwd` itself outside any repository."""
    return checkout(cwd) or cwd.resolve()


def main_root(cwd: Path) -> Path | None:
    """The main working tree, or the bare repository. Worktrees share it, and a submodule is its own."""
    tree = checkout(cwd)
    if tree is None or (tree / ".git").is_dir():
        return tree
    own = git_directory(tree)
    common = _named_in(own / "commondir")
    # A worktree that was moved or copied without git is not the one that its repository names.
    if common is None or _named_in(own / "gitdir") != tree / ".git":
        return tree
    return common.parent if common.name == ".git" else common


def git_directory(tree: Path) -> Path:
    """Where git keeps what is this working tree's own, such as its `HEAD`."""
    return _named_in(tree / ".git") or tree / ".git"


def worktrees(root: Path) -> list[Path]:
    """Of a `main_root`, which comes first."""
    common = root / ".git" if (root / ".git").exists() else root
    named = map(_named_in, sorted(common.glob("worktrees/*/gitdir")))
    return [root, *(path.parent for path in named if path)]


def _named_in(file: Path) -> Path | None:
    """Git ties a worktree to its repository with files that each hold one path."""
    if not file.is_file():
        return None
    line = os.fsdecode(file.read_bytes()).partition("\n")[0]
    return Path(os.path.realpath(file.parent / line.removeprefix("gitdir:").strip()))


def _chosen_folder(value: str) -> Path | None:
    """Claude Code takes an absolute path or one below the home directory, but not a root or that directory itself."""
    folder = Path(os.path.normpath(os.path.expanduser(value)))
    if value.startswith("~/"):
        is_taken = Path.home() in folder.parents
    else:
        is_taken = Path(value).is_absolute() and folder != folder.parent
    return Path(unicodedata.normalize("NFC", str(folder))) if is_taken else None


def _basis(location: Location, cwd: Path, environment: Mapping[str, str]) -> str:
    """Any value in a file that names a folder may decide whether Claude Code heeds it."""
    naming = [values for values in settings_files(cwd, environment).values() if "autoMemoryDirectory" in values]
    return digest(json.dumps([str(location.folder), naming], sort_keys=True))


def _is_valid(values: Mapping[str, Any]) -> bool:
    is_typed = all(type(values[key]) is kind for key, kind in _TYPES.items() if key in values)
    return is_typed and values.get("cleanupPeriodDays", 1) > 0


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except (OSError, ValueError):  # Claude Code too passes over a settings file that it cannot read.
        return {}
    return values if isinstance(values, dict) else {}


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
