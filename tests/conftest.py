import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from dream_pass import cli, dream
from dream_pass.plan import Plan
from memory_core.base import secrets
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.store.folder import Store
from tests.support import tools, warm
from tests.support.api import StandIn
from tests.support.host import Host, plugin_copy

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_NOT_INHERITED = ("CLAUDE", "ANTHROPIC", "DREAM_PASS", "MEMORY_FORK", "XDG_", "GIT_")


def pytest_collection_modifyitems(items):
    """A test that waits out a minute goes first, or it would be left waiting alone at the end."""
    items.sort(key=lambda item: not item.get_closest_marker("waits"))


def pytest_collection_finish():
    """The modules and the collected tests last to the end, so no collection needs to search them."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees this machine's own Claude Code, its settings or its keys."""
    for name in [name for name in os.environ if name.startswith(_NOT_INHERITED)]:
        monkeypatch.delenv(name)
    secrets.start_afresh()
    home = tmp_path / "home"
    (tmp_path / "project").mkdir()
    home.mkdir()
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("CLAUDE_CODE_EXECPATH", str(home / "no-claude-here"))
    monkeypatch.chdir(tmp_path / "project")
    return home


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "kept" / "memory").mkdir(parents=True)
    return tmp_path / "kept" / "memory"


@pytest.fixture
def store(folder):
    return Store(folder)


@pytest.fixture
def workspace(folder, tmp_path):
    """Transcripts go beside the folder, and CLAUDE.md in `project`."""
    options = Options(transcriptsDir=str(folder.parent))
    return Workspace(Location(folder, "the test"), options, tmp_path / "project", session="this-session")


@pytest.fixture
def apply(workspace):
    """Put a plan through the checks and the store."""
    return lambda **plan: dream.apply(workspace, Plan.model_validate(plan)).run


@pytest.fixture
def shell(capsys):
    """`dream-pass`, as its exit code and all that it printed."""

    def run(*arguments):
        try:
            code = cli.main([str(word) for word in arguments])
        except SystemExit as stop:
            code = stop.code
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def api():
    stand_in = StandIn()
    yield stand_in
    stand_in.close()


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    """A copy, since an interactive host writes into the plugin's folder."""
    return plugin_copy(tmp_path_factory.mktemp("plugin") / "dream-pass", with_bytecode=True)


@pytest.fixture(scope="session")
def python(plugin):
    """What runs the jobs of the real Claude Code."""
    if sys.platform != "linux" or tools.HOST_VARIABLE in os.environ:
        yield sys.executable
    else:
        with warm.python(plugin) as program:
            yield program


@pytest.fixture
def host(api, plugin, python):
    scratch = Path(tempfile.mkdtemp(prefix="dp-"))  # Short, so that paths fit on the screen.
    host = Host(scratch, api, plugin, python)
    yield host
    host.close()
    shutil.rmtree(scratch, ignore_errors=True)
