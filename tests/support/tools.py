"""Where `tests/run` puts the tools: outside the checkout, since installing the plugin copies all of that."""

import hashlib
import json
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PINS = ROOT / "tests" / "tools"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dream-pass-tests"


def key(name):
    return hashlib.sha256((PINS / name).read_bytes()).hexdigest()[:10]


VENV = CACHE / f"python{sys.version_info[0]}.{sys.version_info[1]}-{key('requirements.txt')}"
NODE = CACHE / f"node-{key('package-lock.json')}"


NEWEST = CACHE / "newest"
# `tests/run --host` sets this, to run the whole suite on another Claude Code than the pinned one.
HOST_VARIABLE = "TESTED_CLAUDE_CODE"
IS_OLDEST = os.environ.get(HOST_VARIABLE) == "claude-code-oldest"


def program(name):
    return VENV / ("Scripts" if os.name == "nt" else "bin") / name


def claude(package=""):
    """The pinned Claude Code, or another build from npm. Never the one on PATH."""
    package = package or os.environ.get(HOST_VARIABLE, "")
    if package == "claude-code-newest":
        modules = NEWEST / "node_modules"
    elif package:
        modules = NODE / "node_modules" / package / "node_modules"
    else:
        modules = NODE / "node_modules"
    found = sorted(path for path in modules.glob("@anthropic-ai/claude-code-*/claude*") if path.stem == "claude")
    if not found:
        raise RuntimeError("The pinned Claude Code is not installed. Run tests/run.")
    return found[0]


def claude_version():
    return json.loads(claude().with_name("package.json").read_text("utf-8"))["version"]
