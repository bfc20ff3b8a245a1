"""Where `tests/run` puts the tools: outside the checkout, since installing the plugin copies all of that."""

import hashlib
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PINS = ROOT / "tests" / "tools"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dream-pass-tests"


def _key(name):
    return hashlib.sha256((PINS / name).read_bytes()).hexdigest()[:10]


VENV = CACHE / f"python{sys.version_info[0]}.{sys.version_info[1]}-{_key('requirements.txt')}"
NODE = CACHE / f"node-{_key('package-lock.json')}"


def program(name):
    return VENV / ("Scripts" if os.name == "nt" else "bin") / name


def claude(package=""):
    """The pinned Claude Code, or one of the older builds. Never the one on PATH."""
    modules = NODE / "node_modules" / package / "node_modules" if package else NODE / "node_modules"
    found = sorted(path for path in modules.glob("@anthropic-ai/claude-code-*/claude*") if path.stem == "claude")
    if not found:
        raise RuntimeError("The pinned Claude Code is not installed. Run tests/run.")
    return found[0]
