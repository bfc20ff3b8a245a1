"""Most of a light job's time goes on its imports, so these tests name what each must do without.

If one fails, import the module in the function that needs it. `python -X importtime` shows who brought it in.
"""

import importlib
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

from memory_core.base.patterns import regex
from memory_core.relay.messages import Anchored
from tests.support.folders import fill, repository
from tests.support.front_ends import User
from tests.support.tools import ROOT

NEVER = ["anthropic", "asyncio", "email", "filelock", "importlib.metadata", "logging", "psutil", "socket"]
OF_A_CHANGE = ["dream_pass.dream", "memory_core.changes.checks", "memory_core.store.apply", "memory_fork.writer"]
OF_RULES = ["memory_core.rules.book", "memory_core.rules.matching"]
JOBS = {
    "where": (
        "from dream_pass import cli; assert cli.main(['where']) == 0",
        ["memory_core.actions", "memory_core.changes", "memory_core.screen", "memory_core.store", *OF_RULES],
    ),
    "list": (
        "from dream_pass import cli; assert cli.main(['list']) == 0",
        ["memory_core.llm.model", "memory_core.relay", "memory_core.store.commit.door", *OF_A_CHANGE, *OF_RULES],
    ),
    "a turn that saves nothing": (
        "from tests.support.front_ends import User; user = User(); "
        "user.say('Why is it so?', anchored_basis=BASIS); assert user.prompts",
        [
            "memory_core.actions.promote",
            "memory_core.actions.review",
            "memory_core.code",
            "memory_core.store.commit.door",
            *OF_A_CHANGE,
            *OF_RULES,
        ],
    ),
}


@pytest.mark.parametrize("job", JOBS)
def test_a_light_job_imports_nothing_heavy(job):
    repository(Path.cwd(), "src/a.py")
    user = User()
    fill(user.folder, a="Alpha is in src/a.py.", b="Beta.")
    [table] = [each for each in user.send({"kind": "hello"}).messages if isinstance(each, Anchored)]
    code, heavy = JOBS[job]
    code = code.replace("BASIS", repr(table.basis))
    script = f"from memory_core.base import process; process.begin(); {code}; import sys; print(*sys.modules)"
    paths = os.pathsep.join([str(ROOT), str(ROOT / "hooks")])
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": paths}, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    imported = done.stdout.splitlines()[-1].split()
    assert "pydantic" in imported and [name for name in [*NEVER, *heavy] if name in imported] == []


def test_no_module_compiles_a_pattern_as_it_loads_and_each_one_does_compile():
    packages = [str(ROOT / name) for name in ("memory_core", "dream_pass", "memory_fork")]
    names = [each.name for path in packages for each in pkgutil.walk_packages([path], f"{Path(path).name}.")]
    constants = [value for name in names for value in vars(importlib.import_module(name)).values()]
    assert [each.pattern for each in constants if isinstance(each, re.Pattern)] == []
    deferred = [each for each in constants if type(each) is type(regex(""))]
    assert len(deferred) > 150 and all(each.groups >= 0 for each in deferred)
