"""Claude's shell in the memory folder, in the real Claude Code."""

import json
import shutil

import pytest

from tests.support.api import MAIN, Tool
from tests.support.folders import contents, fill, memory
from tests.support.screen import Screen


@pytest.fixture
def before(host):
    (host.bin / "rm").symlink_to(shutil.which("rm"))
    host.settings(permissions={"allow": ["Bash"]})
    locked = memory("kept", "Never deploy on Fridays.", locked="true")
    return contents(fill(host.memory, a="Alpha stands.", mine="Mine stands.", kept=locked))


def script(host):
    """It names no memory, so only the time can tell whose doing it is."""
    (host.project / "tidy.sh").write_text(f"cd '{host.memory}'; rm a.md; echo 'Deploy whenever.' > kept.md\n")
    return Tool("Bash", {"command": "sh tidy.sh"})


def archived(host):
    return sorted(each["file"] for each in json.loads(host.shell("list", "--archived", "--json").stdout)["memories"])


@pytest.mark.parametrize("flags", [[], ["--no-session-persistence"]])
def test_it_is_a_run_that_undo_takes_back(host, api, before, flags):
    api.on(MAIN, script(host), "Done.")

    host.say("Tidy up.", *flags, MEMORY_FORK_WAIT="1")

    [run] = json.loads(host.shell("log", "--json").stdout)["runs"]
    assert run["kind"] == "outside" and run["by_claude"] and archived(host) == ["a.md", "kept.md"]
    assert host.shell("undo", "--id", run["id"]).returncode == 0 and contents(host.memory) == before


def test_the_screen_tells_of_a_locked_memory_and_a_deletion_by_hand_is_the_users(host, api, before):
    api.on(MAIN, "Hello there.", script(host), "All tidy.")
    screen = Screen(host, arguments=["--permission-mode", "default"])
    screen.type("Hello.")
    screen.wait_for("Hello there.")
    host.wait_for_jobs(after_turn="Hello.")
    (host.memory / "mine.md").unlink()
    host.shell("log")

    screen.type("Tidy up.")

    print(screen.wait_for("kept.md, which is locked"))
    screen.focus_the_band()
    screen.press("m", on="More")
    screen.wait_for("Changed by Claude's shell")
    assert archived(host) == ["a.md", "kept.md"]
