"""The command line in a process of its own, with the scratch host's environment. Its JSON is checked as it is read."""

import json
import sys
import tomllib
from datetime import date, datetime
from types import NoneType

from tests.support.tools import ROOT

_SCRIPT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["scripts"]["dream-pass"]
_AS_INSTALLED = f"import pkgutil, sys; sys.exit(pkgutil.resolve_name({_SCRIPT!r})())"
ENTRIES = ("dream-pass", "python -m", "hooks/run.py")

TOKENS = {"input": int, "output": int, "cache_write": int, "cache_read": int}
NOTICE = {"what": str, "why": str}
FILE = {
    "file": str,
    "action": str,
    "why": str,
    "sources": [str],
    "quotes": [{"text": str, "at": str, "session": str, "agreed": str}],
    "added": int,
    "removed": int,
    "undone": bool,
    "diff": (str, NoneType),
}
RUN = {
    **dict.fromkeys(["id", "kind", "status", "at", "session", "summary", "note", "undoes"], str),
    "undone": bool,
    "tokens": TOKENS,
    "files": [FILE],
    "held": [NOTICE],
    "refused": [NOTICE],
    "left": [NOTICE],
}
SHAPES = {
    "where": {"reason": str, "exists": bool, "enabled": bool},
    "check": {
        "memories": int,
        "bytes": int,
        "index": {"lines": int, "units": int, "max_lines": int, "max_units": int},
        "findings": [{"kind": str, "file": str, "message": str}],
    },
    "log": {"runs": [RUN], "days": dict},
}


def assert_shape(value, shape, place):
    """It has at least these keys, with these types."""
    if isinstance(shape, dict):
        assert value.keys() >= shape.keys(), place
        for key, inner in shape.items():
            assert_shape(value[key], inner, f"{place}.{key}")
    elif isinstance(shape, list):
        assert isinstance(value, list), place
        for item in value:
            assert_shape(item, shape[0], f"{place}[]")
    else:
        assert isinstance(value, shape), place


def actions(run):
    return {file["file"]: file["action"] for file in run["files"]}


def named_in(notices):
    return " ".join(notice["what"] for notice in notices)


def removing(*names):
    return {"removed": [{"file": name, "why": "finished"} for name in names]}


class Shell:
    def __init__(self, host, entry, *, is_warm=False):
        self._host = host
        arguments, self.env = {
            "dream-pass": (["-c", _AS_INSTALLED], {"PYTHONPATH": str(ROOT)}),
            "python -m": (["-m", "dream_pass"], {"PYTHONPATH": str(ROOT)}),
            "hooks/run.py": ([host.launcher], {}),
        }[entry]
        self.command = [host.python if is_warm else sys.executable, *arguments]

    def __call__(self, *words, exits=0, **env):
        done = self._host.run([*self.command, *words], **self.env, **env)
        assert done.returncode == exits and "Traceback" not in done.stderr, done
        return done

    def apply(self, plan, *words, **env):
        path = self._host.scratch / "plan.json"
        path.write_text(json.dumps(plan), "utf-8")
        return self("run", "--plan", path, *words, **env)

    def json(self, verb, *words, **env):
        data = json.loads(self(verb, "--json", *words, **env).stdout)
        assert_shape(data, {"version": int, "folder": str, **SHAPES[verb]}, verb)
        assert data["version"] == 1
        for day, tokens in data.get("days", {}).items():
            assert_shape(tokens, TOKENS, date.fromisoformat(day))
        times = [datetime.fromisoformat(run["at"]) for run in data.get("runs", [])]
        assert all(time.tzinfo for time in times)
        return data

    def runs(self, *words):
        """Newest first."""
        return self.json("log", *words)["runs"]
